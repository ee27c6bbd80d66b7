"""The copy of the RTL that is measured. It behaves the same, and no line moves.

Left to itself, Verilator 5.052 counts nothing in a package, and counts an arm at its end, which an
arm that returns never reaches.
"""

import re
from collections import Counter
from collections.abc import Mapping

from .points import Point

CHECKERS = "checks/"
TRACER = "_tracer.sv"

# A statement with a coverage point of its own, which goes just before each return.
MARKER = "case (1'b1) default: ; endcase"

RETURN_OR_COMMENT = re.compile(r"//.*|\breturn\b(?://.*|[^;])*;")


def instrument(file: str, source: str) -> str:
    if not file.endswith(".sv"):
        return source
    if file.startswith(CHECKERS) or file.endswith(TRACER):
        return "/* verilator coverage_off */ " + source

    def mark(found: re.Match[str]) -> str:
        return found[0] if found[0].startswith("//") else f"begin {MARKER} {found[0]} end"

    # A package with a live variable keeps its points. Each is named for its file, so none clash.
    name = re.sub(r"\W", "_", file)
    alive = f"int {name} /* verilator public */; endpackage"
    return re.sub(r"(?m)^endpackage\b", alive, RETURN_OR_COMMENT.sub(mark, source))


def credit_returns(counts: Mapping[Point, int], copies: Mapping[str, str]) -> dict[Point, int]:
    """Takes the markers out, and gives their counts to the arms that hold their lines."""
    lines = {file: text.splitlines() for file, text in copies.items()}
    returns: Counter[tuple[str, int]] = Counter()
    others = {}
    for point, count in counts.items():
        text = lines[point.file][point.line - 1]
        if text.startswith(MARKER, point.column - 1 - MARKER.index("default")):
            returns[point.file, point.line] += count
        else:
            others[point] = count
    for point, count in others.items():
        if not count and not point.name.startswith("cond_"):
            others[point] = sum(returns[point.file, line] for line in point.lines())
    return others
