"""Tests to extend. Give `adapter_type`, and decorate the subclass with `@pyuvm.test()`."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import cocotb
from cocotb.triggers import Timer
from pyuvm import uvm_test

from .. import UsageError
from ..cocotb import Adapter, conclude
from .agent import MrcSequencer
from .env import MrcEnv
from .sequences import MrcNetworkSequence, MrcVectorsSequence
from .writes import Connection, MrcConnectSequence, MrcWritesSequence


class MrcTest(uvm_test):
    """Builds the environment, runs `stimulus`, and has the scoreboard judge the design."""

    adapter_type: ClassVar[type[Adapter] | None] = None
    """Your `Adapter` class."""

    has_scoreboard = True

    drain_ns = 20_000
    """How long the design has after `stimulus` to send what it owes: over its `response_time`."""

    def build_phase(self) -> None:
        adapter_type: Callable[..., Adapter] | None = self.adapter_type
        if adapter_type is None:
            raise UsageError(f"{type(self).__name__} needs `adapter_type = YourAdapter`")
        self.adapter = adapter_type(cocotb.top)
        self.cdb_set("adapter", self.adapter, "env")
        self.cdb_set("has_scoreboard", self.has_scoreboard, "env")
        self.env: MrcEnv = MrcEnv.create("env", self)

    @property
    def sequencer(self) -> MrcSequencer:
        return self.env.agent.sequencer

    async def run_phase(self) -> None:
        self.raise_objection()
        await self.stimulus()
        if self.drain_ns:
            await Timer(self.drain_ns, "ns")
        self.drop_objection()

    async def stimulus(self) -> None:
        raise UsageError(f"{type(self).__name__} needs `async def stimulus(self)`")

    async def connect(self) -> Connection:
        """Resets the design, and gives it a QP and regions."""
        sequence: MrcConnectSequence = MrcConnectSequence.create("connect")
        await sequence.start(self.sequencer)
        return sequence.connection


class MrcWritesTest(MrcTest):
    """Sends the design random writes, out of order, marked and doubled."""

    async def stimulus(self) -> None:
        sequence: MrcWritesSequence = MrcWritesSequence.create("writes")
        sequence.connection = await self.connect()
        await sequence.start(self.sequencer)


class MrcVectorsTest(MrcTest):
    """Runs the conformance vectors."""

    sequence_type: ClassVar[type[MrcVectorsSequence]] = MrcVectorsSequence

    settings: ClassVar[Mapping[str, Any]] = {}
    """The component's settings. A plusarg of the same name wins."""

    # The component has the rule checker inside, and waits for what is owed.
    has_scoreboard = False
    drain_ns = 0

    async def stimulus(self) -> None:
        self.sequence: MrcVectorsSequence = self.sequence_type.create("steps")
        self.sequence.settings |= self.settings
        await self.sequence.start(self.sequencer)

    def check_phase(self) -> None:
        conclude(self.sequence.report)


class MrcNetworkTest(MrcVectorsTest):
    """Runs random traffic both ways over a faulty network, or a scenario."""

    sequence_type = MrcNetworkSequence
