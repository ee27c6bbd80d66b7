"""Whether what a page points to is there."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ..project import ROOT, CheckFailed
from .page import Page

SOURCE_PATH = re.compile(r"(\.ci|\.github|docs|golden-model|rtl|sim|testbench|vectors)/[\w./*-]*")


def check_link(page: Page, target: str) -> None:
    link = urlsplit(target)
    if link.scheme:
        return
    path = page.path.parent / unquote(link.path) if link.path else page.path
    if not path.exists():
        raise CheckFailed(f"the link to {target} leads to no file")
    if link.fragment and unquote(link.fragment) not in Page.read(path).anchors:
        raise CheckFailed(f"the link to {target} leads to no heading")


def check_path(word: str) -> None:
    """A word that looks like a path in the repository must be one."""
    if SOURCE_PATH.fullmatch(word) and not any(ROOT.glob(word.rstrip("/"))):
        raise CheckFailed(f"the repository has no {word}")


def check_listed(page: Page, readme: Page) -> None:
    targets = (urlsplit(link.text).path for link in readme.links if link.is_in_table)
    if page.path not in {readme.path.parent / Path(target) for target in targets}:
        raise CheckFailed("no table of the README links to this page")
