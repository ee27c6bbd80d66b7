"""Tables of caught and surviving mutants, and whether enough were caught and rightly named."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..entries import read_entries
from ..instrumented import block_of
from ..output import percent, table
from ..project import CannotRun
from .blocks import named_in
from .mutant import Mutant
from .trial import Trial

TARGET_PERCENT = 90
NAMED_PERCENT = 85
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
    def named(self) -> bool:
        """Whether the report of the catch names a block that the mutant is in."""
        return self.caught and named_in(self.lockstep.message) in self.mutant.blocks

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
    rows = [["folder", "mutants", "caught", "", "named", "", "without the model", ""]]
    for block, group in [*sorted(groups.items()), ("all", list(results))]:
        caught, named = sum(it.caught for it in group), sum(it.named for it in group)
        alone = sum(it.caught_without_model for it in group)
        rows.append([block, str(len(group))])
        for count, whole in ((caught, len(group)), (named, caught), (alone, len(group))):
            rows[-1] += [str(count), percent(count, whole) if whole else "-"]
    return table(row if tried_without_model else row[:6] for row in rows)


def misnamed(results: Sequence[Result]) -> str:
    return "\n".join(
        f"{it.mutant.id}  in {' or '.join(it.mutant.blocks)}  {it.mutant.place}: {it.mutant.change}"
        f"\n          {it.lockstep.message}"
        for it in results
        if it.caught and not it.named
    )


def naming(results: Sequence[Result]) -> list[tuple[str, bool]]:
    """How often a report names the mutant's own block, and whether that is often enough.

    A mutant of shared logic has several blocks and is easier to name, so the rest count apart.
    """
    caught = [result for result in results if result.caught]
    of_one_block = [result for result in caught if len(result.mutant.blocks) == 1]
    figures = []
    for group, kind in ((caught, "caught"), (of_one_block, "caught that are in one block only")):
        if group:
            named = sum(result.named for result in group)
            text = f"own block named for {named} of the {len(group)} {kind}"
            is_enough = 100 * named >= NAMED_PERCENT * len(group)
            figures.append((f"{text}: {percent(named, len(group))}", is_enough))
    return figures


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
    failures += [f"{text}, under {NAMED_PERCENT}%" for text, ok in naming(results) if not ok]
    return failures


def mismatches(results: Sequence[Result], explained: set[str], possible: set[str]) -> list[str]:
    """An explanation holds for as long as its mutant can be drawn, whether or not it was."""
    alive = {result.mutant.id for result in results if not result.caught}
    caught = {result.mutant.id for result in results} - alive
    return [
        *(f"survivor {id} needs a test or an explanation" for id in sorted(alive - explained)),
        *(f"{id} is explained, but is no survivor" for id in sorted(explained & caught)),
        *(f"{id} is explained, but its line has changed" for id in sorted(explained - possible)),
    ]
