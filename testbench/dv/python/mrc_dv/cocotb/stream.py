"""Drives and monitors Ethernet frames on AXI4-Stream.

It handles a beat at a time, not a byte, and no Python runs while the stream is idle.
"""

from collections.abc import Callable
from typing import Any

from cocotb.simtime import get_sim_time
from cocotb.triggers import RisingEdge

from .. import UsageError
from .pins import Pin, is_high, number
from .port import Frame, Port
from .settings import seeded

_AXI_PINS = ("tvalid", "tready", "tdata", "tkeep", "tlast")


class Stream(Port):
    """The pins of `scope` that are named `prefix`_tvalid and so on. Lane 0 is first on the wire.

    `tready` may be absent, and so may `tkeep` if a beat is one byte. The plane is on `tid` or
    `tdest`, or else is 0.

    Args:
        reset, reset_n: Either drops the frame that it cuts.
        pause: The chance that the bench leaves a gap, or holds `tready` low, in a cycle.
        interleaved: Beats of different planes may alternate. If not, the last gives the plane.
        pins: Pins with other names, as in `tkeep=dut.rx_strobes`. `plane` and `bad` may be given
            too: the latter marks a wrong FCS on the last beat.
    """

    def __init__(
        self,
        scope: Any,
        prefix: str,
        clock: Pin,
        *,
        reset: Pin | None = None,
        reset_n: Pin | None = None,
        pause: float = 0.0,
        interleaved: bool = False,
        **pins: Pin | None,
    ) -> None:
        def find(name: str) -> Any:
            return pins[name] if name in pins else getattr(scope, f"{prefix}_{name}", None)

        known = (*_AXI_PINS, "plane", "bad")
        if unknown := sorted(set(pins) - set(known)):
            raise UsageError(f"`{unknown[0]}` is not a pin of a stream; use: {', '.join(known)}")
        if not 0 <= pause < 1:
            raise UsageError(f"`pause` is {pause}, not a chance from 0 to below 1")
        for name in ("tvalid", "tdata", "tlast"):
            if find(name) is None:
                raise UsageError(f"there is no pin {prefix}_{name}; name yours with `{name}=`")
        self.tvalid, self.tready, self.tdata, self.tkeep, self.tlast = map(find, _AXI_PINS)
        self.lanes = 1 if self.tkeep is None else len(self.tkeep)
        if len(self.tdata) != 8 * self.lanes:
            raise UsageError(f"{prefix} needs a bit of `tkeep` for each byte of `tdata`")
        routing = [pin for pin in map(find, ("tid", "tdest")) if pin is not None]
        if len(routing) > 1 and "plane" not in pins:
            raise UsageError(f"{prefix} has `tid` and `tdest`; say which is the `plane=`")
        self.plane = pins.get("plane", routing[0] if routing else None)
        self.bad = pins.get("bad")

        self.name, self.pause, self.interleaved = prefix, pause, interleaved
        self._reset, self._reset_n = reset, reset_n
        self._edge = RisingEdge(clock)
        self._random = seeded(prefix)
        self._last_beat_time: float | None = None

    def idle(self) -> None:
        self.tvalid.value = 0

    async def send(self, frame: Frame) -> None:
        if not frame.data:
            raise UsageError("a frame needs at least one byte")
        for name, pin, value in (("plane", self.plane, frame.plane), ("bad", self.bad, frame.bad)):
            if value >> (0 if pin is None else len(pin)):
                raise UsageError(f"{self.name} has no `{name}` pin that can carry {value}")
        # Straight after another frame, this is a clock edge already.
        if get_sim_time() != self._last_beat_time:
            await self._edge
        if self.plane is not None:
            self.plane.value = frame.plane
        for start in range(0, len(frame.data), self.lanes):
            while self._pauses():
                self.idle()
                await self._edge
            beat = frame.data[start : start + self.lanes]
            is_last = start + self.lanes >= len(frame.data)
            self.tvalid.value, self.tlast.value = 1, is_last
            self.tdata.value = int.from_bytes(beat, "little")
            if self.tkeep is not None:
                self.tkeep.value = (1 << len(beat)) - 1
            if self.bad is not None:
                self.bad.value = frame.bad and is_last
            await self._edge
            while not self._is_ready():
                await self._edge
        self.idle()
        self._last_beat_time = get_sim_time()

    async def accept(self) -> None:
        if self.tready is None:
            return
        self.tready.value = 1
        while self.pause:
            await self._edge
            self.tready.value = not self._pauses()
            if not is_high(self.tvalid):
                await RisingEdge(self.tvalid)

    async def monitor(self, listener: Callable[[Frame], None]) -> None:
        unfinished: dict[int, bytearray] = {}
        while True:
            await self._edge
            if self._is_in_reset():
                unfinished.clear()
            elif not is_high(self.tvalid):
                # Within a frame, each edge is watched for a reset.
                if not unfinished:
                    await RisingEdge(self.tvalid)
            elif self._is_ready():
                key = self._read(self.plane) if self.interleaved else 0
                unfinished.setdefault(key, bytearray()).extend(self._read_beat())
                if number(self.tlast):
                    data = bytes(unfinished.pop(key))
                    listener(Frame(data, self._read(self.plane), bool(self._read(self.bad))))

    def _pauses(self) -> bool:
        return self._random.random() < self.pause

    def _is_ready(self) -> bool:
        return self.tready is None or is_high(self.tready)

    def _is_in_reset(self) -> bool:
        if self._reset is not None and is_high(self._reset):
            return True
        return self._reset_n is not None and not is_high(self._reset_n)

    @staticmethod
    def _read(pin: Pin | None) -> int:
        return 0 if pin is None else number(pin)

    def _read_beat(self) -> bytes:
        """The lanes that `tkeep` marks. The others may hold X."""
        keep = 1 if self.tkeep is None else number(self.tkeep)
        bits = str(self.tdata.value)
        try:
            if keep == (1 << self.lanes) - 1:
                return int(bits, 2).to_bytes(self.lanes, "little")
            ends = (len(bits) - 8 * lane for lane in range(self.lanes) if keep >> lane & 1)
            return bytes(int(bits[end - 8 : end], 2) for end in ends)
        except ValueError:
            raise AssertionError(f"a byte of a frame on {self.name} is unknown: {bits}") from None
