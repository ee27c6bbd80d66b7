"""What is proved, at what sizes and how. docs/design/verification.md says what each proof means."""

from typing import NamedTuple


class Stage(NamedTuple):
    """Assertions that are proved together, given those of the stages before."""

    # Suffixes of the assertions' names, with shell wildcards.
    goals: list[str]
    # The depth of k-induction. With 0, ABC looks for an invariant (PDR).
    k: int = 0


class Proof(NamedTuple):
    top: str
    sizes: dict[str, int | str]
    files: list[str]
    stages: list[Stage]
    # How far from reset a cover or a counterexample is looked for.
    cycles: int
    # Covers that are looked for only from some cycle on, as ruling out each earlier
    # one is slow.
    late_covers: tuple[tuple[str, int], ...] = ()
    # Assertions that are taken on trust, and those that this proof leaves to simulation.
    assumed: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    # These modules' outputs, and these wires, may be anything. That only adds behaviour.
    black_boxes: tuple[str, ...] = ()
    cut_points: tuple[str, ...] = ()


def properties(*names: str) -> list[str]:
    return [f"formal/properties/mrc_{name}.sva" for name in names]


QUEUES = ["checks/mrc_queue_checks.sv", *properties("queue_lemmas")]
STREAMS = [*QUEUES, "checks/mrc_hold_checks.sv", *properties("stream_properties")]
HOLDS = Stage(["ValidHolds", "PayloadHolds"], k=2)


def queue(depth: int, **sizes: int) -> Proof:
    return Proof(
        top="mrc_queue",
        sizes={"Width": 4, "Depth": depth, **sizes},
        files=[*QUEUES, *properties("queue_properties")],
        stages=[Stage(["PointersAgree"], k=1), Stage(["u_properties.*"], k=1)],
        cycles=2 * depth + 4,
        assumed=("NoPushWhenFull",),
    )


PROOFS = {
    # One register, two register files and two RAMs: each way that a queue is built.
    **{f"queue-{depth}": queue(depth) for depth in (1, 2, 12, 40)},
    "queue-33": queue(33, HeadInRegister=1),
    "counters": Proof(
        top="mrc_counter_bank",
        sizes={},
        files=properties("counter_properties"),
        stages=[Stage(["CountsUpToItsLimit"], k=1)],
        cycles=6,
    ),
    "memory-writes": Proof(
        top="mrc_placer",
        sizes={"BeatBytes": 64},
        files=[*STREAMS, *properties("placer_properties")],
        stages=[Stage(["NoPushWhenFull", "PointersAgree"]), HOLDS],
        cycles=20,
    ),
    "host-channels": Proof(
        top="mrc_control",
        sizes={},
        files=[*STREAMS, *properties("control_properties")],
        stages=[Stage(["NoPushWhenFull"]), Stage(["PointersAgree"], k=1), HOLDS],
        cycles=12,
        black_boxes=("mrc_counters", "mrc_command_rules", "mrc_region_keys", "mrc_ram"),
    ),
    "transmit": Proof(
        top="mrc_transmit",
        sizes={"BeatBytes": 64, "Reads": 8, "StagingBytes": 16384},
        files=[
            *STREAMS,
            "checks/mrc_transmit_checks.sv",
            *properties("transmit_properties"),
        ],
        stages=[
            Stage(["u_read_requests.*", "u_delay.*"]),
            Stage(["u_beats.*"]),
            Stage(["QueueShowsItsHead"], k=1),
            Stage(["IcrcQueueMatchesItsPipeline"], k=1),
            Stage(["IcrcQueueIsADelay"], k=8),
            Stage(["FramerKnowsItsOpenFrame"], k=14),
            # Two passes through the framer: a beat's, and that of the beat before it.
            Stage(["FramerPushesWholeFrames"], k=27),
            Stage(["FramerPausesOnlyAheadOfTx"], k=27),
            Stage(["QueueHoldsWholeFrames"], k=1),
            Stage(["FrameHasNoGaps", "FrameKeepsItsPlane", "OnlyTheLastBeatIsShort"], k=1),
            HOLDS,
        ],
        cycles=70,
        late_covers=(("FrameResumesAfterAPause", 62),),
        left_out=(
            "u_staged.*",
            "u_arrivals.*",
            "StagingIsFreedOnce",
            "ReadDataHasAReservation",
        ),
        black_boxes=(
            "mrc_regions",
            "mrc_header_builder",
            "mrc_srv6_insert",
            "mrc_payload_aligner",
            "mrc_crc_multiply",
        ),
        cut_points=("beat_data", "u_framer.body_q"),
    ),
    "reorder-buffer": Proof(
        top="mrc_responder",
        sizes={"Qps": 2, "Window": 128, "Receives": 2, "Immediates": 2, "Regions": 2},
        files=properties("responder_properties", "responder_lemmas"),
        stages=[Stage(["CycleLiesInItsStep"], k=1), Stage(["u_properties.*"], k=4)],
        cycles=40,
        late_covers=(("FillsAHoleAcrossTheWrap", 19),),
        black_boxes=(
            "mrc_regions",
            "mrc_receive_queue",
            "mrc_immediate_stash",
            "mrc_responder_outputs",
        ),
    ),
    "sprayer": Proof(
        top="mrc_sprayer",
        sizes={"Planes": 2, "Qps": 2, "Profiles": 2, "Evs": 4},
        files=properties("sprayer_properties", "sprayer_lemmas"),
        stages=[Stage(["StepHasOneSource"], k=1), Stage(["u_properties.*"], k=5)],
        cycles=70,
        late_covers=(("SendsAfterEightSkips", 53),),
    ),
}
