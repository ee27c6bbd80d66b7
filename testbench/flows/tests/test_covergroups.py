"""The covergroups of the `coverage` component, in slang and in Verilator."""

import json
import os
import re
from collections import Counter
from pathlib import Path

from mrc_flows.project import ROOT, TARGET
from mrc_flows.slang import Design
from mrc_flows.tools import find_tool, output_of

SV = ROOT / "testbench/dv/sv"
SOURCES = [
    "-F",
    str(SV / "files.f"),
    "-F",
    str(SV / "coverage.f"),
    str(SV / "mrc_coverage_test.sv"),
]


def test_slang_takes_them_with_no_flag() -> None:
    design = Design(*SOURCES)
    assert "mrc_coverage_test" in [it.name for it in design.root.topInstances]


def test_verilator_counts_the_same_hits_as_the_component(tmp_path: Path) -> None:
    compiler = os.environ.get("CXX", "c++")
    make_flags = f"CXX='{compiler}' LINK='{compiler}' AR=ar OPT_FAST=-O0 OPT_GLOBAL=-O0"
    options = ["--binary", "-j", "0", "-Wall", "--coverage-user", "--output-split", "0"]
    options += ["-MAKEFLAGS", make_flags, "-LDFLAGS", "-ldl", "--Mdir", str(tmp_path)]
    options += ["--top-module", "mrc_coverage_test"]
    output_of(find_tool("verilator", "5.052"), *options, *SOURCES, TARGET / "release/libmrc_dv.a")
    output_of(tmp_path / "Vmrc_coverage_test", "+save=run.json", "+verilator+seed+1", cwd=tmp_path)

    counts = json.loads((tmp_path / "run.json").read_text())["coverage"]["counts"]
    in_database = database(tmp_path / "coverage.dat")
    assert set(counts) <= set(in_database)
    assert +in_database == +Counter(counts)
    assert sum(count > 0 for name, count in counts.items() if name.startswith("resend")) >= 10


def database(path: Path) -> Counter[str]:
    """The count of each cross bin, and of each bin of a group with no cross, by the plan's names."""
    points = re.findall(
        r"\x01h\x02[^\x01']*mrc_(\w+)_cg\.(\w+)\.(\w+)[^']*' (\d+)", path.read_text()
    )
    crossed = {group for group, point, _, _ in points if point == "plan"}
    counts: Counter[str] = Counter()
    for group, point, name, count in points:
        if point == "plan" or group not in crossed:
            counts[".".join([group, *name.removeprefix("is_").split("_x_is_")])] += int(count)
    return counts
