"""The agent on the design's network side."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import cocotb
from pyuvm import uvm_agent, uvm_analysis_port, uvm_driver, uvm_monitor, uvm_sequencer

from .. import Record
from ..cocotb import Adapter, Frame, Port, now_ns
from .item import MrcFrameItem
from .subscribers import RecordExport


class MrcSequencer(uvm_sequencer):
    """Besides taking frames, it lets a sequence hear the design and reach its host."""

    adapter: Adapter
    """The environment sets it."""

    def build_phase(self) -> None:
        self._listeners: list[Callable[[Record], None]] = []
        self.analysis_export = RecordExport("analysis_export", self, self._publish)

    @contextmanager
    def listening(self, listener: Callable[[Record], None]) -> Iterator[None]:
        """Within this, `listener` gets each `sent` record, and each record of the host."""
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    def _publish(self, record: Record) -> None:
        for listener in self._listeners:
            listener(record)


class MrcDriver(uvm_driver):
    """Drives frames into `rx`, and lets the design send on `tx`."""

    async def run_phase(self) -> None:
        rx: Port = self.cdb_get("rx")
        rx.idle()
        cocotb.start_soon(self.cdb_get("tx").accept())
        while True:
            item: MrcFrameItem = await self.seq_item_port.get_next_item()
            await rx.send(item.frame)
            self.seq_item_port.item_done()


class MrcMonitor(uvm_monitor):
    """Writes an `MrcFrameItem` to `ap` for each frame on `port`. The agent sets both attributes."""

    port: Port
    kind: str
    """The kind of record that a frame is: "sent" or "received"."""

    def build_phase(self) -> None:
        self.ap = uvm_analysis_port("ap", self)

    async def run_phase(self) -> None:
        # Sampling is slow in Python, so a port that nobody hears is not sampled.
        if self.ap.subscribers:
            await self.port.monitor(self._write)

    def _write(self, frame: Frame) -> None:
        item = MrcFrameItem.create(self.kind)
        item.frame, item.seen = frame, Record(self.kind, frame._asdict(), time_ns=now_ns())
        self.ap.write(item)


class MrcAgent(uvm_agent):
    """Takes the ports `rx` and `tx` from the ConfigDB. A passive one has only the monitors.

    The analysis ports `sent_ap` and `received_ap` have the frames that the design sends and gets.
    """

    def build_phase(self) -> None:
        super().build_phase()
        self.tx_monitor = self._monitor("tx", "sent")
        self.rx_monitor = self._monitor("rx", "received")
        if self.active():
            self.sequencer: MrcSequencer = MrcSequencer.create("sequencer", self)
            self.driver: MrcDriver = MrcDriver.create("driver", self)

    def connect_phase(self) -> None:
        self.sent_ap, self.received_ap = self.tx_monitor.ap, self.rx_monitor.ap
        if self.active():
            self.driver.seq_item_port.connect(self.sequencer.seq_item_export)
            self.sent_ap.connect(self.sequencer.analysis_export)

    def _monitor(self, port: str, kind: str) -> MrcMonitor:
        monitor: MrcMonitor = MrcMonitor.create(f"{port}_monitor", self)
        monitor.port, monitor.kind = self.cdb_get(port), kind
        return monitor
