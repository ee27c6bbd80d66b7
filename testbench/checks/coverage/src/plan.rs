//! The coverage plan: every bin, and the reason for each that cannot be hit.

use mrc_model::Config;
use mrc_registers::{self as codes, Code};
use mrc_wire::Opcode;

use Axis::{Codes, Names, Planes, Widths};

/// The values that a group tells apart.
#[derive(Clone, Copy)]
pub enum Axis {
    Names(&'static [&'static str]),
    Codes(&'static [(u8, &'static str)]),
    /// Byte counts of a last beat: the first, and the step.
    Widths(usize, usize),
    Planes,
}

impl Axis {
    pub fn values(self, config: &Config) -> Vec<(usize, String)> {
        match self {
            Self::Names(names) => names.iter().map(|&it| it.into()).enumerate().collect(),
            Self::Codes(codes) => (codes.iter())
                .map(|&(code, name)| (code.into(), name.to_ascii_lowercase()))
                .collect(),
            Self::Widths(first, step) => (first..=config.beat_bytes)
                .step_by(step)
                .map(|width| (width, format!("{width:03}")))
                .collect(),
            Self::Planes => (0..config.planes).map(|n| (n, n.to_string())).collect(),
        }
    }
}

macro_rules! plan {
    ($($(#[$doc:meta])* $group:ident $name:literal: $($axis:expr),+;)*) => {
        /// Bins of one kind. With two axes, there is one for each pair of values.
        #[derive(Clone, Copy)]
        pub enum Group {
            $($(#[$doc])* $group,)*
        }

        impl Group {
            pub const ALL: &[Self] = &[$(Self::$group),*];

            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            pub fn axes(self) -> &'static [Axis] {
                const AXES: &[&[Axis]] = &[$(&[$($axis),+]),*];
                AXES[self as usize]
            }
        }
    };
}

const DIRECTIONS: Axis = Names(&["tx", "rx"]);
const ENVELOPES: Axis = Names(&["ipv4", "ipv6", "srv6", "srv6_srh"]);
const EV_STATES: Axis = Codes(codes::EvState::NAMES);
const QP_STATES: Axis = Codes(codes::QpState::NAMES);
const STRIDES: Axis = Names(&["1", "2_to_63", "64_or_more"]);
const REQUESTER_STEPS: Axis = Names(&["post", "send", "outcome", "feedback", "timer", "retire"]);
const OPCODES: Axis = Codes(&[
    (Opcode::WRITE_FIRST.0, "first"),
    (Opcode::WRITE_MIDDLE.0, "middle"),
    (Opcode::WRITE_LAST.0, "last"),
    (Opcode::WRITE_LAST_IMM.0, "last_imm"),
    (Opcode::WRITE_ONLY.0, "only"),
    (Opcode::WRITE_ONLY_IMM.0, "only_imm"),
    (Opcode::ACK.0, "ack"),
    (Opcode::SACK.0, "sack"),
    (Opcode::NACK.0, "nack"),
    (Opcode::PROBE.0, "probe"),
    (Opcode::ENDPOINT_REQUEST.0, "endpoint_request"),
    (Opcode::ENDPOINT_RESPONSE.0, "endpoint_response"),
]);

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

plan! {
    // Each code of each trace port.
    RxVerdict "rx_verdict": Codes(codes::RxVerdict::NAMES);
    Request "request": Codes(codes::RequestVerdict::NAMES);
    Reply "reply": Codes(codes::ReplyAction::NAMES);
    NackSent "nack_sent": Codes(codes::StubReason::NAMES);
    NackTaken "nack_taken": Codes(codes::NackVerdict::NAMES);
    Requester "requester": Codes(codes::RequesterAction::NAMES);
    Spray "spray": Codes(codes::SprayAction::NAMES);
    Score "score": Codes(codes::ScoreAction::NAMES);
    Congestion "congestion": Codes(codes::CongestionAction::NAMES);
    Endpoint "endpoint": Codes(codes::EndpointAction::NAMES);

    /// One EV of one QP, from a state to another (EV-11).
    EvTransition "ev_transition": EV_STATES, EV_STATES;
    ScoreLimit "score_limit": Names(&["held_at_0", "reaches_top", "held_at_top"]);
    /// Where a request falls, from the newest duplicate round to the oldest (RSP-3).
    ReceiveWindow "receive_window": Names(&[
        "newest_duplicate", "first", "second", "last", "first_beyond", "second_beyond",
        "last_beyond", "oldest_duplicate",
    ]);
    /// A new packet fills the window that the QP was given, or the NIC's widest.
    SendWindow "send_window": Names(&["one_short", "full", "widest_full", "inflight_negative"]);
    /// How far a cumulative PSN moves at once. The bitmaps are scanned in groups of 64.
    Advance "advance": Names(&["responder", "requester"]), STRIDES;
    Bitmap "sack_bitmap": Names(&["empty", "holes", "full", "last_bit"]);
    /// Sequence numbers pass their highest value.
    Wrap "wrap": Names(&[
        "new_psn", "resend_across", "requester_cack", "hole_across", "responder_cack", "msn",
        "rqmsn",
    ]);

    /// Two of `ACTORS` act on one QP in the same cycle.
    Collision "collision": Names(&ACTORS), Names(&ACTORS);
    /// The requester takes two steps for one QP as close together as it can.
    BackToBack "back_to_back": REQUESTER_STEPS, REQUESTER_STEPS;
    /// An engine works on a QP while a command for it is in progress.
    CommandMeets "command_meets": Names(&["reset", "error", "update"]),
        Names(&["responder", "requester", "sprayer"]);

    TxEnvelope "tx_envelope": OPCODES, ENVELOPES;
    RxEnvelope "rx_envelope": OPCODES, ENVELOPES;
    Pad "pad": ENVELOPES, Names(&["0", "1", "2", "3"]);
    Payload "payload": Names(&["0", "1", "256", "512", "1024", "2048", "4095", "4096"]), DIRECTIONS;
    NackReason "nack_reason": Names(&[
        "trimmed", "trimmed_lasthop", "no_bitmap", "no_pkt_buffer", "no_resource",
        "psn_oor_window", "unexp_event", "reserved",
    ]), DIRECTIONS;
    Syndrome "syndrome":
        Names(&["ack", "invalid_request", "access_error", "operational_error", "other"]), DIRECTIONS;
    Sack "sack": Names(&[
        "clean", "marked", "bad_path", "probe_reply", "penalty", "mpr", "for_retransmission",
    ]), DIRECTIONS;

    /// Packets are whole words, after an Ethernet header of 14 bytes.
    TxWidth "tx_last_beat": Widths(2, 4);
    RxWidth "rx_last_beat": Widths(1, 1);
    ReadWidth "read_last_beat": Widths(1, 1);
    WriteWidth "write_last_beat": Widths(1, 1);
    Stream "stream": Names(&[
        "tx_back_to_back", "rx_back_to_back", "rx_single_beats", "rx_gap_in_frame", "read_error",
        "write_error",
    ]);
    /// A valid waits for its ready: for one cycle, and for long enough to fill a queue.
    Stall "stall": Names(&[
        "tx", "work", "result", "completion", "event", "read_request", "write_request",
        "write_data", "b", "r",
    ]), Names(&["short", "long"]);
    Plane "plane": Planes, Names(&["tx", "rx", "down"]);
    Ports "ports": Names(&["all_down", "down_in_mid_frame"]);

    Post "post": Codes(codes::PostStatus::NAMES);
    Completion "completion": Codes(codes::CompletionStatus::NAMES), Codes(codes::WorkOpcode::NAMES);
    Event "event": Codes(codes::EventKind::NAMES);
    /// The first and last entries of the NIC's tables are used, and events are dropped.
    Limit "limit": Names(&["last_slot", "last_ev", "last_profile", "last_region", "events_lost"]);
    Command "command": Codes(codes::Operation::NAMES), Names(&["done", "refused"]);
    /// A command takes a QP from a state to another.
    QpTransition "qp_transition": QP_STATES, QP_STATES;
    Register "register": Names(&[
        "size", "status", "command", "setting", "operand", "counter", "unmapped",
    ]), Names(&["read", "written", "write_refused"]);
}

/// Why a bin cannot be hit, if it cannot.
pub fn waiver(bin: &str) -> Option<&'static str> {
    let mut words = bin.split('.');
    let mut word = || words.next().unwrap_or_default();
    Some(match (word(), word(), word()) {
        ("completion", status, "receive") if !matches!(status, "success" | "wr_flush_err") => {
            "a receive either succeeds or is flushed"
        }
        ("completion", "loc_qp_op_err", "write") => "only a WriteIMM can fail so",
        ("nack_reason", "reserved", "tx") | ("syndrome", "other", "tx") => {
            "the NIC sends only codes that MRC defines"
        }
        ("sack", "bad_path", "tx") => "the responder never calls a path bad",
        ("register", "size" | "status" | "counter" | "unmapped", "written") => {
            "every write to it is refused"
        }
        _ => return None,
    })
}

/// Whether a pair of values means anything. One that does not is no bin.
pub fn is_bin(group: Group, row: usize, column: usize) -> bool {
    use codes::QpState::{Error, Reset};
    match group {
        Group::EvTransition => row != column,
        Group::Collision => row < column,
        // Verbs allows the next state, RESET from any, and ERROR from any but RESET.
        Group::QpTransition => {
            column == row + 1
                || column == Reset as usize
                || (column == Error as usize && row != Reset as usize)
        }
        _ => true,
    }
}
