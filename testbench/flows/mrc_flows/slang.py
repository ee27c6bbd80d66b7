"""Elaborates SystemVerilog with the slang compiler."""

from pathlib import Path
from typing import Any

import pyslang

from .project import CannotRun

ast: Any = pyslang.ast


class Design:
    """The syntax tree of a design. Its nodes are valid only while this object lives."""

    def __init__(self, *arguments: object) -> None:
        """Takes the arguments of slang's command line."""
        self._driver = driver = pyslang.driver.Driver()
        driver.addStandardArgs()
        command = " ".join(f'"{word}"' for word in ("slang", *arguments))
        if not (
            driver.parseCommandLine(command, pyslang.driver.CommandLineOptions())
            and driver.processOptions()
            and driver.parseAllSources()
        ):
            raise CannotRun(f"slang cannot read its input: {command}")
        self._compilation = driver.createCompilation()
        self.sources = driver.sourceManager
        if errors := [it for it in self._compilation.getAllDiagnostics() if it.isError()]:
            raise CannotRun(pyslang.DiagnosticEngine.reportAll(self.sources, errors))
        self.root = self._compilation.getRoot()

    def files(self) -> set[Path]:
        """The files that were read."""
        paths = map(self.sources.getFullPath, self.sources.getAllBuffers())
        return {Path(path).resolve() for path in set(paths)}


def descendants(node: Any, kind: Any) -> list[Any]:
    """The nodes of class `kind` in the tree below `node`, which counts as one of them."""
    found: list[Any] = []
    node.visit(lambda child: found.append(child) if isinstance(child, kind) else None)
    return found
