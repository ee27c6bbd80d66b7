"""Reads which files of a Rust crate import which, from their `use` lines and paths.

Tests are left out. A method call names no module, so it is no import.
"""

import re
from collections.abc import Iterator
from pathlib import Path

# A Rust path, split at each `::`.
Segments = tuple[str, ...]

COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]*|/\*.*?\*/|\bb?r(#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""", re.DOTALL
)
TEST_MODULE = re.compile(r"#\[cfg\(test\)\]\s*(?:pub\S* )?mod \w+\s*[;{]")
INLINE_MODULE = re.compile(r"\bmod \w+\s*\{")
USE = re.compile(r"(\bpub(?:\([^)]*\))?\s+)?\buse\s+([\w:{][^;]*);")
DEFINITION = re.compile(r"\b(?:struct|enum|union|trait|type|fn|const|static) (\w+)")
PATH = re.compile(r"(?<![\w.])(?<!::)\w+(?:::\w+)*")


class Module:
    """One source file, and below it those that its `mod` lines declare."""

    def __init__(self, file: Path, parent: "Module | None" = None) -> None:
        self.file, self.parent = file, parent
        self.root: Module = parent.root if parent else self
        text = code_of(file)
        self.bindings: dict[str, Segments] = {}
        self.globs: list[Segments] = []
        # A `pub use` only passes a name on, so it is an import only if the code uses that name.
        self.paths: list[Segments] = []
        for is_public, tree in USE.findall(text):
            for name, path in use_tree(tree):
                if name == "*":
                    self.globs.append(path)
                else:
                    self.bindings[name] = path
                if not is_public:
                    self.paths.append(path)

        text = USE.sub("", text)
        self.defined = set(DEFINITION.findall(text))
        folder = file.parent if parent is None or file.name == "mod.rs" else file.with_suffix("")
        self.children: dict[str, Module] = {}
        for name in re.findall(r"\bmod (\w+);", text):
            flat = folder / f"{name}.rs"
            self.children[name] = Module(flat if flat.exists() else folder / name / "mod.rs", self)
        for path in (tuple(it.split("::")) for it in PATH.findall(text)):
            # Alone, a module's name is a variable's, and `crate` or `super` is a visibility.
            if len(path) > 1 or path[0] not in (*self.children, "crate", "super"):
                self.paths.append(path)

    def tree(self) -> Iterator["Module"]:
        yield self
        for child in self.children.values():
            yield from child.tree()

    def imports(self) -> set["Module"]:
        """The other modules that define what this one names."""
        return {owner for path in self.paths if (owner := self.resolve(path))} - {self}

    def resolve(self, path: Segments, seen: frozenset[object] = frozenset()) -> "Module | None":
        """The module that defines `path`, past any re-export; `None` if it is not in this crate."""
        if not path:
            return self
        name, rest = path[0], path[1:]
        modules = {"crate": self.root, "self": self, "super": self.parent, **self.children}
        is_item = name in self.bindings or name in self.defined
        if (module := modules.get(name)) and (rest or not is_item):
            return module.resolve(rest, seen)
        if (self, name) in seen:
            return None
        seen |= {(self, name)}
        if name in self.bindings:
            return self.resolve(self.bindings[name] + rest, seen)
        if name in self.defined:
            return self
        sources = (self.resolve(glob, seen) for glob in self.globs)
        return next(filter(None, (it.resolve(path, seen) for it in sources if it)), None)


def code_of(file: Path) -> str:
    """A file's text without comments, literals and tests, and as if it had no inline module."""
    text = COMMENT_OR_LITERAL.sub(" ", file.read_text(encoding="utf-8"))
    while found := TEST_MODULE.search(text):
        text = text[: found.start()] + text[end_of_item(text, found) :]
    while found := INLINE_MODULE.search(text):
        end = end_of_item(text, found)
        body = re.sub(r"(?<!::)\bsuper::", "self::", text[found.end() : end])
        text = text[: found.start()] + "{" + body + text[end:]
    return text


def end_of_item(text: str, opening: re.Match[str]) -> int:
    """The offset after the item that `opening` matches as far as its `;` or `{`."""
    end, depth = opening.end(), int(opening[0].endswith("{"))
    while depth:
        depth += {"{": 1, "}": -1}.get(text[end], 0)
        end += 1
    return end


def use_tree(tree: str) -> Iterator[tuple[str, Segments]]:
    """Each name that a `use` binds, or `*`, with the path that it stands for."""
    prefixes: list[Segments] = [()]
    for text, delimiter in re.findall(r"([^{},]*)([{},]|$)", tree):
        written, _, alias = " ".join(text.split()).partition(" as ")
        path = prefixes[-1] + tuple(filter(None, written.split("::")))
        if delimiter == "{":
            prefixes.append(path)
        elif written == "self":
            yield alias or path[-2], path[:-1]
        elif written:
            yield alias or path[-1], path[:-1] if path[-1] == "*" else path
        if delimiter == "}":
            prefixes.pop()
