"""Command-line options that several flows take."""

import argparse
import os
from collections.abc import Callable, Collection
from pathlib import Path


def number(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(f"`{text}` is not a number from {low} to {high}")
        return int(text)

    return parse


def add_jobs(parser: argparse.ArgumentParser) -> None:
    cores = os.cpu_count() or 1
    parser.add_argument("--jobs", type=number(1, 4096), default=cores, help="runs at once")


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path("mrc-out"), help="the folder for results")


def add_names(parser: argparse.ArgumentParser, known: Collection[str]) -> None:
    """Adds `names`: any number of those in `known`, and all of them by default."""

    # Before Python 3.12, `choices` refuses a list that is left out.
    def parse(name: str) -> str:
        if name not in known:
            raise argparse.ArgumentTypeError(f"{name} is not one of {', '.join(known)}")
        return name

    parser.add_argument(
        "names", nargs="*", type=parse, default=list(known), metavar="NAME", help="what to run"
    )
