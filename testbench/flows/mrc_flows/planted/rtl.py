"""Copies of rtl/ with a bug planted in them."""

import shutil
from pathlib import Path

from ..project import RTL, CannotRun


def copy_rtl(copy: Path) -> None:
    shutil.rmtree(copy, ignore_errors=True)
    # The files get new times, so that a build sees the last bug gone.
    shutil.copytree(RTL, copy, copy_function=shutil.copy)


def with_bug(file: str, right: str, wrong: str) -> str:
    """The text of a file below rtl/, with `wrong` in place of `right`."""
    source = (RTL / file).read_text()
    if source.count(right) != 1:
        raise CannotRun(f"rtl/{file} should have `{right}` once")
    return source.replace(right, wrong)
