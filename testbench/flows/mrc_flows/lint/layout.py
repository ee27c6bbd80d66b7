"""Checks that each crate imports only what its place in the layout allows."""

import argparse
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ..project import ROOT
from ..tools import crates
from .graph import shortest_chains

# A crate may import those of its own row and of the rows below it.
ROWS = [
    ["testbench/cli"],
    ["testbench/fuzz", "testbench/speed"],
    ["testbench/dv", "testbench/sv"],
    ["testbench/report"],
    ["testbench/conformance"],
    ["testbench/env"],
    ["testbench/checks"],
    ["testbench/support"],
    ["testbench/flows", "testbench/install"],
    ["sim"],
    ["golden-model/pipeline"],
    ["golden-model/protocol"],
    ["golden-model/wire", "golden-model/registers"],
]
NEVER_IMPORTED = ["testbench/flows", "testbench/install"]

# The rule checker and the vectors judge the NIC, so they must not share its reading of the
# specification. Of the model, they may use only its frames.
INDEPENDENT = ["mrc-checker", "mrc-vectors", "mrc-generator"]
NIC = ["sim", "golden-model"]
FRAMES = "mrc-wire"


class Crate(NamedTuple):
    folder: Path
    # The workspace's crates that it needs to build. Its tests may use any.
    imports: list[str]

    def is_in(self, folders: list[str]) -> bool:
        return any(map(self.folder.is_relative_to, folders))


def run(_: argparse.Namespace) -> list[str]:
    return list(violations(workspace()))


def workspace() -> dict[str, Crate]:
    return {
        crate["name"]: Crate(
            Path(crate["manifest_path"]).parent.relative_to(ROOT),
            [it["name"] for it in crate["dependencies"] if "path" in it and it["kind"] != "dev"],
        )
        for crate in crates()
    }


def violations(workspace: Mapping[str, Crate]) -> Iterator[str]:
    row = {name: n for name, it in workspace.items() for n, at in enumerate(ROWS) if it.is_in(at)}
    for name, crate in workspace.items():
        if name not in row:
            yield f"{name}, in {crate.folder}, is in no row of the layout"
            continue
        for other in crate.imports:
            if workspace[other].is_in(NEVER_IMPORTED):
                yield f"{name} imports {other}, which is only for the project's upkeep"
            elif other in row and row[other] < row[name]:
                yield f"{name} imports {other}, which is in a row above it"
    imports = {name: crate.imports for name, crate in workspace.items()}
    for name in INDEPENDENT:
        for other, chain in shortest_chains(imports, name).items():
            if other != FRAMES and workspace[other].is_in(NIC):
                yield f"{name} must share no code with the NIC, but {' imports '.join(chain)}"
