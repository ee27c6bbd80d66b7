"""Builds example_nic with the Verilator on PATH, and runs test_vectors.py on it.

Usage: simulate.py BUILD_FOLDER [PLUSARG...]

With +test=NAME, it runs that test of test_pyuvm.py instead.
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
    tests = [it.removeprefix("+test=") for it in plusargs if it.startswith("+test=")]
    results = runner.test(
        "test_pyuvm" if tests else "test_vectors",
        "example_nic",
        hdl_toplevel_lang="verilog",
        testcase=tests or None,
        plusargs=plusargs,
        seed=1,
        test_dir=".",  # So that a path in a plusarg means what it does in the shell.
        results_xml=str(Path(folder, "results.xml").resolve()),
    )
    return 0 if get_results(results) == (len(tests) or 1, 0) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
