"""Builds `mrc` around a rewritten copy of the RTL, for coverage and for mutation."""

import hashlib
import shutil
from collections.abc import Mapping
from pathlib import Path

from .output import log, write_whole
from .project import RTL, TARGET
from .tools import cargo_build

# A target folder of their own keeps instrumented builds away from the real one.
WORK = TARGET / "instrumented"


def block_of(file: str) -> str:
    """The block that holds a file below rtl/."""
    return file.partition("/")[0]


def digest(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()


def read_rtl() -> dict[str, str]:
    """The text of each file below rtl/ that Verilator may read."""
    paths = sorted(it for it in RTL.rglob("*") if it.suffix in (".sv", ".svh", ".f", ".vlt"))
    return {path.relative_to(RTL).as_posix(): path.read_bytes().decode() for path in paths}


def build(probe: str, config: str, rtl: Mapping[str, str], **variables: str) -> Path:
    """Builds `mrc` from the files of `rtl`, with one of the probes in sim/probes/."""
    log(f"Building {config} for {probe}.")
    copy = WORK / probe / "rtl"
    for file, text in rtl.items():
        # To touch a file that is already right would make cargo rebuild.
        if not (copy / file).is_file() or (copy / file).read_bytes() != text.encode():
            write_whole(copy / file, text)
    variables.update(MRC_RTL_DIR=str(copy), MRC_RTL_PROBE=probe, MRC_RTL_PRESETS=config)
    cargo_build("--package=mrc", CARGO_TARGET_DIR=str(WORK), MRC_RTL_SIZES="", **variables)
    program = WORK / probe / "mrc"
    program.unlink(missing_ok=True)
    return Path(shutil.copy(WORK / "release/mrc", program))
