"""Tests the pages that are named, or else all of them, with each crate's front page."""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from textwrap import indent

from ..project import ROOT, CannotRun
from ..tools import crates
from .faults import faults_of
from .page import Page


def front_pages() -> list[Path]:
    targets = (target for crate in crates() for target in crate["targets"])
    return [Path(target["src_path"]) for target in targets if target["doc"]]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pages", nargs="*", type=Path, metavar="PAGE")


def run(options: argparse.Namespace) -> list[str]:
    paths = [path.resolve() for path in options.pages]
    if missing := [path for path in paths if not path.is_file() or ROOT not in path.parents]:
        raise CannotRun(f"{missing[0]} is no page of this repository")
    paths = paths or [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), *front_pages()]
    pages = [Page.read(path) for path in paths]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = [
            f"{page.path.relative_to(ROOT)}:{line}: {indent(fault, '    ').strip()}"
            for page, faults in zip(pages, pool.map(faults_of, pages))
            for line, fault in faults
        ]

    marked = [block.mark for page in pages for block in page.blocks if block.mark and block.text]
    covered = sum(mark.startswith("covered") for mark in marked)
    unrun = sum(mark.startswith("not run") for mark in marked)
    tested = len(marked) - covered - unrun - marked.count("diagram")
    blocks = f"{tested} blocks tested, {covered} covered by other jobs, {unrun} not run"
    print(f"{len(pages)} pages: {blocks}; {len(failures)} faults")
    return failures
