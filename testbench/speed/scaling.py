#!/usr/bin/env python3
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

ROOT = Path(__file__).resolve().parents[2]
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
MRC = TARGET / "release" / "mrc"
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


def mrc(*words: str | Path) -> Run:
    began = time.monotonic()
    with subprocess.Popen([MRC, *words, "--json"], stdout=subprocess.PIPE) as process:
        printed = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"error: mrc {' '.join(map(str, words))} failed; run it to see why")
    unit = 1 if sys.platform == "darwin" else 1024
    return Run(json.loads(printed), time.monotonic() - began, usage.ru_maxrss * unit / 1e6)


def build(**variables: str) -> None:
    command = ["cargo", "build", "--quiet", "--release"]
    subprocess.run(command, cwd=ROOT, env=os.environ | variables, check=True)


def cores() -> None:
    """The quick scenarios and the vectors, in lockstep, on one thread and on two."""
    rounds = [[mrc("cosim", "--jobs", jobs).seconds for jobs in "12"] for _ in range(ROUNDS)]
    one, two = map(statistics.median, zip(*rounds, strict=True))
    print(f"cores   {one:.1f} s on one, {two:.1f} s on two: {one / two:.2f} times as fast")


def length() -> None:
    """One stream in lockstep, and the same for ten times as long."""
    with tempfile.TemporaryDirectory() as folder:
        scenario = Path(folder, "stream.toml")
        runs = []
        for microseconds in (250, 2650):  # The set-up and the drain do not grow.
            scenario.write_text(STREAM.format(microseconds))
            runs.append(mrc("cosim", scenario))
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
    """From saving a file to the end of a scenario: a file of the model's, then one of the RTL."""

    def rerun() -> str:
        before, began = set((TARGET / "verilated").iterdir()), time.monotonic()
        build()
        mrc("cosim", "trimming")
        compiled = len(set((TARGET / "verilated").iterdir()) - before)
        return f"{time.monotonic() - began:.0f} s, with {compiled} builds of the RTL"

    (ROOT / "golden-model/pipeline/src/lib.rs").touch()
    print(f"edit    the model: {rerun()}")
    source = next((ROOT / "rtl").rglob("mrc_sprayer.sv"))
    text = source.read_bytes()
    try:
        source.write_bytes(text + f"// {uuid.uuid4()}\n".encode())
        print(f"edit    the RTL: {rerun()}")
    finally:
        source.write_bytes(text)


def qps() -> None:
    """The cost of a cycle with 1,024 QPs and with 64, all of them streaming."""
    build(MRC_RTL_SIZES="QPS=1024")
    engines = ["model", "verilator_bare", "lockstep"]

    def speeds(count: int) -> Any:
        sizes = ["--config", f"asic800,QPS={count}", "--qps", str(count)]
        run = mrc("bench", "--only", ",".join(engines), "--rounds", str(ROUNDS), *sizes)
        return run.result["cycles_per_s"]

    few, many = speeds(64), speeds(1024)
    for engine in engines:
        print(
            f"qps     {engine}: {few[engine]:,} cycles a second with 64, {many[engine]:,} with "
            f"1,024: {few[engine] / many[engine]:.2f} times the cost"
        )


def main() -> None:
    parts = {part.__name__: part for part in (cores, length, edit, qps)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="*", help=f"{', '.join(parts)}; with none, all of them")
    chosen = parser.parse_args().part
    for unknown in set(chosen) - set(parts):
        parser.error(f"unknown part {unknown}; choose from {', '.join(parts)}")
    build()
    for name, part in parts.items():
        if name in chosen or not chosen:
            part()
            sys.stdout.flush()


if __name__ == "__main__":
    main()
