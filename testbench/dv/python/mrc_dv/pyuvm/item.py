"""The sequence item: one frame."""

from collections.abc import Mapping
from random import Random
from typing import Any, ClassVar

from pyuvm import uvm_sequence_item

from .. import Record, UsageError, build, decode
from ..cocotb import Frame
from .constraints import Condition, Constraint, Constraints, solve

_WRITES = ("FIRST", "MIDDLE", "LAST", "LAST_IMM", "ONLY", "ONLY_IMM")
_OTHERS = ("ACK", "SACK", "NACK", "PROBE", "ENDPOINT_REQUEST", "ENDPOINT_RESPONSE")


def _payload_length(fields: Mapping[str, Any]) -> Constraint:
    if fields["kind"] in ("WRITE_FIRST", "WRITE_MIDDLE"):
        return (256, 512, 1024, 2048, 4096)
    if fields["kind"].startswith("WRITE"):
        return range(0 if "ONLY" in fields["kind"] else 1, 4097)
    return None


def _dma_length(fields: Mapping[str, Any]) -> Constraint:
    """A message is as long as its only packet, and longer than any one of several."""
    if not fields["kind"].startswith("WRITE"):
        return None
    length = fields["payload.len"]
    return length if "ONLY" in fields["kind"] else range(length + 1, 1 << 20)


class MrcFrameItem(uvm_sequence_item):
    """A frame, whose fields have the names that `mrc decode` prints: `item["bth.psn"]`.

    Lengths, padding and checksums are worked out, unless they are set. An item that a monitor
    made holds the very bytes that it saw, until a field is set; its lengths count as set.
    """

    constraints: ClassVar[Constraints] = {
        "kind": (*(f"WRITE_{it}" for it in _WRITES), *_OTHERS),
        "udp.sport": range(0xC000, 0x10000),
        "bth.psn": range(1 << 24),
        "payload.len": _payload_length,
        "reth.dmalen": _dma_length,
    }
    """What `randomize` keeps to. Besides the fields, `kind`, `plane` and `bad` may have one."""

    def __init__(self, name: str = "frame") -> None:
        super().__init__(name)
        self.plane = 0
        self.bad = False
        """The frame's FCS is wrong."""
        self.seen: Record | None = None
        """If a monitor made the item: the `sent` or `received` record, with its `time_ns`."""
        self._fields: Record | None = Record("WRITE_ONLY")
        self._data: bytes | None = None

    @property
    def data(self) -> bytes:
        """The frame's bytes, without the FCS. Any may be set, MRC or not."""
        if self._data is None:
            self._data = build(self.fields)
        return self._data

    @data.setter
    def data(self, data: bytes) -> None:
        self._fields, self._data = None, bytes(data)

    @property
    def fields(self) -> Record:
        """The fields that were set, or decoded. Raises `UsageError` if the frame is not MRC."""
        if self._fields is None:
            self._fields = decode(self.data)
        return self._fields

    @fields.setter
    def fields(self, fields: Record) -> None:
        self._fields, self._data = fields, None

    @property
    def kind(self) -> str | None:
        """The opcode's name, such as "SACK"; `None` if the frame is not MRC."""
        try:
            return self.fields.kind
        except UsageError:
            return None

    @kind.setter
    def kind(self, kind: str) -> None:
        self.fields = Record(kind, dict(self.fields))

    @property
    def frame(self) -> Frame:
        return Frame(self.data, self.plane, self.bad)

    @frame.setter
    def frame(self, frame: Frame) -> None:
        self.data, self.plane, self.bad = frame

    def __getitem__(self, name: str) -> Any:
        return (self.fields if name in self.fields else decode(self.data))[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self.fields = Record(self.fields, {name: value})

    def randomize(
        self, random: Random, constraints: Constraints | None = None, where: Condition | None = None
    ) -> None:
        """Draws a new frame. Each of `constraints` replaces the class's on that field.

        `where` is a condition on the drawn fields together. A payload gets random bytes.
        """
        given = dict(constraints or {})
        if "payload.hex" in given:
            given.setdefault("payload.len", lambda fields: len(fields["payload.hex"]))
        values = solve({**self.constraints, **given}, random, where)
        self.plane, self.bad = values.pop("plane", 0), bool(values.pop("bad", False))
        if "payload.len" in values:
            values.setdefault("payload.hex", random.randbytes(values.pop("payload.len")))
        fields = Record(values.pop("kind"), values)
        # Built at once, so that a wrong constraint fails here and not in the driver.
        self._fields, self._data = fields, build(fields)

    def do_copy(self, rhs: "MrcFrameItem") -> None:
        super().do_copy(rhs)
        self.plane, self.bad, self.seen = rhs.plane, rhs.bad, rhs.seen
        self._fields, self._data = rhs._fields, rhs._data

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MrcFrameItem) and self.frame == other.frame

    def __str__(self) -> str:
        contents = self.fields if self.kind else f"{len(self.data)} bytes that are not MRC"
        return f"plane {self.plane}{', bad FCS' if self.bad else ''}: {contents}"
