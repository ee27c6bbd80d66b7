"""The repository, its instrumented builds, and the ways in which every job reads and writes."""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

HERE = Path(__file__).resolve().parents[1]
ROOT = HERE.parents[2]
RTL = ROOT / "rtl"

# A target folder of their own keeps instrumented builds away from the real one.
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "instrumented"

# In the order of mrc_nic's PRESET.
CONFIGS = ("asic800", "fpga100")

# A program that one of these ended was stopped from outside, and has no result.
INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

Item = TypeVar("Item")
Product = TypeVar("Product")


class BadInput(Exception):
    """The job cannot be done. Its exit status is 2."""


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(
                f"`{text}` is not a number from {least} to {most}"
            )
        return int(text)

    return parse


def in_parallel(
    what: str, work: Callable[[Item], Product], items: Sequence[Item], jobs: int
) -> list[Product]:
    """The results are in the order of the items. Progress goes out at each tenth."""
    pool = ThreadPoolExecutor(jobs)
    products = []
    try:
        for done, product in enumerate(pool.map(work, items), 1):
            products.append(product)
            if 10 * done // len(items) > 10 * (done - 1) // len(items):
                say(f"{done} of {len(items)} {what}")
    finally:
        pool.shutdown(cancel_futures=True)
    return products


def block_of(file: str) -> str:
    """The block that holds a file below rtl/."""
    return file.partition("/")[0]


def read_rtl() -> dict[str, str]:
    """The text of each file below rtl/ that Verilator may read."""
    paths = sorted(
        it for it in RTL.rglob("*") if it.suffix in (".sv", ".svh", ".f", ".vlt")
    )
    return {
        path.relative_to(RTL).as_posix(): path.read_bytes().decode() for path in paths
    }


def build(probe: str, config: str, rtl: Mapping[str, str], **settings: str) -> Path:
    """Builds `mrc` around a copy of the RTL, with one of the probes in sim/probes/."""
    say(f"Building {config} for {probe}.")
    copy = TARGET / probe / "rtl"
    for file, text in rtl.items():
        # To touch a file that is already right would make cargo rebuild.
        if not (copy / file).is_file() or (copy / file).read_bytes() != text.encode():
            write_whole(copy / file, text)
    settings["MRC_RTL_DIR"] = str(copy)
    settings.update(
        MRC_RTL_PROBE=probe, MRC_RTL_PRESETS=config, CARGO_TARGET_DIR=str(TARGET)
    )
    cargo = [
        str(ROOT / "sim/scripts/with-verilator"),
        "cargo",
        "build",
        "--quiet",
        "--release",
    ]
    environment = {**os.environ, "MRC_RTL_SIZES": "", **settings}
    if subprocess.run(
        [*cargo, "-p", "mrc"], cwd=ROOT, env=environment, check=False
    ).returncode:
        raise BadInput(f"the build for {probe} failed")
    program = TARGET / probe / "mrc"
    program.unlink(missing_ok=True)
    return Path(shutil.copy(TARGET / "release/mrc", program))


def write_whole(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_bytes(text.encode())
    draft.replace(path)


def write_json(path: Path, value: object) -> None:
    write_whole(path, json.dumps(value, indent=1) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def digest(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()


def read_entries(
    path: Path, name: str, keys: Mapping[str, bool]
) -> list[dict[str, str]]:
    """The `[[name]]` tables of a TOML file. `keys` says of each key whether it is required."""
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise BadInput(f"{path}: {error}") from error
    entries = document.pop(name, [])
    if (
        document
        or not isinstance(entries, list)
        or not all(type(it) is dict for it in entries)
    ):
        raise BadInput(f"{path}: it may hold only [[{name}]] tables")
    for number, entry in enumerate(entries, 1):
        place = f"{path}: {name} {number}"
        for key, value in entry.items():
            if key not in keys:
                raise BadInput(f"{place}: `{key}` is not one of {', '.join(keys)}")
            if not isinstance(value, str) or not value.strip():
                raise BadInput(
                    f"{place}: `{key}` must be a string with something in it"
                )
        for key, required in keys.items():
            if required and key not in entry:
                raise BadInput(f"{place}: it has no `{key}`")
    return entries


def share(part: int, whole: int) -> str:
    """Rounded down, so that nothing short of a target reads as the target."""
    return f"{1000 * part // whole / 10:.1f}%" if whole else "-"


def table(rows: Iterable[Sequence[object]]) -> str:
    """Columns of text: the first flush left, the others flush right."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = (
        "  ".join(
            [first.ljust(widths[0]), *map(str.rjust, others, widths[1:])]
        ).rstrip()
        for first, *others in cells
    )
    return "\n".join(lines)
