"""A mutant, a sample of them, and the source text that holds a whole sample."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..instrumented import digest

ALWAYS = "1'b1"


@dataclass(frozen=True, order=True)
class Mutant:
    """One change to the bytes `start:end` of a file below rtl/."""

    file: str
    start: int
    end: int
    kind: str
    # The expression that replaces those bytes. Empty to drop a statement.
    replacement: str
    # An expression that is false whenever the change makes no difference to the value.
    differs: str
    original: str
    line: int
    # A hash that leaves out the line number, so that edits elsewhere do not change it.
    id: str = ""
    # The blocks of the timing contracts that the change is in.
    blocks: tuple[str, ...] = ()

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def change(self) -> str:
        if self.replacement:
            return f"`{self.original}` becomes `{self.replacement}`"
        return f"`{self.original}` is dropped"


def one_line(source: bytes) -> str:
    return " ".join(re.sub(r"//.*", "", source.decode()).split())


def sample(mutants: Iterable[Mutant], seed: int, count: int) -> list[Mutant]:
    """Shuffles by hash, and takes the first of each file and then the first of the rest."""
    shuffled = sorted(mutants, key=lambda mutant: digest(seed, mutant.id))
    firsts = {mutant.file: mutant for mutant in reversed(shuffled)}
    shuffled.sort(key=lambda mutant: firsts[mutant.file] is not mutant)
    return sorted(shuffled[:count])


def insert_mutants(source: bytes, numbered: Sequence[tuple[int, Mutant]]) -> bytes:
    """Puts each mutant behind its number in the selector. No line moves."""
    insertions = []
    for number, mutant in numbered:
        selected = f'$c1("mrc::mutant({number}, (", {mutant.differs}, ") & 1)")'
        if mutant.replacement:
            before, after = f"({selected} ? ({mutant.replacement}) : (", "))"
        else:
            before, after = f"begin if (!{selected}) ", " end"
        # Where they meet, ends come before starts, and the wider mutant is outside.
        length = mutant.end - mutant.start
        insertions.append(((mutant.start, 1, -length, number), before))
        insertions.append(((mutant.end, 0, length, -number), after))
    for (offset, *_), text in sorted(insertions, reverse=True):
        source = source[:offset] + text.encode() + source[offset:]
    return source
