#!/usr/bin/env python3
"""Checks `mrc` against frames that other people's encoders made.

FOLDER holds frames.pcap, and frames.jsonl with the right reading of each frame.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

Frame = dict[str, Any]


class CheckFailed(Exception):
    """`mrc` gave nothing that can be compared frame by frame."""


def run(*command: str | Path) -> str:
    """The standard output of a command that must succeed."""
    result = subprocess.run(command, check=False, stdout=subprocess.PIPE, text=True)
    if result.returncode != 0:
        raise CheckFailed(f"exit status {result.returncode}\n{result.stdout[-4000:]}")
    return result.stdout


def flatten(frame: Frame) -> Frame:
    """The fields and the verdicts, under one set of keys."""
    verdicts = {key: frame.get(key) for key in ("frame", "icrc_ok", "trimmed")}
    return {**frame.get("fields", {}), **verdicts}


def decode(mrc: str, capture: Path, listing: list[Frame]) -> tuple[list[Frame], ...]:
    """What `mrc decode` should say of each frame, and what it says."""
    lines = run(mrc, "decode", "--json", capture).splitlines()
    decoded = [flatten(json.loads(line)) for line in lines]
    return [flatten(frame) for frame in listing], decoded


def replay(mrc: str, capture: Path, listing: list[Frame]) -> tuple[list[Frame], ...]:
    """What the RTL parser's trace should say of each frame, and what it says."""
    report = json.loads(run(mrc, "cosim", "--replay", capture, "--json"))
    if report["passed"] is not True:
        raise CheckFailed("the replay did not pass")
    expected = [
        {
            "frame": frame["frame"],
            "opcode": frame["fields"]["bth.opcode"],
            "qpn": frame["fields"]["bth.dqp"],
            "psn": frame["fields"]["bth.psn"],
            "icrc_ok": frame["icrc_ok"],
        }
        for frame in listing
    ]
    traced = [{key: row.get(key) for key in expected[0]} for row in report["frames"]]
    return expected, traced


def shown_as(key: str, texts: list[str]) -> object:
    """What tshark shows for a field, in the form that frames.jsonl has for it."""
    if key == "srh.segments":
        return texts
    text = ",".join(texts)
    if key in ("icrc_ok", "trimmed"):
        return text in ("1", "True")
    if key == "payload.hex":
        return text.replace(":", "")
    if key in ("reth.va", "seth.sack_bitmap") or key.endswith((".src", ".dst")):
        return text
    return int(text, 0)


def wireshark(mrc: str, capture: Path, listing: list[Frame]) -> tuple[list[Frame], ...]:
    """What tshark should show of each frame with the dissector, and what it shows."""
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as dissector:
        dissector.write(run(mrc, "wireshark"))
        dissector.flush()
        script = f"lua_script:{dissector.name}"
        pdml = run("tshark", "-n", "-X", script, "-r", capture, "-T", "pdml")
    shown = []
    for number, packet in enumerate(ElementTree.fromstring(pdml).iter("packet"), 1):
        texts: dict[str, list[str]] = {}
        for field in packet.iter("field"):
            name = field.get("name", "")
            if name.startswith("_ws.lua.error"):
                raise CheckFailed(f"frame {number}: {field.get('showname')}")
            key = name.removeprefix("mrc.")
            # The rest are headings and expert notes.
            if key != name and ("." in key or key in ("icrc_ok", "trimmed")):
                texts.setdefault(key, []).append(field.get("show", ""))
        values = {key: shown_as(key, each) for key, each in texts.items()}
        shown.append({**values, "frame": number})
    return [flatten(frame) for frame in listing], shown


CHECKS: dict[str, Callable[[str, Path, list[Frame]], tuple[list[Frame], ...]]] = {
    "decode": decode,
    "replay": replay,
    "wireshark": wireshark,
}


def differences(expected: Frame, found: Frame) -> list[str]:
    """Each value that is wrong, missing or unexpected."""
    # Comparing the JSON text keeps 1 apart from true.
    texts = [
        (key, json.dumps(expected.get(key)), json.dumps(found.get(key)))
        for key in sorted(expected.keys() | found.keys())
    ]
    return [f"{key} is {got}, not {want}" for key, want, got in texts if got != want]


def check(name: str, mrc: str, folder: Path) -> str:
    """Runs one check and says what it compared, or raises CheckFailed."""
    lines = (folder / "frames.jsonl").read_text().splitlines()
    listing = [{**json.loads(line), "frame": n} for n, line in enumerate(lines, 1)]
    if not listing:
        raise CheckFailed("frames.jsonl lists no frames")
    expected, found = CHECKS[name](mrc, folder / "frames.pcap", listing)
    if len(found) != len(expected):
        raise CheckFailed(f"{len(found)} frames, not {len(expected)}")
    faults = [
        f"frame {frame['frame']} ({frame['name']}): {difference}"
        for frame, want, got in zip(listing, expected, found, strict=True)
        for difference in differences(want, got)
    ]
    if faults:
        raise CheckFailed("\n".join([f"{len(faults)} differences", *faults[:50]]))
    return f"{len(expected)} frames, {sum(map(len, expected))} values"


def main() -> int:
    """Runs the checks that the command line names; returns the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mrc", metavar="MRC", help="the program to check")
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("checks", nargs="+", choices=CHECKS)
    arguments = parser.parse_args()
    status = 0
    for name in arguments.checks:
        try:
            compared = check(name, arguments.mrc, arguments.folder)
            print(f"test outside_frames::{name} ... ok ({compared})")
        except CheckFailed as failure:
            print(f"test outside_frames::{name} ... FAILED: {failure}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
