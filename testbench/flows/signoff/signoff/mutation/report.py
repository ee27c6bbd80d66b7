"""What came of a sample, and whether that is enough."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..project import BadInput, block_of, read_entries, share, table
from .mutant import Mutant
from .trial import Trial

TARGET_PERCENT = 90
FEWEST = 300
VERDICTS = ("equivalent", "budget", "gap")


@dataclass(frozen=True)
class Result:
    mutant: Mutant
    lockstep: Trial
    # With no model and no RTL assertion. None if that was not tried.
    alone: Trial | None

    @property
    def caught(self) -> bool:
        return bool(self.lockstep.caught_by)

    @property
    def caught_alone(self) -> bool:
        return self.alone is not None and bool(self.alone.caught_by)


def read_explanations(path: Path) -> dict[str, dict[str, str]]:
    keys = dict.fromkeys(("id", "file", "change", "verdict", "reason"), True)
    explanations: dict[str, dict[str, str]] = {}
    for entry in read_entries(path, "survivor", keys):
        if entry["verdict"] not in VERDICTS:
            raise BadInput(
                f"{path}: the verdict of {entry['id']} is not {' or '.join(VERDICTS)}"
            )
        if explanations.setdefault(entry["id"], entry) is not entry:
            raise BadInput(f"{path}: {entry['id']} is there twice")
    return explanations


def by_block(results: Sequence[Result], with_alone: bool) -> str:
    groups = defaultdict(list)
    for result in results:
        groups[block_of(result.mutant.file)].append(result)
    rows = [["block", "mutants", "caught", "", "without the model", ""]]
    for block, group in [*sorted(groups.items()), ("all", list(results))]:
        rows.append([block, str(len(group))])
        for count in (
            sum(it.caught for it in group),
            sum(it.caught_alone for it in group),
        ):
            rows[-1] += [str(count), share(count, len(group))]
    return table(row if with_alone else row[:4] for row in rows)


def survivors(
    results: Sequence[Result], explanations: Mapping[str, Mapping[str, str]]
) -> str:
    lines = []
    for result in results:
        if not result.caught:
            mutant, trial = result.mutant, result.lockstep
            verdict = explanations.get(mutant.id, {}).get("verdict", "unexplained")
            note = trial.message or (
                "" if trial.cycles else "no test makes its value differ"
            )
            lines.append(f"{mutant.id}  {verdict}  {mutant.place}: {mutant.change}")
            lines += [f"          {note}"] if note else []
    return "\n".join(lines)


def shortfalls(results: Sequence[Result]) -> list[str]:
    caught = sum(result.caught for result in results)
    problems = []
    if len(results) < FEWEST:
        problems.append(
            f"{len(results)} mutants are too few to judge by; it takes {FEWEST}"
        )
    if 100 * caught < TARGET_PERCENT * len(results):
        problems.append(
            f"{share(caught, len(results))} were caught, under {TARGET_PERCENT}%"
        )
    return problems


def mismatches(results: Sequence[Result], explained: Mapping[str, object]) -> list[str]:
    alive = {result.mutant.id for result in results if not result.caught}
    return [
        *(
            f"survivor {id} needs a test or an explanation"
            for id in sorted(alive - set(explained))
        ),
        *(
            f"{id} is explained, but is no survivor"
            for id in sorted(set(explained) - alive)
        ),
    ]
