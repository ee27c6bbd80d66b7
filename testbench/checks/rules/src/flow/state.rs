//! What each group of checks remembers about a flow, beyond the history of its PSNs.

use std::collections::{BTreeSet, VecDeque};
use std::net::Ipv6Addr;
use std::time::Duration;

use mrc_wire::{Entropy, Psn, Syndrome};

use super::seq::{SeenPsn, Seq};
use crate::echo::Transmission;
use crate::packet::{CapturePoint, Packet};
use crate::{FrameId, Rule, Write};

const ACKS_KEPT: usize = 8;

/// A packet's UDP source port, flow label and outer destination.
pub(super) type Path = (u16, u16, Option<Ipv6Addr>);

/// What the checks of writes remember.
#[derive(Clone, Default)]
pub(super) struct SendState {
    /// The last PSNs of the WriteIMMs that nothing has acknowledged.
    pub immediates: BTreeSet<Seq>,
    /// The latest path, and how many new packets in a row took it.
    pub path: Option<(Path, u32)>,
    pub resends_on_the_nacked_path: u32,
    /// The resends, NACKs and marked SACKs so far, each of which may have made an EV inactive.
    pub blamed_paths: u64,
    /// The SACKs and ACKs so far.
    pub replies: u64,
    /// The replies of every kind so far.
    pub feedback: u64,
    /// The reliability probes so far.
    pub probes: u64,
    /// When the flow's frame before the current one was seen.
    pub latest_frame: Option<Duration>,
    /// The highest PSN that the replies so far may have shown to have reached the responder.
    pub highest_arrival: Option<Seq>,
    /// When a SACK last answered a probe, or said ALWAYS_SKIP.
    pub latest_path_news: Option<Duration>,
    pub bad_paths: Vec<BadPath>,
    /// Under Dynamic MPR, the highest PSN that any SACK has allowed.
    pub max_allowed: Option<Seq>,
    /// A few of the ACKs that reached the requester, oldest first.
    pub acks: VecDeque<SeenPsn>,
    /// The reply that told the requester to stop, and the rule that says that it must.
    pub stop: Option<(SeenPsn, Rule)>,
}

impl SendState {
    /// Notes an ACK that reached the requester.
    pub fn acknowledged(&mut self, ack: SeenPsn) {
        if self.acks.len() == ACKS_KEPT {
            self.acks.pop_back();
        }
        self.acks.push_back(ack);
    }
}

/// A path of which a SACK has said ALWAYS_SKIP.
#[derive(Clone, Copy)]
pub(super) struct BadPath {
    pub entropy: Entropy,
    pub sack: SeenPsn,
    /// When a write last took the path, since that SACK.
    pub last_used: Option<Duration>,
    /// A write has taken another path since that SACK.
    pub has_alternative: bool,
}

/// What a responder might have cause to call an invalid request.
#[derive(Clone, Default)]
pub(super) struct Grounds {
    /// Some write was cut, had an unknown opcode, or may have lain outside the window.
    pub has_odd_request: bool,
    /// The greatest `dmalen`.
    pub longest_message: u32,
    /// The highest PSN that has an immediate, for which there may have been no room.
    pub highest_immediate: Option<Seq>,
}

pub(super) const FATAL_NAKS: [Syndrome; 3] = [
    Syndrome::NAK_INVALID_REQUEST,
    Syndrome::NAK_REMOTE_ACCESS,
    Syndrome::NAK_REMOTE_OPERATION,
];

/// What the checks of ACKs and NAKs remember.
#[derive(Clone, Default)]
pub(super) struct AckState {
    /// The AETH's MSN less the METH's, which each end starts where it likes.
    pub msn_offset: Option<(u16, FrameId)>,
    /// The highest PSN of an ACK. A NAK may lie above a hole, so it does not count.
    pub highest: Option<Seq>,
    /// A reply was seen that a requester may turn into Remote Operation Error.
    pub has_operation_error: bool,
    /// The first fatal NAK.
    pub nak: Option<SeenPsn>,
    /// Which of the fatal syndromes have been seen.
    pub syndromes: [bool; FATAL_NAKS.len()],
    pub grounds: Grounds,
}

impl AckState {
    pub fn has_seen(&self, syndrome: Syndrome) -> bool {
        FATAL_NAKS
            .into_iter()
            .zip(self.syndromes)
            .any(|seen| seen == (syndrome, true))
    }
}

pub(super) const BYTES_PER_UNIT: i64 = 256;
/// The bytes that a packet counts for, beyond its UDP length (MRC 8.3.1).
pub(super) const NOMINAL_HEADER_BYTES: i64 = 40;

/// The largest step of `rcvd_bytes` that is believed. A responder may keep a narrow counter, so a
/// greater step is taken for its wrap.
pub(super) const MAX_BYTE_COUNT_STEP: i32 = 1 << 15;

/// What the checks of SACKs remember.
#[derive(Clone, Default)]
pub(super) struct SackState {
    /// The SACK with the greatest byte count, and that count.
    pub newest: Option<(SeenPsn, u32)>,
    pub bytes: Option<ByteCount>,
    /// The nominal sizes of all requests, be they duplicates, stubs or probes.
    pub bytes_offered: i64,
    /// The responder may have got requests that are not in `bytes_offered`.
    pub may_have_missed_copies: bool,
    /// The highest cumulative PSN of the SACKs that followed a fatal NAK.
    pub after_nak: Option<SeenPsn>,
}

/// The byte count, worked out from the packets in the trace.
#[derive(Clone, Copy)]
pub(super) struct ByteCount {
    /// The sizes of the packets up to this PSN come to `sum`.
    pub through: Seq,
    pub sum: i64,
    /// The least and most by which SACKs have exceeded the sum, and the latest such SACK. They
    /// differ by rounding alone, whatever was received before the trace began.
    pub excess: Option<(i64, i64, Option<FrameId>)>,
}

impl SackState {
    pub fn starting_at(start: Seq) -> Self {
        let excess = Some((0, BYTES_PER_UNIT - 1, None));
        Self {
            bytes: Some(ByteCount {
                through: start - 1,
                sum: 0,
                excess,
            }),
            ..Self::default()
        }
    }

    pub fn note_request(&mut self, packet: &Packet) {
        let length = usize::from(packet.headers.udp.length).max(packet.udp_bytes);
        self.bytes_offered += length as i64 + NOMINAL_HEADER_BYTES;
        self.may_have_missed_copies |= packet.place != CapturePoint::Receiver;
    }

    /// Whether an earlier SACK had a greater `rcvd_bytes`.
    pub fn has_counted_more_than(&self, units: u32) -> bool {
        self.newest
            .is_some_and(|(_, count)| units_ahead(units, count) < 0)
    }
}

/// How far one byte count is ahead of another, or 0 if that cannot be told.
pub(super) fn units_ahead(count: u32, since: u32) -> i32 {
    let step = (count.wrapping_sub(since) << 8).cast_signed() >> 8;
    if step.abs() < MAX_BYTE_COUNT_STEP {
        step
    } else {
        0
    }
}

const PROBES_KEPT: usize = 256;

#[derive(Clone)]
pub(super) struct Probe {
    /// The probe's id; `None` if the capture cut it off.
    pub id: Option<u16>,
    pub psn: Psn,
    pub transmission: Transmission,
}

/// What the checks of probes remember.
#[derive(Clone, Default)]
pub(super) struct ProbeState {
    pub recent: VecDeque<Probe>,
    pub has_forgotten: bool,
}

impl ProbeState {
    pub fn forget(&mut self, share: usize) {
        while self.recent.len() > share.min(PROBES_KEPT) {
            self.recent.pop_front();
            self.has_forgotten = true;
        }
    }

    /// Notes that a reply may now answer a probe that is not in `recent`.
    pub fn lose_track(&mut self) {
        self.has_forgotten = true;
    }

    pub fn has_entropy(&self, entropy: Entropy) -> bool {
        self.recent
            .iter()
            .any(|probe| probe.transmission.has_entropy_in_any_order(entropy))
    }
}

/// The number of unanswered packets that shows that a responder never answers.
pub(super) const MAX_UNANSWERED: u32 = 8;

/// A count of the packets of one kind that each need a reply.
#[derive(Clone, Default)]
pub(super) struct RepliesDue {
    pub count: u32,
    /// The packet that brought the count to [`MAX_UNANSWERED`].
    pub last: Option<SeenPsn>,
    pub was_answered: bool,
}

impl RepliesDue {
    pub fn asked(&mut self, packet: &Packet) {
        if self.count < MAX_UNANSWERED {
            self.count += 1;
            self.last = Some(SeenPsn::new(0, packet)).filter(|_| self.count == MAX_UNANSWERED);
        }
    }

    pub fn answered(&mut self) {
        self.was_answered = true;
    }
}

/// What the checks of overdue frames remember.
#[derive(Clone, Default)]
pub(super) struct PendingState {
    pub stubs: RepliesDue,
    pub probes: RepliesDue,
    /// Copies of a message's last packet that arrived, with an ack request, after its ACK had left.
    pub duplicates: RepliesDue,
    /// When the latest of those arrived.
    pub latest_duplicate: Option<Duration>,
    /// The latest SACK or ACK.
    pub latest_reply: Option<SeenPsn>,
    /// The highest write, and whether it, or a resend of a lower one just after it, has AR.
    pub top: Option<(SeenPsn, bool)>,
    /// The highest write that left the requester.
    pub sent: Option<SeenPsn>,
    /// When the latest write left the requester.
    pub last_sent: Duration,
    /// The highest write that reached the responder with an ack request.
    pub ack_request: Option<SeenPsn>,
    /// The highest write that reached the responder and calls for a SACK, if none has left since.
    pub trigger: Option<SeenPsn>,
    pub missing_sack: Option<MissingSack>,
}

/// A packet whose ACK left before the SACK that it called for.
#[derive(Clone, Copy)]
pub(super) struct MissingSack {
    pub seq: Seq,
    pub packet: FrameId,
    pub ack: SeenPsn,
    /// The packet has an ack request, and no SACK's cumulative PSN had reached it.
    pub is_uncovered: bool,
}

const LEFT_OVER_KEPT: usize = 1024;

#[derive(Clone)]
pub(super) struct Posted {
    pub write: Write,
    pub first: Seq,
    pub last: Seq,
}

/// What the checks of host events remember.
#[derive(Clone, Default)]
pub(super) struct HostState {
    pub writes: VecDeque<Posted>,
    /// The number of PSNs that the writes posted so far take.
    pub psns: Seq,
    pub has_failed: bool,
    pub receives: VecDeque<u64>,
    /// The last PSN of the latest WriteIMM to complete.
    pub completed: Option<Seq>,
    /// The `wr_id`s of an earlier connection, whose completion may have been on its way at the
    /// reset.
    pub left_over: Vec<u64>,
}

impl HostState {
    pub fn inherit(&mut self, former: &Self) {
        self.left_over = former
            .posted()
            .chain(former.left_over.iter().copied())
            .take(LEFT_OVER_KEPT)
            .collect();
    }

    pub fn posted(&self) -> impl Iterator<Item = u64> {
        self.writes
            .iter()
            .map(|posted| posted.write.wr_id)
            .chain(self.receives.iter().copied())
    }

    pub fn is_left_over(&self, wr_id: u64) -> bool {
        self.left_over.contains(&wr_id) && !self.posted().any(|posted| posted == wr_id)
    }
}
