//! The bins that need this NIC's pins and trace ports, and the bins that it cannot hit.

use mrc_registers::{self as codes, Code};

use super::axis::Axis::{self, Codes, Names, Ranges};
use super::group::plan;

/// Patterns for the bins that this NIC or its bench cannot hit, each with the reason.
pub const WAIVERS: &[(&str, &str)] = &[
    (
        "completion.loc_len_err|loc_qp_op_err|loc_prot_err.receive",
        "a receive has no buffer, and either succeeds or is flushed",
    ),
    (
        "completion.loc_qp_op_err.write",
        "only a WriteIMM can fail so",
    ),
    ("sack.bad_path.tx", "the responder never calls a path bad"),
    (
        "register.size|status|counter|unmapped.written",
        "every write to it is refused",
    ),
];

/// The blocks and ports that can each act on a QP in one cycle.
pub const ACTORS: [&str; 7] = [
    "work",
    "parser",
    "responder",
    "requester",
    "congestion",
    "sprayer",
    "completion",
];

const EV_STATES: &[(u8, &str)] = codes::EvState::NAMES;
const QP_STATES: &[(u8, &str)] = codes::QpState::NAMES;
const NSCC_ACTIONS: &[(u8, &str)] = codes::CongestionAction::NAMES;
const STEPS: &[&str] = &["post", "send", "outcome", "feedback", "timer", "retire"];
const PLANES: &[(u8, &str)] = &[
    (0, "0"),
    (1, "1"),
    (2, "2"),
    (3, "3"),
    (4, "4"),
    (5, "5"),
    (6, "6"),
    (7, "7"),
];

/// The iCRC of a frame straddles two beats if the last has under 4 bytes. `every_width` is hit when
/// one run has had them all.
const WIDTH: Axis = Names(
    "bytes",
    &[
        "1",
        "2",
        "3",
        "4",
        "between",
        "full_less_3",
        "full_less_2",
        "full_less_1",
        "full",
        "every_width",
    ],
);

const POOL_EVENTS: &[&str] = &[
    "trimmed",
    "trimmed_lasthop",
    "refused",
    "fast_loss",
    "timeout",
    "page_taken",
    "completed",
    "failed",
    "reset",
];
/// Why the requester queues a packet to be resent.
const LOSS: Axis = Names("loss", POOL_EVENTS.split_at(5).0);
const UPSET: Axis = Names(
    "upset",
    &[
        "reset",
        "error",
        "update",
        "nak",
        "fatal_nack",
        "gave_up",
        "local_error",
        "port_down",
        "ev_denied",
    ],
);
const STALLED: Axis = Names("stalled", &["tx", "read", "write", "completion"]);

plan! {
    Frames {
        /// What the parser makes of a frame.
        RxVerdict "rx_verdict": Codes("verdict", codes::RxVerdict::NAMES);
        /// Each step of an endpoint operation.
        Endpoint "endpoint": Codes("action", codes::EndpointAction::NAMES);
    }
    Messages {
        /// Each result of a post.
        Post "post": Codes("status", codes::PostStatus::NAMES);
        /// Each step of the requester.
        Requester "requester": Codes("action", codes::RequesterAction::NAMES);
    }
    Feedback {
        /// How the reorder buffer answers a request.
        Reply "reply": Codes("action", codes::ReplyAction::NAMES);
        /// Why the responder sends a NACK.
        NackSent "nack_sent": Codes("reason", codes::StubReason::NAMES);
        /// What the requester makes of a NACK.
        NackTaken "nack_taken": Codes("verdict", codes::NackVerdict::NAMES);
    }
    Recovery {
        /// A loss, the state of the packet's EV, and the packet's place among those outstanding.
        /// Nothing can overtake the newest.
        LossEv "loss_ev": LOSS, Codes("ev_state", EV_STATES),
            Names("place", &["oldest", "middle", "newest"]),
            Names("wrap", &["no_wrap", "across_wrap"]) => except ["fast_loss.*.newest"];
        /// A loss, and the state of the packet's plane.
        LossPlane "loss_plane": LOSS, Names("plane", &["up", "down", "quarantined"]);
        /// A loss while a channel has long been stalled.
        LossStall "loss_stall": LOSS, STALLED;
        /// What the loss scan decides, or finds to have been needless; how widely the QP's round
        /// trips spread, unless its age is fixed; and how many needless resends have already widened
        /// its allowance. With no round trip measured, a QP that learns has only its timeout.
        Rack "rack":
            Names("verdict", &["fast_loss", "timeout", "needless_fast_loss", "needless_timeout"]),
            Names("round_trips", &["unmeasured", "calm", "wide", "fixed_age"]),
            Ranges("needless", &[0, 1, 8]) => except ["fast_loss|needless_fast_loss.unmeasured"];
    }
    Reordering {
        /// What the responder makes of a request.
        Request "request": Codes("verdict", codes::RequestVerdict::NAMES);
        /// How far a cumulative PSN moves at once. The bitmaps are scanned in groups of 64.
        Advance "advance": Names("side", &["responder", "requester"]), Ranges("psns", &[1, 2, 64]);
    }
    Windows {
        /// Where a request falls, from the newest duplicate round to the oldest (RSP-3).
        ReceiveWindow "receive_window": Names("place", &[
            "newest_duplicate", "first", "second", "last", "first_beyond", "second_beyond",
            "last_beyond", "oldest_duplicate",
        ]);
        /// A new packet fills the window that the QP was given, or the NIC's widest.
        SendWindow "send_window":
            Names("fill", &["one_short", "full", "widest_full", "inflight_negative"]);
    }
    Paths {
        /// Each step of the sprayer.
        Spray "spray": Codes("action", codes::SprayAction::NAMES);
        /// Each step of the path scorer.
        Score "score": Codes("action", codes::ScoreAction::NAMES);
        /// One EV of one QP goes from a state to another (EV-11).
        EvTransition "ev_transition": Codes("from", EV_STATES), Codes("to", EV_STATES)
            => except ["good.good", "skip.skip", "assumed_bad.assumed_bad", "denied.denied"];
        /// An EV's score meets its limits.
        ScoreLimit "score_limit": Names("limit", &["held_at_0", "reaches_top", "held_at_top"]);
        /// What happens to an EV that has gone bad so many times.
        EvRelapse "ev_relapse":
            Names("event", &["demoted", "probed", "restored", "congested", "denied"]),
            Ranges("demotions", &[1, 2, 3, 4]);
        /// An EV's strikes, from 32 and 48 of which it is held down for 16 and 64 rounds of probes.
        EvStrikes "ev_strikes": Names("event", &["demoted", "probed", "restored"]),
            Ranges("strikes", &[0, 32, 48]);
        /// A plane that keeps losing packets is compared with the others.
        PlaneVerdict "plane_verdict": Names("others", &["most_clean", "some_clean", "none_clean"]),
            Ranges("quarantines", &[0, 1, 2]);
        /// What happens to a plane in or after its first, second or later quarantine.
        Quarantine "quarantine": Names("event", &[
            "probed", "answered", "blamed", "last_resort", "port_down", "lifted", "released",
            "forgotten",
        ]), Ranges("quarantines", &[1, 2, 3]);
        /// Each plane sends, receives and goes down.
        Plane "plane": Codes("plane", PLANES), Names("event", &["tx", "rx", "down"]);
        /// Links are lost at bad moments.
        Ports "ports": Names("event", &["all_down", "down_in_mid_frame"]);
    }
    Congestion {
        /// Each thing that NSCC does with a sample.
        Congestion "congestion": Codes("action", NSCC_ACTIONS);
        /// What NSCC does with two samples running, of one QP.
        NsccSequence "nscc_sequence": Codes("earlier", NSCC_ACTIONS), Codes("later", NSCC_ACTIONS);
        /// NSCC leaves the window at its floor of one packet, or acts under the receiver's penalty,
        /// which stops all increase.
        NsccWindow "nscc_window": Codes("action", NSCC_ACTIONS),
            Names("cwnd", &["above_floor", "at_floor"]), Names("penalty", &["free", "penalised"])
            => except ["proportional_increase|fast_increase|fair_increase.*.penalised"];
        /// A request arrives while the responder's own backlog has it slow the sender down.
        SlowDown "slow_down":
            Names("request", &["in_order", "out_of_order", "duplicate", "trimmed", "no_buffer"]),
            Ranges("penalty", &[1, 10, 20, 30]);
    }
    SeveralQps {
        /// What a QP does while the shared pool of records is over half free, short, or rationed.
        RecordPool "record_pool": Names("event", POOL_EVENTS),
            Names("pool", &["plentiful", "short", "rationed"]);
        /// The last entries of the NIC's tables are used, and events are dropped.
        Limit "limit":
            Names("limit", &["last_slot", "last_ev", "last_profile", "last_region", "events_lost"]);
    }
    Errors {
        /// Each event.
        Event "event": Codes("kind", codes::EventKind::NAMES);
        /// A command takes a QP from a state to another. Verbs allows the next state, RESET from
        /// any, and ERROR from any but RESET.
        QpTransition "qp_transition": Codes("from", QP_STATES), Codes("to", QP_STATES) => except [
            "init|rtr|rts|error.init", "reset|rtr|rts|error.rtr", "reset|init|rts|error.rts",
            "reset.error",
        ];
        /// An engine works on a QP while a command for it is in progress.
        CommandMeets "command_meets": Names("command", &["reset", "error", "update"]),
            Names("engine", &["responder", "requester", "sprayer"]);
        /// A command, a failure or a lost path finds a QP in the middle of something.
        UpsetMeets "upset_meets": UPSET, Names("qp", &[
            "packet_staged", "resend_queued", "ack_retried", "no_path", "bad_ev", "quarantine",
            "penalised", "across_wrap",
        ]);
        /// The same, while a channel has long been stalled.
        UpsetStall "upset_stall": UPSET, STALLED;
        /// The same, while the QP's latest loss is still to be made good.
        UpsetLoss "upset_loss": UPSET, LOSS;
    }
    Pipeline {
        /// Two blocks or ports act on one QP in the same cycle. Each pair counts once.
        Collision "collision": Names("one", &ACTORS), Names("other", &ACTORS) => except [
            "*.work", "parser|responder|requester|congestion|sprayer.parser",
            "responder|requester|congestion|sprayer.responder",
            "requester|congestion|sprayer.requester", "congestion|sprayer.congestion",
            "sprayer.sprayer", "completion",
        ];
        /// The requester takes two steps for one QP as close together as it can.
        BackToBack "back_to_back": Names("earlier", STEPS), Names("later", STEPS);
    }
    Streams {
        /// The width of the last beat of a frame that is sent. Packets are whole words, after an
        /// Ethernet header of 14 bytes.
        TxWidth "tx_last_beat": WIDTH => except ["1|3|4|full_less_3|full_less_1|full"];
        /// The width of the last beat of a frame that is received.
        RxWidth "rx_last_beat": WIDTH;
        /// The width of the last beat of a read of memory.
        ReadWidth "read_last_beat": WIDTH;
        /// The width of the last beat of a write to memory.
        WriteWidth "write_last_beat": WIDTH;
        /// Frames follow closely or have gaps, and memory fails.
        Stream "stream": Names("event", &[
            "tx_back_to_back", "rx_back_to_back", "rx_single_beats", "rx_gap_in_frame",
            "read_error", "write_error",
        ]);
        /// The responder judges a request while a channel has long been stalled.
        RequestStall "request_stall": Codes("verdict", codes::RequestVerdict::NAMES), STALLED;
        /// A valid waits for its ready: for one cycle, and for long enough to fill a queue.
        Stall "stall": Names("channel", &[
            "tx", "work", "result", "completion", "event", "read_request", "write_request",
            "write_data", "b", "r",
        ]), Names("wait", &["short", "long"]);
    }
    Registers {
        /// Each command is carried out, and refused.
        Command "command": Codes("operation", codes::Operation::NAMES),
            Names("outcome", &["done", "refused"]);
        /// Each kind of register is read and written.
        Register "register": Names("kind", &[
            "size", "status", "command", "setting", "operand", "counter", "unmapped",
        ]), Names("access", &["read", "written", "write_refused"]);
    }
}
