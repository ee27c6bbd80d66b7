"""Checks your own MRC design: conformance vectors, a rule checker, a link partner and blocks.

>>> buffer = Component("reorder_buffer", role="predictor", first_psn=100)
>>> buffer.push("packet", psn=100)
>>> buffer.pull().cack_psn
100
"""

from ._native import (
    Component,
    Record,
    UsageError,
    Violation,
    __version__,
    build,
    decode,
)

__all__ = [
    "Component",
    "Record",
    "UsageError",
    "Violation",
    "__version__",
    "build",
    "decode",
]
