"""Runs the conformance vectors against example_nic, in cocotb.

+profile=FILE describes the design. +select=NAMES picks vectors or areas, with commas between.
No Python runs while the design is idle: the clock is cocotb's C one, and all else waits on edges.
"""

import logging

import cocotb
from cocotb.clock import Clock
from cocotb.simtime import get_sim_time
from cocotb.triggers import Event, FallingEdge, First, RisingEdge, Timer
from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSink, AxiStreamSource
from mrc_dv import Component

WORD = 256  # Bytes in a word of example_memory.


def now():
    return round(get_sim_time("ns"))


def as_number(value):
    return int.from_bytes(value.encode(), "big") if isinstance(value, str) else value


class Bench:
    def __init__(self, dut, vectors):
        self.dut, self.vectors = dut, vectors
        self.observed = Event()
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.WARNING)
        reset = {"reset": dut.rst_n, "reset_active_level": False}
        self.rx = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis_rx"), dut.clk, **reset)
        self.tx = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis_tx"), dut.clk, **reset)
        cocotb.start_soon(self.watch_frames())
        cocotb.start_soon(self.watch("memory_write", "address length"))
        cocotb.start_soon(self.watch("completion", "receive wr_id status length immediate"))
        cocotb.start_soon(self.watch("qp_event", "event"))

    # What the design does is pushed as it happens.

    def push_observation(self, kind, **fields):
        self.vectors.push(kind, time_ns=now(), **fields)
        self.observed.set()

    async def watch_frames(self):
        while True:
            frame = await self.tx.recv()
            self.push_observation("sent", plane=frame.tdest, data=frame.tdata)

    async def watch(self, kind, fields):
        valid = self.dut[f"{kind}_valid"]
        pins = {name: self.dut[f"{kind}_{name}"] for name in fields.split()}
        while True:
            await RisingEdge(valid)
            await FallingEdge(self.dut.clk)
            while valid.value:
                values = {name: int(pin.value) for name, pin in pins.items()}
                self.push_observation(kind, **values)
                await FallingEdge(self.dut.clk)

    # Each kind of step has a method, which returns any fields for its `done`.

    async def reset(self, step):
        self.dut.rst_n.value, self.dut.call_valid.value = 0, 0
        await Timer(64, "ns")
        self.dut.rst_n.value = 1
        self.free_address = 0x1000

    async def set_up(self, step):
        await self.call_driver("set_up", **{**step, "denied_evs": 0})
        for ev, is_denied in enumerate(step.denied_evs):
            self.vectors.push(
                "path",
                plane=ev % 4,
                udp_sport=0xD000 + ev,
                flow_label=0x0700 + ev,
                outer_dst=f"fcbb:bb00:{0x100 + ev:x}::",
                segment=f"fcbb:bb01:{0x100 + ev:x}::",
            )
            if is_denied:
                await self.call_driver("deny_ev", ev=ev)

    async def register(self, step):
        """This host has 1 MiB, so the region must move."""
        address, self.free_address = self.free_address, self.free_address + step.length
        await self.call_driver("register", **{**step, "address": address})
        return {"address": address}

    async def fill_memory(self, step):
        data, words = step.data, self.dut.memory.words
        for at in range(0, len(data), WORD):
            word = int.from_bytes(data[at : at + WORD], "little")
            words[(step.address + at) // WORD].value = word

    async def read_memory(self, step):
        indices = range(step.address // WORD, (step.address + step.length) // WORD + 1)
        words = (self.dut.memory.words[index].value for index in indices)
        data = b"".join(int(word).to_bytes(WORD, "little") for word in words)
        return {"data": data[step.address % WORD :][: step.length]}

    async def inject(self, step):
        await self.rx.send(AxiStreamFrame(step.data, tid=step.plane))
        await self.rx.wait()

    async def wait(self, step):
        self.observed.clear()
        await First(self.observed.wait(), Timer(step.until_ns - now(), "ns"))

    async def call_driver(self, kind, **operands):
        dut = self.dut
        await FallingEdge(dut.clk)
        for name, value in [*operands.items(), (kind, 0)]:
            dut.call_name.value, dut.call_value.value = as_number(name), as_number(value)
            dut.call_valid.value, dut.call_last.value = 1, name == kind
            await FallingEdge(dut.call_ready)
        dut.call_valid.value = 0

    async def execute_step(self, step):
        method = getattr(self, step.kind, None)
        answer = await (method(step) if method else self.call_driver(step.kind, **step))
        self.vectors.push("done", time_ns=now(), **answer or {})


@cocotb.test()
async def conformance(dut):
    Clock(dut.clk, 4, "ns", impl="gpi").start()
    options = cocotb.plusargs
    vectors = Component("vectors", profile=options.get("profile"), select=options.get("select"))
    bench = Bench(dut, vectors)
    for step in vectors:
        if step.kind != "outcome":
            await bench.execute_step(step)
    report = vectors.report()
    print(report.text)
    assert report.passed, report.get("rule")
