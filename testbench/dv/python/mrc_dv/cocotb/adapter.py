"""The one class that a user writes: how to reach their design."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from inspect import isawaitable
from os import PathLike
from typing import Any, TypeAlias

import cocotb
from cocotb.simtime import get_sim_time
from cocotb.triggers import RisingEdge

from .. import Record, UsageError
from .pins import Pin, is_high, number_if_known
from .port import Port

Fields: TypeAlias = Mapping[str, Any] | None


def now_ns() -> int:
    return int(get_sim_time("ns"))


class Adapter(ABC):
    """Carries out the steps of `vectors` and `network` on a design, and says what its host sees.

    Each step but `inject` and `wait` is a method of the step's name, which returns any fields for
    its `done`. Add one for each host action, such as `deny_ev`, that the profile's capabilities
    call for. A subclass is made with the design's top as its only argument.
    """

    profile: str | PathLike[str] | None = None
    """The path of the design's profile. `+profile=FILE` wins over it."""

    step_timeout_ns = 1_000_000
    """A step that takes longer than this has hung, and fails the test."""

    def __init__(self, *, rx: Port, tx: Port) -> None:
        """The design receives frames on `rx`, and sends them on `tx`."""
        self.rx, self.tx = rx, tx
        self.listeners: list[Callable[[Record], None]] = []
        """Each is told what the host observes, and each step that it carries out."""
        self._is_out_of_reset = False
        self._qpns: list[int] = []

    @abstractmethod
    async def reset(self, step: Record) -> Fields:
        """Resets the design, with all ports up, and forgets all QPs and regions."""

    @abstractmethod
    async def set_up(self, step: Record) -> Fields:
        """Brings one more QP to RTS. Returns its `qpn`, if that is not the step's."""

    @abstractmethod
    async def register(self, step: Record) -> Fields:
        """Registers a region. Returns its `address` and `key`, if they are not the step's."""

    @abstractmethod
    async def fill_memory(self, step: Record) -> Fields:
        """Stores `data` at `address`. It need take no time."""

    @abstractmethod
    async def read_memory(self, step: Record) -> Fields:
        """Returns as `data` the `length` bytes at `address`. It need take no time."""

    @abstractmethod
    async def post_write(self, step: Record) -> Fields:
        """Posts a write, or with `immediate` a WriteIMM, and waits until it has been taken."""

    @abstractmethod
    async def post_receive(self, step: Record) -> Fields:
        """Posts a receive, and waits until it has been taken."""

    def path(self, step: Record, ev: int) -> Fields:
        """The `path` of an EV of the QP that the `set_up` step made.

        Without paths, the checks on EVs are not exercised.
        """
        return None

    def observe(self, kind: str, **fields: Any) -> None:
        """Reports a `completion`, `qp_event`, `memory_write` or `fault`, as it happens.

        With only one QP, `qpn` may be left out.
        """
        if kind in ("completion", "qp_event") and "qpn" not in fields and len(self._qpns) == 1:
            fields["qpn"] = self._qpns[0]
        self._publish(Record(kind, fields, time_ns=now_ns()))

    def watch(
        self, kind: str, clock: Pin, valid: Pin, ready: Pin | None = None, **pins: Pin
    ) -> None:
        """From now on, observes `kind` at each rising edge on which `valid` and `ready` are high.

        `pins` are its fields. One that holds X is left out.
        """

        async def sample() -> None:
            edge = RisingEdge(clock)
            while True:
                await edge
                if not is_high(valid):
                    await RisingEdge(valid)
                elif ready is None or is_high(ready):
                    self.observe(kind, **{name: number_if_known(it) for name, it in pins.items()})

        cocotb.start_soon(sample())

    async def execute(self, step: Record) -> dict[str, Any]:
        """Carries out a step by its method, and returns the fields for its `done`."""
        method = getattr(self, step.kind, None)
        if method is None:
            raise UsageError(
                f"{type(self).__name__} has no method `{step.kind}` for the step `{step}`; "
                "add one, or take its capability out of the profile"
            )
        # The design may act on a work request before it says that it has taken it.
        is_work = step.kind in ("post_write", "post_receive")
        if is_work:
            self._publish(Record(step, time_ns=now_ns()))
        elif step.kind == "reset":
            self._is_out_of_reset, self._qpns = False, []
        done = method(step)
        if isawaitable(done):
            done = await done
        if not isinstance(done, Mapping | None):
            raise UsageError(f"`{step.kind}` returned {type(done).__name__}, not a dict of fields")
        carried_out = Record(step, done, time_ns=now_ns())
        if step.kind == "reset":
            self._is_out_of_reset = True
        elif step.kind == "set_up":
            self._qpns.append(carried_out.qpn)
        if not is_work:
            self._publish(carried_out)
        return dict(done or {})

    def _publish(self, record: Record) -> None:
        if self._is_out_of_reset:
            for listener in self.listeners:
                listener(record)
