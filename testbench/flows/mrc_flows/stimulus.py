"""What coverage and mutation both run, besides the vectors."""

import argparse
from collections import Counter
from pathlib import Path

from .options import add_jobs, add_out
from .project import CONFIGS, ROOT, CannotRun
from .tools import mrc

# The configuration that simulates faster.
CONFIG = "fpga100"

SCENARIOS = ROOT / "testbench/scenarios"

# Fuzz cases are committed, so that a change to the fuzzer moves no figure.
CORPUS = SCENARIOS / "corpus"

# Longer scenarios measure rates, and repeat what the shorter ones do.
MAX_SCENARIO_CYCLES = 150_000


def short_scenarios(program: Path, config: str, out: Path) -> list[str]:
    options = ["--engine", "model", "--config", config, "--out", str(out)]
    cycles: Counter[str] = Counter()
    for run in mrc("cosim", *options, program=program)["runs"]:
        cycles[run["name"].partition(".")[0]] += run["cycles"]
    # Only a vector's name has a slash.
    return [
        name for name, count in cycles.items() if count <= MAX_SCENARIO_CYCLES and "/" not in name
    ]


def directed_scenarios() -> list[Path]:
    """Scenarios written to reach what the rest of the stimulus seldom or never does."""
    return sorted([*SCENARIOS.glob("directed/*.toml"), *SCENARIOS.glob("crosses/*.toml")])


def add_options(parser: argparse.ArgumentParser) -> None:
    add_out(parser)
    add_jobs(parser)
    option = parser.add_argument
    option("--config", choices=CONFIGS, default=CONFIG, help="the NIC's sizes")
    option("--corpus", type=Path, default=CORPUS, help="the cases that `mrc fuzz` kept")


def fuzz_cases(options: argparse.Namespace) -> list[Path]:
    folder = options.corpus / options.config
    if not (cases := sorted(folder.resolve().glob("*.toml"))):
        campaign = f"mrc fuzz --engine model --config {options.config} --corpus FOLDER"
        raise CannotRun(f"{folder} holds no case; run `{campaign}`, and pass that --corpus")
    return cases
