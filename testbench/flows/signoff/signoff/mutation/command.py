"""`make mutate`."""

from __future__ import annotations

import argparse
import dataclasses
import hashlib
from collections.abc import Sequence
from pathlib import Path

from .. import project, stimulus
from ..project import BadInput, in_parallel, say
from . import report, trial
from .bench import Bench, Ending, Run, Test
from .journal import Journal
from .mutant import sample
from .report import Result
from .trial import Known, Trial

SEED = 1
COUNT = 400
SURVIVORS = project.HERE / "survivors.toml"

# Of a longer test, only the start is run.
LONGEST_TEST = 50_000


def add_options(parser: argparse.ArgumentParser) -> None:
    stimulus.add_options(parser)
    option = parser.add_argument
    option("--seed", type=int, default=SEED, help="draws the sample")
    option(
        "--count",
        type=project.number(1, 10_000),
        default=COUNT,
        help="mutants in the sample",
    )
    option(
        "--only", nargs="+", metavar="ID", help="try only these mutants of the sample"
    )
    option(
        "--lockstep-only", action="store_true", help="skip the runs without the model"
    )


def run(options: argparse.Namespace) -> list[str]:
    # It needs the parser, which the other jobs do not install.
    from . import sites

    explanations = report.read_explanations(SURVIVORS)
    cases = stimulus.fuzz_cases(options)
    preset = f"PRESET={project.CONFIGS.index(options.config)}"
    possible = sites.find(project.RTL, "mrc_nic.f", "mrc_nic", [preset])
    mutants = sample(possible, options.seed, options.count)
    if unknown := set(options.only or ()) - {mutant.id for mutant in mutants}:
        raise BadInput(f"the sample has no mutant {min(unknown)}")
    wanted = options.only or [mutant.id for mutant in mutants]
    chosen = [number for number, mutant in enumerate(mutants) if mutant.id in wanted]
    say(
        f"Drew {len(mutants)} of {len(possible)} possible mutants with seed {options.seed}."
    )

    bench = Bench.build(mutants, options.config)
    out = options.out / "mutation"
    tests = all_tests(bench, cases, out)
    # A result is kept for as long as all that led to it stays the same.
    program = hashlib.sha256(bench.program.read_bytes()).hexdigest()
    journal = Journal(out / f"journal-{program[:16]}.jsonl")
    plan = project.digest(
        *map(identity, tests), LONGEST_TEST, Path(trial.__file__).read_bytes()
    )
    known = trial.broadest_first(baseline(bench, tests, journal, options.jobs))

    def trials(numbers: list[int], compare: bool) -> dict[int, Trial]:
        def attempt(number: int) -> Trial:
            def play(test: Test, cycles: int) -> Run:
                return bench.run(test, number, cycles, compare)

            def work() -> object:
                return dataclasses.asdict(trial.trial(known, number, play))

            return Trial(**journal.once(f"mutant {number} {compare} {plan}", work))

        what = "mutants in lockstep" if compare else "mutants without the model"
        return dict(zip(numbers, in_parallel(what, attempt, numbers, options.jobs)))

    lockstep = trials(chosen, compare=True)
    # Lockstep makes every check that a run without the model makes.
    caught = [number for number in chosen if lockstep[number].caught_by]
    alone = {} if options.lockstep_only else trials(caught, compare=False)
    results = [Result(mutants[n], lockstep[n], alone.get(n)) for n in chosen]
    project.write_json(
        out / "mutants.json", [dataclasses.asdict(result) for result in results]
    )
    drawn = (options.seed, options.count, options.config, options.corpus)
    is_committed = drawn == (SEED, COUNT, stimulus.CONFIG, stimulus.CORPUS)
    print(report.survivors(results, explanations), end="\n\n")
    print(report.by_block(results, not options.lockstep_only), end="\n\n")
    print(f"What caught each mutant is in {out / 'mutants.json'}.")
    if options.only:
        return [
            f"{result.mutant.id} survived" for result in results if not result.caught
        ]
    mismatches = report.mismatches(results, explanations) if is_committed else []
    return report.shortfalls(results) + [f"{SURVIVORS.name}: {it}" for it in mismatches]


def all_tests(bench: Bench, cases: Sequence[Path], out: Path) -> list[Test]:
    vectors = sorted(project.ROOT.glob("vectors/*/*.toml"))
    scenarios = stimulus.short_scenarios(bench.program, bench.config, out)
    directed = stimulus.directed_scenarios()
    return [
        *(
            Test("vector", f"{it.parent.name}/{it.stem}", ("vectors", "run", str(it)))
            for it in vectors
        ),
        *(Test("scenario", name, ("cosim", name)) for name in scenarios),
        *(Test("directed", path.name, ("cosim", str(path))) for path in directed),
        *(Test("fuzz", path.name, ("cosim", str(path))) for path in cases),
    ]


def identity(test: Test) -> str:
    """Its name, and its text unless that is built into the program."""
    file = Path(test.arguments[-1])
    return project.digest(test.name, file.is_absolute() and file.read_bytes())


def baseline(
    bench: Bench, tests: Sequence[Test], journal: Journal, jobs: int
) -> list[Known]:
    """Runs each test with no mutant selected. None may fail."""

    def learn(test: Test) -> Known:
        def work() -> object:
            ran = bench.run(test, None, LONGEST_TEST)
            # A vector that this configuration skips is the one failure that says nothing.
            if ran.ending is Ending.CRASHED or (
                ran.ending is Ending.FAILED and ran.message
            ):
                raise BadInput(
                    f"{test.name} fails with no mutant selected: {ran.message}"
                )
            return dataclasses.asdict(ran)

        fields = journal.once(f"test {identity(test)} {LONGEST_TEST}", work)
        return Known(test, Run(**{**fields, "ending": Ending(fields["ending"])}))

    known = in_parallel("tests with no mutant", learn, tests, jobs)
    return [it for it in known if it.run.ending is not Ending.FAILED]
