"""Verilator's coverage points, joined by their place in the source."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from ..project import STATE_PORTS, CannotRun

KINDS = ("line", "branch", "toggle")


@dataclass(frozen=True, order=True)
class Point:
    file: str
    line: int
    column: int
    kind: str
    # The arm, such as `if`, `else` or `cond_then`; for a toggle, the bit, such as `qp.psn[3]`.
    name: str
    # The lines that the point stands for, such as `12-14,17`.
    span: str = ""

    def lines(self) -> list[int]:
        ranges = (part.partition("-") for part in self.span.split(",") if part)
        return [n for low, _, high in ranges for n in range(int(low), int(high or low) + 1)]


def read(files: Iterable[Path]) -> dict[Point, int]:
    """Sums over files, instances and parameters. A bit's count is the lesser of its two ways."""
    raw: Counter[str] = Counter()
    for path in files:
        with path.open(encoding="utf-8") as lines:
            if not lines.readline().startswith("# SystemC::Coverage"):
                raise CannotRun(f"{path} is not Verilator's coverage data")
            for line in lines:
                key, _, count = line.rpartition("' ")
                raw[key] += int(count)

    summed: Counter[tuple[Point, str]] = Counter()
    for key, hits in raw.items():
        fields = dict(field.split("\2", 1) for field in key.split("\1")[1:])
        file, kind = posixpath.normpath(fields["f"]), fields["t"]
        if kind in KINDS and not is_state_port(fields["o"]):
            name, _, way = fields["o"].partition(":")
            # Each turn of a generate loop is one more instance.
            name = re.sub(r"(gen_\w+)\[\d+\]", r"\1", name)
            point = Point(file, int(fields["l"]), int(fields["n"]), kind, name, fields.get("S", ""))
            summed[point, way] += hits

    counts: dict[Point, int] = {}
    for (point, _), hits in summed.items():
        counts[point] = min(hits, counts.get(point, hits))
    return counts


def is_state_port(signal: str) -> bool:
    """Such a port only repeats signals that have points of their own."""
    return any(fnmatchcase(signal, f"{port}_trace_o*") for port in STATE_PORTS)


def signal_and_bit(point: Point) -> tuple[str, int | None]:
    found = re.fullmatch(r"(.*)\[(\d+)\]", point.name)
    return (found[1], int(found[2])) if found else (point.name, None)
