"""Elaborates each SystemVerilog file set in slang, with no flag, as a user's simulator would.

Verilator lets much pass that the standard forbids, such as files with and without a time unit.
"""

import argparse
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..project import ROOT, CannotRun
from ..slang import Design

NIC = ["rtl/mrc_nic.f"]
PACKAGE = ["testbench/dv/sv/files.f"]
BENCH = ["testbench/dv/sv/bench.f"]
EXAMPLES = "testbench/dv/examples"

# File lists and sources, in the order in which a user names them.
FILE_SETS = {
    "rtl": NIC,
    "checks": [*NIC, "rtl/checks.f"],
    "four-state": [*NIC, "sim/four-state/mrc_four_state.sv", "sim/four-state/mrc_known.sv"],
    "replay": [*NIC, "rtl/checks.f", "testbench/sv/files.f"],
    "package": [*PACKAGE, "testbench/dv/sv/mrc_dv_test.sv"],
    "bench": [*BENCH, "testbench/dv/sv/mrc_bench_test.sv"],
    "coverage": [*PACKAGE, "testbench/dv/sv/coverage.f", "testbench/dv/sv/mrc_coverage_test.sv"],
    "reorder_buffer": [
        *PACKAGE,
        f"{EXAMPLES}/reorder_buffer/example_rob.sv",
        f"{EXAMPLES}/reorder_buffer/rob_tb.sv",
    ],
    "registers": [*NIC, f"{EXAMPLES}/registers/registers_top.sv"],
    "nic": [*NIC, f"{EXAMPLES}/nic/files.f"],
    "dpi": [*NIC, f"{EXAMPLES}/nic/files.f", *BENCH, f"{EXAMPLES}/dpi/files.f"],
}
SOURCE_FOLDERS = ["rtl", "sim", "testbench"]
# These need UVM, which comes with the user's simulator.
NEED_UVM = ["testbench/dv/uvm", f"{EXAMPLES}/uvm"]


def run(_: argparse.Namespace) -> list[str]:
    return list(failures(ROOT, FILE_SETS))


def elaborate(root: Path, files: list[str]) -> Design:
    flagged = (["-F", root / it] if it.endswith(".f") else [root / it] for it in files)
    return Design(*(word for words in flagged for word in words))


def failures(root: Path, file_sets: Mapping[str, list[str]]) -> Iterator[str]:
    """The errors of each set; or if there are none, each source that no set has."""
    unread = {
        path.resolve()
        for folder in SOURCE_FOLDERS
        for path in (root / folder).rglob("*.sv")
        if not any(path.is_relative_to(root / it) for it in NEED_UVM)
    }
    for name, files in file_sets.items():
        try:
            unread -= elaborate(root, files).files()
        except CannotRun as error:
            unread.clear()
            yield f"`{name}` does not elaborate:\n{error}"
    for path in sorted(unread):
        yield f"{path} is in no file set; add it to a `.f` file, or to FILE_SETS in {__file__}"
