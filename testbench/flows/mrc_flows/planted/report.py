"""Tables of the bugs that were found and missed, and whether enough were found."""

from collections.abc import Iterator, Sequence

from ..output import percent, table
from .catalogue import HALVES, LEVELS
from .trial import Trial

# The share of the bugs of each level that must be found under a right rule.
TARGET_PERCENT = {"must": 95, "should": 80}
MIN_BUGS = 120
MAX_LISTED = 4


def rates(trials: Sequence[Trial]) -> str:
    rows = [["level", "half", "bugs", "found", "", "naming a right rule", ""]]
    for level in LEVELS:
        for half in (*HALVES, "both"):
            group = [it for it in trials if it.bug.level == level and half in (it.bug.half, "both")]
            rows.append([level.upper(), half, str(len(group))])
            for count in (sum(it.is_found for it in group), sum(it.is_named for it in group)):
                rows[-1] += [str(count), percent(count, len(group))]
    return table(row for row in rows if row[2] != "0")


def misses(trials: Sequence[Trial]) -> Iterator[str]:
    for trial in trials:
        if not trial.is_named:
            bug = trial.bug
            yield f"{bug.name} ({bug.half}, {bug.level}, {' or '.join(bug.rules)}): {trial.outcome}"
            if trial.found_by:
                named = sorted({rule for rules in trial.found_by.values() for rule in rules})
                yield f"    named {listed(named) or 'no rule'} in {listed(list(trial.found_by))}"
            elif trial.triggered_in:
                yield f"    triggered in {listed(trial.triggered_in)}"
            if bug.miss:
                yield f"    {bug.miss}"


def listed(names: Sequence[str]) -> str:
    more = len(names) - MAX_LISTED
    return ", ".join(names[:MAX_LISTED]) + (f" and {more} more" if more > 0 else "")


def shortfalls(trials: Sequence[Trial]) -> Iterator[str]:
    if len(trials) < MIN_BUGS:
        yield f"{len(trials)} bugs are too few to judge by; it takes {MIN_BUGS}"
    for level, target in TARGET_PERCENT.items():
        named = [it.is_named for it in trials if it.bug.level == level]
        if 100 * sum(named) < target * len(named):
            share = percent(sum(named), len(named))
            yield f"{share} of {level.upper()} bugs were found under a right rule, not {target}%"


def mismatches(trials: Sequence[Trial]) -> Iterator[str]:
    for trial in trials:
        if not trial.is_named and not trial.bug.miss:
            yield f"{trial.bug.name} needs a vector, or a `miss` that says why it has none"
        elif trial.is_named and trial.bug.miss:
            yield f"{trial.bug.name} has a `miss`, but was found"
