"""Measures how the simulator's cost grows. Run it on an idle machine, by `make scaling`."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path
from typing import Any, NamedTuple

from .options import add_names
from .project import MRC, ROOT, RTL, TARGET, CannotRun
from .tools import cargo_build

ROUNDS = 3

STREAM = """format = 1
network = {{ base_rtt = "2us", path = [{{ trim = "1%", loss = "0.1%" }}] }}
flow = [{{ qps = 8, both_ways = true, size = "32KiB", write_imm = "10%", until = "{}us" }}]
"""


class Run(NamedTuple):
    """A command's JSON, and what it cost."""

    result: dict[str, Any]
    seconds: float
    megabytes: float


def timed_mrc(*words: str | Path) -> Run:
    began = time.monotonic()
    with subprocess.Popen([MRC, *words, "--json"], stdout=subprocess.PIPE) as process:
        printed = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise CannotRun(f"mrc {' '.join(map(str, words))} failed; run it to see why")
    unit = 1 if sys.platform == "darwin" else 1024
    return Run(json.loads(printed), time.monotonic() - began, usage.ru_maxrss * unit / 1e6)


def cores() -> None:
    """The quick scenarios and the vectors, in lockstep, on one thread and on two."""
    rounds = [[timed_mrc("cosim", "--jobs", jobs).seconds for jobs in "12"] for _ in range(ROUNDS)]
    one, two = map(statistics.median, zip(*rounds, strict=True))
    print(f"cores   {one:.1f} s on one, {two:.1f} s on two: {one / two:.2f} times as fast")


def length() -> None:
    """One stream in lockstep, and the same for ten times as long."""
    with tempfile.TemporaryDirectory() as folder:
        scenario = Path(folder, "stream.toml")
        runs = []
        for microseconds in (250, 2650):  # The set-up and the drain do not grow.
            scenario.write_text(STREAM.format(microseconds))
            runs.append(timed_mrc("cosim", scenario))
    for run in runs:
        cycles = run.result["cycles"]
        print(f"length  {cycles:,} cycles: {run.seconds:.2f} s, {run.megabytes:.1f} MB")
    short, long = runs
    print(
        f"length  {long.result['cycles'] / short.result['cycles']:.2f} times the cycles: "
        f"{long.seconds / short.seconds:.2f} times as long, "
        f"{long.megabytes / short.megabytes - 1:+.1%} memory"
    )


def edit() -> None:
    """The time from saving a file of the model, then of the RTL, to the end of a scenario."""

    def rerun() -> str:
        before, began = set((TARGET / "verilated").iterdir()), time.monotonic()
        cargo_build()
        timed_mrc("cosim", "trimming")
        compiled = len(set((TARGET / "verilated").iterdir()) - before)
        return f"{time.monotonic() - began:.0f} s, with {compiled} builds of the RTL"

    (ROOT / "golden-model/pipeline/src/lib.rs").touch()
    print(f"edit    the model: {rerun()}")
    source = next(RTL.rglob("mrc_sprayer.sv"))
    text = source.read_bytes()
    try:
        source.write_bytes(text + f"// {uuid.uuid4()}\n".encode())
        print(f"edit    the RTL: {rerun()}")
    finally:
        source.write_bytes(text)


def qps() -> None:
    """The cost of a cycle with 1,024 QPs and with 64, all of them streaming."""
    cargo_build(MRC_RTL_SIZES="QPS=1024")
    engines = ["model", "verilator_bare", "lockstep"]

    def speeds(count: int) -> Any:
        sizes = ["--config", f"asic800,QPS={count}", "--qps", str(count)]
        run = timed_mrc("bench", "--only", ",".join(engines), "--rounds", str(ROUNDS), *sizes)
        return run.result["cycles_per_s"]

    few, many = speeds(64), speeds(1024)
    for engine in engines:
        print(
            f"qps     {engine}: {few[engine]:,} cycles a second with 64, {many[engine]:,} with "
            f"1,024: {few[engine] / many[engine]:.2f} times the cost"
        )


PARTS = {part.__name__: part for part in (cores, length, edit, qps)}


def add_options(parser: argparse.ArgumentParser) -> None:
    add_names(parser, PARTS)


def run(options: argparse.Namespace) -> list[str]:
    cargo_build()
    for name, part in PARTS.items():
        if name in options.names:
            part()
            sys.stdout.flush()
    return []
