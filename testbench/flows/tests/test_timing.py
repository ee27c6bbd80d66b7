import lzma
from pathlib import Path

import pytest

from mrc_flows.project import CannotRun
from mrc_flows.timing.command import pin_owner
from mrc_flows.timing.liberty import Cell, parse_cells, ram_library, read_library
from mrc_flows.timing.mapping import area_by_block

LIBRARY = """library (toy) {
  cell ("lib__nand2_2") { area : 6; pin (A) { direction : input; } pin (Y) { direction : output; } }
  cell ("lib__nand2_1") { area : 4; pin (A) { direction : input; } pin (Y) { direction : output; } }
  cell (FLOP) {
    area : 20.5;
    ff (IQ, IQN) { }
    pin (D) { direction : input; }
    pin (Q) { direction : "output"; }
  }
}
"""


def test_a_compressed_library_gives_its_least_gate(tmp_path: Path) -> None:
    path = tmp_path / "toy.lib.xz"
    path.write_bytes(lzma.compress(LIBRARY.encode()))
    library = read_library(path)
    assert library.smallest("nand2", "nand2") == "lib__nand2_1"
    assert library.cells["FLOP"] == Cell(20.5, frozenset("Q"), True)
    with pytest.raises(CannotRun, match="give --buffer"):
        library.smallest("buf", "buffer")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("gates.lib", LIBRARY.replace("ff (", "x ("), "no flip-flop"), ("bad.xz", "text", "bad.xz")],
)
def test_a_library_that_will_not_do_is_refused(
    tmp_path: Path, name: str, text: str, cause: str
) -> None:
    (tmp_path / name).write_text(text)
    with pytest.raises(CannotRun, match=cause):
        read_library(tmp_path / name)


def test_a_gate_is_charged_once_to_a_block_that_it_feeds() -> None:
    blif = """.outputs out
.subckt lib__nand2_1 A=in Y=shared
.cname _1_
.subckt lib__nand2_2 A=shared Y=out
.cname _2_
.subckt FLOP D=shared Q=q
.cname u_a.u_inner.count_q[0]_reg
.subckt ram_input D=shared
.cname u_b.u_ram.gen_input[0].pin_cell
"""
    areas = area_by_block(blif, parse_cells(LIBRARY + ram_library()), 1)
    assert dict(areas) == {"a": 24_500_000, "b": 0, "(top)": 6_000_000}


def test_a_pin_is_named_by_its_register_or_its_ram() -> None:
    assert pin_owner(r"u_a.count_q\[3\]_reg/D") == "u_a.count_q[3]"
    assert pin_owner("u_b.u_ram.gen_output[7].gen_small.pin_cell/Q") == "u_b.u_ram"
