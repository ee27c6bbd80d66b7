"""Points that no test can reach. waivers.toml describes the form."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..entries import read_entries
from ..project import CONFIGS, CannotRun
from .points import Point, signal_and_bit

REQUIRED_KEYS = ("file", "reason")
OPTIONAL_KEYS = ("source", "arm", "signal", "bits", "config")

# The text of a point's line, without its indentation.
Source = Callable[[Point], str]


@dataclass(frozen=True)
class Waiver:
    place: str
    file: str
    source: str | None
    arm: str | None
    signal: str | None
    bits: range | None

    def matches(self, point: Point, source: Source) -> bool:
        if point.kind != "toggle":
            return self.source == source(point) and self.arm in (None, point.name)
        signal, bit = signal_and_bit(point)
        return signal == self.signal and (self.bits is None or bit in self.bits)


def read(path: Path, config: str) -> list[Waiver]:
    """Each signal that an entry names is a waiver of its own, and must match by itself."""
    waivers = []
    for number, entry in enumerate(read_entries(path, "waiver", REQUIRED_KEYS, OPTIONAL_KEYS), 1):
        file, place = entry["file"], f"{path.name}: waiver {number}"
        keys = {"source", "arm", "signal", "bits"} & set(entry)
        if keys not in ({"source"}, {"source", "arm"}, {"signal"}, {"signal", "bits"}):
            forms = "`source` and maybe `arm`, or `signal` and maybe `bits`"
            raise CannotRun(f"{place}: give {forms}")
        if entry.get("config", config) not in CONFIGS:
            raise CannotRun(f"{place}: `config` is not {' or '.join(CONFIGS)}")
        bits = None
        if "bits" in entry:
            if not (ends := re.fullmatch(r"(\d+):(\d+)", entry["bits"])):
                raise CannotRun(f'{place}: write `bits` like "11:4"')
            bits = range(int(ends[2]), int(ends[1]) + 1)
        if entry.get("config", config) != config:
            continue
        if source := entry.get("source"):
            label = f"{place} ({file}: {source})"
            waivers.append(Waiver(label, file, source, entry.get("arm"), None, None))
        for signal in entry.get("signal", "").split():
            label = f"{place} ({file}: {signal})"
            waivers.append(Waiver(label, file, None, None, signal, bits))
    return waivers


def apply(
    waivers: Sequence[Waiver], counts: Mapping[Point, int], source: Source
) -> tuple[set[Point], list[str]]:
    """The points waived, and a complaint for each waiver that is stale or too wide."""
    by_file = defaultdict(list)
    for point in sorted(counts):
        by_file[point.file].append(point)
    waived, complaints = set(), []
    for waiver in waivers:
        matched = [point for point in by_file[waiver.file] if waiver.matches(point, source)]
        reached = [point for point in matched if counts[point]]
        if not matched:
            complaints.append(f"{waiver.place} matches nothing")
        elif reached:
            first = reached[0]
            complaints.append(f"{waiver.place}: tests reach `{first.name}` on line {first.line}")
        else:
            waived.update(matched)
    return waived, complaints
