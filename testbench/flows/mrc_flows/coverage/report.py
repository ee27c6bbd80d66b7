"""Coverage as a table, a list of holes and an lcov file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from ..instrumented import block_of
from ..output import percent, table
from .points import KINDS, Point, signal_and_bit
from .waivers import Source

TARGET_PERCENT = {"line": 98, "branch": 98, "toggle": 90}

Counts = Mapping[Point, int]


def tally(counts: Counts, kind: str) -> tuple[int, int]:
    hits = [count for point, count in counts.items() if point.kind == kind]
    return sum(map(bool, hits)), len(hits)


def without(counts: Counts, waived: set[Point]) -> Counts:
    return {point: count for point, count in counts.items() if point not in waived}


def by_block(counts: Counts, waived: set[Point]) -> str:
    kept = without(counts, waived)
    blocks: dict[str, dict[Point, int]] = defaultdict(dict)
    for point, count in kept.items():
        blocks[block_of(point.file)][point] = count
    rows = [["block", *(cell for kind in KINDS for cell in (kind, ""))]]
    for name, group in [*sorted(blocks.items()), ("all", kept), ("all, with no waiver", counts)]:
        rows.append([name])
        for hit, total in (tally(group, kind) for kind in KINDS):
            rows[-1] += [f"{hit}/{total}", percent(hit, total)]
    return table(rows)


def shortfalls(counts: Counts) -> Iterator[str]:
    for kind, target in TARGET_PERCENT.items():
        hit, total = tally(counts, kind)
        if 100 * hit < target * total or not total:
            yield f"{kind} coverage is {percent(hit, total)}, under {target}%"


def holes(counts: Counts, source: Source) -> str:
    missed = sorted(point for point, count in counts.items() if not count)
    lines, signals = [], defaultdict(list)
    for point in missed:
        if point.kind == "toggle":
            signal, bit = signal_and_bit(point)
            signals[point.file, point.line, signal].append(bit)
        else:
            lines.append(
                f"rtl/{point.file}:{point.line}: {point.kind} {point.name}: {source(point)}"
            )
    for (file, line, signal), bits in signals.items():
        ranges = bit_ranges(bit for bit in bits if bit is not None)
        lines.append(f"rtl/{file}:{line}: toggle {signal}{ranges}")
    return "".join(line + "\n" for line in lines)


def bit_ranges(bits: Iterable[int]) -> str:
    parts = []
    for _, run in groupby(enumerate(sorted(bits, reverse=True)), key=sum):
        high, *rest = (bit for _, bit in run)
        parts.append(f"{high}:{rest[-1]}" if rest else str(high))
    return f"[{', '.join(parts)}]" if parts else ""


def lcov(counts: Counts) -> str:
    """Lines and branches. A line counts as often as the most taken block or arm that holds it."""
    records = []
    points = sorted(point for point in counts if point.kind != "toggle")
    for file, group in groupby(points, key=lambda point: point.file):
        lines: dict[int, int] = defaultdict(int)
        arms = defaultdict(list)
        for point in group:
            for line in point.lines():
                lines[line] = max(lines[line], counts[point])
            if point.kind == "branch":
                arms[point.line].append(counts[point])
        records += ["TN:", f"SF:rtl/{file}"]
        for line, taken in arms.items():
            lines[line] = max(lines[line], *taken)
            records += [f"BRDA:{line},0,{arm},{count}" for arm, count in enumerate(taken)]
        every_arm = [count for taken in arms.values() for count in taken]
        records += [f"BRF:{len(every_arm)}", f"BRH:{sum(map(bool, every_arm))}"]
        records += [f"DA:{line},{count}" for line, count in sorted(lines.items())]
        records += [f"LF:{len(lines)}", f"LH:{sum(map(bool, lines.values()))}", "end_of_record"]
    return "".join(record + "\n" for record in records)
