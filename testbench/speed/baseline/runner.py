"""Builds `mrc_nic` for cocotb, and runs `replay.py` on it for `mrc bench`.

runner.py build VERILATOR   builds it, if it is out of date
runner.py version           names the Verilator that built it; fails if it is out of date
runner.py run TRAFFIC       replays that file
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

HERE = Path(__file__).resolve().parent
RTL = HERE.parents[2] / "rtl"
BUILD = Path(sys.prefix) / "cocotb-build"
STAMP = BUILD / "stamp"

# As in sim/verilate. The RTL takes about 1% of a cycle here, so its branch hints are left out.
VERILATOR_FLAGS = [
    *("-O3", "--assert", "--x-assign", "unique", "--x-initial", "unique"),
    *("--output-split", "10000", "--output-split-cfuncs", "1000", "--reloop-limit", "64"),
    *("-Wno-fatal", "-Wno-lint", "-Wno-style", "--no-public-flat-rw"),
    *("-F", str(RTL / "mrc_nic.f"), "-F", str(RTL / "checks.f")),
]
# conda's Verilator names conda's compiler, which need not be here.
MAKE_FLAGS = "OPT_FAST=-O2 OPT_GLOBAL=-O2 CXX=c++ LINK=c++ AR=ar"


def digest() -> str:
    """A hash of all that goes into the build, but for Verilator."""
    sources = [path for path in RTL.rglob("*") if path.suffix in {".sv", ".svh", ".f"}]
    files = [*sorted(sources), HERE / "ports.vlt", HERE / "runner.py"]
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def built_with() -> str | None:
    """The version of the Verilator that made the build, if that is up to date."""
    made_from, _, version = (STAMP.read_text() if STAMP.exists() else "").partition(" ")
    return version if made_from == digest() else None


def build(verilator: str) -> None:
    version = subprocess.check_output([verilator, "--version"], text=True).strip()
    if built_with() == version:
        return
    log = BUILD / "build.log"
    print(f"Building the RTL for cocotb with {version}; the log is {log}.", file=sys.stderr)
    stamp = f"{digest()} {version}"
    os.environ["PATH"] = f"{Path(verilator).parent}{os.pathsep}{os.environ['PATH']}"
    os.environ["MAKEFLAGS"] = MAKE_FLAGS
    get_runner("verilator").build(
        sources=[HERE / "ports.vlt"],
        build_args=VERILATOR_FLAGS,
        hdl_toplevel="mrc_nic",
        build_dir=BUILD,
        clean=True,
        log_file=log,
    )
    STAMP.write_text(stamp)


def run(traffic: Path) -> bool:
    results = get_runner("verilator").test(
        test_module="replay",
        hdl_toplevel="mrc_nic",
        hdl_toplevel_lang="verilog",
        build_dir=BUILD,
        test_dir=traffic.parent,
        extra_env={
            "MRC_TRAFFIC": str(traffic),
            "COCOTB_LOG_LEVEL": "WARNING",
            "PYTHONWARNINGS": "ignore::DeprecationWarning",
        },
    )
    tests, failures = get_results(results)
    return bool(tests == 1 and failures == 0)


def main() -> int:
    match sys.argv[1:]:
        case ["build", verilator]:
            build(verilator)
            return 0
        case ["version"]:
            version = built_with()
            print(version or "out of date")
            return 0 if version else 1
        case ["run", traffic]:
            return 0 if run(Path(traffic)) else 1
        case _:
            print(__doc__, file=sys.stderr)
            return 2


if __name__ == "__main__":
    sys.exit(main())
