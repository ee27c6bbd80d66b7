"""Builds `mrc` around a copy of the model that holds every bug, each behind a switch."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ..output import log, write_whole
from ..project import ROOT, TARGET, CannotRun
from ..tools import output_of, reuse_built_crates
from .catalogue import Bug
from .edits import Edit, apply

WORK = TARGET / "planted"
COPY = WORK / "source"

# The variable of the environment that names the bug to switch on.
CHOOSER = "MRC_BUG"

# The vectors are left out, and read as files, so that a change to one needs no build.
FILES = ("Cargo.toml", "Cargo.lock", "LICENSE", "README.md", "vectors/requirements.toml")
FOLDERS = ("golden-model", "rtl", "sim", "testbench")
NOT_SOURCE = ("target", "mrc-out", "__pycache__")

ADAPTER = "testbench/conformance/adapter/src"
OBSERVE = """match &observation.activity {
    Activity::Sent(it) => mrc_registers::planted::observe((it.plane, &it.bytes)),
    Activity::Written { address, bytes } => mrc_registers::planted::observe((address, bytes)),
    other => mrc_registers::planted::observe(format!("{other:?}")),
}
mrc_registers::planted::observe(observation.cycle);"""
FINISH = "mrc_registers::planted::finish(vector.name());"

# What joins switch.rs to the copy.
HOOKS = [
    Edit("a hook", file, anchor, "after", text)
    for file, anchor, text in [
        ("golden-model/protocol/src/lib.rs", "#![forbid(unsafe_code)]", "#![allow(warnings)]"),
        ("golden-model/pipeline/src/lib.rs", "#![forbid(unsafe_code)]", "#![allow(warnings)]"),
        ("golden-model/registers/src/lib.rs", "#![forbid(unsafe_code)]", "pub mod planted;"),
        (f"{ADAPTER}/adapter.rs", "while let Some(observation) = self.host.poll() {", OBSERVE),
        (f"{ADAPTER}/run.rs", "vector.run(&mut adapter, target.seed);", FINISH),
    ]
]


def planted_files(bugs: Iterable[Bug]) -> dict[str, str]:
    """The text of each file that differs in the copy."""
    edits = defaultdict(list)
    for edit in [*HOOKS, *(edit for bug in bugs for edit in bug.edits)]:
        edits[edit.file].append(edit)
    sources = {file: (ROOT / file).read_text() for file in edits}
    if misfits := [it for file in edits for e in edits[file] if (it := e.misfit(sources[file]))]:
        raise CannotRun("\n".join(["these edits no longer fit the source:", *misfits]))
    switch = Path(__file__).with_name("switch.rs").read_text()
    files = {file: apply(sources[file], edits[file]) for file in edits}
    return files | {"golden-model/registers/src/planted.rs": switch}


def build(bugs: Iterable[Bug]) -> Path:
    """The path of an `mrc` with only the model engine, in which `CHOOSER` picks a bug."""
    files = planted_files(bugs)
    log(f"Building the model with its bugs, in {WORK}.")
    reuse_built_crates(WORK)
    update_copy(files)
    # The whole workspace, so that dependencies have the features that `make build` gave them.
    build = ["build", "--quiet", "--release", "--workspace", "--no-default-features", "--bin=mrc"]
    output_of("cargo", *build, cwd=COPY, env=os.environ | {"CARGO_TARGET_DIR": str(WORK)})
    return WORK / "release/mrc"


def update_copy(planted: Mapping[str, str]) -> None:
    """Touches only the files that have changed, since cargo goes by their times."""
    wanted = {*FILES, *files_below(ROOT), *planted}
    for file in set(files_below(COPY)) - wanted:
        (COPY / file).unlink()
    for file in wanted:
        source, copy = ROOT / file, COPY / file
        copy.parent.mkdir(parents=True, exist_ok=True)
        if file in planted:
            if not copy.exists() or copy.read_text() != planted[file]:
                write_whole(copy, planted[file])
        elif not os.path.lexists(copy):
            shutil.copy2(source, copy, follow_symlinks=False)
        elif not source.is_symlink() and copy.read_bytes() != source.read_bytes():
            shutil.copy(source, copy)


def files_below(root: Path) -> Iterator[str]:
    """The files and links of `FOLDERS`."""
    for top in FOLDERS:
        for folder, folders, files in os.walk(root / top):
            folders[:] = [it for it in folders if it not in NOT_SOURCE and not it.startswith(".")]
            links = [it for it in folders if Path(folder, it).is_symlink()]
            yield from (Path(folder, it).relative_to(root).as_posix() for it in files + links)
