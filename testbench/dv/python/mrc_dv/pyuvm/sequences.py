"""Sequences of frames. Start each on the agent's sequencer."""

from collections.abc import Iterable
from typing import Any, ClassVar

from pyuvm import uvm_sequence

from .. import Record
from ..cocotb import Frame, StepLoop, open_component, seeded
from .agent import MrcSequencer
from .constraints import Constraints
from .item import MrcFrameItem


class MrcSequence(uvm_sequence):
    """Sends `items`. The other sequences extend it, for its `send`."""

    sequencer: MrcSequencer

    def __init__(self, name: str = "frames", items: Iterable[MrcFrameItem] = ()) -> None:
        super().__init__(name)
        self.items = items
        self.random = seeded(name)
        """Seeded from `+seed` and the sequence's name."""

    async def body(self) -> None:
        for item in self.items:
            await self.send(item)

    async def send(self, item: MrcFrameItem) -> None:
        """Returns once the design has taken the frame's last byte."""
        await self.start_item(item)
        await self.finish_item(item)

    async def send_frame(self, frame: Frame) -> None:
        item: MrcFrameItem = MrcFrameItem.create("frame")
        item.frame = frame
        await self.send(item)

    def random_item(self, constraints: Constraints) -> MrcFrameItem:
        item: MrcFrameItem = MrcFrameItem.create("frame")
        item.randomize(self.random, constraints)
        return item


class MrcRandomSequence(MrcSequence):
    """Sends `count` frames, each drawn within `constraints`."""

    def __init__(
        self, name: str = "random", count: int = 100, constraints: Constraints | None = None
    ) -> None:
        super().__init__(name)
        self.count, self.constraints = count, constraints or {}

    async def body(self) -> None:
        for _ in range(self.count):
            await self.send(self.random_item(self.constraints))


class MrcVectorsSequence(MrcSequence):
    """Runs the conformance vectors, and keeps the `report`. Plusargs win over `settings`.

    Frames go through the sequencer, and the other steps to the adapter.
    """

    component: ClassVar[str] = "vectors"
    report: Record

    def __init__(self, name: str = "steps", **settings: Any) -> None:
        super().__init__(name)
        self.settings = settings

    async def body(self) -> None:
        adapter = self.sequencer.adapter
        component = open_component(self.component, **{"profile": adapter.profile} | self.settings)
        loop = StepLoop(component, adapter, self.send_frame)
        with self.sequencer.listening(loop.observe):
            self.report = await loop.run()


class MrcNetworkSequence(MrcVectorsSequence):
    """Runs traffic over a faulty network, whose steps are those of the vectors."""

    component = "network"
