"""The command line. Exit status: 0 passed, 1 a check failed, 2 bad input or usage."""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path

from . import jobs, project
from .coverage import command as coverage
from .mutation import command as mutation

COMMANDS = {
    "coverage": (coverage, "Measure line, branch, toggle and functional coverage."),
    "mutate": (
        mutation,
        "See how many of a random sample of RTL mutants the tests catch.",
    ),
    "all": (jobs, "Run every long job, and sum them up."),
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="testbench/flows/signoff/run", epilog=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, (module, summary) in COMMANDS.items():
        command = commands.add_parser(
            name,
            help=summary,
            description=summary,
            formatter_class=argparse.ArgumentDefaultsHelpFormatter,
        )
        module.add_options(command)
        option = command.add_argument
        option(
            "--out", type=Path, default=Path("mrc-out"), help="the folder for results"
        )
        cores = os.cpu_count() or 1
        option(
            "--jobs", type=project.number(1, 4096), default=cores, help="runs at once"
        )
        command.set_defaults(run=module.run)
    options = parser.parse_args()
    try:
        problems = options.run(options)
    except (project.BadInput, OSError) as error:
        project.say(f"error: {error}")
        return 2
    except KeyboardInterrupt:
        project.say("Interrupted.")
        return 130
    for problem in problems:
        print(f"failed: {problem}")
    return 1 if problems else 0


sys.exit(main())
