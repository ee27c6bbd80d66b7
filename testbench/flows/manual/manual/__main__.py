"""Tests the pages that are named, or else all of them, with each crate's front page."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from textwrap import indent

from . import ROOT
from .faults import faults_of
from .page import Page


def front_pages() -> list[Path]:
    command = ["cargo", "metadata", "--no-deps", "--format-version", "1"]
    packages = json.loads(subprocess.check_output(command, cwd=ROOT))["packages"]
    targets = (target for package in packages for target in package["targets"])
    return [Path(target["src_path"]) for target in targets if target["doc"]]


def main(names: list[str]) -> int:
    paths = [Path(name).resolve() for name in names]
    if missing := [path for path in paths if not path.is_file() or ROOT not in path.parents]:
        print(f"error: {missing[0]} is no page of this repository", file=sys.stderr)
        return 2
    paths = paths or [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), *front_pages()]
    pages = [Page.read(path) for path in paths]

    count = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for page, faults in zip(pages, pool.map(faults_of, pages)):
            for line, fault in faults:
                print(f"{page.path.relative_to(ROOT)}:{line}: {indent(fault, '    ').strip()}")
            count += len(faults)

    marked = [block.mark for page in pages for block in page.blocks if block.mark and block.text]
    covered = sum(mark.startswith("covered") for mark in marked)
    unrun = sum(mark.startswith("not run") for mark in marked)
    tested = len(marked) - covered - unrun - marked.count("diagram")
    blocks = f"{tested} blocks tested, {covered} covered by other jobs, {unrun} not run"
    print(f"{len(pages)} pages: {blocks}; {count} faults")
    return 1 if count else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
