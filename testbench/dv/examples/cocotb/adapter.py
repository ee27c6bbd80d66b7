"""How the tests reach example_nic. With a profile, this is all that describes a design."""

from pathlib import Path
from typing import Any

from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, FallingEdge
from mrc_dv import Record
from mrc_dv.cocotb import Adapter, Fields, Stream

WORD = 256  # Bytes in a word of example_memory.

# What the host sees, and the fields of each. The pins are named KIND_valid and KIND_FIELD.
OBSERVATIONS = {
    "memory_write": ("address", "length"),
    "completion": ("receive", "wr_id", "status", "length", "immediate"),
    "qp_event": ("event",),
}


def as_number(value: str | int) -> int:
    return int.from_bytes(value.encode(), "big") if isinstance(value, str) else value


class ExampleAdapter(Adapter):
    profile = Path(__file__).parents[1] / "nic/profile.toml"

    def __init__(self, dut: Any) -> None:
        super().__init__(
            rx=Stream(dut, "s_axis_rx", dut.clk, reset_n=dut.rst_n),
            tx=Stream(dut, "m_axis_tx", dut.clk, reset_n=dut.rst_n),
        )
        self.dut = dut
        Clock(dut.clk, 4, "ns", impl="gpi").start()
        for kind, fields in OBSERVATIONS.items():
            pins = {field: dut[f"{kind}_{field}"] for field in fields}
            self.watch(kind, dut.clk, dut[f"{kind}_valid"], **pins)

    async def reset(self, step: Record) -> None:
        self.dut.rst_n.value, self.dut.call_valid.value = 0, 0
        await ClockCycles(self.dut.clk, 16)
        self.dut.rst_n.value = 1
        self.free_address = 0x1000

    async def set_up(self, step: Record) -> None:
        await self.call_driver(Record(step, denied_evs=0))
        for ev, is_denied in enumerate(step.denied_evs):
            if is_denied:
                await self.call_driver(Record("deny_ev", ev=ev))

    def path(self, step: Record, ev: int) -> Fields:
        return {
            "plane": ev % 4,
            "udp_sport": 0xD000 + ev,
            "flow_label": 0x0700 + ev,
            "outer_dst": f"fcbb:bb00:{0x100 + ev:x}::",
            "segment": f"fcbb:bb01:{0x100 + ev:x}::",
        }

    async def register(self, step: Record) -> Fields:
        """This host has 1 MiB, so the region must move. It starts on a word."""
        address = self.free_address
        self.free_address += -(-step.length // WORD) * WORD
        await self.call_driver(Record(step, address=address))
        return {"address": address}

    async def fill_memory(self, step: Record) -> None:
        data, words = step.data, self.dut.memory.words
        for at in range(0, len(data), WORD):
            word = int.from_bytes(data[at : at + WORD], "little")
            words[(step.address + at) // WORD].value = word

    async def read_memory(self, step: Record) -> Fields:
        indices = range(step.address // WORD, (step.address + step.length) // WORD + 1)
        words = (self.dut.memory.words[index].value for index in indices)
        data = b"".join(int(word).to_bytes(WORD, "little") for word in words)
        return {"data": data[step.address % WORD :][: step.length]}

    async def call_driver(self, step: Record) -> None:
        """The firmware takes a beat for each field, and then one for the step's kind."""
        dut = self.dut
        await FallingEdge(dut.clk)
        for name, value in [*dict(step).items(), (step.kind, 0)]:
            dut.call_name.value, dut.call_value.value = as_number(name), as_number(value)
            dut.call_valid.value, dut.call_last.value = 1, name == step.kind
            await FallingEdge(dut.call_ready)
        dut.call_valid.value = 0

    post_write = post_receive = call_driver
    deny_ev = allow_ev = probe_ev = port_down = port_up = call_driver
