"""Fuzzes the model with one bug at a time, and no reference to compare it with."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..output import percent, table
from ..project import CannotRun
from .build import CHOOSER
from .catalogue import HALVES, Bug

CASES = 500
# The share of the MUST bugs that so many cases must find.
TARGET_PERCENT = 70
# A campaign takes some seconds.
TIMEOUT_SECONDS = 900


@dataclass(frozen=True)
class Campaign:
    # The cases run, which end with the first to fail.
    cases: int
    # The check that failed and its message; None if none did.
    check: str | None = None
    message: str = ""

    @property
    def is_find(self) -> bool:
        """A panic of the model is no find, since someone else's NIC would not panic."""
        return self.check not in (None, "panic")


def fuzz(program: Path, bug: str, cases: int, seed: int) -> Campaign:
    """An empty `bug` switches none on. Nothing is shrunk."""
    options = ["--engine=model", f"--cases={cases}", f"--seed={seed}", "--shrink-time=0s"]
    with tempfile.TemporaryDirectory() as folder:
        try:
            ran = subprocess.run(
                [program, "fuzz", *options, "--jobs=1", f"--out={folder}", "--json"],
                env=os.environ | {CHOOSER: bug},
                capture_output=True,
                text=True,
                timeout=TIMEOUT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            raise CannotRun(f"the fuzzer hangs with {bug or 'no bug'}") from error
        if ran.returncode not in (0, 1):
            raise CannotRun(f"`mrc fuzz` exited with {ran.returncode}: {ran.stderr[-2000:]}")
        results = json.loads(ran.stdout)
        if not results["complete"]:
            raise KeyboardInterrupt
        if not results.get("failures"):
            return Campaign(len(results["runs"]))
        failure = results["failures"][0]
        # A bug changes which cases are kept, so the clean campaign may not have had this one.
        if bug and not passes_with_no_bug(program, failure["scenario"], Path(folder)):
            raise CannotRun(f"this case of {bug} fails with no bug too:\n{failure['scenario']}")
    return Campaign(len(results["runs"]), failure["check"], failure["message"].splitlines()[0])


def passes_with_no_bug(program: Path, scenario: str, folder: Path) -> bool:
    file = folder / "found.toml"
    file.write_text(scenario)
    command = [str(program), "cosim", str(file), "--engine=model", f"--out={folder}"]
    clean = os.environ | {CHOOSER: ""}
    return subprocess.run(command, env=clean, capture_output=True, check=False).returncode == 0


def rates(campaigns: Sequence[tuple[Bug, Campaign]]) -> str:
    rows = [["half", "MUST bugs", "found by the fuzzer", "", "by a property"]]
    for half in (*HALVES, "both"):
        group = [campaign for bug, campaign in campaigns if half in (bug.half, "both")]
        found = sum(it.is_find for it in group)
        by_property = sum(it.check == "property" for it in group)
        if group:
            share = percent(found, len(group))
            rows.append([half, str(len(group)), str(found), share, str(by_property)])
    return table(rows)


def misses(campaigns: Sequence[tuple[Bug, Campaign]]) -> Iterator[str]:
    for bug, campaign in campaigns:
        if not campaign.is_find:
            outcome = campaign.message or f"not found in {campaign.cases} cases"
            yield f"{bug.name} ({bug.half}): {outcome}"


def shortfalls(campaigns: Sequence[tuple[Bug, Campaign]]) -> Iterator[str]:
    found = sum(campaign.is_find for _, campaign in campaigns)
    if 100 * found < TARGET_PERCENT * len(campaigns):
        share = percent(found, len(campaigns))
        yield f"the fuzzer found {share} of MUST bugs, not {TARGET_PERCENT}%"
