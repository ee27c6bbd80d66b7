"""Runs the conformance vectors against example_nic, in plain cocotb."""

from typing import Any

import cocotb
from adapter import ExampleAdapter
from mrc_dv.cocotb import run


@cocotb.test()
async def conformance(dut: Any) -> None:
    await run("vectors", ExampleAdapter(dut))
