"""Sees how many bugs, planted in the model, the conformance suite and the fuzzer find.

A NAME is that of a bug in the catalogue, or `sighted` or `blind` for that half of it.
"""

import argparse
from pathlib import Path

from ..options import add_jobs, add_names, add_out, number
from ..output import write_json
from ..tools import in_parallel
from . import fuzzing, report
from .build import build
from .catalogue import HALVES, Bug, read_catalogue
from .trial import Trial, all_vectors, judge, run_vectors


def add_options(parser: argparse.ArgumentParser) -> None:
    add_names(parser, [*HALVES, *read_catalogue()])
    parser.add_argument("--only", choices=["vectors", "fuzzer"], help="leave the other out")
    parser.add_argument(
        "--cases", type=number(1, 10**6), default=fuzzing.CASES, help="for each bug"
    )
    parser.add_argument("--seed", type=number(0, 2**32), default=1, help="the fuzzer's seed")
    add_out(parser)
    add_jobs(parser)


def run(options: argparse.Namespace) -> list[str]:
    catalogue = list(read_catalogue().values())
    bugs = [bug for bug in catalogue if bug.name in options.names or bug.half in options.names]
    program, is_whole, problems = build(catalogue), bugs == catalogue, []
    if options.only != "fuzzer":
        problems += try_vectors(program, bugs, is_whole, options)
    if options.only != "vectors":
        musts = [bug for bug in bugs if bug.level == "must"]
        problems += try_fuzzer(program, musts, is_whole, options)
    return problems


def try_vectors(
    program: Path, bugs: list[Bug], is_whole: bool, options: argparse.Namespace
) -> list[str]:
    """The suite judges the model as it would someone else's NIC."""
    vectors = all_vectors()
    clean = run_vectors(program, "", vectors)
    if faults := {name: it for name, it in clean.items() if it.verdict in ("fail", "warn")}:
        return [f"{name}, with no bug: {' '.join(it.messages)}" for name, it in faults.items()]

    def attempt(bug: Bug) -> Trial:
        return judge(bug, run_vectors(program, bug.name, vectors), clean)

    trials = in_parallel("bugs", attempt, bugs, options.jobs)
    path = options.out / "planted/bugs.json"
    write_json(path, [as_json(trial) for trial in trials])
    print(*report.misses(trials), "", report.rates(trials), "", sep="\n")
    print(f"What found each bug is in {path}.")
    return [*(report.shortfalls(trials) if is_whole else ()), *report.mismatches(trials)]


def try_fuzzer(
    program: Path, bugs: list[Bug], is_whole: bool, options: argparse.Namespace
) -> list[str]:
    def attempt(name: str) -> fuzzing.Campaign:
        return fuzzing.fuzz(program, name, options.cases, options.seed)

    if not bugs:
        return []
    if (clean := attempt("")).check:
        return [f"fuzz case {clean.cases}, with no bug: {clean.message}"]
    outcomes = in_parallel("campaigns", attempt, [bug.name for bug in bugs], options.jobs)
    campaigns = list(zip(bugs, outcomes, strict=True))
    path = options.out / "planted/fuzzer.json"
    write_json(path, [{"name": bug.name, "half": bug.half} | vars(it) for bug, it in campaigns])
    print(*fuzzing.misses(campaigns), "", fuzzing.rates(campaigns), "", sep="\n")
    print(f"The first failure with each bug is in {path}.")
    return list(fuzzing.shortfalls(campaigns)) if is_whole else []


def as_json(trial: Trial) -> dict[str, object]:
    bug = {key: value for key, value in vars(trial.bug).items() if key != "edits"}
    return bug | {key: value for key, value in vars(trial).items() if key != "bug"}
