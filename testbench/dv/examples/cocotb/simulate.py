"""Builds example_nic with the Verilator on PATH, and runs test_vectors.py on it.

Usage: simulate.py BUILD_FOLDER [PLUSARG...]
"""

import sys
from pathlib import Path

from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

HERE = Path(__file__).resolve().parent


def main(folder: str, *plusargs: str) -> int:
    runner = get_runner("verilator")
    runner.build(
        hdl_toplevel="example_nic",
        sources=[HERE / "public.vlt"],
        build_args=[
            *("--no-public-flat-rw", "--output-split-cfuncs", "1000"),
            *("-F", str(HERE.parents[3] / "rtl/mrc_nic.f")),
            *("-F", str(HERE.parent / "nic/files.f")),
        ],
        timescale=("1ns", "1ps"),
        build_dir=folder,
    )
    results = runner.test(
        "test_vectors", "example_nic", hdl_toplevel_lang="verilog", plusargs=plusargs
    )
    return 0 if get_results(results) == (1, 0) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
