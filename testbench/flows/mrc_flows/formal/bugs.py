"""Bugs that the proofs must find. Each is one change to a copy of rtl/."""

from typing import NamedTuple


class Bug(NamedTuple):
    proof: str
    # An assertion that the bug breaks in some run from reset; empty if that run is too long.
    assertion: str
    file: str
    right: str
    wrong: str


QUEUE = "common/mrc_queue.sv"
PICKER = "sprayer/mrc_ev_picker.sv"

BUGS = {
    "register-is-overwritten": Bug(
        "queue-1",
        "NthPopIsNthPush",
        QUEUE,
        "if (push_i) data_o <= data_i;",
        "data_o <= data_i;",
    ),
    "push-with-pop-is-lost": Bug(
        "queue-2",
        "ValidWhileNotEmpty",
        QUEUE,
        "if (push_i != pop) free_o",
        "if (push_i || pop) free_o",
    ),
    "pointer-passes-the-end": Bug(
        "queue-12",
        "NthPopIsNthPush",
        QUEUE,
        "index == index_t'(Depth - 1)",
        "index == index_t'(Depth)",
    ),
    "ram-misses-a-bypass": Bug(
        "queue-40",
        "NthPopIsNthPush",
        QUEUE,
        "ready_i && free_o == count_t'(Depth - ReadPlace - 1)",
        "1'b0",
    ),
    "counter-wraps": Bug(
        "counters",
        "",
        "control/mrc_counter_bank.sv",
        "if (count != '1) counts_q",
        "counts_q",
    ),
    "write-requests-overflow": Bug(
        "memory-writes",
        "u_write_request.u_hold.PayloadHolds",
        "receive/mrc_placer.sv",
        "requests_free != '0;",
        "1'b1;",
    ),
    "merge-ignores-its-room": Bug(
        "host-channels",
        "u_completion.u_hold.PayloadHolds",
        "control/mrc_merge.sv",
        "free != '0 ? valid_i : '0",
        "valid_i",
    ),
    "framer-waits-for-its-next-frame": Bug(
        "transmit",
        "FrameHasNoGaps",
        "transmit/mrc_framer.sv",
        "(busy_q && has_room)",
        "(busy_q && has_room && frame_valid_i)",
    ),
    "window-is-too-wide": Bug(
        "reorder-buffer",
        "ReceivesOnlyWithinTheWindow",
        "responder/mrc_request_classifier.sv",
        ">= 17'(qp_i.max_mpr)",
        "> 17'(qp_i.max_mpr)",
    ),
    "bitmap-starts-dirty": Bug(
        "reorder-buffer",
        "PassesOnlyWhatWasReceived",
        "responder/mrc_reorder_buffer.sv",
        "state_q.group_valid[index_q] ? stored_group : '0",
        "stored_group",
    ),
    "bad-ev-is-used": Bug(
        "sprayer",
        "DataKeepsOffEvsAssumedBad",
        PICKER,
        "existing_i & ~denied_i & ~bad_i;",
        "existing_i & ~denied_i;",
    ),
    "last-skip-is-not-served": Bug(
        "sprayer",
        "DataKeepsOffEvsInSkip",
        PICKER,
        "health_i.skip != '0 &&",
        "health_i.skip > 2'd1 &&",
    ),
}
