"""Measures the simulator's speed, and how its cost grows. Run it on an idle machine."""

import argparse
import os
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from .options import add_names, number
from .project import CONFIGS, MRC, ROOT, TARGET, CannotRun
from .stopwatch import Run, comparison, paired, timed
from .tools import cargo_build, output_of

ENGINES = ["model", "verilator_bare", "lockstep"]
FABRIC = ["cosim", "scale-128", "--engine", "model"]

STREAM = """format = 1
network = {{ base_rtt = "2us", path = [{{ trim = "1%", loss = "0.1%" }}] }}
flow = [{{ qps = 8, both_ways = true, size = "32KiB", write_imm = "10%", until = "{}us" }}]
"""

# Every path is dead at first, and the ACK timeout is 1.07 s.
OUTAGE = """format = 1
network = {{ topology = {}, path = [{{ failed = true, until = "100us" }}] }}
flow = [{{ {}, size = "64KiB", count = 1, qp.timeout = 20 }}]
expect.nic.requester_timeout = ">= 1"
"""
CLOS = "{ clos = { leaves = 4, nics_per_leaf = 2, spines = 2 } }"
OUTAGES = {
    "a pair, 1 QP": OUTAGE.format('"pair"', "qps = 1"),
    "a pair, 5 QPs": OUTAGE.format('"pair"', "qps = 5"),
    "a Clos of 8": OUTAGE.format(CLOS, 'pattern = "permutation"'),
}
OUTAGE_LIMIT_SECONDS = 30

# A new register moves every signal after it, so no object of an earlier build can serve.
RTL_EDIT = """  logic [63:0] {0}_q;
  always_ff @(posedge clk_i) {0}_q <= rst_ni ? {0}_q + 1'b1 : '0;
  always_ff @(posedge clk_i) if (rst_ni) assert ({0}_q != '1);
endmodule"""


class Subject(NamedTuple):
    """A build of mrc, and the checkout that makes it, if that is known."""

    program: Path
    checkout: Path | None

    def mrc(self, *words: str | Path) -> Run:
        return timed(self.program, *words, "--json")

    def make(self, *words: str, target: Path | None = None) -> float:
        """The seconds that `make` takes."""
        assert self.checkout
        # The make that started this flow passes on its ARGS.
        env = {name: it for name, it in os.environ.items() if name not in ("MAKEFLAGS", "ARGS")}
        env["CARGO_TARGET_DIR"] = str(target or self.program.parents[1])
        env["CARGO_TERM_QUIET"] = "true"
        return timed("make", "-C", self.checkout, *words, env=env).seconds

    def speeds(self, *words: str) -> Any:
        """The cycles a second of each engine, in one short round."""
        short = ["--only", ",".join(ENGINES), "--rounds", "1", "--cycles", "20480"]
        return self.mrc("bench", *short, *words).json()["cycles_per_s"]


OURS = Subject(MRC, ROOT)


class Bench(NamedTuple):
    baseline: Subject | None
    rounds: int
    scratch: Path

    def seconds(self, measure: Callable[[Subject], float], rounds: int, make: bool = False) -> str:
        """A time of ours, against the baseline's if there is one that can give it."""
        if self.baseline is None or (make and self.baseline.checkout is None):
            return ", ".join(f"{measure(OURS):.2f}" for _ in range(rounds)) + " s"
        pairs = paired(partial(measure, OURS), partial(measure, self.baseline), rounds)
        return comparison(pairs, "s for the baseline")


def engines(bench: Bench) -> Iterator[str]:
    """Each engine's speed against the baseline's. `mrc bench` compares them with each other."""
    if bench.baseline is None:
        yield "needs --baseline"
        return
    pairs = paired(OURS.speeds, bench.baseline.speeds, 3 * bench.rounds)
    for over, under in [*zip(ENGINES, ENGINES, strict=True), ("model", "verilator_bare")]:
        speeds = ((ours[over], theirs[under]) for ours, theirs in pairs)
        yield f"{over} against the baseline's {under}, {comparison(speeds, 'cycles a second')}"


def cores(bench: Bench) -> Iterator[str]:
    """One thread against two: on many runs, on one of two NICs, and on one of many NICs."""
    for words in (["cosim"], ["cosim", "rate-both-ways"], FABRIC):
        one, two = (partial(OURS.mrc, *words, "--jobs", jobs) for jobs in "12")
        times = ((one.seconds, two.seconds) for one, two in paired(one, two, bench.rounds))
        yield f"mrc {' '.join(words)}, {comparison(times, 's on two')}"


def fabric(bench: Bench) -> Iterator[str]:
    """The CPU time of 128 NICs on one thread."""
    yield bench.seconds(lambda it: it.mrc(*FABRIC, "--jobs", "1").cpu_seconds, bench.rounds)


def timeout(bench: Bench) -> Iterator[str]:
    """The time that the model takes to wait out a timeout of a second."""
    scenario = bench.scratch / "outage.toml"
    for name, text in OUTAGES.items():
        scenario.write_text(text)
        for config in CONFIGS:
            words, began = ["--engine", "model", "--config", config], time.monotonic()
            output_of(MRC, "cosim", scenario, *words, timeout=OUTAGE_LIMIT_SECONDS)
            yield f"{name}, {config}: {time.monotonic() - began:.2f} s"


def length(bench: Bench) -> Iterator[str]:
    """One stream in lockstep, and the same for ten times as long."""
    scenario, runs = bench.scratch / "stream.toml", []
    for microseconds in (250, 2650):  # The set-up and the drain do not grow.
        scenario.write_text(STREAM.format(microseconds))
        runs.append(run := OURS.mrc("cosim", scenario))
        yield f"{run.json()['cycles']:,} cycles: {run.seconds:.2f} s, {run.megabytes:.1f} MB"
    short, long = runs
    yield (
        f"{long.json()['cycles'] / short.json()['cycles']:.2f} times the cycles: "
        f"{long.seconds / short.seconds:.2f} times as long, "
        f"{long.megabytes / short.megabytes - 1:+.1%} memory"
    )


def qps(bench: Bench) -> Iterator[str]:
    """The cost of a cycle with 1,024 QPs against 64, all of them streaming."""
    cargo_build(MRC_RTL_SIZES="QPS=1024")
    few, many = (
        partial(OURS.speeds, "--config", f"asic800,QPS={count}", "--qps", str(count))
        for count in (64, 1024)
    )
    pairs = paired(few, many, bench.rounds)
    for engine in ENGINES:
        speeds = ((few[engine], many[engine]) for few, many in pairs)
        yield f"{engine}, {comparison(speeds, 'cycles a second with 1,024')}"


def edit(bench: Bench) -> Iterator[str]:
    """From saving a file of the RTL, then of the model, to the end of `make cosim`."""
    copies: dict[Subject, Path] = {}

    def after_rtl_edit(subject: Subject) -> float:
        copy = copies.get(subject, bench.scratch / f"rtl{len(copies)}")
        rerun = partial(subject.make, "cosim", "ARGS=trimming", f"RTL={copy}")
        if subject not in copies:
            copies[subject] = copy
            subject.mrc("rtl", copy)
            rerun()
        source = copy / "sprayer/mrc_sprayer.sv"
        register = RTL_EDIT.format(f"edit_{uuid.uuid4().hex}")
        source.write_text(source.read_text().replace("endmodule", register))
        return rerun()

    try:
        yield f"the RTL, {bench.seconds(after_rtl_edit, min(bench.rounds, 2), make=True)}"
        OURS.make("cosim", "ARGS=trimming")
        (ROOT / "golden-model/pipeline/src/lib.rs").touch()
        yield f"the model, {OURS.make('cosim', 'ARGS=trimming'):.2f} s"
    finally:
        # Otherwise the programs would be left with the edited RTL.
        for subject in copies:
            subject.make("build")


def first(bench: Bench) -> Iterator[str]:
    """`make cosim` with an empty target folder."""

    def cold(subject: Subject) -> float:
        return subject.make("cosim", target=Path(tempfile.mkdtemp(dir=bench.scratch)))

    yield bench.seconds(cold, 1, make=True)


PARTS = {it.__name__: it for it in (engines, cores, fabric, timeout, length, qps, edit, first)}


def add_options(parser: argparse.ArgumentParser) -> None:
    add_names(parser, PARTS)
    parser.add_argument(
        "--baseline",
        type=Path,
        help="another mrc to compare with, or a checkout that has built one",
    )
    parser.add_argument("--rounds", type=number(1, 1000), default=5, help="pairs of runs")


def find_baseline(path: Path) -> Subject:
    path = path.resolve()
    subject = Subject(path / "target/release/mrc", path) if path.is_dir() else Subject(path, None)
    if not subject.program.is_file():
        raise CannotRun(f"there is no {subject.program}; name an mrc, or run `make build` there")
    return subject


def run(options: argparse.Namespace) -> list[str]:
    baseline = options.baseline and find_baseline(options.baseline)
    cargo_build()
    with tempfile.TemporaryDirectory(dir=TARGET) as scratch:
        bench = Bench(baseline, options.rounds, Path(scratch))
        for name in filter(options.names.__contains__, PARTS):
            for line in PARTS[name](bench):
                print(f"{name:8} {line}", flush=True)
    return []
