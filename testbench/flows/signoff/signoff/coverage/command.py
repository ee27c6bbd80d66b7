"""`make coverage`."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from .. import project, stimulus
from ..project import BadInput, in_parallel, share
from . import instrument, points, report, waivers

# It counts both ways of a toggle, and sim/builder/probe.rs knows the C++ that it writes.
VERILATOR = "5.052"
WAIVERS = project.HERE / "waivers.toml"

# Each leaves a file of counts that takes seconds to write and to read.
MOST_PARTS = 8


def add_options(parser: argparse.ArgumentParser) -> None:
    stimulus.add_options(parser)
    option = parser.add_argument
    option(
        "--report-only", action="store_true", help="judge the last run's counts again"
    )


def run(options: argparse.Namespace) -> list[str]:
    out = options.out / "coverage" / options.config
    given = waivers.read(WAIVERS, options.config)
    rtl = project.read_rtl()
    copies = {file: instrument.instrument(file, text) for file, text in rtl.items()}
    data, stamp = out / "data", project.digest(copies)
    if not options.report_only:
        files = stimulus.fuzz_cases(options) + stimulus.directed_scenarios()
        shutil.rmtree(data, ignore_errors=True)
        data.mkdir(parents=True)
        program = project.build(
            "coverage", options.config, copies, VERILATOR=find_verilator()
        )
        measure(program, files, options, data)
        project.write_whole(data / "measured", stamp)
    elif not (data / "measured").is_file() or (data / "measured").read_text() != stamp:
        raise BadInput(
            f"{data} holds no whole run of this RTL; leave out --report-only"
        )

    lines = {file: text.splitlines() for file, text in rtl.items()}

    def source(point: points.Point) -> str:
        return lines[point.file][point.line - 1].strip()

    counts = instrument.credit_returns(points.read(sorted(data.glob("*.dat"))), copies)
    waived, complaints = waivers.apply(given, counts, source)
    kept = report.without(counts, waived)
    results = [project.read_json(path) for path in sorted(data.glob("*.result"))]
    bins, missed, excused = functional(results)
    holes = report.holes(kept, source) + "".join(f"bin {name}\n" for name in missed)
    project.write_whole(out / "holes.txt", holes)
    project.write_whole(out / "lcov.info", report.lcov(kept))

    hit, cycles = bins - len(missed), sum(result["cycles"] for result in results)
    print(report.by_block(counts, waived), end="\n\n")
    print(
        f"functional bins: {hit}/{bins}, {share(hit, bins)}; {excused} more are waived"
    )
    print(
        f"{options.config}, {cycles:,} lockstep cycles, {len(waived):,} points waived"
    )
    print(
        f"What is not covered is in {out / 'holes.txt'}; lcov data is in {out / 'lcov.info'}."
    )
    return [
        *complaints,
        *report.shortfalls(kept),
        *(f"bin {name} was not hit" for name in missed),
    ]


def find_verilator() -> str:
    command = [str(project.ROOT / "sim/scripts/find-tool"), "verilator", VERILATOR]
    found = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if found.returncode != 0:
        raise BadInput(f"coverage needs Verilator {VERILATOR} or later")
    return found.stdout.strip()


def measure(
    program: Path, files: list[Path], options: argparse.Namespace, data: Path
) -> None:
    """Leaves Verilator's counts and the JSON of each run in `data`."""
    config, jobs = options.config, options.jobs
    scenarios = [*map(str, files), *stimulus.short_scenarios(program, config, data)]
    parts = min(jobs, MOST_PARTS)
    commands = [["cosim", *scenarios[part::parts]] for part in range(parts)] + [
        ["vectors", "run"]
    ]

    def play(number: int) -> None:
        environment = {**os.environ, "MRC_COVERAGE_FILE": str(data / f"{number}.dat")}
        rest = ["--config", config, "--jobs", "1", "--coverage", "--out", str(data)]
        result = stimulus.passing(
            program, *commands[number], *rest, environment=environment
        )
        project.write_json(data / f"{number}.result", result)

    in_parallel("parts of the stimulus", play, range(len(commands)), jobs)


def functional(results: list[Any]) -> tuple[int, list[str], int]:
    """How many bins there are to hit, those that no run hit, and how many are waived."""
    parts = [result["coverage"] for result in results]
    waived = set(parts[0]["waived"])
    bins = sorted(set(parts[0]["counts"]) - waived)
    missed = [name for name in bins if not any(part["counts"][name] for part in parts)]
    return len(bins), missed, len(waived)
