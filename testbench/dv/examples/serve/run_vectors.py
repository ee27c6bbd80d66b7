#!/usr/bin/env python3
"""Runs the conformance vectors through `mrc serve`, with no binding.

The NIC under test is a second `mrc serve`, of a partner. To test yours, replace `Nic`.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Fields = dict[str, Any]

PLANES = 8
# The NIC runs this long between looks at what it did.
STRIDE_NS = 64
# The fields of `set_up` that a partner's `connect` takes as they are, and those that it renames.
KEPT = """qpn peer_qpn peer_mac envelope pkey pmtu sq_psn rq_psn timeout linear_retries
    exponential_retries mpr dynamic_mpr max_wimm max_wimm_dest service_time timestamps
    peer_trim_nack"""
RENAMED = {
    "mpr_dest": "mpr",
    "rq_msn": "first_msn",
    "sq_msn": "first_msn",
    "sq_rqmsn": "first_rqmsn",
    "min_active": "min_active_evs",
    "sack_threshold": "sack_gen_threshold",
}


def to_json(value: Any) -> Any:
    if isinstance(value, bytes):
        return {"hex": value.hex()}
    return {"number": hex(value)} if isinstance(value, int) and value >= 2**53 else value


def from_json(value: Any) -> Any:
    if isinstance(value, dict):
        return bytes.fromhex(value["hex"]) if "hex" in value else int(value["number"], 16)
    return value


class Served:
    """One `mrc serve`. Iterating pulls records, each as its kind and its fields."""

    def __init__(self, component: str, **settings: object) -> None:
        words = [f"{name}={value}" for name, value in settings.items()]
        command = [os.environ.get("MRC", "mrc"), "serve", component, *words]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def ask(self, op: str, **request: Any) -> Fields:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(json.dumps({"op": op, **request}).encode() + b"\n")
        self.process.stdin.flush()
        line = self.process.stdout.readline()
        if not line:
            sys.exit(self.process.wait())  # It has said why, on standard error.
        reply: Fields = json.loads(line)
        if reply["status"] == "error":
            raise ValueError(reply["message"])
        return reply

    def push(self, kind: str, **fields: Any) -> None:
        self.ask("push", kind=kind, fields={name: to_json(it) for name, it in fields.items()})

    def __iter__(self) -> Iterator[tuple[str, Fields]]:
        while (reply := self.ask("pull"))["status"] == "ok":
            yield reply["kind"], {name: from_json(it) for name, it in reply["fields"].items()}

    def close(self) -> int:
        self.process.communicate()
        return self.process.returncode


class Nic:
    """Carries out the steps, and tells `vectors` what the NIC does."""

    def __init__(self, vectors: Served, bug: bool) -> None:
        self.vectors, self.bug = vectors, bug
        self.now = 0
        self.qps: list[Fields] = []
        self.regions: dict[int, bytearray] = {}
        self.partner: Served

    def reset(self) -> None:
        if self.qps:
            self.partner.close()
        self.qps, self.regions = [], {}

    def carry_out(self, kind: str, step: Fields) -> Fields:
        """Returns what the step's `done` has besides the time."""
        match kind:
            case "reset":
                self.reset()
            case "set_up":
                self.set_up(step)
            case "register":
                self.partner.push(kind, **step)
            case "fill_memory":
                self.regions[step["address"]] = bytearray(step["data"])
                self.partner.push(kind, **step)
            case "read_memory":
                return {"data": bytes(self.memory(step["address"], step["length"]))}
            case "post_write" | "post_receive":
                self.partner.push(kind, time_ns=self.now, **step)
                self.run(8)
            case "inject":
                self.partner.push("sent", time_ns=self.now, **step)
                self.run(len(step["data"]) // 128 + 1)
            case "wait":
                self.run(min(step["until_ns"] - self.now, STRIDE_NS))
            case _:
                raise ValueError(f"the profile does not allow `{kind}`")
        return {}

    def set_up(self, qp: Fields) -> None:
        if not self.qps:
            addresses = {name: qp[name] for name in ("mac", "ipv4", "ipv6")}
            self.partner = Served("partner", qpn_base=qp["qpn"], **addresses)
        for ev, denied in enumerate(qp["denied_evs"]):
            hop = 0xFC00 << 112 | ev << 80
            path = {"udp_sport": 0xC000 + ev, "outer_dst": hop, "segment": hop + 1}
            self.partner.push("path", denied=denied, **path)
            self.vectors.push("path", plane=ev % PLANES, **path)
        self.partner.push(
            "connect",
            **{name: qp[name] for name in KEPT.split()},
            **{name: qp[source] for name, source in RENAMED.items()},
            peer_ip=qp["peer_ipv4" if qp["envelope"] == "ipv4" else "peer_ipv6"],
            cwnd=qp["cwnd"] or None,
            profile=len(self.qps),
            domain=0,
            probe_period=8 << qp["timeout"],
            fast_loss_age=(qp["fast_loss_age_ns"] + 127) // 128,
        )
        self.qps.append(qp)

    def run(self, ns: int) -> None:
        self.now += ns
        self.partner.push("advance", time_ns=self.now)
        for kind, fields in self.partner:
            match kind:
                case "inject":
                    data = fields.pop("data")
                    data = self.without_rtx(data) if self.bug else data
                    self.vectors.push("sent", data=data, **fields)
                case "memory_write":
                    self.memory(fields["address"], fields["length"])[:] = fields.pop("data")
                    self.vectors.push(kind, **fields)
                case "completion":
                    self.vectors.push(kind, **fields)
                case "qp_event" if fields["event"] <= 3:  # The others leave the QP working.
                    del fields["ev"], fields["detail"]
                    self.vectors.push(kind, **fields)
                case "refused":
                    self.vectors.push("fault", time_ns=fields["time_ns"], message=fields["reason"])

    def memory(self, address: int, length: int) -> memoryview:
        base = max(base for base in self.regions if base <= address)
        return memoryview(self.regions[base])[address - base :][:length]

    def without_rtx(self, data: bytes) -> Any:
        frame = self.partner.ask("decode", data=to_json(data))
        fields = frame["fields"] | {"bth.rtx": 0}
        return from_json(self.partner.ask("build", kind=frame["kind"], fields=fields)["data"])


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="$MRC names mrc, if PATH lacks it."
    )
    parser.add_argument("select", nargs="*", help="vectors or areas; by default all")
    parser.add_argument("--bug", action="store_true", help="leave retransmissions unmarked")
    options = parser.parse_args()
    profile = Path(__file__).with_name("profile.toml")
    vectors = Served("vectors", profile=profile, select=",".join(options.select))
    nic = Nic(vectors, options.bug)
    for kind, step in vectors:
        if kind != "outcome":
            done = nic.carry_out(kind, step)
            vectors.push("done", time_ns=nic.now, **done)
    nic.reset()
    report = vectors.ask("report")["fields"]
    if report["passed"]:  # Otherwise `mrc serve` prints it as it ends.
        print(report["text"])
    return vectors.close()


if __name__ == "__main__":
    sys.exit(main())
