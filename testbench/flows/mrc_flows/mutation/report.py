"""Tables of caught and surviving mutants, and whether enough were caught."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..entries import read_entries
from ..instrumented import block_of
from ..output import percent, table
from ..project import CannotRun
from .mutant import Mutant
from .trial import Trial

TARGET_PERCENT = 90
MIN_MUTANTS = 300
VERDICTS = ("equivalent", "budget", "gap")


@dataclass(frozen=True)
class Result:
    mutant: Mutant
    lockstep: Trial
    # The trial with no model and no RTL assertion; None if there was none.
    alone: Trial | None

    @property
    def caught(self) -> bool:
        return bool(self.lockstep.caught_by)

    @property
    def caught_without_model(self) -> bool:
        return self.alone is not None and bool(self.alone.caught_by)


def read_explanations(path: Path) -> dict[str, dict[str, str]]:
    keys = ("id", "file", "change", "verdict", "reason")
    explanations: dict[str, dict[str, str]] = {}
    for entry in read_entries(path, "survivor", keys):
        if entry["verdict"] not in VERDICTS:
            raise CannotRun(f"{path}: the verdict of {entry['id']} is not {' or '.join(VERDICTS)}")
        if explanations.setdefault(entry["id"], entry) is not entry:
            raise CannotRun(f"{path}: {entry['id']} is there twice")
    return explanations


def by_block(results: Sequence[Result], tried_without_model: bool) -> str:
    groups = defaultdict(list)
    for result in results:
        groups[block_of(result.mutant.file)].append(result)
    rows = [["block", "mutants", "caught", "", "without the model", ""]]
    for block, group in [*sorted(groups.items()), ("all", list(results))]:
        rows.append([block, str(len(group))])
        for count in (sum(it.caught for it in group), sum(it.caught_without_model for it in group)):
            rows[-1] += [str(count), percent(count, len(group))]
    return table(row if tried_without_model else row[:4] for row in rows)


def survivors(results: Sequence[Result], explanations: Mapping[str, Mapping[str, str]]) -> str:
    lines = []
    for result in results:
        if not result.caught:
            mutant, trial = result.mutant, result.lockstep
            verdict = explanations.get(mutant.id, {}).get("verdict", "unexplained")
            note = trial.message or ("" if trial.cycles else "no test makes its value differ")
            lines.append(f"{mutant.id}  {verdict}  {mutant.place}: {mutant.change}")
            lines += [f"          {note}"] if note else []
    return "\n".join(lines)


def shortfalls(results: Sequence[Result]) -> list[str]:
    caught = sum(result.caught for result in results)
    failures = []
    if len(results) < MIN_MUTANTS:
        failures.append(f"{len(results)} mutants are too few to judge by; it takes {MIN_MUTANTS}")
    if 100 * caught < TARGET_PERCENT * len(results):
        failures.append(f"{percent(caught, len(results))} were caught, under {TARGET_PERCENT}%")
    return failures


def mismatches(results: Sequence[Result], explained: Mapping[str, object]) -> list[str]:
    alive = {result.mutant.id for result in results if not result.caught}
    return [
        *(f"survivor {id} needs a test or an explanation" for id in sorted(alive - set(explained))),
        *(f"{id} is explained, but is no survivor" for id in sorted(set(explained) - alive)),
    ]
