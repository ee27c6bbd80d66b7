"""A page of Markdown, taken apart into what can be checked."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin

MARKDOWN = MarkdownIt("commonmark").enable("table").use(anchors_plugin, max_level=6)
MARK = re.compile(r"\s*<!-- test: (.*?) -->\s*", re.DOTALL)


@dataclass
class Block:
    """A block of code and the mark above it. Either may lack the other."""

    line: int
    mark: str | None = None
    language: str = ""
    text: str | None = None


@dataclass
class Span:
    """A link's target, or some inline code."""

    line: int
    text: str
    is_in_table: bool


@dataclass
class Page:
    path: Path
    blocks: list[Block] = field(default_factory=list)
    links: list[Span] = field(default_factory=list)
    code: list[Span] = field(default_factory=list)
    anchors: set[str] = field(default_factory=set)

    @property
    def is_rust(self) -> bool:
        return self.path.suffix == ".rs"

    @classmethod
    def read(cls, path: Path) -> "Page":
        """Reads a Markdown file, or the front page of the crate whose root is `path`."""
        page, text = cls(path), path.read_text(encoding="utf-8")
        if page.is_rust:
            lines = text.splitlines()
            text = "\n".join(line[4:] if line.startswith("//!") else "" for line in lines)
        tokens = MARKDOWN.parse(text)
        for before, token in zip([Token("start", "", 0), *tokens], tokens):
            page._take(token, before)
        return page

    def _take(self, token: Token, before: Token) -> None:
        line = token.map[0] + 1 if token.map else 0
        if token.type == "heading_open":
            self.anchors.add(str(token.attrs["id"]))
        elif mark := mark_of(token):
            self.blocks.append(Block(line, mark))
        elif token.type in ("fence", "code_block"):
            mark = self.blocks.pop().mark if mark_of(before) else None
            self.blocks.append(Block(line, mark, token.info.strip(), token.content))
        for child in token.children or []:
            is_in_table = before.type == "td_open"
            if child.type == "code_inline":
                self.code.append(Span(line, child.content, is_in_table))
            elif target := child.attrs.get("href") or child.attrs.get("src"):
                self.links.append(Span(line, str(target), is_in_table))


def mark_of(token: Token) -> str | None:
    found = token.type == "html_block" and MARK.fullmatch(token.content)
    return " ".join(found[1].split()) if found else None
