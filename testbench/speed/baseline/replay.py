"""The cocotb testbench that `mrc bench` times: it replays recorded traffic and checks the NIC's.

Each channel has a source or a sink of cocotbext-axi that moves whole beats. Its `AxiStreamSink`
would be much slower on so wide a bus, as it reads `tdata` again for each byte lane.

Each line on standard input asks for one lap, which is answered with `lap SECONDS`.
"""

import json
import os
import sys
import time
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.simtime import get_sim_time
from cocotb.triggers import Timer
from cocotbext.axi.stream import define_stream

PERIOD_STEPS = 2
RESET_CYCLES = 4


async def before(cycle: int) -> None:
    """Waits for the falling edge before the rising edge that ends `cycle`."""
    steps = (RESET_CYCLES + cycle) * PERIOD_STEPS - get_sim_time("step")
    if steps > 0:
        await Timer(steps, "step")


class Channel:
    """A valid, perhaps a ready, a payload, and the transfers that were recorded on them."""

    def __init__(self, dut: Any, recorded: dict[str, Any]) -> None:
        self.name, ready, self.ports = recorded["valid"], recorded["ready"], recorded["ports"]
        signals = [self.name, *filter(None, [ready]), *self.ports]
        bus, self.transaction, self.source, self.sink, _ = define_stream(
            self.name, signals, valid_signal=self.name, ready_signal=ready
        )
        self.bus, self.clock = bus(dut), dut.clk_i
        self.cycles = [transfer["cycle"] for transfer in recorded["transfers"]]
        self.payloads = [
            [int(value, 16) for value in transfer["values"]] for transfer in recorded["transfers"]
        ]
        self.checked = 0

    def bursts(self) -> Iterator[tuple[int, list[Any]]]:
        """The transfers in runs with no idle cycle, each with the cycle in which it starts."""
        start = 0
        burst: list[Any] = []
        for cycle, payload in zip(self.cycles, self.payloads, strict=True):
            if cycle is not None:
                if burst:
                    yield start, burst
                start, burst = cycle, []
            burst.append(self.transaction(**dict(zip(self.ports, payload, strict=True))))
        if burst:
            yield start, burst

    async def drive(self) -> None:
        source = self.source(self.bus, self.clock)
        for cycle, burst in list(self.bursts()):
            # A source acts on the rising edge that begins the cycle.
            await before(cycle - 1)
            for transaction in burst:
                source.send_nowait(transaction)

    async def check(self) -> None:
        sink = self.sink(self.bus, self.clock)
        has_lanes = self.ports[0].endswith("tdata")
        while True:
            transaction = await sink.recv()
            found = [int(getattr(transaction, port)) for port in self.ports]
            if has_lanes:
                data, keep = found[:2]
                found[0] = data & ((1 << 8 * keep.bit_length()) - 1)
            assert found == self.payloads[self.checked], f"{self.name}: transfer {self.checked}"
            self.checked += 1

    def check_count(self, cycle: int) -> None:
        assert self.checked == bisect_left(self.cycles, cycle), f"{self.name} by cycle {cycle}"


async def drive_level(port: Any, changes: list[list[int]]) -> None:
    for cycle, value in changes:
        await before(cycle)
        port.value = value


@cocotb.test()
async def replay(dut: Any) -> None:
    traffic = json.loads(Path(os.environ["MRC_TRAFFIC"]).read_text())
    outputs = [Channel(dut, recorded) for recorded in traffic["outputs"]]
    for recorded in traffic["inputs"]:
        cocotb.start_soon(Channel(dut, recorded).drive())
    for port, changes in traffic["levels"]:
        cocotb.start_soon(drive_level(dut[port], changes))

    dut.rst_ni.value = 0
    Clock(dut.clk_i, PERIOD_STEPS, "step", impl="gpi").start(start_high=False)
    await before(-RESET_CYCLES // 2)
    for channel in outputs:
        cocotb.start_soon(channel.check())
    await before(0)
    dut.rst_ni.value = 1

    cycle = traffic["start"]
    await before(cycle)
    for _ in sys.stdin:
        began = time.thread_time()
        cycle += traffic["lap"]
        await before(cycle)
        took = time.thread_time() - began
        for channel in outputs:
            channel.check_count(cycle)
        print(f"lap {took}", flush=True)
