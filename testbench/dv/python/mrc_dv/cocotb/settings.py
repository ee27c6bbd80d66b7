"""Takes a component's settings from the simulator's plusargs, such as `+select=sack`."""

from random import Random
from typing import Any

import cocotb

from .. import Component, UsageError

_PLUSARGS = {
    "vectors": ("profile", "select", "seed"),
    "network": ("profile", "scenario", "seed", "nic", "out", "duration_ns", "set", "config"),
    "checker": ("profile",),
    "coverage": ("profile",),
}
_NUMBERS = ("seed", "nic", "duration_ns")


def plusarg(name: str) -> str | int | None:
    value = cocotb.plusargs.get(name)
    if value is None:
        return None
    if not isinstance(value, str) or not value:
        raise UsageError(f"+{name} needs a value, as in +{name}=VALUE")
    if name not in _NUMBERS:
        return value
    if not value.isdecimal():
        raise UsageError(f"+{name} is `{value}`, not a whole number")
    return int(value)


def open_component(kind: str, **settings: Any) -> Component:
    """Opens a component. A plusarg with the name of one of its settings wins over `settings`."""
    given = {name: plusarg(name) for name in _PLUSARGS.get(kind, ())}
    return Component(kind, **settings | {name: it for name, it in given.items() if it is not None})


def seeded(purpose: str) -> Random:
    """Random numbers that depend only on `purpose` and on `+seed`, which is 1 by default."""
    seed = plusarg("seed")
    return Random(f"{1 if seed is None else seed} {purpose}")
