"""Sees how many bugs the conformance suite finds in the model, judged as someone else's NIC.

A NAME is that of a bug in the catalogue, or `sighted` or `blind` for that half of it.
"""

import argparse

from ..options import add_jobs, add_names, add_out
from ..output import write_json
from ..tools import in_parallel
from . import report
from .build import build
from .catalogue import HALVES, Bug, read_catalogue
from .trial import Trial, all_vectors, judge, run_vectors


def add_options(parser: argparse.ArgumentParser) -> None:
    add_names(parser, [*HALVES, *read_catalogue()])
    add_out(parser)
    add_jobs(parser)


def run(options: argparse.Namespace) -> list[str]:
    catalogue = list(read_catalogue().values())
    bugs = [bug for bug in catalogue if bug.name in options.names or bug.half in options.names]
    program, vectors = build(catalogue), all_vectors()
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
    shortfalls = report.shortfalls(trials) if bugs == catalogue else ()
    return [*shortfalls, *report.mismatches(trials)]


def as_json(trial: Trial) -> dict[str, object]:
    bug = {key: value for key, value in vars(trial.bug).items() if key != "edits"}
    return bug | {key: value for key, value in vars(trial).items() if key != "bug"}
