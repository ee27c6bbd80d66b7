"""Reads a design's pins, which in a four-state simulator may hold X or Z."""

from typing import Any, TypeAlias

# A cocotb handle. Those that `dut.name` gives have no useful static type.
Pin: TypeAlias = Any


def is_high(pin: Pin) -> bool:
    """X and Z are not high."""
    return str(pin.value) == "1"


def number(pin: Pin) -> int:
    """The value of a pin that must be known."""
    try:
        return int(pin.value)
    except ValueError:
        raise AssertionError(f"{pin._path} is unknown: {pin.value}") from None


def number_if_known(pin: Pin) -> int | None:
    try:
        return int(pin.value)
    except ValueError:
        return None
