"""Applies many edits to one file, each anchored in the file's original text."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..project import CannotRun

ORIGINAL = re.compile(r"\bOLD\b")


class Edit(NamedTuple):
    # Who asks for the edit, for messages.
    owner: str
    file: str
    anchor: str
    # `before` or `after`, to insert beside the anchor; `old`, to replace it.
    place: str
    # In a replacement, `OLD` stands for what is replaced.
    text: str

    def misfit(self, source: str) -> str | None:
        """Why the edit cannot be placed in `source`, if it cannot."""
        if (count := source.count(self.anchor)) == 1:
            return None
        return f"{self.owner}: {self.file} has `{self.anchor}` {count} times, not once"

    def span(self, source: str) -> tuple[int, int]:
        start = source.index(self.anchor)
        end = start + len(self.anchor)
        return {"before": (start, start), "after": (end, end), "old": (start, end)}[self.place]


def apply(source: str, edits: Iterable[Edit]) -> str:
    """`source` with all the edits. Replacements of the same text nest, the first innermost."""
    groups: dict[tuple[int, int], list[Edit]] = {}
    for edit in edits:
        if misfit := edit.misfit(source):
            raise CannotRun(misfit)
        groups.setdefault(edit.span(source), []).append(edit)
    pieces, done, previous = [], 0, ""
    for (start, end), group in sorted(groups.items()):
        if start < done:
            raise CannotRun(f"{group[0].file}: edits of {previous} and {group[0].owner} overlap")
        pieces += [source[done:start], nested(source[start:end], group)]
        done, previous = end, group[0].owner
    return "".join([*pieces, source[done:]])


def nested(original: str, group: list[Edit]) -> str:
    if not original:
        return "".join(f" {edit.text} " for edit in group)
    # An edit without `OLD` would drop those within it, so it must be the innermost.
    closed = [edit for edit in group if not ORIGINAL.search(edit.text)]
    if len(closed) > 1:
        owners = " and ".join(edit.owner for edit in closed)
        raise CannotRun(f"{group[0].file}: {owners} replace the same text; write it as `OLD`")
    text = original
    for edit in [*closed, *(it for it in group if it not in closed)]:
        text = text.join(ORIGINAL.split(edit.text))
    return text
