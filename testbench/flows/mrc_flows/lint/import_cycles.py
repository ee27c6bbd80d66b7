"""Checks that the files of a crate import each other in no circle."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from ..project import CannotRun
from ..tools import crates
from .graph import shortest_chains
from .rust_modules import Module

# The crates that `make lint` checks. Add each of the others once it passes.
ACYCLIC_CRATES = [
    "mrc",
    "mrc-bench",
    "mrc-capture",
    "mrc-checker",
    "mrc-conformance",
    "mrc-coverage",
    "mrc-dv",
    "mrc-dv-core",
    "mrc-dv-python",
    "mrc-fabric",
    "mrc-fuzz",
    "mrc-generator",
    "mrc-host",
    "mrc-lockstep",
    "mrc-model",
    "mrc-parser-fuzz",
    "mrc-pool",
    "mrc-profile",
    "mrc-protocol",
    "mrc-registers",
    "mrc-regmap",
    "mrc-properties",
    "mrc-report",
    "mrc-sim",
    "mrc-speed",
    "mrc-text",
    "mrc-vectors",
    "mrc-verbs",
    "mrc-verilate",
    "mrc-wire",
]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("crates", nargs="*", default=ACYCLIC_CRATES, metavar="CRATE")


def run(options: argparse.Namespace) -> list[str]:
    targets = {crate["name"]: crate["targets"] for crate in crates()}
    if unknown := set(options.crates) - set(targets):
        raise CannotRun(f"{min(unknown)} is not one of {', '.join(targets)}")
    return [
        f"{name}: {circle}"
        for name in options.crates
        for target in targets[name]
        if target["kind"][0] not in ("test", "bench", "example", "custom-build")
        for circle in circles(Path(target["src_path"]))
    ]


def circles(root: Path) -> Iterator[str]:
    """Describes each largest set of files that all import each other, directly or not."""
    imports = {
        str(module.file.relative_to(root.parent)): sorted(
            str(it.file.relative_to(root.parent)) for it in module.imports()
        )
        for module in Module(root).tree()
    }
    chains = {file: shortest_chains(imports, file) for file in imports}
    groups = {
        tuple(sorted(other for other in chains[file] if file in chains[other])) for file in imports
    }
    for group in sorted(filter(None, groups)):
        shortest = min((chains[file][file] for file in group), key=len)
        yield f"{', '.join(group)} import each other, as in {' -> '.join(shortest)}"
