"""Tests of the parts that need a simulator. They borrow the build of the cocotb example.

Usage: in_simulator.py BUILD_FOLDER

While example_nic is held in reset, its inputs are loose wires, which make a stream.
"""

import sys
from pathlib import Path
from typing import Any

import cocotb
import pytest
import pyuvm
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge, Timer
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner
from mrc_dv import Record, UsageError
from mrc_dv.cocotb import Frame, PerPlane, Stream, now_ns, run
from mrc_dv.pyuvm import MrcAgent, MrcRandomSequence, MrcScoreboard, MrcTest, MrcVectorsTest

sys.path.append(str(Path(__file__).resolve().parents[2] / "examples/cocotb"))
from adapter import ExampleAdapter

TESTS = 11


def wires(dut: Any, **options: Any) -> Stream:
    pins = {"tready": dut.m_axis_tx_tready, "bad": dut.call_last, "reset": dut.call_valid}
    return Stream(dut, "s_axis_rx", dut.clk, **pins | options)


async def monitored(dut: Any, port: Stream | PerPlane) -> list[Frame]:
    seen: list[Frame] = []
    dut.rst_n.value, dut.call_valid.value, dut.call_last.value = 0, 0, 0
    port.idle()
    Clock(dut.clk, 4, "ns", impl="gpi").start()
    cocotb.start_soon(port.accept())
    cocotb.start_soon(port.monitor(seen.append))
    await ClockCycles(dut.clk, 2)
    return seen


async def beat(dut: Any, data: bytes, keep: int, last: bool, plane: int = 0) -> None:
    dut.s_axis_rx_tdata.value, dut.s_axis_rx_tkeep.value = int.from_bytes(data, "little"), keep
    dut.s_axis_rx_tvalid.value, dut.s_axis_rx_tlast.value, dut.s_axis_rx_tid.value = 1, last, plane
    await RisingEdge(dut.clk)
    dut.s_axis_rx_tvalid.value = 0
    await ClockCycles(dut.clk, 2)


@cocotb.test()
@cocotb.parametrize(pause=[0.0, 0.5])
async def frames_of_each_length_pass_whole(dut: Any, pause: float) -> None:
    stream = wires(dut, pause=pause)
    seen = await monitored(dut, stream)
    frames = [Frame(bytes(range(n)), n % 8, n % 3 == 0) for n in range(1, 98)]
    start = now_ns()
    for frame in frames:
        await stream.send(frame)
    cycles, beats = (now_ns() - start) // 4, sum(-(-len(it.data) // 32) for it in frames)
    await RisingEdge(dut.clk)
    assert seen == frames
    assert cycles > 2 * beats if pause else cycles == beats + 1


@cocotb.test()
async def empty_lanes_are_left_out_and_planes_may_alternate(dut: Any) -> None:
    seen = await monitored(dut, wires(dut, interleaved=True))
    await beat(dut, b"a-b", 0b101, False, plane=1)
    await beat(dut, b"xy", 0b11, True, plane=2)
    await beat(dut, b"-c", 0b10, True, plane=1)
    assert seen == [Frame(b"xy", 2), Frame(b"abc", 1)]


@cocotb.test()
async def a_reset_drops_the_frame_that_it_cuts(dut: Any) -> None:
    seen = await monitored(dut, wires(dut))
    await beat(dut, b"cut", 0b111, False)
    dut.call_valid.value = 1
    await RisingEdge(dut.clk)
    dut.call_valid.value = 0
    await beat(dut, b"new", 0b111, True)
    assert seen == [Frame(b"new")]


@cocotb.test()
async def each_plane_may_have_its_own_stream(dut: Any) -> None:
    other = wires(dut, plane=None, bad=None, tvalid=dut.call_last)
    ports = PerPlane([wires(dut, plane=None, bad=None), other])
    seen = await monitored(dut, ports)
    for frame in (frames := [Frame(b"one", 1), Frame(b"zero", 0)]):
        await ports.send(frame)
    await RisingEdge(dut.clk)
    assert seen == frames
    with pytest.raises(UsageError, match="for plane 2, but there are 2 ports"):
        await ports.send(Frame(b"two", 2))


@cocotb.test()
async def a_wrong_stream_is_explained(dut: Any) -> None:
    with pytest.raises(UsageError, match="there is no pin rx_tvalid"):
        Stream(dut, "rx", dut.clk)
    with pytest.raises(UsageError, match="`tkep` is not a pin"):
        wires(dut, tkep=dut.s_axis_rx_tkeep)
    with pytest.raises(UsageError, match="a bit of `tkeep` for each byte"):
        wires(dut, tkeep=None)
    with pytest.raises(UsageError, match="no `plane` pin that can carry 8"):
        await wires(dut).send(Frame(b"x", plane=8))


@cocotb.test()
async def a_wrong_adapter_is_explained(dut: Any) -> None:
    class Stuck(ExampleAdapter):
        step_timeout_ns = 2000

        async def set_up(self, step: Record) -> None:
            await Timer(1, "ms")

    adapter = Stuck(dut)
    with pytest.raises(AssertionError, match="the step `set_up` hung"):
        await run("vectors", adapter, select="placement/in-order")
    with pytest.raises(UsageError, match="Stuck has no method `set_mpr`"):
        await adapter.execute(Record("set_mpr", mpr=1))


@pyuvm.test(expect_fail=True)
class ATestThatSendsNothingDoesNotPass(MrcTest):
    adapter_type = ExampleAdapter

    async def stimulus(self) -> None:
        await self.connect()


@pyuvm.test()
class RandomProbesAreAnswered(MrcTest):
    adapter_type = ExampleAdapter

    async def stimulus(self) -> None:
        peer = await self.connect()
        ids = {"peth.spdcid": peer.qp.peer_qpn & 0xFFFF, "peth.dpdcid": peer.qp.qpn}
        probes = {**peer.headers, **ids, "kind": "PROBE", "peth.probe_id": range(1 << 16)}
        heard: list[Record] = []
        with self.sequencer.listening(heard.append):
            await MrcRandomSequence(count=10, constraints=probes).start(self.sequencer)
            await Timer(4, "us")
        assert [record.kind for record in heard] == ["sent"] * 10


@pyuvm.test()
class AVectorPassesUnderBackPressure(MrcVectorsTest):
    adapter_type = ExampleAdapter
    settings = {"select": "placement/in-order"}  # noqa: RUF012

    def connect_phase(self) -> None:
        for stream in (self.adapter.rx, self.adapter.tx):
            assert isinstance(stream, Stream)
            stream.pause = 0.5


@pyuvm.test()
class APassiveAgentJudgesTheLink(MrcVectorsTest):
    adapter_type = ExampleAdapter
    settings = {"select": "placement/in-order"}  # noqa: RUF012

    def build_phase(self) -> None:
        super().build_phase()
        self.cdb_set("is_active", pyuvm.uvm_active_passive_enum.UVM_PASSIVE, "passive")
        self.cdb_set("rx", self.adapter.rx, "passive")
        self.cdb_set("tx", self.adapter.tx, "passive")
        self.passive, self.link = MrcAgent("passive", self), MrcScoreboard("link", self)
        self.link.profile = self.adapter.profile

    def connect_phase(self) -> None:
        self.passive.sent_ap.connect(self.link.analysis_export)
        self.passive.received_ap.connect(self.link.analysis_export)

    def final_phase(self) -> None:
        assert not self.passive.has_child("driver")
        assert self.link.reports[0].checks >= 4  # Three packets, and their ACK.


if __name__ == "__main__":
    results = get_runner("verilator").test(
        Path(__file__).stem, "example_nic", hdl_toplevel_lang="verilog", build_dir=sys.argv[1]
    )
    passed = get_results(results) == (TESTS, 0)
    print(f"{'PASSED' if passed else 'FAILED'}: {TESTS} tests")
    sys.exit(not passed)
