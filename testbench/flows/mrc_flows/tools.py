"""Runs `mrc`, cargo and the other programs that the flows drive."""

import json
import os
import shlex
import shutil
import subprocess
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from .output import log
from .project import MRC, ROOT, TARGET, CannotRun

Item = TypeVar("Item")
Result = TypeVar("Result")


def output_of(*command: str | Path, cwd: Path = ROOT, **options: Any) -> str:
    """The standard output of a command that must succeed. `options` go to `subprocess.run`."""
    try:
        return str(subprocess.check_output(command, cwd=cwd, text=True, **options))
    except subprocess.TimeoutExpired as error:
        raise CannotRun(f"{command[0]} took over {error.timeout:.0f} s") from error
    except subprocess.CalledProcessError as error:
        headline = f"{command[0]} exited with {error.returncode}"
        raise CannotRun("\n".join([headline, *error.output.splitlines()[-40:]])) from error


def find_tool(name: str, *min_version: str) -> Path:
    """The path of Verilator, Yosys or OpenSTA, which is installed if need be."""
    return Path(output_of(ROOT / "sim/scripts/find-tool", name, *min_version).strip())


def crates() -> list[Any]:
    """Each crate of the workspace, as `cargo metadata` describes it."""
    metadata = output_of("cargo", "metadata", "--no-deps", "--format-version=1")
    return list(json.loads(metadata)["packages"])


def cargo_build(*arguments: str, **variables: str) -> None:
    command = ["cargo", "build", "--quiet", "--release", *arguments]
    output_of(ROOT / "sim/scripts/with-verilator", *command, env=os.environ | variables)


def reuse_built_crates(target: Path) -> None:
    """Starts a new target folder from what `make build` has compiled.

    Cargo rebuilds whatever does not fit.
    """
    for name in ("deps", "build", ".fingerprint"):
        built, copy = TARGET / "release" / name, target / "release" / name
        if built.is_dir() and not copy.exists():
            shutil.copytree(built, copy, symlinks=True)


def mrc(*arguments: str | Path, program: Path = MRC, status: int = 0, **options: Any) -> Any:
    """The JSON of an `mrc` command that must exit with `status`."""
    command = [program, *arguments, "--json"]
    run = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if run.returncode != status:
        shown = shlex.join(map(str, arguments[:4])) + (" ..." if arguments[4:] else "")
        raise CannotRun(f"`mrc {shown}` exited with {run.returncode}: {first_failure(run)}")
    return json.loads(run.stdout)


def first_failure(run: subprocess.CompletedProcess[str]) -> str:
    """Why a run of `mrc --json` failed, and how to replay it."""
    try:
        failure = json.loads(run.stdout)["failures"][0]
        return f"{failure['message'].strip()}\nreplay: {failure.get('replay')}"
    except (ValueError, LookupError):
        return run.stderr.strip()


def in_parallel(
    noun: str, work: Callable[[Item], Result], items: Sequence[Item], jobs: int
) -> list[Result]:
    """The result of `work` for each item, in order. It logs its progress at each tenth."""
    pool = ThreadPoolExecutor(jobs)
    results = []
    try:
        for done, result in enumerate(pool.map(work, items), 1):
            results.append(result)
            if 10 * done // len(items) > 10 * (done - 1) // len(items):
                log(f"{done} of {len(items)} {noun}")
    finally:
        pool.shutdown(cancel_futures=True)
    return results
