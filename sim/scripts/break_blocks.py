#!/usr/bin/env python3
"""Shows that lockstep fails: breaks one RTL block at a time, in a copy of rtl/.

Each break must be reported in its own block and signal, and the report's replay
command must give the same report again. Arguments choose blocks; the default is all.
"""

from __future__ import annotations

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[2]
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
WORK = TARGET / "breaks"


class Break(NamedTuple):
    file: str
    right: str
    wrong: str
    scenario: str
    signal: str


BREAKS = {
    # A pass never ends, so after the first one EVs are no longer used evenly.
    "sprayer": Break(
        "sprayer/mrc_ev_picker.sv",
        "visited_q <= preferred != '0 ? visited_i : '0;",
        "visited_q <= visited_i;",
        "clean",
        "sprayer.ev",
    ),
    "srv6_insert": Break(
        "transmit/mrc_srv6_insert.sv",
        "EnvelopeSrv6Srh ? 8'd1 : 8'd0;",
        "EnvelopeSrv6Srh ? 8'd0 : 8'd1;",
        "envelopes",
        "tx.srh.segments_left",
    ),
    # A SACK whose bitmap spans two groups loses the second.
    "reorder_buffer": Break(
        "responder/mrc_reorder_buffer.sv",
        "{group.received, lower_group_q}",
        "{64'd0, lower_group_q}",
        "reordered",
        "reorder_buffer.bitmap",
    ),
    "trim_nack": Break(
        "trim_nack/mrc_trim_nack_responder.sv",
        "last_hop_i ? StubReasonTrimmedLasthop : StubReasonTrimmed;",
        "StubReasonTrimmed;",
        "trimming",
        "stub.reason",
    ),
    "path_scorer": Break(
        "sprayer/mrc_path_scorer.sv",
        "ScoreTrimmed ? 6'd2 : 6'd1",
        "ScoreTrimmed ? 6'd1 : 6'd1",
        "trimming",
        "path_scorer.score",
    ),
}


class Missed(Exception):
    """The bench did not do what it should with a break."""


def build(fault: Break) -> None:
    rtl = WORK / "rtl"
    shutil.rmtree(rtl, ignore_errors=True)
    shutil.copytree(ROOT / "rtl", rtl, copy_function=shutil.copy)
    source = (rtl / fault.file).read_text()
    if source.count(fault.right) != 1:
        raise Missed(f"rtl/{fault.file} should have `{fault.right}` once")
    (rtl / fault.file).write_text(source.replace(fault.right, fault.wrong))
    # A target folder of its own keeps the broken binary away from the real one.
    settings = {
        "MRC_RTL_DIR": str(rtl),
        "MRC_RTL_PRESETS": "asic800",
        "CARGO_TARGET_DIR": str(WORK),
    }
    command = ["cargo", "build", "--quiet", "--release", "-p", "mrc"]
    subprocess.run(command, cwd=ROOT, env={**os.environ, **settings}, check=True)


def first_failure(arguments: list[str]) -> Any:
    command = [str(WORK / "release" / "mrc"), *arguments, "--json"]
    run = subprocess.run(command, cwd=WORK, capture_output=True, check=False)
    if run.returncode != 1:
        raise Missed(f"`mrc {shlex.join(arguments)}` exited with {run.returncode}")
    return json.loads(run.stdout)["failures"][0]


def show(block: str, fault: Break) -> None:
    build(fault)
    failure = first_failure(["cosim", fault.scenario])
    message = failure["message"]
    print(message, end="\n\n", flush=True)
    if f"block {block}: {fault.signal} is" not in message:
        raise Missed(f"the report does not name {block} and {fault.signal}")
    if first_failure(shlex.split(failure["replay"])[1:])["message"] != message:
        raise Missed("the replay command gave another report")


def main(blocks: list[str]) -> int:
    if unknown := set(blocks) - set(BREAKS):
        known = ", ".join(BREAKS)
        print(f"error: {min(unknown)} is not one of {known}", file=sys.stderr)
        return 2
    missed = 0
    for block in blocks:
        try:
            show(block, BREAKS[block])
        except (Missed, subprocess.CalledProcessError) as error:
            print(f"error: {block}: {error}", file=sys.stderr)
            missed += 1
    print(f"{len(blocks) - missed} of {len(blocks)} breaks were named and replayed")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or list(BREAKS)))
