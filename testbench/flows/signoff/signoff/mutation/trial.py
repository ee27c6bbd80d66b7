"""Spends one mutant's cycles on the tests that are most likely to catch it."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from .bench import Ending, Run, Test

BUDGET = 500_000


@dataclass(frozen=True)
class Known:
    """A test, and its run with no mutant selected."""

    test: Test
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


def broadest_first(tests: Sequence[Known]) -> list[Known]:
    """Orders tests so that each exercises the mutants that those before it exercised least."""
    reached = {
        index: [mutant for mutant, count in enumerate(known.run.differences) if count]
        for index, known in enumerate(tests)
    }
    times: Counter[int] = Counter()

    def worth(index: int) -> float:
        novelty = sum(1 / (1 + times[mutant]) ** 2 for mutant in reached[index])
        return float(novelty / tests[index].run.cycles ** 0.5)

    ordered = []
    while reached:
        best = max(reached, key=worth)
        times.update(reached.pop(best))
        ordered.append(tests[best])
    return ordered


def schedule(tests: Sequence[Known], mutant: int) -> Iterator[Known]:
    """A test in which the mutant's value never differs cannot catch it, and is left out.

    The rest wait in two queues for each kind of test: one in the order given, and one with the
    most differences a cycle first. The queue that has had the fewest cycles goes next.
    """
    useful = [known for known in tests if known.differences(mutant)]
    queues = []
    for kind in dict.fromkeys(known.test.kind for known in useful):
        given = [known for known in useful if known.test.kind == kind]
        densest = sorted(
            given, key=lambda known: -known.differences(mutant) / known.run.cycles
        )
        queues += [deque(densest), deque(given)]
    spent = [0] * len(queues)
    done = set()
    while waiting := [index for index, queue in enumerate(queues) if queue]:
        turn = min(
            waiting, key=lambda index: spent[index] + queues[index][0].run.cycles
        )
        known = queues[turn].popleft()
        if known.test not in done:
            done.add(known.test)
            spent[turn] += known.run.cycles
            yield known


def trial(
    tests: Sequence[Known], mutant: int, run: Callable[[Test, int], Run]
) -> Trial:
    """Stops at the first test that fails. A crash of the bench is no catch."""
    left, crash = BUDGET, ""
    for known in schedule(tests, mutant):
        if known.run.cycles > left:
            continue
        # A test that ran to its end may take longer now: a watchdog needs time.
        ran = run(
            known.test, left if known.run.ending is Ending.PASSED else known.run.cycles
        )
        left -= ran.cycles
        if ran.ending is Ending.FAILED:
            return Trial(BUDGET - left, known.test.name, ran.message)
        if ran.ending is Ending.CRASHED:
            crash = f"{known.test.name} crashed: {ran.message}"
    return Trial(BUDGET - left, message=crash)
