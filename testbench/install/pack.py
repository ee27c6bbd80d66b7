#!/usr/bin/env python3
"""Packages every crate that may be published, and puts its dependencies beside it.

`cargo install` takes the folder as its registry, and so needs no network.

Usage: pack.py FOLDER
"""

from __future__ import annotations

import hashlib
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Cargo takes this path from the folder above the one that holds the file.
CONFIG = """\
source.crates-io.replace-with = "packages"
source.packages.directory = "crates"
"""


def cargo(*arguments: str | Path) -> str:
    command = ["cargo", *arguments, "--locked", "--quiet"]
    return subprocess.check_output(command, cwd=ROOT, text=True)


def package(target: Path) -> list[Path]:
    members = json.loads(cargo("metadata", "--no-deps", "--format-version=1"))
    public = [it for it in members["packages"] if it["publish"] != []]
    chosen = [f"--package={it['name']}" for it in public]
    cargo("package", "--no-verify", "--allow-dirty", "--target-dir", target, *chosen)
    return [target / "package" / f"{it['name']}-{it['version']}.crate" for it in public]


def unpack(crate: Path, crates: Path) -> None:
    subprocess.run(["tar", "-C", crates, "-xzf", crate], check=True)
    folder = crates / crate.stem
    if not (folder / "LICENSE").is_file():
        sys.exit(f"error: {crate.name} has no LICENSE; link it into the crate's folder")
    digest = hashlib.sha256(crate.read_bytes()).hexdigest()
    checksums = json.dumps({"files": {}, "package": digest})
    (folder / ".cargo-checksum.json").write_text(checksums)


def pack(folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch) / "draft"
        (draft / "cargo").mkdir(parents=True)
        (draft / "cargo/config.toml").write_text(CONFIG)
        cargo("vendor", "--respect-source-config", draft / "crates")
        for crate in package(Path(scratch) / "target"):
            unpack(crate, draft / "crates")
        draft.rename(folder)


def main(arguments: list[str]) -> None:
    if len(arguments) != 1 or arguments[0].startswith("-"):
        sys.exit("usage: pack.py FOLDER")
    folder = Path(arguments[0]).resolve()
    if folder.exists():
        sys.exit(f"error: {folder} exists already; name a new folder")
    try:
        pack(folder)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    config = shlex.quote(str(folder / "cargo/config.toml"))
    print(f"To install from it: cargo install --locked --config {config} mrc")


if __name__ == "__main__":
    main(sys.argv[1:])
