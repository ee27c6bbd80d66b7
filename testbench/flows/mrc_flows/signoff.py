"""Runs every long job, and sums them up. A job that fails does not stop the others."""

import argparse
import os
import subprocess
import time

from .options import add_jobs, add_out
from .output import log, table
from .project import ROOT

# Targets of the Makefile, quickest first. Each installs what it needs.
JOBS = (
    "test",
    "four-state",
    "farm",
    "long-cosim",
    "portable",
    "formal",
    "planted",
    "breaks",
    "fuzz-parsers",
    "large",
    "coverage",
    "mutate",
    "long-fuzz",
)


def add_options(parser: argparse.ArgumentParser) -> None:
    add_out(parser)
    add_jobs(parser)
    parser.add_argument("--skip", nargs="+", choices=JOBS, default=[], help="jobs to leave out")


def run(options: argparse.Namespace) -> list[str]:
    logs = options.out / "signoff"
    logs.mkdir(parents=True, exist_ok=True)
    # `ARGS` is for this program, and make would hand it on to each job.
    environment = {name: os.environ[name] for name in os.environ.keys() - {"ARGS", "MAKEFLAGS"}}
    rows, failures = [["job", "verdict", "minutes"]], []
    for name in JOBS:
        if name in options.skip:
            rows.append([name, "skipped", ""])
            continue
        path, began = logs / f"{name}.log", time.monotonic()
        log(f"Running {name}; its output goes to {path}.")
        with path.open("wb") as file:
            status = subprocess.call(
                ["make", name], cwd=ROOT, env=environment, stdout=file, stderr=subprocess.STDOUT
            )
        rows.append(
            [name, "FAILED" if status else "passed", f"{(time.monotonic() - began) / 60:.1f}"]
        )
        if status:
            failures.append(f"{name}: see {path}")
    print(table(rows))
    return failures if set(JOBS) - set(options.skip) else ["every job was skipped"]
