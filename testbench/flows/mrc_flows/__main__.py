"""Exit status: 0 passed, 1 a check failed, 2 bad input or usage, or a tool failed."""

import argparse
import importlib
import sys

from .output import log
from .project import CannotRun

# Each module has `run(options)`, which returns what failed, and may have `add_options(parser)`.
FLOWS = {
    "elaboration": "lint.elaboration",
    "sensitivity": "lint.sensitivity",
    "layout": "lint.layout",
    "import-cycles": "lint.import_cycles",
    "docs-test": "manual.command",
    "outside-frames": "outside_frames",
    "formal": "formal.command",
    "synth": "synth.command",
    "timing": "timing.command",
    "breaks": "breaks",
    "coverage": "coverage.command",
    "mutate": "mutation.command",
    "planted": "planted.command",
    "signoff": "signoff",
    "fabrics": "fabrics",
    "scaling": "scaling",
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="testbench/flows/run", epilog=__doc__)
    parser.add_argument("flow", choices=FLOWS, help="`FLOW --help` describes it")
    name = parser.parse_args(sys.argv[1:2]).flow
    # Only this flow's packages may be installed, so no other is imported.
    flow = importlib.import_module(f".{FLOWS[name]}", __package__)
    parser = argparse.ArgumentParser(
        f"{parser.prog} {name}", description=flow.__doc__, epilog=__doc__
    )
    parser.formatter_class = argparse.ArgumentDefaultsHelpFormatter
    if hasattr(flow, "add_options"):
        flow.add_options(parser)
    try:
        failures = flow.run(parser.parse_intermixed_args(sys.argv[2:]))
    except (CannotRun, OSError) as error:
        log(f"error: {error}")
        return 2
    except KeyboardInterrupt:
        log("Interrupted.")
        return 130
    for failure in failures:
        print(f"failed: {failure}")
    return 1 if failures else 0


sys.exit(main())
