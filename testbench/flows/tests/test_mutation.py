import dataclasses
import tempfile
from pathlib import Path

import pytest

from mrc_flows.mutation import report, shrinking, sites
from mrc_flows.mutation.journal import Journal
from mrc_flows.mutation.mutant import Mutant, insert_mutants, sample
from mrc_flows.mutation.runs import Outcome, Run, Stimulus, outcome_of
from mrc_flows.mutation.trial import BUDGET_CYCLES, Baseline, Trial, schedule, trial
from mrc_flows.project import CannotRun

DESIGN = """\
module top #(parameter int Wide = 0) (input logic clk, a, b, output logic [3:0] q, output logic y);
  function automatic int twice(int n);
    return n + n;
  endfunction
  localparam int Top = twice(1) + 1;
  logic unused_bits;
  assign unused_bits = a && b;
  assign y = a ||  // Either.
      q[Top];
  always_ff @(posedge clk) if (b) q[Top:0] <= q + 4'd2;
  if (Wide != 0) begin : gen_wide
    logic z;
    assign z = !a;
  end
endmodule
"""


def mutants_of(source: str, *parameters: str) -> list[Mutant]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "top.sv").write_text(source)
        Path(folder, "top.f").write_text("top.sv\n")
        return sites.find(Path(folder), "top.f", "top", parameters)


def mutant(number: int, file: str = "a/b.sv") -> Mutant:
    return Mutant(file, number, number + 1, "constant", "1", "1", "0", 1, f"m{number}", ("placer",))


def test_logic_is_mutated_but_not_what_elaboration_fixes_or_lint_sinks() -> None:
    assert sorted(it.change for it in mutants_of(DESIGN)) == sorted(
        [
            "`a || q[Top]` becomes `'0`",
            "`a || q[Top]` becomes `a && q[Top]`",
            "`b` becomes `1'b0`",
            "`b` becomes `1'b1`",
            "`b` becomes `!(b)`",
            "`q[Top:0] <= q + 4'd2;` is dropped",
            "`q + 4'd2` becomes `q - 4'd2`",
            "`4'd2` becomes `4'd2 ^ 1'b1`",
        ],
    )


def test_a_generate_block_counts_only_where_it_is_built() -> None:
    assert "!a" in [it.original for it in mutants_of(DESIGN, "Wide=1")]


def test_ids_outlast_an_edit_elsewhere() -> None:
    ids = [[it.id for it in mutants_of(text)] for text in (DESIGN, "// More.\n" + DESIGN)]
    assert ids[0] == ids[1]
    assert len(set(ids[0])) == len(ids[0])


def test_nested_mutants_give_source_that_compiles_with_its_lines_in_place() -> None:
    mutated = insert_mutants(DESIGN.encode(), list(enumerate(mutants_of(DESIGN)))).decode()
    assert mutated.count("\n") == DESIGN.count("\n")
    assert mutated.count("$c1(") == 8
    assert mutants_of(mutated.replace("$c1(", "1'b1 & $countones({").replace('& 1)")', '"})'))


POOL = (*(mutant(n) for n in range(1000)), mutant(1000, "rare/c.sv"))


def test_every_file_is_drawn_from_and_the_seed_decides_the_rest() -> None:
    drawn = sample(POOL, 1, 10)
    assert len(drawn) == 10
    assert POOL[-1] in drawn
    assert drawn == sample(reversed(POOL), 1, 10)
    assert drawn != sample(POOL, 2, 10)


def baseline(name: str, cycles: int, differences: int) -> Baseline:
    return Baseline(Stimulus("vector", name, ()), Run(Outcome.PASSED, cycles, [differences]))


def run_trial(tests: list[Baseline], outcomes: dict[str, Outcome]) -> tuple[Trial, list[str]]:
    ran = []

    def run(test: Stimulus, max_cycles: int) -> Run:
        ran.append(test.name)
        cycles = next(it.run.cycles for it in tests if it.test == test)
        assert cycles <= max_cycles
        return Run(outcomes.get(test.name, Outcome.PASSED), cycles, [], "why")

    return trial(schedule(tests, 0, [0], True), run), ran


def test_it_skips_tests_that_cannot_catch_and_stops_at_the_first_catch() -> None:
    tests = [baseline("blind", 10, 0), baseline("faint", 10, 1), baseline("dense", 10, 9)]
    outcome = run_trial(tests, dict.fromkeys(["blind", "faint", "dense"], Outcome.FAILED))
    assert outcome == (Trial(10, "dense", "why"), ["dense"])


def test_a_survivor_stays_within_its_budget_and_runs_no_test_twice() -> None:
    outcome, ran = run_trial([baseline(str(n), 30_000, n) for n in range(40)], {})
    assert outcome == Trial(BUDGET_CYCLES - BUDGET_CYCLES % 30000)
    assert len(ran) == len(set(ran))


def test_a_crash_is_no_catch_and_the_other_tests_still_run() -> None:
    outcome, ran = run_trial([baseline("a", 10, 2), baseline("b", 10, 1)], {"a": Outcome.CRASHED})
    assert (outcome, ran) == (Trial(20, "", "a crashed: why"), ["a", "b"])


def test_bad_input_is_a_catch_only_if_it_is_the_rtl() -> None:
    assert outcome_of(2, "error: RTL assertion A failed") is Outcome.FAILED
    assert outcome_of(101, "panicked") is Outcome.CRASHED
    with pytest.raises(CannotRun, match="cannot read it"):
        outcome_of(2, "error: RTL/a.toml: cannot read it")


def test_work_is_not_done_again_even_after_a_line_was_cut_short() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "journal")
        Journal(path).once("a", lambda: 1)
        path.write_text(path.read_text() + '["b", ')
        assert Journal(path).once("b", lambda: 2) == 2
        again = Journal(path)
        assert [again.once(key, lambda: 0) for key in "ab"] == [1, 2]


NAMES_PLACER = "nic0: cycle 7, block placer: write_data.last is 1 in the model and 0 in the RTL"


def results_of(caught: int, survivors: int) -> list[report.Result]:
    trials = [Trial(1, "test", NAMES_PLACER)] * caught + [Trial(1)] * survivors
    return [report.Result(mutant(n), it, None) for n, it in enumerate(trials)]


def test_nine_tenths_of_at_least_300_must_be_caught() -> None:
    assert report.shortfalls(results_of(270, 30)) == []
    assert ["89.6% were caught" in it for it in report.shortfalls(results_of(269, 31))] == [True]
    assert ["too few" in it for it in report.shortfalls(results_of(299, 0))] == [True]


def test_explanations_must_be_those_of_the_survivors() -> None:
    results = results_of(1, 1)
    possible = {"m0", "m1", "undrawn"}
    assert report.mismatches(results, {"m1", "undrawn"}, possible) == []
    assert report.mismatches(results, {"m0", "gone"}, possible) == [
        "survivor m1 needs a test or an explanation",
        "m0 is explained, but is no survivor",
        "gone is explained, but its line has changed",
    ]


def test_shrinking_is_judged_by_the_median_of_enough_cases() -> None:
    assert shrinking.shortfalls([8, 20, 90], 3) == []
    assert "more than 20 lines" in shrinking.shortfalls([8, 21, 22], 3)[0]
    assert "only 2 mutants" in shrinking.shortfalls([8, 9], 3)[0]


BLOCKS = """\
package shared;
  function automatic logic flip(logic a);
    return ~a;
  endfunction
endpackage
module part (input logic a, output logic y);
  assign y = a ^ a;
endmodule
module mrc_placer (input logic a, output logic y, z);
  assign y = shared::flip(a);
  part u_part (.a, .y(z));
endmodule
module mrc_framer (input logic a, output logic y, my_state_trace_o);
  assign y = shared::flip(a);
  always_comb my_state_trace_o = a + a;
endmodule
module my_tracer (input logic a, output logic y);
  assign y = a - a;
endmodule
module top (input logic a, output logic [4:0] y);
  mrc_placer u_placer (.a(!a), .y(y[0]), .z(y[1]));
  mrc_framer u_framer (.a, .y(y[2]), .my_state_trace_o(y[3]));
  my_tracer u_tracer (.a, .y(y[4]));
endmodule
"""


def test_a_mutant_is_in_each_block_that_uses_it_and_never_in_a_state_trace() -> None:
    assert {it.original: it.blocks for it in mutants_of(BLOCKS) if it.kind == "operator"} == {
        "~a": ("framer", "placer"),
        "a ^ a": ("placer",),
        "!a": ("framer", "placer"),
    }


def test_85_percent_of_those_caught_must_be_named_also_without_the_shared_ones() -> None:
    elsewhere = Trial(1, "test", NAMES_PLACER.replace("placer", "framer"))
    wrong = [report.Result(mutant(0), elsewhere, None)] * 45
    assert report.shortfalls(results_of(255, 0) + wrong) == []
    assert len(report.shortfalls(results_of(254, 1) + wrong)) == 2
    shared = dataclasses.replace(mutant(0), blocks=("framer", "placer"))
    easy = [report.Result(shared, elsewhere, None)] * 100
    [failure] = report.shortfalls(results_of(254, 0) + wrong + easy)
    assert "254 of the 299 caught that are in one block only" in failure


def test_a_test_that_alone_reaches_a_neighbour_gets_an_early_turn() -> None:
    common = [
        Baseline(Stimulus("vector", str(n), ()), Run(Outcome.PASSED, 10, [5])) for n in range(9)
    ]
    rare = Baseline(Stimulus("vector", "rare", ()), Run(Outcome.PASSED, 10, [1, 1]))
    assert rare in list(schedule([*common, rare], 0, [0, 1], False))[:3]
    assert list(schedule([*common, rare], 0, [0], False))[-1] == rare
