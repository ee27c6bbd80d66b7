"""Where the repository keeps things, and the two ways in which a flow can go wrong."""

import os
from pathlib import Path

FLOWS = Path(__file__).resolve().parents[1]
ROOT = FLOWS.parents[1]
RTL = ROOT / "rtl"
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
MRC = TARGET / "release" / "mrc"

# In the order of mrc_nic's PRESET.
CONFIGS = ("asic800", "fpga100")

# The state trace ports are these, followed by `_trace_o`. A chip leaves them open.
STATE_PORTS = ("*_state", "*_queue", "*_pops", "control_frame", "register_write", "tick", "command")


class CannotRun(Exception):
    """The input is bad or a tool failed, so there is no verdict. The exit status is 2."""


class CheckFailed(Exception):
    """One of a flow's checks failed. The flow reports it, and goes on to the next."""
