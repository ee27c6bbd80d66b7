from dataclasses import replace
from pathlib import Path

import pytest

from mrc_flows.planted import fuzzing, report
from mrc_flows.planted.build import planted_files
from mrc_flows.planted.catalogue import Bug, read_catalogue
from mrc_flows.planted.edits import Edit, apply
from mrc_flows.planted.fuzzing import Campaign
from mrc_flows.planted.trial import Outcome, Trial, VectorRun, judge, read_run
from mrc_flows.project import ROOT, CannotRun

BUG = Bug("a-bug", "sighted", "must", "7.5", "It is wrong.", ["REQ-5"], None, [])
CLEAN = VectorRun("pass", reached=False, outputs="clean")

ENTRY = """
[[bug]]
name = "a-bug"
level = "must"
section = "7.5"
text = "It is wrong."
rules = ["SACK-9b"]
edits = [{ file = "golden-model/protocol/src/lib.rs", after = "mod psn;", insert = "BUG" }]
"""


def edit(anchor: str, place: str, text: str) -> Edit:
    return Edit(text, "lib.rs", anchor, place, text)


def catalogue_of(text: str, folder: Path) -> dict[str, Bug]:
    (folder / "blind").mkdir()
    (folder / "blind/area.toml").write_text(text)
    return read_catalogue(folder)


def test_each_bug_still_fits_the_model_and_names_real_rules() -> None:
    bugs = read_catalogue().values()
    planted = "".join(planted_files(bugs).values())
    assert [bug.name for bug in bugs if f'is_chosen("{bug.name}")' not in planted] == []


def test_the_model_has_no_trace_of_the_bugs() -> None:
    assert [it for it in ROOT.glob("golden-model/**/*.rs") if "planted" in it.read_text()] == []


def test_edits_of_the_same_text_compose() -> None:
    edits = [
        edit("x + 1", "old", "f(OLD)"),
        edit("x + 1", "after", "last"),
        edit("x + 1", "old", "y"),
        edit("x + 1", "before", "x + 1"),
        edit("x + 1", "old", "g(OLD, BOLD)"),
    ]
    assert apply("(x + 1)", edits) == "( x + 1 g(f(y), BOLD) last )"


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ([edit("a b", "old", "OLD"), edit("b c", "old", "OLD")], "overlap"),
        ([edit("a b c", "old", "OLD"), edit("b", "after", "x")], "overlap"),
        ([edit("a", "old", "x"), edit("a", "old", "y")], "x and y replace the same text"),
        ([edit("d", "before", "x")], "0 times"),
        ([edit(" ", "before", "x")], "2 times"),
    ],
)
def test_edits_that_do_not_fit_are_refused(edits: list[Edit], message: str) -> None:
    with pytest.raises(CannotRun, match=message):
        apply("a b c", edits)


def test_a_clause_counts_for_its_rule(tmp_path: Path) -> None:
    assert catalogue_of(ENTRY, tmp_path)["a-bug"].rules == ["SACK-9"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ENTRY.replace("SACK-9b", "SACK-99"), "SACK-99 is not in"),
        (ENTRY.replace("protocol/src", "wire/src"), "is no file of"),
        (ENTRY.replace("insert", "new"), "an edit has"),
        (ENTRY.replace('"BUG"', '"true"'), "none of its edits"),
        (ENTRY + 'mis = "typo"', "`mis` is not a key"),
        (ENTRY + ENTRY, "also named"),
    ],
)
def test_a_bad_entry_is_refused(text: str, message: str, tmp_path: Path) -> None:
    with pytest.raises(CannotRun, match=message):
        catalogue_of(text, tmp_path)


@pytest.mark.parametrize(
    ("run", "outcome"),
    [
        (VectorRun("fail", ["REQ-5"]), Outcome.NAMED),
        (VectorRun("fail", ["REQ-6"]), Outcome.MISNAMED),
        (VectorRun("warn", ["REQ-5"]), Outcome.ONLY_WARNED),
        (VectorRun("crash"), Outcome.UNNOTICED),
        (VectorRun("pass", outputs="other"), Outcome.UNNOTICED),
        (replace(CLEAN, reached=True), Outcome.NOT_TRIGGERED),
        (CLEAN, Outcome.NOT_REACHED),
    ],
)
def test_outcome_of_a_must_bug(run: VectorRun, outcome: Outcome) -> None:
    assert judge(BUG, {"area/vector": run}, {"area/vector": CLEAN}).outcome is outcome


def test_only_binding_findings_name_a_rule() -> None:
    levels = {"REQ-1": "must", "REQ-2": "should", "REQ-3": "ours"}
    run = {
        "verdict": "fail",
        "findings": [{"rule": rule, "level": level} for rule, level in levels.items()],
        "reason": "rule checker: REQ-4 (must)\n  rule checker, not binding: REQ-5 (should)",
    }
    assert read_run(run, "true", "").rules == ["REQ-1", "REQ-4"]


def test_too_many_misses_and_wrong_excuses_fail() -> None:
    found, excused = Trial(BUG, Outcome.NAMED, {}, []), replace(BUG, miss="A reason.")
    missed = Trial(excused, Outcome.MISNAMED, {}, [])
    assert list(report.shortfalls(190 * [found] + 10 * [missed])) == []
    assert len(list(report.shortfalls(189 * [found] + 11 * [missed]))) == 1
    assert list(report.mismatches([found, missed])) == []
    wrong = [replace(found, bug=excused), replace(missed, bug=BUG)]
    assert len(list(report.mismatches(wrong))) == 2


def test_the_fuzzer_must_find_its_share_and_a_panic_is_no_find() -> None:
    found, panic = (BUG, Campaign(3, "property", "wrong")), (BUG, Campaign(3, "panic", "oops"))
    missed = (BUG, Campaign(500))
    assert list(fuzzing.shortfalls(7 * [found] + 3 * [missed])) == []
    assert len(list(fuzzing.shortfalls(6 * [found] + [panic] + 3 * [missed]))) == 1
    assert list(fuzzing.misses([found, panic, missed])) == [
        "a-bug (sighted): oops",
        "a-bug (sighted): not found in 500 cases",
    ]
