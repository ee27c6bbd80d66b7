"""Checks `mrc` against frames that other people's encoders made.

FOLDER holds frames.pcap, and frames.jsonl with the right reading of each frame.
"""

import argparse
import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from .options import add_names
from .project import MRC, CannotRun, CheckFailed
from .tools import mrc, output_of

Frame = dict[str, Any]


def flatten(frame: Frame) -> Frame:
    """The fields and the verdicts, under one set of keys."""
    verdicts = {key: frame.get(key) for key in ("frame", "icrc_ok", "trimmed")}
    return {**frame.get("fields", {}), **verdicts}


def decode(capture: Path, listing: list[Frame]) -> tuple[list[Frame], ...]:
    """What `mrc decode` should say of each frame, and what it says."""
    lines = output_of(MRC, "decode", "--json", capture).splitlines()
    decoded = [flatten(json.loads(line)) for line in lines]
    return [flatten(frame) for frame in listing], decoded


def replay(capture: Path, listing: list[Frame]) -> tuple[list[Frame], ...]:
    """What the RTL parser's trace should say of each frame, and what it says."""
    report = mrc("cosim", "--replay", capture)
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


def wireshark(capture: Path, listing: list[Frame]) -> tuple[list[Frame], ...]:
    """What tshark should show of each frame with the dissector, and what it shows."""
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as dissector:
        dissector.write(output_of(MRC, "wireshark"))
        dissector.flush()
        script = f"lua_script:{dissector.name}"
        pdml = output_of("tshark", "-n", "-X", script, "-r", capture, "-T", "pdml")
    shown = []
    for number, packet in enumerate(ElementTree.fromstring(pdml).iter("packet"), 1):
        texts: dict[str, list[str]] = {}
        for field in packet.iter("field"):
            name = field.get("name", "")
            if name.startswith("_ws.lua.error"):
                raise CheckFailed(f"frame {number}: {field.get('showname')}")
            key = name.removeprefix("mrc.")
            # Other fields are headings and expert notes.
            if key != name and ("." in key or key in ("icrc_ok", "trimmed")):
                texts.setdefault(key, []).append(field.get("show", ""))
        values = {key: shown_as(key, each) for key, each in texts.items()}
        shown.append({**values, "frame": number})
    return [flatten(frame) for frame in listing], shown


CHECKS: dict[str, Callable[[Path, list[Frame]], tuple[list[Frame], ...]]] = {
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


def check(name: str, folder: Path) -> str:
    """Runs one check and says what it compared, or raises CheckFailed."""
    lines = (folder / "frames.jsonl").read_text().splitlines()
    listing = [{**json.loads(line), "frame": n} for n, line in enumerate(lines, 1)]
    if not listing:
        raise CheckFailed("frames.jsonl lists no frames")
    expected, found = CHECKS[name](folder / "frames.pcap", listing)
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


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    add_names(parser, CHECKS)


def run(options: argparse.Namespace) -> list[str]:
    failures = []
    for name in options.names:
        try:
            print(f"test outside_frames::{name} ... ok ({check(name, options.folder.resolve())})")
        except (CheckFailed, CannotRun) as failure:
            print(f"test outside_frames::{name} ... FAILED: {failure}")
            failures.append(name)
    return failures
