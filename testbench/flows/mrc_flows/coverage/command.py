"""Measures line, branch, toggle and functional coverage."""

import argparse
import json
import os
import shutil
from pathlib import Path
from typing import Any

from .. import stimulus
from ..instrumented import build, digest, read_rtl
from ..output import percent, write_json, write_whole
from ..project import CannotRun
from ..tools import find_tool, in_parallel, mrc
from . import instrument, points, report, waivers

# This version counts both ways of a toggle, and sim/verilate knows the C++ that it writes.
MIN_VERILATOR = "5.052"
WAIVERS = Path(__file__).with_name("waivers.toml")

# Each part of the stimulus leaves a file of counts that takes seconds to write and to read.
MAX_PARTS = 8


def add_options(parser: argparse.ArgumentParser) -> None:
    stimulus.add_options(parser)
    option = parser.add_argument
    option("--report-only", action="store_true", help="judge the last run's counts again")


def run(options: argparse.Namespace) -> list[str]:
    out = options.out / "coverage" / options.config
    all_waivers = waivers.read(WAIVERS, options.config)
    rtl = read_rtl()
    copies = {file: instrument.instrument(file, text) for file, text in rtl.items()}
    data, stamp = out / "data", digest(copies)
    if not options.report_only:
        files = stimulus.fuzz_cases(options) + stimulus.directed_scenarios()
        shutil.rmtree(data, ignore_errors=True)
        data.mkdir(parents=True)
        program = build(
            "coverage", options.config, copies, VERILATOR=str(find_tool("verilator", MIN_VERILATOR))
        )
        measure(program, files, options, data)
        write_whole(data / "measured", stamp)
    elif not (data / "measured").is_file() or (data / "measured").read_text() != stamp:
        raise CannotRun(f"{data} holds no whole run of this RTL; leave out --report-only")

    lines = {file: text.splitlines() for file, text in rtl.items()}

    def source(point: points.Point) -> str:
        return lines[point.file][point.line - 1].strip()

    counts = instrument.credit_returns(points.read(sorted(data.glob("*.dat"))), copies)
    waived, complaints = waivers.apply(all_waivers, counts, source)
    kept = report.without(counts, waived)
    results = [json.loads(path.read_bytes()) for path in sorted(data.glob("*.result"))]
    bins, missed, waived_bins = functional(results)
    holes = report.holes(kept, source) + "".join(f"bin {name}\n" for name in missed)
    write_whole(out / "holes.txt", holes)
    write_whole(out / "lcov.info", report.lcov(kept))

    hit, cycles = bins - len(missed), sum(result["cycles"] for result in results)
    print(report.by_block(counts, waived), end="\n\n")
    print(f"functional bins: {hit}/{bins}, {percent(hit, bins)}; {waived_bins} more are waived")
    print(f"{options.config}, {cycles:,} lockstep cycles, {len(waived):,} points waived")
    print(f"What is not covered is in {out / 'holes.txt'}; lcov data is in {out / 'lcov.info'}.")
    return [*complaints, *report.shortfalls(kept), *(f"bin {name} was not hit" for name in missed)]


def measure(program: Path, files: list[Path], options: argparse.Namespace, data: Path) -> None:
    """Leaves Verilator's counts and the JSON of each run in `data`."""
    config, jobs = options.config, options.jobs
    scenarios = [*map(str, files), *stimulus.short_scenarios(program, config, data)]
    parts = min(jobs, MAX_PARTS)
    commands = [["cosim", *scenarios[part::parts]] for part in range(parts)] + [["vectors", "run"]]

    def run_part(number: int) -> None:
        environment = {**os.environ, "MRC_COVERAGE_FILE": str(data / f"{number}.dat")}
        rest = ["--config", config, "--jobs", "1", "--coverage", "--out", str(data)]
        result = mrc(*commands[number], *rest, program=program, env=environment)
        write_json(data / f"{number}.result", result)

    in_parallel("parts of the stimulus", run_part, range(len(commands)), jobs)
    page = ["--out", str(data), "--report", str(data.parent / "functional.html")]
    mrc("merge", "--coverage", *sorted(data.glob("*.result")), *page, program=program)


def functional(results: list[Any]) -> tuple[int, list[str], int]:
    """How many bins there are to hit, those that no run hit, and how many are waived."""
    parts = [result["coverage"] for result in results]
    waived = set(parts[0]["waived"])
    bins = sorted(set(parts[0]["counts"]) - waived)
    missed = [name for name in bins if not any(part["counts"][name] for part in parts)]
    return len(bins), missed, len(waived)
