"""`make signoff`."""

from __future__ import annotations

import argparse
import os
import subprocess
import time

from . import project
from .project import say, table

# Targets of the Makefile, quickest first. Each installs what it needs.
JOBS = (
    "test",
    "four-state",
    "farm",
    "formal",
    "breaks",
    "fuzz-parsers",
    "large",
    "coverage",
    "mutate",
    "long-fuzz",
)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--skip", nargs="+", choices=JOBS, default=[], help="jobs to leave out"
    )


def run(options: argparse.Namespace) -> list[str]:
    """A job that fails does not stop the others."""
    logs = options.out / "signoff"
    logs.mkdir(parents=True, exist_ok=True)
    # `ARGS` is for this program, and make would hand it on to each job.
    environment = {
        name: os.environ[name] for name in os.environ.keys() - {"ARGS", "MAKEFLAGS"}
    }
    rows, problems = [["job", "verdict", "minutes"]], []
    for name in JOBS:
        if name in options.skip:
            rows.append([name, "skipped", ""])
            continue
        log, began = logs / f"{name}.log", time.monotonic()
        say(f"Running {name}; its output goes to {log}.")
        with log.open("wb") as file:
            status = subprocess.call(
                ["make", name],
                cwd=project.ROOT,
                env=environment,
                stdout=file,
                stderr=subprocess.STDOUT,
            )
        rows.append(
            [
                name,
                "FAILED" if status else "passed",
                f"{(time.monotonic() - began) / 60:.1f}",
            ]
        )
        if status:
            problems.append(f"{name}: see {log}")
    print(table(rows))
    return problems if set(JOBS) - set(options.skip) else ["every job was skipped"]
