"""Measures how short `mrc fuzz` makes the cases with which it catches mutants."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..instrumented import digest
from ..options import number
from ..output import table
from ..tools import first_failure, in_parallel
from .mutant import Mutant
from .runs import TIMEOUT_SECONDS, MutantBuild, outcome_of

TARGET_LINES = 20


@dataclass(frozen=True)
class ShrunkCase:
    mutant: Mutant
    # All the lines of the file that `mrc fuzz` wrote, with its heading and its blank lines.
    lines: int
    # Shrinking ended before its time limit.
    minimal: bool


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--shrink",
        type=number(1, 10_000),
        metavar="N",
        help="only measure the shrunk cases of N mutants that `mrc fuzz` catches",
    )


def measure(
    build: MutantBuild,
    mutants: Mapping[int, Mutant],
    corpus: Sequence[Path],
    options: argparse.Namespace,
) -> list[str]:
    """Fuzzes `mutants`, given by number, in a random order until enough have been caught."""
    out = options.out / "mutation/shrunk"

    def attempt(selected: int) -> ShrunkCase | None:
        return fuzz(build, selected, mutants[selected], corpus, out)

    order = sorted(mutants, key=lambda it: digest("shrink", options.seed, mutants[it].id))
    cases: list[ShrunkCase] = []
    tried = 0
    while batch := order[tried : tried + options.shrink - len(cases)]:
        cases += filter(None, in_parallel("mutants fuzzed", attempt, batch, options.jobs))
        tried += len(batch)

    rows = [
        [f"{it.mutant.id}  {it.mutant.place}", it.lines, "" if it.minimal else "out of time"]
        for it in sorted(cases, key=lambda it: it.lines)
    ]
    print(table([["mutant", "lines", ""], *rows]), end="\n\n")
    print(f"`mrc fuzz` caught {len(cases)} of {tried} mutants. Their cases are in {out}.")
    lengths = [it.lines for it in cases]
    if lengths:
        print(f"The median case has {statistics.median(lengths):g} lines.")
    return shortfalls(lengths, options.shrink)


def shortfalls(lengths: Sequence[int], wanted: int) -> list[str]:
    if len(lengths) < wanted:
        return [f"only {len(lengths)} mutants were caught, not {wanted}"]
    if statistics.median(lengths) > TARGET_LINES:
        return [f"the median shrunk case has more than {TARGET_LINES} lines"]
    return []


def fuzz(
    build: MutantBuild, selected: int, mutant: Mutant, corpus: Sequence[Path], out: Path
) -> ShrunkCase | None:
    """Runs a default campaign on one mutant, and saves its case. None if it finds no case."""
    with tempfile.TemporaryDirectory() as folder:
        # A campaign adds to its corpus, so it gets a copy.
        copy = Path(folder, "corpus", build.config)
        copy.mkdir(parents=True)
        for case in corpus:
            shutil.copy(case, copy)
        # The mutant selector needs one thread.
        options = ["--config", build.config, "--jobs", "1", "--json"]
        try:
            process = subprocess.run(
                [build.program, "fuzz", *options, "--corpus", copy.parent, "--out", folder],
                env={**os.environ, "MRC_MUTANT": str(selected)},
                capture_output=True,
                text=True,
                errors="replace",
                timeout=TIMEOUT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return None
        if process.returncode != 1:
            # This raises if `mrc` refused anything but the mutated RTL.
            outcome_of(process.returncode, first_failure(process))
            return None
        results = json.loads(process.stdout)
        if not results["complete"]:
            raise KeyboardInterrupt
        (written,) = Path(folder).glob("*.toml")
        out.mkdir(parents=True, exist_ok=True)
        shutil.copy(written, out / f"{mutant.id}.toml")
        lines = len(written.read_text(encoding="utf-8").splitlines())
        return ShrunkCase(mutant, lines, results["failures"][0]["minimal"])
