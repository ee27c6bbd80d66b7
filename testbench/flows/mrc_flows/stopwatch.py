"""Times commands, in pairs whose ratio holds still while the machine's speed drifts."""

import json
import os
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from .project import CannotRun

Sample = TypeVar("Sample")


class Run(NamedTuple):
    """What a command printed, and what it cost."""

    printed: bytes
    seconds: float
    cpu_seconds: float
    megabytes: float

    def json(self) -> Any:
        return json.loads(self.printed)


def timed(*command: str | Path, env: Mapping[str, str] | None = None) -> Run:
    """Runs a command that must succeed."""
    began = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=env) as process:
        printed = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise CannotRun(f"`{shlex.join(map(str, command))}` failed; run it to see why")
    unit = 1 if sys.platform == "darwin" else 1024
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Run(printed, time.monotonic() - began, cpu_seconds, usage.ru_maxrss * unit / 1e6)


def paired(
    first: Callable[[], Sample], second: Callable[[], Sample], rounds: int
) -> list[tuple[Sample, Sample]]:
    """A sample of each in every round. They take turns to go first, so that drift favours neither."""
    pairs = []
    for number in range(rounds):
        if number % 2 == 0:
            pairs.append((first(), second()))
        else:
            early = second()
            pairs.append((first(), early))
    return pairs


def comparison(pairs: Iterable[tuple[float, float]], unit: str) -> str:
    """The median of each side, and the median and quartiles of the pairs' ratios."""
    overs, unders = zip(*pairs, strict=True)
    ratios = [over / under for over, under in zip(overs, unders, strict=True)]
    over, under = (
        f"{it:,.{2 if it < 100 else 0}f}" for it in map(statistics.median, (overs, unders))
    )
    text = f"{over} against {under} {unit}: ratio {statistics.median(ratios):.2f}"
    if len(ratios) == 1:
        return text
    lower, _, upper = statistics.quantiles(ratios, method="inclusive")
    return f"{text}, quartiles {lower:.2f} and {upper:.2f}"
