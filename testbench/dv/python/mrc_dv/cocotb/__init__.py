"""Runs the vectors, or traffic over a faulty network, on a design in cocotb.

Describe the design with an `Adapter`, and call `run`. `mrc_dv.pyuvm` is built on the same parts.
"""

from .._extras import require

require("cocotb")

from .adapter import Adapter, Fields, now_ns
from .port import Frame, PerPlane, Port
from .settings import open_component, seeded
from .steps import StepLoop, conclude, run
from .stream import Stream

__all__ = [
    "Adapter",
    "Fields",
    "Frame",
    "PerPlane",
    "Port",
    "StepLoop",
    "Stream",
    "conclude",
    "now_ns",
    "open_component",
    "run",
    "seeded",
]
