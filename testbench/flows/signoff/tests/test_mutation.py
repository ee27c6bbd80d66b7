import tempfile
import unittest
from pathlib import Path

from signoff.mutation import report, sites
from signoff.mutation.bench import Ending, Run, Test, ending_of
from signoff.mutation.journal import Journal
from signoff.mutation.mutant import Mutant, sample, weave
from signoff.mutation.trial import BUDGET, Known, Trial, trial
from signoff.project import BadInput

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


def mutants_of(source, *parameters):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "top.sv").write_text(source)
        Path(folder, "top.f").write_text("top.sv\n")
        return sites.find(Path(folder), "top.f", "top", parameters)


def mutant(number, file="a/b.sv"):
    return Mutant(
        file, number, number + 1, "constant", "1", "1", "0", 1, id=f"m{number}"
    )


class Sites(unittest.TestCase):
    def test_logic_is_mutated_but_not_what_elaboration_fixes_or_lint_sinks(self):
        self.assertCountEqual(
            [it.change for it in mutants_of(DESIGN)],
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

    def test_a_generate_block_counts_only_where_it_is_built(self):
        self.assertIn("!a", [it.original for it in mutants_of(DESIGN, "Wide=1")])

    def test_ids_outlast_an_edit_elsewhere(self):
        ids = [
            [it.id for it in mutants_of(text)]
            for text in (DESIGN, "// More.\n" + DESIGN)
        ]
        self.assertEqual(ids[0], ids[1])
        self.assertEqual(len(set(ids[0])), len(ids[0]))

    def test_nested_mutants_weave_into_source_that_compiles_with_its_lines_in_place(
        self,
    ):
        woven = weave(DESIGN.encode(), list(enumerate(mutants_of(DESIGN)))).decode()
        self.assertEqual(woven.count("\n"), DESIGN.count("\n"))
        self.assertEqual(woven.count("$c1("), 8)
        self.assertTrue(
            mutants_of(
                woven.replace("$c1(", "1'b1 & $countones({").replace('& 1)")', '"})')
            )
        )


class Samples(unittest.TestCase):
    POOL = (*(mutant(n) for n in range(1000)), mutant(1000, "rare/c.sv"))

    def test_every_file_is_drawn_from_and_the_seed_decides_the_rest(self):
        drawn = sample(self.POOL, 1, 10)
        self.assertEqual(len(drawn), 10)
        self.assertIn(self.POOL[-1], drawn)
        self.assertEqual(drawn, sample(reversed(self.POOL), 1, 10))
        self.assertNotEqual(drawn, sample(self.POOL, 2, 10))


def known(name, cycles, differences):
    return Known(Test("vector", name, ()), Run(Ending.PASSED, cycles, [differences]))


class Trials(unittest.TestCase):
    def run_trial(self, tests, endings):
        ran = []

        def run(test, most):
            ran.append(test.name)
            cycles = next(it.run.cycles for it in tests if it.test == test)
            self.assertLessEqual(cycles, most)
            return Run(endings.get(test.name, Ending.PASSED), cycles, [], "why")

        return trial(tests, 0, run), ran

    def test_it_skips_tests_that_cannot_catch_and_stops_at_the_first_catch(self):
        tests = [known("blind", 10, 0), known("faint", 10, 1), known("dense", 10, 9)]
        outcome = self.run_trial(
            tests, dict.fromkeys(["blind", "faint", "dense"], Ending.FAILED)
        )
        self.assertEqual(outcome, (Trial(10, "dense", "why"), ["dense"]))

    def test_a_survivor_stays_within_its_budget_and_runs_no_test_twice(self):
        outcome, ran = self.run_trial([known(str(n), 30_000, n) for n in range(40)], {})
        self.assertEqual(outcome, Trial(BUDGET - BUDGET % 30_000))
        self.assertEqual(len(ran), len(set(ran)))

    def test_a_crash_is_no_catch_and_the_other_tests_still_run(self):
        outcome, ran = self.run_trial(
            [known("a", 10, 2), known("b", 10, 1)], {"a": Ending.CRASHED}
        )
        self.assertEqual((outcome, ran), (Trial(20, "", "a crashed: why"), ["a", "b"]))


class Endings(unittest.TestCase):
    def test_bad_input_is_a_catch_only_if_it_is_the_rtl(self):
        self.assertIs(ending_of(2, "error: RTL assertion A failed"), Ending.FAILED)
        self.assertIs(ending_of(101, "panicked"), Ending.CRASHED)
        with self.assertRaisesRegex(BadInput, "cannot read it"):
            ending_of(2, "error: RTL/a.toml: cannot read it")


class Journals(unittest.TestCase):
    def test_work_is_not_done_again_even_after_a_line_was_cut_short(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "journal")
            Journal(path).once("a", lambda: 1)
            path.write_text(path.read_text() + '["b", ')
            self.assertEqual(Journal(path).once("b", lambda: 2), 2)
            again = Journal(path)
            self.assertEqual([again.once(key, self.fail) for key in "ab"], [1, 2])


class Verdicts(unittest.TestCase):
    def results(self, caught, survivors):
        trials = [Trial(1, "test")] * caught + [Trial(1)] * survivors
        return [report.Result(mutant(n), it, None) for n, it in enumerate(trials)]

    def test_nine_tenths_of_at_least_300_must_be_caught(self):
        self.assertEqual(report.shortfalls(self.results(270, 30)), [])
        self.assertIn("89.6% were caught", *report.shortfalls(self.results(269, 31)))
        self.assertIn("too few", *report.shortfalls(self.results(299, 0)))

    def test_explanations_must_be_those_of_the_survivors(self):
        results = self.results(1, 1)
        self.assertEqual(report.mismatches(results, {"m1": {}}), [])
        self.assertEqual(
            report.mismatches(results, {"m0": {}}),
            [
                "survivor m1 needs a test or an explanation",
                "m0 is explained, but is no survivor",
            ],
        )
