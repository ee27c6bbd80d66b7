"""Draws values within constraints, as `randomize` does in SystemVerilog."""

from collections.abc import Callable, Mapping
from random import Random
from typing import Any, TypeAlias

from .. import UsageError

Constraint: TypeAlias = Any
"""What a field may be: a value; a range, list or tuple to choose from; a dict from constraints to
their weights; or a function from the other fields to a constraint. `None` leaves the field out.
"""
Constraints: TypeAlias = Mapping[str, Constraint]
Condition: TypeAlias = Callable[[Mapping[str, Any]], bool]

_MAX_DRAWS = 1000


def solve(constraints: Constraints, random: Random, where: Condition | None) -> dict[str, Any]:
    """A value for each field, drawn again until `where` holds."""
    for _ in range(_MAX_DRAWS):
        draw = _Draw(constraints, random)
        values = {name: draw[name] for name in constraints}
        if where is None or where(values):
            return {name: value for name, value in values.items() if value is not None}
    raise UsageError(f"`where` refused {_MAX_DRAWS} draws; narrow the constraints instead")


class _Draw(dict[str, Any]):
    """Draws each field when it is first read, so that constraints may come in any order."""

    def __init__(self, constraints: Constraints, random: Random) -> None:
        self._constraints, self._random = constraints, random
        self._begun: set[str] = set()

    def __missing__(self, name: str) -> Any:
        if name not in self._constraints:
            raise UsageError(f"a constraint reads `{name}`, which has none of its own")
        if name in self._begun:
            raise UsageError(f"the constraint on `{name}` depends on itself")
        self._begun.add(name)
        self[name] = self._pick(name, self._constraints[name])
        return self[name]

    def _pick(self, name: str, allowed: Constraint) -> Any:
        if callable(allowed):
            return self._pick(name, allowed(self))
        if isinstance(allowed, set | frozenset):
            raise UsageError(f"the constraint on `{name}` is a set, whose order varies; use a list")
        if not isinstance(allowed, range | list | tuple | dict):
            return allowed
        if not (any(allowed.values()) if isinstance(allowed, dict) else allowed):
            raise UsageError(f"the constraint on `{name}` allows no value")
        if isinstance(allowed, range):
            # `choice` cannot take a range of 64 bits or more.
            return self._random.randrange(allowed.start, allowed.stop, allowed.step)
        weights = list(allowed.values()) if isinstance(allowed, dict) else None
        return self._pick(name, self._random.choices(list(allowed), weights)[0])
