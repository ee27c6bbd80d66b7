"""What coverage and mutation both run, besides the vectors."""

from __future__ import annotations

import argparse
import json
import subprocess
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .project import CONFIGS, ROOT, BadInput

# The cheaper of the two.
CONFIG = "fpga100"

# It is kept, so that a change to the fuzzer moves no figure.
SCENARIOS = ROOT / "testbench/scenarios"
CORPUS = SCENARIOS / "corpus"

# Longer scenarios measure rates, and repeat what the shorter ones do.
LONGEST_SCENARIO = 150_000


def passing(
    program: Path, *words: str | Path, environment: Mapping[str, str] | None = None
) -> Any:
    """The JSON of an `mrc` command that must pass."""
    ended = subprocess.run(
        [program, *words, "--json"],
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    if ended.returncode != 0:
        try:
            failure = json.loads(ended.stdout)["failures"][0]
            cause = f"{failure['message']}\nreplay: {failure['replay']}"
        except (ValueError, LookupError):
            cause = ended.stderr.strip()
        raise BadInput(
            f"`mrc {words[0]}` ended with status {ended.returncode}: {cause}"
        )
    return json.loads(ended.stdout)


def short_scenarios(program: Path, config: str, out: Path) -> list[str]:
    options = ["--engine", "model", "--config", config, "--out", str(out)]
    cycles: Counter[str] = Counter()
    for run in passing(program, "cosim", *options)["runs"]:
        cycles[run["name"].partition(".")[0]] += run["cycles"]
    # Only a vector's name has a slash.
    return [
        name
        for name, count in cycles.items()
        if count <= LONGEST_SCENARIO and "/" not in name
    ]


def directed_scenarios() -> list[Path]:
    """They reach what the rest of the stimulus seldom or never does."""
    return sorted(SCENARIOS.glob("directed/*.toml"))


def add_options(parser: argparse.ArgumentParser) -> None:
    option = parser.add_argument
    option("--config", choices=CONFIGS, default=CONFIG, help="the NIC's sizes")
    option("--corpus", type=Path, default=CORPUS, help="the cases that `mrc fuzz` kept")


def fuzz_cases(options: argparse.Namespace) -> list[Path]:
    folder = options.corpus / options.config
    if not (cases := sorted(folder.resolve().glob("*.toml"))):
        campaign = f"mrc fuzz --engine model --config {options.config} --corpus FOLDER"
        raise BadInput(
            f"{folder} holds no case; run `{campaign}`, and pass that --corpus"
        )
    return cases
