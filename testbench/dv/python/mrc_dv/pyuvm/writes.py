"""Sequences that play a QP's peer, as a start for tests of your own."""

from dataclasses import dataclass
from typing import Any

from cocotb.triggers import Event, First, Timer

from .. import Component, Record, UsageError, decode
from ..cocotb import StepLoop
from ..cocotb.settings import plusarg
from .constraints import Constraints
from .item import MrcFrameItem
from .sequences import MrcSequence

_PSN_SPACE, _MSN_SPACE = 1 << 24, 1 << 16
# What all of a peer's writes have in common: these fields, and these of each IP header.
_COMMON_FIELDS = ("eth.dst", "eth.src", "udp.dport", "bth.pkey", "bth.dqp", "srh.segments")
_COMMON_IP_FIELDS = ("src", "dst", "dscp", "ecn")


@dataclass
class Connection:
    """A QP of the design that is in RTS, as its peer knows it."""

    qp: Record
    """The `set_up` step."""
    region: Record
    """The `register` step of a region that the peer may write."""
    headers: dict[str, Any]
    """The fields that take a frame to the QP, for use as constraints."""
    psn: int
    """The peer's next PSN."""
    msn: int
    """The peer's next MSN."""


class MrcConnectSequence(MrcSequence):
    """Resets the design, sets a QP up, registers regions, and keeps the `connection`.

    These are the first steps of a vector, so they suit the profile.
    """

    connection: Connection

    async def body(self) -> None:
        adapter = self.sequencer.adapter
        profile = plusarg("profile") or adapter.profile
        seed = self.random.getrandbits(32)
        vector = Component("vectors", profile=profile, select="placement/in-order", seed=seed)
        loop = StepLoop(vector, adapter, self.send_frame)
        for step in vector:
            if step.kind == "outcome":
                raise UsageError(f"no QP could be set up: {step.text}")
            if step.kind == "inject":
                break
            done = Record(step, await loop.execute(step))
            if step.kind == "set_up":
                qp = done
            elif step.kind == "register" and step.remote_write:
                region = done
        headers = {name: it for name, it in dict(decode(step.data)).items() if _is_common(name)}
        self.connection = Connection(qp, region, headers, qp.rq_psn, qp.first_msn)


def _is_common(name: str) -> bool:
    header, _, field = name.partition(".")
    is_ip = header in ("outer", "ipv4", "ipv6")
    return name in _COMMON_FIELDS or is_ip and field in _COMMON_IP_FIELDS


class MrcWritesSequence(MrcSequence):
    """Writes `count` random messages to the design, and checks each in memory after its ACK.

    A message's packets come in any order. Some are marked, and some come twice, whole or first
    with a wrong iCRC. `constraints` replace the sequence's own on every packet.
    """

    max_packets = 8
    ack_timeout_ns = 1_000_000

    connection: Connection

    def __init__(
        self, name: str = "writes", count: int = 20, constraints: Constraints | None = None
    ) -> None:
        super().__init__(name)
        self.count, self.constraints = count, constraints or {}

    async def body(self) -> None:
        region, longest = self.connection.region, self.max_packets * self.connection.qp.pmtu
        for _ in range(self.count):
            data = self.random.randbytes(self.random.randint(1, longest))
            address = region.address + self.random.randint(0, region.length - len(data))
            await self.write(address, data)
            step = Record("read_memory", address=address, length=len(data))
            if bytes((await self.sequencer.adapter.execute(step))["data"]) != data:
                raise AssertionError(f"the write to {address:#x} got its ACK, but was not placed")

    async def write(self, address: int, data: bytes) -> None:
        """Sends one message, and waits for its ACK."""
        packets = self.segment(address, data)
        last_psn, acknowledged = packets[-1]["bth.psn"], Event()

        def look_for_ack(record: Record) -> None:
            if record.kind == "sent":
                item = MrcFrameItem()
                item.data = record.data
                if item.kind == "ACK" and item["bth.psn"] == last_psn:
                    acknowledged.set()

        self.random.shuffle(packets)
        with self.sequencer.listening(look_for_ack):
            for packet in packets:
                if self.random.random() < 0.2:
                    copy = packet.clone()
                    copy["icrc_ok"] = self.random.getrandbits(1)
                    await self.send(copy)
                await self.send(packet)
            await First(acknowledged.wait(), Timer(self.ack_timeout_ns, "ns"))
        if not acknowledged.is_set():
            raise AssertionError(f"PSN {last_psn} got no ACK in {self.ack_timeout_ns} ns")

    def segment(self, address: int, data: bytes) -> list[MrcFrameItem]:
        """The packets of the peer's next message."""
        peer, pmtu = self.connection, self.connection.qp.pmtu
        outermost_ecn = next(name for name in peer.headers if name.endswith(".ecn"))
        packets = []
        for start in range(0, max(len(data), 1), pmtu):
            is_last = start + pmtu >= len(data)
            place = (("MIDDLE", "LAST"), ("FIRST", "ONLY"))[start == 0][is_last]
            fields = {
                "kind": f"WRITE_{place}",
                outermost_ecn: {2: 3, 3: 1},  # ECT(0) three times as often as CE.
                "bth.psn": peer.psn,
                "bth.ackreq": 1 if is_last else (0, 1),
                "meth.msn": peer.msn,
                "reth.va": address + start,
                "reth.rkey": peer.region.key,
                "reth.dmalen": len(data),
                "payload.hex": data[start : start + pmtu],
            }
            packets.append(self.random_item({**peer.headers, **fields, **self.constraints}))
            peer.psn = (peer.psn + 1) % _PSN_SPACE
        peer.msn = (peer.msn + 1) % _MSN_SPACE
        return packets
