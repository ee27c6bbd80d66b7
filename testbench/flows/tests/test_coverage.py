import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from mrc_flows.coverage import instrument, points, report, waivers
from mrc_flows.coverage.points import Point
from mrc_flows.project import CannotRun

FILE = "block/a.sv"
IF, ELSE = Point(FILE, 3, 5, "branch", "if", "3-4"), Point(FILE, 3, 6, "branch", "else")
BLOCK = Point(FILE, 2, 3, "line", "block", "2")
BITS = [Point(FILE, 1, 9, "toggle", f"qp.slot[{bit}]") for bit in range(4)]
COUNTS = {BLOCK: 5, IF: 5, ELSE: 0, BITS[0]: 1, BITS[1]: 0, BITS[2]: 0, BITS[3]: 0}


def source(point: Point) -> str:
    return {2: "always_comb", 3: "if (go) begin"}[point.line]


def with_file(text: str, use: Callable[[Path], Any]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "file").write_text(text)
        return use(Path(folder, "file"))


def record(name: str, count: int, page: str = "a") -> str:
    fields = {"f": "other/../" + FILE, "l": 1, "n": 9, "t": "toggle", "page": page, "o": name}
    return "C '" + "".join(f"\1{key}\2{value}" for key, value in fields.items()) + f"' {count}\n"


def test_a_bit_must_go_both_ways_in_some_instance_or_other() -> None:
    text = "# SystemC::Coverage-3\n" + record("qp.slot[0]:0->1", 7)
    text += record("qp.slot[0]:1->0", 0) + record("qp.slot[0]:1->0", 2, "a__W8")
    text += record("qp.slot[1]:0->1", 9) + record("qp.slot[1]:1->0", 0)
    counts = with_file(text, lambda path: points.read([path, path]))
    assert counts == {BITS[0]: 4, BITS[1]: 0}


def test_an_arm_that_returns_gets_the_count_of_its_marker() -> None:
    copy = instrument.instrument(FILE, "// No return; here.\nif (a) return  // b;\n  c;\n")
    column = copy.splitlines()[1].index("default") + 1
    assert copy.count(instrument.MARKER) == 1
    assert copy.splitlines()[2] == "  c; end"
    arm, other = (Point(FILE, 2, 1, "branch", "if", "2"), Point(FILE, 2, 2, "branch", "else"))
    counts = {arm: 0, other: 0, Point(FILE, 2, column, "line", "case", "2"): 3}
    assert instrument.credit_returns(counts, {FILE: copy}) == {arm: 3, other: 0}


def apply(keys: str) -> tuple[set[Point], list[str]]:
    text = f'[[waiver]]\nfile = "{FILE}"\n{keys}\n'
    read = with_file(text, lambda path: waivers.read(path, "fpga100"))
    return waivers.apply(read, COUNTS, source)


def test_a_waiver_takes_just_what_it_names() -> None:
    arm = 'source = "if (go) begin"\narm = "else"\nreason = "r"'
    assert apply(arm) == ({ELSE}, [])
    assert apply(arm + '\nconfig = "asic800"') == (set(), [])
    bits = 'signal = "qp.slot"\nbits = "3:2"\nreason = "r"'
    assert apply(bits) == (set(BITS[2:]), [])


def test_a_stale_or_wide_waiver_is_a_complaint_and_waives_nothing() -> None:
    for keys, complaint in [
        ('source = "if (gone) begin"', "matches nothing"),
        ('source = "if (go) begin"', "tests reach `if` on line 3"),
        ('signal = "qp.slot"', "tests reach `qp.slot[0]`"),
    ]:
        waived, complaints = apply(keys + '\nreason = "r"')
        assert waived == set()
        assert [complaint in it for it in complaints] == [True]


def test_a_bad_waiver_is_refused_with_its_cause() -> None:
    for keys, cause in [
        ('signal = "x"', "has no `reason`"),
        ('signal = "x"\nreason = " "', "something in it"),
        ('signl = "x"\nreason = "r"', "`signl` is not one of"),
        ('signal = "x"\nbits = "3"\nreason = "r"', "write `bits` like"),
        ('signal = "x"\narm = "if"\nreason = "r"', "give `source`"),
        ("signal = ", "line 3"),
    ]:
        with pytest.raises(CannotRun, match=cause):
            apply(keys)


def test_each_kind_under_its_target_is_named() -> None:
    assert list(report.shortfalls(COUNTS)) == [
        "branch coverage is 50.0%, under 98%",
        "toggle coverage is 25.0%, under 90%",
    ]
    assert list(report.shortfalls(report.without(COUNTS, {ELSE, *BITS[1:]}))) == []
    assert len(list(report.shortfalls({}))) == 3


def test_holes_give_their_source_and_bit_ranges() -> None:
    assert report.holes(COUNTS, source).splitlines() == [
        f"rtl/{FILE}:3: branch else: if (go) begin",
        f"rtl/{FILE}:1: toggle qp.slot[3:1]",
    ]


def test_lcov_has_lines_and_branches() -> None:
    assert (
        report.lcov(COUNTS).split()
        == f"TN: SF:rtl/{FILE} BRDA:3,0,0,5 BRDA:3,0,1,0 BRF:2 BRH:1 "
        "DA:2,5 DA:3,5 DA:4,5 LF:3 LH:3 end_of_record".split()
    )
