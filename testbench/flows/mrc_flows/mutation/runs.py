"""The one build that holds a sample of mutants, and single runs of it."""

import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from .. import instrumented
from ..project import CannotRun
from ..tools import first_failure
from .mutant import Mutant, insert_mutants

# Far more than the cycle budget takes. Only a loop within one cycle can meet it.
TIMEOUT_SECONDS = 600

# A program that one of these signals ended was stopped from outside, and has no result.
INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

CLOCK = """
module mrc_mutant_clock (input logic clk_i);
  always @(posedge clk_i) $c("mrc::count_cycle();");
endmodule

bind mrc_nic mrc_mutant_clock u_mutant_clock (.clk_i);
"""


@dataclass(frozen=True)
class Stimulus:
    """A vector, scenario or fuzz case, with the arguments of `mrc` that run it."""

    kind: str
    name: str
    arguments: tuple[str, ...]


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    OUT_OF_CYCLES = "out of cycles"
    CRASHED = "crashed"


OUTCOMES = {0: Outcome.PASSED, 1: Outcome.FAILED, 3: Outcome.OUT_OF_CYCLES}

# How `mrc` refuses an RTL that fails in reset, or whose size registers are wrong.
REFUSED_RTL = re.compile(r"error: (RTL assertion|the RTL|no RTL was built|a read of)")


def outcome_of(status: int, message: str) -> Outcome:
    """Status 2 counts as a catch only if `mrc` refused the RTL, and not, say, a test's file."""
    if status != 2:
        return OUTCOMES.get(status, Outcome.CRASHED)
    if REFUSED_RTL.match(message):
        return Outcome.FAILED
    raise CannotRun(f"mrc refused a test: {message}")


@dataclass(frozen=True)
class Run:
    outcome: Outcome
    cycles: int
    # By mutant number, how often its value differed from the design's. Zeros at the end are cut.
    differences: list[int]
    message: str = ""


def mutate(mutants: Sequence[Mutant], file: str, source: str) -> str:
    numbered = [(number, mutant) for number, mutant in enumerate(mutants) if mutant.file == file]
    if numbered:
        return (
            "/* verilator lint_off ENUMVALUE */ "
            + insert_mutants(source.encode(), numbered).decode()
        )
    return source + CLOCK if file == "checks/mrc_nic_checks.sv" else source


@dataclass(frozen=True)
class MutantBuild:
    program: Path
    config: str

    @staticmethod
    def build(mutants: Sequence[Mutant], config: str) -> "MutantBuild":
        files = {
            file: mutate(mutants, file, text) for file, text in instrumented.read_rtl().items()
        }
        return MutantBuild(instrumented.build("mutants", config, files), config)

    def run(self, test: Stimulus, mutant: int | None, cycles: int, compare: bool = True) -> Run:
        """Without `compare`, there is neither a model nor an RTL assertion."""
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder, "report")
            environment = {
                **os.environ,
                "MRC_MUTANT": str(-1 if mutant is None else mutant),
                "MRC_MUTANT_CYCLES": str(cycles),
                "MRC_MUTANT_ASSERTIONS": "on" if compare else "off",
                "MRC_MUTANT_REPORT": str(report),
            }
            engine = "lockstep" if compare else "rtl"
            options = ["--engine", engine, "--config", self.config, "--jobs", "1", "--json"]
            try:
                process = subprocess.run(
                    [self.program, *test.arguments, *options, "--out", folder],
                    env=environment,
                    capture_output=True,
                    text=True,
                    errors="replace",
                    timeout=TIMEOUT_SECONDS,
                    check=False,
                )
            except subprocess.TimeoutExpired:
                return Run(Outcome.CRASHED, cycles, [], "it hung")
            if process.returncode < 0 and -process.returncode in INTERRUPTS:
                raise KeyboardInterrupt
            counts = report.read_text().split() if report.exists() else [str(cycles)]
        message = first_failure(process).partition("\n")[0]
        used, *differences = map(int, counts)
        return Run(outcome_of(process.returncode, message), used, differences, message)
