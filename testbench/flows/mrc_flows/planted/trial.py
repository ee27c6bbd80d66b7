"""Runs the vectors on the model with one bug, as on someone else's NIC, and reads the verdict."""

import json
import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from ..project import ROOT, CannotRun
from .build import CHOOSER
from .catalogue import Bug

PROFILE = Path(__file__).with_name("profile.toml")

# All the vectors together take a few seconds.
TIMEOUT_SECONDS = 600

SWITCH_LOG = re.compile(r"^planted: (\S+) (true|false) (\w+)$", re.MULTILINE)
# A violation that the rule checker found, or a write to memory that the host refused.
VIOLATION = re.compile(r"(?:rule checker: |, against )([A-Z]+-\d+)")


@dataclass(frozen=True)
class VectorRun:
    verdict: str
    # The rules that the failure or the warning names.
    rules: list[str] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)
    reached: bool = True
    # A digest of all that the NIC put out, with its times.
    outputs: str = ""


class Outcome(StrEnum):
    NAMED = "named"
    MISNAMED = "found under another rule"
    ONLY_WARNED = "drew only a warning"
    UNNOTICED = "triggered, and went unnoticed"
    NOT_TRIGGERED = "reached, but never triggered"
    NOT_REACHED = "never reached"


@dataclass(frozen=True)
class Trial:
    bug: Bug
    outcome: Outcome
    # Each vector that found the bug, with the rules that it named.
    found_by: dict[str, list[str]]
    # The vectors in which the bug changed an output, or when one came.
    triggered_in: list[str]

    @property
    def is_found(self) -> bool:
        return bool(self.found_by)

    @property
    def is_named(self) -> bool:
        return self.outcome is Outcome.NAMED


def all_vectors() -> list[str]:
    return [path.relative_to(ROOT).as_posix() for path in sorted(ROOT.glob("vectors/*/*.toml"))]


def run_vectors(program: Path, bug: str, files: Sequence[str]) -> dict[str, VectorRun]:
    """The run of each vector, by name. An empty `bug` switches none on."""
    options = ["--engine=model", f"--profile={PROFILE}", "--jobs=1", "--json"]
    try:
        ran = subprocess.run(
            [program, "vectors", "run", *options, *files],
            cwd=ROOT,
            env=os.environ | {CHOOSER: bug},
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise CannotRun(f"the model hangs with {bug or 'no bug'}") from error
    if ran.returncode in (0, 1):
        logs = {name: rest for name, *rest in SWITCH_LOG.findall(ran.stderr)}
        return {
            it["name"]: read_run(it, *logs[it["name"]]) for it in json.loads(ran.stdout)["runs"]
        }
    if not bug or "panicked" not in ran.stderr:
        raise CannotRun(f"`mrc vectors run` exited with {ran.returncode}: {ran.stderr[-2000:]}")
    # A panic of the model is no catch, and must not cost the verdicts of the other vectors.
    if len(files) == 1:
        return {files[0].removeprefix("vectors/").removesuffix(".toml"): VectorRun("crash")}
    half = len(files) // 2
    return run_vectors(program, bug, files[:half]) | run_vectors(program, bug, files[half:])


def read_run(run: Mapping[str, Any], reached: str, outputs: str) -> VectorRun:
    level = {"fail": "must", "warn": "should"}.get(run["verdict"])
    rules = {finding["rule"] for finding in run["findings"] if finding["level"] == level}
    rules.update(VIOLATION.findall(run.get("reason", "")))
    messages = run.get("messages", [])
    return VectorRun(run["verdict"], sorted(rules), messages, reached == "true", outputs)


def judge(bug: Bug, runs: Mapping[str, VectorRun], clean: Mapping[str, VectorRun]) -> Trial:
    verdicts = ("fail",) if bug.level == "must" else ("fail", "warn")
    found_by = {name: run.rules for name, run in runs.items() if run.verdict in verdicts}
    triggered_in = [name for name, run in runs.items() if run.outputs != clean[name].outputs]
    outcomes = {
        Outcome.NAMED: any(set(rules) & set(bug.rules) for rules in found_by.values()),
        Outcome.MISNAMED: bool(found_by),
        Outcome.ONLY_WARNED: any(run.verdict == "warn" for run in runs.values()),
        Outcome.UNNOTICED: bool(triggered_in),
        Outcome.NOT_TRIGGERED: any(run.reached for run in runs.values()),
        Outcome.NOT_REACHED: True,
    }
    return Trial(bug, next(it for it, holds in outcomes.items() if holds), found_by, triggered_in)
