"""Makes a pyuvm register model with PeakRDL, and checks the RTL against it in Verilator.

Usage: check.py BUILD_FOLDER [PLUSARG...]

+rdl=FILE checks another description than the project's.
"""

import sys
from pathlib import Path

from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

HERE = Path(__file__).resolve().parent
RTL = HERE.parents[3] / "rtl"


def main(folder: str, *plusargs: str) -> int:
    runner = get_runner("verilator")
    runner.build(
        hdl_toplevel="registers_top",
        sources=[HERE / "public.vlt", HERE / "registers_top.sv"],
        build_args=["--no-public-flat-rw", "--output-split", "0", "-F", str(RTL / "mrc_nic.f")],
        timescale=("1ns", "1ps"),
        build_dir=folder,
    )
    results = runner.test(
        "test_registers",
        "registers_top",
        plusargs=[f"+rdl={RTL / 'registers/mrc_registers.rdl'}", *plusargs],
        test_dir=".",
        results_xml=str(Path(folder, "results.xml").resolve()),
    )
    return 0 if get_results(results) == (1, 0) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
