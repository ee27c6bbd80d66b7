"""All that is wrong with one page."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..project import ROOT, CheckFailed
from .blocks import check_block
from .commands import check_script
from .links import check_link, check_listed, check_path
from .page import Block, Page
from .scratch import Scratch


def faults_of(page: Page) -> list[tuple[int, str]]:
    """The line and the message of each fault on a page."""
    faults = []

    @contextmanager
    def at(line: int) -> Iterator[None]:
        try:
            yield
        except CheckFailed as failure:
            faults.append((line, str(failure)))

    with tempfile.TemporaryDirectory() as folder:
        scratch = Scratch(Path(folder))
        for block in page.blocks:
            if not is_doctest(page, block):
                with at(block.line):
                    check_block(block, scratch)
        faults += [(1, f"{name} is saved, but no command uses it") for name in scratch.unused]

    for span in page.code:
        with at(span.line):
            check_path(span.text)
            if re.match(r"(mrc|make) ", span.text):
                check_script(span.text)

    if page.is_rust:
        if not any(is_doctest(page, block) or is_tested(block) for block in page.blocks):
            faults.append((1, "this front page has no example that is tested"))
        return sorted(faults)

    for link in page.links:
        with at(link.line):
            check_link(page, link.text)
    if page.path.is_relative_to(ROOT / "docs"):
        with at(1):
            check_listed(page, Page.read(ROOT / "README.md"))
    return sorted(faults)


def is_doctest(page: Page, block: Block) -> bool:
    """Whether cargo runs the block, which it does only in a library."""
    return page.path.name == "lib.rs" and block.mark is None and block.language in ("", "rust")


def is_tested(block: Block) -> bool:
    return (block.mark or "").startswith(("run", "excerpt"))
