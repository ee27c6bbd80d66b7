"""Reads the lists of waivers and of survivors."""

import tomllib
from collections.abc import Sequence
from pathlib import Path

from .project import CannotRun


def read_entries(
    path: Path, name: str, required: Sequence[str], optional: Sequence[str] = ()
) -> list[dict[str, str]]:
    """The `[[name]]` tables of a TOML file, each with only the given keys."""
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise CannotRun(f"{path}: {error}") from error
    entries, keys = document.pop(name, []), [*required, *optional]
    if document or not isinstance(entries, list) or not all(type(it) is dict for it in entries):
        raise CannotRun(f"{path}: it may hold only [[{name}]] tables")
    for number, entry in enumerate(entries, 1):
        place = f"{path}: {name} {number}"
        for key, value in entry.items():
            if key not in keys:
                raise CannotRun(f"{place}: `{key}` is not one of {', '.join(keys)}")
            if not isinstance(value, str) or not value.strip():
                raise CannotRun(f"{place}: `{key}` must be a string with something in it")
        for key in required:
            if key not in entry:
                raise CannotRun(f"{place}: it has no `{key}`")
    return entries
