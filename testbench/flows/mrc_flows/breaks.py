"""Shows that lockstep fails: breaks one RTL block at a time, in a copy of rtl/.

Each break must be reported in its own block and signal, and the report's replay
command must give the same report again.
"""

import argparse
import shlex
from typing import Any, NamedTuple

from .options import add_names
from .planted.rtl import copy_rtl, with_bug
from .project import TARGET, CannotRun, CheckFailed
from .tools import cargo_build, mrc, reuse_built_crates

# A target folder of its own keeps the broken program away from the real one.
WORK = TARGET / "breaks"
RTL_COPY = WORK / "rtl"


class Break(NamedTuple):
    file: str
    right: str
    wrong: str
    scenario: str
    signal: str
    config: str = "asic800"


BREAKS = {
    # An old packet is looked at again after half of its age, not a quarter.
    "requester": Break(
        "requester/mrc_requester_loss_scan_pkg.sv",
        "fast_loss_age[23:2]",
        "fast_loss_age[23:1]",
        "corruption",
        "requester_state.deadline",
        "fpga100",
    ),
    # A pass never ends, so after the first one EVs are no longer used evenly.
    "sprayer": Break(
        "sprayer/mrc_ev_picker.sv",
        "new_pass_q <= preferred == '0;",
        "new_pass_q <= 1'b0;",
        "clean",
        "ev_state.rows_visited",
        "fpga100",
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


def first_failure(*arguments: str) -> Any:
    return mrc(*arguments, program=WORK / "release/mrc", status=1, cwd=WORK)["failures"][0]


def check(block: str, bug: Break) -> None:
    copy_rtl(RTL_COPY)
    (RTL_COPY / bug.file).write_text(with_bug(bug.file, bug.right, bug.wrong))
    failure = first_failure("cosim", bug.scenario, "--config", bug.config)
    message = failure["message"]
    print(message, end="\n\n", flush=True)
    if f"block {block}: {bug.signal} is" not in message:
        raise CheckFailed(f"the report does not name {block} and {bug.signal}")
    view = (WORK / failure["waveform"]).with_suffix(".gtkw").read_text()
    if f"-u_{block}\n" not in view or f" {failure['cycle']}000\n" not in view:
        raise CheckFailed(f"the waveform does not open on {block}, at the report's cycle")
    if first_failure(*shlex.split(failure["replay"])[1:])["message"] != message:
        raise CheckFailed("the replay command gave another report")


def add_options(parser: argparse.ArgumentParser) -> None:
    add_names(parser, BREAKS)


def run(options: argparse.Namespace) -> list[str]:
    copy_rtl(RTL_COPY)
    reuse_built_crates(WORK)
    # This program builds the RTL as it then stands, so a break costs no Rust.
    variables = {"MRC_RTL_DIR": str(RTL_COPY), "MRC_RTL_ON_DEMAND": "on"}
    cargo_build("--workspace", "--bin=mrc", CARGO_TARGET_DIR=str(WORK), **variables)
    blocks, failures = options.names, []
    for block in blocks:
        try:
            check(block, BREAKS[block])
        except (CheckFailed, CannotRun) as error:
            failures.append(f"{block}: {error}")
    print(f"{len(blocks) - len(failures)} of {len(blocks)} breaks were named and replayed")
    return failures
