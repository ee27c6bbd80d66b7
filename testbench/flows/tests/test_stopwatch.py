"""The pairing and the statistics of `make scaling`. No test asserts a time."""

import itertools

import pytest

from mrc_flows.project import CannotRun
from mrc_flows.stopwatch import comparison, paired, timed


def test_the_sides_take_turns_to_go_first_and_keep_their_places() -> None:
    clock = itertools.count()
    pairs = paired(lambda: f"a{next(clock)}", lambda: f"b{next(clock)}", 3)
    assert pairs == [("a0", "b1"), ("a3", "b2"), ("a4", "b5")]


def test_the_ratio_is_the_median_of_the_pairs_and_not_the_ratio_of_the_medians() -> None:
    text = comparison([(2, 1), (3, 6), (8, 4)], "s")
    assert text == "3.00 against 4.00 s: ratio 2.00, quartiles 1.25 and 2.00"


def test_a_command_that_fails_gives_no_figure() -> None:
    with pytest.raises(CannotRun, match="`false` failed"):
        timed("false")
