"""The one build that holds a sample of mutants, and single runs of it."""

from __future__ import annotations

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from .. import project
from .mutant import Mutant, weave

# Far more than the cycle budget takes. Only a loop within one cycle can meet it.
PATIENCE_SECONDS = 600

CLOCK = """
module mrc_mutant_clock (input logic clk_i);
  always @(posedge clk_i) $c("mrc::count_cycle();");
endmodule

bind mrc_nic mrc_mutant_clock u_mutant_clock (.clk_i);
"""


@dataclass(frozen=True)
class Test:
    kind: str
    name: str
    arguments: tuple[str, ...]


class Ending(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    OUT_OF_CYCLES = "out of cycles"
    CRASHED = "crashed"


ENDINGS = {0: Ending.PASSED, 1: Ending.FAILED, 3: Ending.OUT_OF_CYCLES}

# How the bench refuses an RTL that fails in reset, or whose size registers are wrong.
REFUSED_RTL = re.compile(r"error: (RTL assertion|the RTL|no RTL was built|a read of)")


def ending_of(status: int, message: str) -> Ending:
    """Other bad input, such as a test that cannot be read, says nothing of a mutant."""
    if status != 2:
        return ENDINGS.get(status, Ending.CRASHED)
    if REFUSED_RTL.match(message):
        return Ending.FAILED
    raise project.BadInput(f"mrc refused a test: {message}")


@dataclass(frozen=True)
class Run:
    ending: Ending
    cycles: int
    # By mutant number, how often its value differed from the design's. Zeros at the end are cut.
    differences: list[int]
    message: str = ""


def mutate(mutants: Sequence[Mutant], file: str, source: str) -> str:
    numbered = [
        (number, mutant) for number, mutant in enumerate(mutants) if mutant.file == file
    ]
    if numbered:
        return (
            "/* verilator lint_off ENUMVALUE */ "
            + weave(source.encode(), numbered).decode()
        )
    return source + CLOCK if file == "checks/mrc_nic_checks.sv" else source


@dataclass(frozen=True)
class Bench:
    program: Path
    config: str

    @staticmethod
    def build(mutants: Sequence[Mutant], config: str) -> Bench:
        files = {
            file: mutate(mutants, file, text)
            for file, text in project.read_rtl().items()
        }
        return Bench(project.build("mutants", config, files), config)

    def run(
        self, test: Test, mutant: int | None, cycles: int, compare: bool = True
    ) -> Run:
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
            options = [
                "--engine",
                engine,
                "--config",
                self.config,
                "--jobs",
                "1",
                "--json",
            ]
            try:
                ended = subprocess.run(
                    [self.program, *test.arguments, *options, "--out", folder],
                    env=environment,
                    capture_output=True,
                    text=True,
                    errors="replace",
                    timeout=PATIENCE_SECONDS,
                    check=False,
                )
            except subprocess.TimeoutExpired:
                return Run(Ending.CRASHED, cycles, [], "it hung")
            if ended.returncode < 0 and -ended.returncode in project.INTERRUPTS:
                raise KeyboardInterrupt
            counts = report.read_text().split() if report.exists() else [str(cycles)]
        message = complaint(ended)
        used, *differences = map(int, counts)
        return Run(ending_of(ended.returncode, message), used, differences, message)


def complaint(ended: subprocess.CompletedProcess[str]) -> str:
    try:
        text = str(json.loads(ended.stdout)["failures"][0]["message"])
    except (ValueError, LookupError):
        text = ended.stderr
    return text.strip().partition("\n")[0]
