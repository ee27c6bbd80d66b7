"""Sees how many of a random sample of RTL mutants the tests catch, and the reports place."""

import argparse
import dataclasses
import hashlib
from collections.abc import Sequence
from pathlib import Path

from .. import stimulus
from ..instrumented import digest
from ..options import number
from ..output import log, write_json
from ..project import CONFIGS, ROOT, RTL, CannotRun
from ..tools import in_parallel
from . import report, shrinking, sites, trial
from .journal import Journal
from .mutant import sample
from .report import Result
from .runs import MutantBuild, Outcome, Run, Stimulus
from .trial import Baseline, Trial

SEED = 1
COUNT = 400
SURVIVORS = Path(__file__).with_name("survivors.toml")

# Of a longer test, only the start is run.
MAX_TEST_CYCLES = 50_000


def add_options(parser: argparse.ArgumentParser) -> None:
    stimulus.add_options(parser)
    option = parser.add_argument
    option("--seed", type=int, default=SEED, help="draws the sample")
    option("--count", type=number(1, 10_000), default=COUNT, help="mutants in the sample")
    option("--only", nargs="+", metavar="ID", help="try only these mutants of the sample")
    option("--lockstep-only", action="store_true", help="skip the runs without the model")
    shrinking.add_options(parser)


def run(options: argparse.Namespace) -> list[str]:
    explanations = report.read_explanations(SURVIVORS)
    cases = stimulus.fuzz_cases(options)
    preset = f"PRESET={CONFIGS.index(options.config)}"
    possible = sites.find(RTL, "mrc_nic.f", "mrc_nic", [preset])
    mutants = sample(possible, options.seed, options.count)
    if unknown := set(options.only or ()) - {mutant.id for mutant in mutants}:
        raise CannotRun(f"the sample has no mutant {min(unknown)}")
    wanted = options.only or [mutant.id for mutant in mutants]
    chosen = [number for number, mutant in enumerate(mutants) if mutant.id in wanted]
    log(f"Drew {len(mutants)} of {len(possible)} possible mutants with seed {options.seed}.")

    build = MutantBuild.build(mutants, options.config)
    out = options.out / "mutation"
    if options.shrink:
        return shrinking.measure(build, {n: mutants[n] for n in chosen}, cases, options)
    tests = all_tests(build, cases, out)
    # A result is kept for as long as all that led to it stays the same.
    program = hashlib.sha256(build.program.read_bytes()).hexdigest()
    journal = Journal(out / f"journal-{program[:16]}.jsonl")
    plan = digest(*map(identity, tests), MAX_TEST_CYCLES, Path(trial.__file__).read_bytes())
    baselines = trial.broadest_first(run_baselines(build, tests, journal, options.jobs))

    def trials(numbers: list[int], compare: bool) -> dict[int, Trial]:
        def attempt(number: int) -> Trial:
            def run_test(test: Stimulus, cycles: int) -> Run:
                return build.run(test, number, cycles, compare)

            def work() -> object:
                file = mutants[number].file
                neighbours = [n for n, it in enumerate(mutants) if it.file == file]
                order = trial.schedule(baselines, number, neighbours, compare)
                return dataclasses.asdict(trial.trial(order, run_test))

            return Trial(**journal.once(f"mutant {number} {compare} {plan}", work))

        what = "mutants in lockstep" if compare else "mutants without the model"
        return dict(zip(numbers, in_parallel(what, attempt, numbers, options.jobs)))

    lockstep = trials(chosen, compare=True)
    # Lockstep makes every check that a run without the model makes.
    caught = [number for number in chosen if lockstep[number].caught_by]
    without_model = {} if options.lockstep_only else trials(caught, compare=False)
    results = [Result(mutants[n], lockstep[n], without_model.get(n)) for n in chosen]
    write_json(out / "mutants.json", [dataclasses.asdict(result) for result in results])
    drawn = (options.seed, options.count, options.config, options.corpus)
    is_committed = drawn == (SEED, COUNT, stimulus.CONFIG, stimulus.CORPUS)
    print(report.survivors(results, explanations), end="\n\n")
    print(report.misnamed(results), end="\n\n")
    print(report.by_block(results, not options.lockstep_only), end="\n\n")
    for text, _ in report.naming(results):
        print(f"{text.capitalize()}.")
    print(f"What caught each mutant is in {out / 'mutants.json'}.")
    if options.only:
        return [f"{result.mutant.id} survived" for result in results if not result.caught]
    ids = {mutant.id for mutant in possible}
    mismatches = report.mismatches(results, set(explanations), ids) if is_committed else []
    return report.shortfalls(results) + [f"{SURVIVORS.name}: {it}" for it in mismatches]


def all_tests(build: MutantBuild, cases: Sequence[Path], out: Path) -> list[Stimulus]:
    vectors = sorted(ROOT.glob("vectors/*/*.toml"))
    scenarios = stimulus.short_scenarios(build.program, build.config, out)
    directed = stimulus.directed_scenarios()
    return [
        *(
            Stimulus("vector", f"{it.parent.name}/{it.stem}", ("vectors", "run", str(it)))
            for it in vectors
        ),
        *(Stimulus("scenario", name, ("cosim", name)) for name in scenarios),
        *(Stimulus("directed", path.name, ("cosim", str(path))) for path in directed),
        *(Stimulus("fuzz", path.name, ("cosim", str(path))) for path in cases),
    ]


def identity(test: Stimulus) -> str:
    """A hash of a test's name, and of its text unless that is built into the program."""
    file = Path(test.arguments[-1])
    return digest(test.name, file.is_absolute() and file.read_bytes())


def run_baselines(
    build: MutantBuild, tests: Sequence[Stimulus], journal: Journal, jobs: int
) -> list[Baseline]:
    """Runs each test with no mutant selected. None may fail."""

    def run_baseline(test: Stimulus) -> Baseline:
        def work() -> object:
            ran = build.run(test, None, MAX_TEST_CYCLES)
            # A vector that this configuration skips is the one failure that says nothing.
            if ran.outcome is Outcome.CRASHED or (ran.outcome is Outcome.FAILED and ran.message):
                raise CannotRun(f"{test.name} fails with no mutant selected: {ran.message}")
            return dataclasses.asdict(ran)

        fields = journal.once(f"test {identity(test)} {MAX_TEST_CYCLES}", work)
        return Baseline(test, Run(**{**fields, "outcome": Outcome(fields["outcome"])}))

    baselines = in_parallel("tests with no mutant", run_baseline, tests, jobs)
    return [it for it in baselines if it.run.outcome is not Outcome.FAILED]
