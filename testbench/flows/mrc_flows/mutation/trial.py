"""Spends one mutant's cycles on the tests that are most likely to catch it."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from .runs import Outcome, Run, Stimulus

BUDGET_CYCLES = 500_000
# In lockstep, what a few vectors miss needs traffic, so vectors get this much less of the budget.
VECTOR_COST = 8


@dataclass(frozen=True)
class Baseline:
    """A test, and its run with no mutant selected."""

    test: Stimulus
    run: Run

    def differences(self, mutant: int) -> int:
        counts = self.run.differences
        return counts[mutant] if mutant < len(counts) else 0


@dataclass(frozen=True)
class Trial:
    cycles: int
    # The test that failed, and what it said. Empty for a survivor.
    caught_by: str = ""
    message: str = ""


def broadest_first(tests: Sequence[Baseline]) -> list[Baseline]:
    """Orders tests so that each exercises the mutants that those before it exercised least."""
    reached = {
        index: [mutant for mutant, count in enumerate(baseline.run.differences) if count]
        for index, baseline in enumerate(tests)
    }
    times_reached: Counter[int] = Counter()

    def worth(index: int) -> float:
        novelty = sum(1 / (1 + times_reached[mutant]) ** 2 for mutant in reached[index])
        return float(novelty / tests[index].run.cycles ** 0.5)

    ordered = []
    while reached:
        best = max(reached, key=worth)
        times_reached.update(reached.pop(best))
        ordered.append(tests[best])
    return ordered


def most_specific(tests: Sequence[Baseline], neighbours: Sequence[int]) -> list[Baseline]:
    """Puts first the tests that reach what few others do of a file: they were written for it."""
    reach = {it: sum(bool(test.differences(it)) for test in tests) for it in neighbours}

    def worth(test: Baseline) -> float:
        rarity = sum(1 / reach[it] for it in neighbours if test.differences(it))
        return float(rarity / test.run.cycles**0.5)

    return sorted(tests, key=worth, reverse=True)


def schedule(
    tests: Sequence[Baseline], mutant: int, neighbours: Sequence[int], compare: bool
) -> Iterator[Baseline]:
    """Yields the tests in which the mutant's value ever differs from the design's.

    They wait in two queues for each kind of test: one in the order given, and one with the
    most differences a cycle first. The queue that has had the fewest cycles goes next.

    Without the model only a test that looks for the fault finds it, so one more queue has all
    kinds, by what they reach of `neighbours`, the mutants of the same file.
    """
    useful = [baseline for baseline in tests if baseline.differences(mutant)]
    queues = []
    for kind in dict.fromkeys(baseline.test.kind for baseline in useful):
        given = [baseline for baseline in useful if baseline.test.kind == kind]
        densest = sorted(
            given, key=lambda baseline: -baseline.differences(mutant) / baseline.run.cycles
        )
        queues += [deque(densest), deque(given)]
    if not compare:
        queues.append(deque(most_specific(useful, neighbours)))

    def cost(baseline: Baseline) -> int:
        is_dear = compare and baseline.test.kind == "vector"
        return baseline.run.cycles * (VECTOR_COST if is_dear else 1)

    spent = [0] * len(queues)
    done = set()
    while waiting := [index for index, queue in enumerate(queues) if queue]:
        turn = min(waiting, key=lambda index: spent[index] + cost(queues[index][0]))
        baseline = queues[turn].popleft()
        if baseline.test not in done:
            done.add(baseline.test)
            spent[turn] += cost(baseline)
            yield baseline


def trial(tests: Iterable[Baseline], run: Callable[[Stimulus, int], Run]) -> Trial:
    """Stops at the first test that fails. A crash of `mrc` does not count as a catch."""
    left, crash = BUDGET_CYCLES, ""
    for baseline in tests:
        if baseline.run.cycles > left:
            continue
        # A test whose baseline passed gets all the cycles left, so that a watchdog can fire.
        ran = run(
            baseline.test, left if baseline.run.outcome is Outcome.PASSED else baseline.run.cycles
        )
        left -= ran.cycles
        if ran.outcome is Outcome.FAILED:
            return Trial(BUDGET_CYCLES - left, baseline.test.name, ran.message)
        if ran.outcome is Outcome.CRASHED:
            crash = f"{baseline.test.name} crashed: {ran.message}"
    return Trial(BUDGET_CYCLES - left, message=crash)
