"""Proves the RTL's properties, reaches their covers, and sees each seeded bug break them."""

import argparse
import shutil
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path

from ..options import add_jobs, add_names
from ..planted.rtl import copy_rtl, with_bug
from ..project import TARGET, CannotRun, CheckFailed
from ..tools import find_tool
from .bugs import BUGS
from .engines import Circuit
from .proofs import PROOFS, Proof

GROUPS = {"proofs": list(PROOFS), "bugs": list(BUGS)}


def matching(names: list[str], patterns: Iterable[str]) -> list[str]:
    found: set[str] = set()
    for pattern in patterns:
        matches = {name for name in names if fnmatchcase(f".{name}", f"*.{pattern}")}
        if not matches:
            raise CannotRun(f"no assertion matches {pattern}")
        found |= matches
    return sorted(found)


def fresh_copy(name: str) -> Path:
    work = TARGET / "formal" / name
    shutil.rmtree(work, ignore_errors=True)
    copy_rtl(work / "rtl")
    return work


def first_unproved(circuit: Circuit, proof: Proof) -> list[str]:
    """The goals of the first stage that does not hold, or none."""
    given = matching(circuit.assertions, proof.assumed)
    for stage in proof.stages:
        goals = sorted(set(matching(circuit.assertions, stage.goals)) - set(given))
        if not circuit.proves(goals, given, stage.k):
            return goals
        given += goals
    accounted_for = {*given, *matching(circuit.assertions, proof.left_out)}
    if forgotten := set(circuit.assertions) - accounted_for:
        raise CannotRun(f"no stage proves {min(forgotten)}")
    return []


def prove(yosys: Path, name: str) -> str:
    proof = PROOFS[name]
    circuit = Circuit(yosys, proof, fresh_copy(name))
    assumed = matching(circuit.assertions, proof.assumed)
    if goals := first_unproved(circuit, proof):
        if found := circuit.search(goals, assumed, proof.cycles):
            where = f"in cycle {found.cycle}: see {circuit.waveform()}"
            raise CheckFailed(f"{found.assertion} breaks {where}")
        raise CheckFailed(
            f"{', '.join(goals)}: not proved, though no run of {proof.cycles} cycles "
            "breaks them. The bug lies deeper, or a lemma is missing"
        )

    deepest = 0
    for cover in circuit.covers:
        start = dict(proof.late_covers).get(cover.rpartition(".")[2], 0)
        reached = circuit.search([cover], assumed, proof.cycles, start)
        if not reached:
            raise CheckFailed(f"{cover} is not reached in {proof.cycles} cycles")
        deepest = max(deepest, reached.cycle)
    unproved = matching(circuit.assertions, (*proof.assumed, *proof.left_out))
    proved = len(circuit.assertions) - len(unproved)
    return f"{proved} proved; {len(circuit.covers)} covered by cycle {deepest}"


def find_bug(yosys: Path, name: str) -> str:
    bug = BUGS[name]
    proof, work = PROOFS[bug.proof], fresh_copy(name)
    (work / "rtl" / bug.file).write_text(with_bug(bug.file, bug.right, bug.wrong))

    circuit = Circuit(yosys, proof, work)
    if not first_unproved(circuit, proof):
        raise CheckFailed(f"{bug.proof} still passes")
    if not bug.assertion:
        return f"fails {bug.proof}"
    goals = matching(circuit.assertions, [bug.assertion])
    assumed = matching(circuit.assertions, proof.assumed)
    found = circuit.search(goals, assumed, proof.cycles)
    if not found:
        raise CheckFailed(f"no run of {proof.cycles} cycles breaks {bug.assertion}")
    circuit.waveform()
    return f"fails {bug.proof}: {bug.assertion} breaks in cycle {found.cycle}"


def add_options(parser: argparse.ArgumentParser) -> None:
    add_names(parser, [*GROUPS, *PROOFS, *BUGS])
    add_jobs(parser)


def run(options: argparse.Namespace) -> list[str]:
    yosys = find_tool("yosys")
    names = list(dict.fromkeys(name for it in options.names for name in GROUPS.get(it, [it])))
    failures, errors = [], []

    def verdict(name: str) -> str:
        try:
            return prove(yosys, name) if name in PROOFS else find_bug(yosys, name)
        except CheckFailed as failure:
            failures.append(name)
            return f"FAILED: {failure}"
        except CannotRun as error:
            errors.append(name)
            return f"ERROR: {error}"

    with ThreadPoolExecutor(options.jobs) as pool:
        for name, text in zip(names, pool.map(verdict, names)):
            kind = "proof" if name in PROOFS else "bug"
            print(f"{kind:5}  {name:{max(map(len, names))}}  {text}", flush=True)
    print(f"{len(names) - len(failures) - len(errors)} of {len(names)} went as they should")
    if errors:
        raise CannotRun(f"there is no verdict on {', '.join(sorted(errors))}")
    return sorted(failures)
