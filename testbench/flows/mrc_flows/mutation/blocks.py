"""Which block of the timing contracts a piece of RTL belongs to, and which one a report names.

Logic belongs to the nearest module above it that is a block. So a shared module or function belongs
to each block that uses it, and the wiring between blocks to each block that it joins.
"""

import re

MODULES = {
    **{
        f"mrc_{block}": block
        for block in (
            "congestion",
            "endpoint",
            "framer",
            "host_port",
            "path_scorer",
            "payload_fetch",
            "placer",
            "qp_control",
            "registers",
            "reorder_buffer",
            "requester",
            "responder",
            "retirer",
            "rx_parser",
            "sprayer",
            "srv6_insert",
        )
    },
    "mrc_timebase": "registers",
    "mrc_trim_nack_responder": "trim_nack",
}

# A package that is a block of its own, whoever calls it.
FILES = {"trim_nack/mrc_trim_nack_requester_pkg.sv": "trim_nack"}


def named_in(message: str) -> str:
    """The block that the first line of a lockstep report names, or the empty string."""
    found = re.search(r"\b(?:cycle \d+|in reset), block (\w+): ", message)
    return found[1] if found else ""
