"""Progress, tables and files, as every flow writes them."""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path


def log(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def percent(part: int, whole: int) -> str:
    """The share, rounded down, so that nothing short of a target reads as the target."""
    return f"{1000 * part // whole / 10:.1f}%" if whole else "-"


def table(rows: Iterable[Sequence[object]]) -> str:
    """Columns of text: the first flush left, the others flush right."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = (
        "  ".join([first.ljust(widths[0]), *map(str.rjust, others, widths[1:])]).rstrip()
        for first, *others in cells
    )
    return "\n".join(lines)


def write_whole(path: Path, text: str) -> None:
    """Replaces the file in one step, so that an interrupted flow leaves no half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_bytes(text.encode())
    draft.replace(path)


def write_json(path: Path, value: object) -> None:
    write_whole(path, json.dumps(value, indent=1) + "\n")
