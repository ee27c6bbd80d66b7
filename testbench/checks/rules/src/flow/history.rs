//! What is known of each recent PSN of a flow.

use std::collections::VecDeque;
use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use mrc_wire::Psn;

use super::progress_state::Tries;
use super::seq::{MAX_WINDOW, SeenPsn, Seq, psn};
use super::transmissions::Transmissions;
use super::write_fields::{MessageContext, WriteFields};
use crate::echo::Transmission;
use crate::packet::Packet;
use crate::{FrameId, Rule};

const TRANSMISSIONS_KEPT: usize = 16;
/// The most consecutive PSNs that one flow remembers.
pub(crate) const MAX_HISTORY_PSNS: usize = 1 << 13;

/// What the trace has shown of one PSN.
#[derive(Clone, Default)]
pub(super) struct PsnEntry {
    pub transmissions: Transmissions,
    /// There were more transmissions than are kept.
    pub has_overflowed: bool,
    /// Some copy may have reached the responder untrimmed.
    pub may_have_arrived: bool,
    /// The fields of the first whole copy.
    pub request: Option<WriteFields>,
    /// Two whole copies have different fields.
    pub copies_differ: bool,
    /// The packet's UDP length; `None` if copies differ.
    pub udp_length: Option<u16>,
    /// The rule under which the responder must refuse every copy so far.
    pub refusal: Option<Rule>,
    pub context: Option<MessageContext>,
    /// The first SACK whose bitmap had this PSN: its `rcvd_bytes`, and its frame.
    pub reported: Option<(u32, FrameId)>,
    /// A SACK has named this PSN as its trigger.
    pub has_drawn_sack: bool,
    /// When the first transmission left the requester, if it was seen there.
    pub sent_at: Option<Duration>,
    /// No reply had shown that the window reached this PSN when some copy of it was seen.
    pub may_be_beyond_window: bool,
    pub resends: Option<Box<Resends>>,
}

/// What the requester did about a packet, as seen at its port.
#[derive(Clone, Default)]
pub(super) struct Resends {
    /// A NACK that no resend has followed yet.
    pub nack: Option<(SeenPsn, Transmission)>,
    pub nack_was_trim: bool,
    /// The number of NACKs that could still account for a resend.
    pub unused_nacks: u32,
    /// The latest two resends that no NACK accounts for.
    pub without_nack: [Option<(Duration, FrameId)>; 2],
    /// The count of resends with no NACK since the flow last made progress, and the SACKed and
    /// ACKed PSNs at that time.
    pub without_progress: (u32, [Option<Seq>; 2]),
    /// The count of resends with no NACK since the flow's latest SACK or ACK, and how many of those
    /// it had had by then.
    pub without_reply: (u32, u64),
    /// The count of resends that NACKs have asked for since the flow's latest SACK or ACK, and how
    /// many of those it had had by then.
    pub after_nacks: (u32, u64),
    pub in_silence: Option<SilentResends>,
    /// A NACK has refused the packet, which was sent only once.
    pub is_lost: bool,
    /// A NACK has named the packet since its latest resend, wherever the two were seen.
    pub is_nacked: bool,
    pub tries: Tries,
}

/// Resends of one packet with no reply of any kind between them.
#[derive(Clone, Copy)]
pub(super) struct SilentResends {
    pub first: SeenPsn,
    /// The longest that the first can have waited in its NIC.
    pub first_delay: Duration,
    pub count: u32,
    /// The replies that the flow had had by the first.
    pub feedback: u64,
}

impl PsnEntry {
    fn was_seen(&self) -> bool {
        !self.transmissions.is_empty()
    }

    /// Adds a captured copy. If its transmission is already known, returns the frame that first
    /// showed it.
    pub fn add(&mut self, transmission: Transmission, udp_length: u16) -> Option<FrameId> {
        let agrees = self.transmissions.is_empty() || self.udp_length == Some(udp_length);
        self.udp_length = agrees.then_some(udp_length);
        self.may_have_arrived |= transmission.may_be_whole;
        let is_same = |known: &&mut Transmission| {
            known.is_copy_of(&transmission) && known.label == transmission.label
        };
        if let Some(known) = self.transmissions.iter_mut().find(is_same) {
            known.merge(&transmission);
            return Some(known.frame);
        }
        if self.transmissions.len() == TRANSMISSIONS_KEPT {
            self.has_overflowed = true;
        } else {
            self.transmissions.push(transmission);
        }
        None
    }

    /// The packet's fields, unless copies contradict each other.
    pub fn consistent_fields(&self) -> Option<&WriteFields> {
        self.request.as_ref().filter(|_| !self.copies_differ)
    }

    /// Whether the one first transmission is here, so that a reply without rtx must be to it.
    pub fn has_original(&self) -> bool {
        self.transmissions
            .iter()
            .any(|transmission| !transmission.rtx)
    }

    pub fn differs_from(&self, packet: &Packet) -> bool {
        let both = self.request.zip(WriteFields::of(packet));
        both.is_some_and(|(known, request)| known.difference(&request).is_some())
    }
}

/// A sliding window of entries, one for each recent PSN.
#[derive(Clone, Default)]
pub(super) struct PsnHistory {
    /// An entry for each PSN from `floor` on. The entry of a PSN that was not seen has no
    /// transmissions.
    entries: VecDeque<PsnEntry>,
    floor: Option<Seq>,
    /// Whether `floor` can no longer fall.
    is_floor_fixed: bool,
    /// The floor before any PSN was forgotten, once one has been.
    first_floor: Option<Seq>,
}

impl PsnHistory {
    pub fn starting_at(psn: Psn) -> Self {
        Self {
            entries: VecDeque::new(),
            floor: Some(psn.get().into()),
            is_floor_fixed: true,
            first_floor: None,
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The lowest PSN that the history has ever held.
    pub fn lowest(&self) -> Seq {
        self.first_floor.unwrap_or(self.floor())
    }

    pub fn has_forgotten(&self, seq: Seq) -> bool {
        (self.lowest()..self.floor()).contains(&seq)
    }

    pub fn highest(&self) -> Option<Seq> {
        Some(self.floor? + self.entries.len() as Seq - 1)
    }

    /// The lowest PSN for which it is known whether it was seen.
    pub fn floor(&self) -> Seq {
        self.floor.unwrap_or(Seq::MAX)
    }

    pub fn unwrap(&self, of: Psn) -> Seq {
        self.highest().map_or(of.get().into(), |highest| {
            highest + Seq::from(of.offset_from(psn(highest)))
        })
    }

    /// Whether any window could hold both this and the highest PSN.
    pub fn is_near(&self, seq: Seq) -> bool {
        self.highest()
            .is_some_and(|highest| (seq - highest).abs() <= MAX_WINDOW)
    }

    /// Whether the history would hold this PSN if it had been seen.
    pub fn would_hold(&self, seq: Seq) -> bool {
        seq >= self.floor() && self.is_near(seq)
    }

    /// Finds or makes the entry for a request, unless its PSN is too old or too far off to judge.
    pub fn enter(&mut self, seq: Seq) -> Option<&mut PsnEntry> {
        let floor = *self.floor.get_or_insert(seq);
        if !self.is_near(seq) {
            return None;
        }
        if seq < floor {
            if self.is_floor_fixed || self.entries.len() + (floor - seq) as usize > MAX_HISTORY_PSNS
            {
                return None;
            }
            (seq..floor).for_each(|_| self.entries.push_front(PsnEntry::default()));
            self.floor = Some(seq);
        }
        self.drop_below(seq + 1 - MAX_HISTORY_PSNS as Seq);
        let index = (seq - self.floor()) as usize;
        if index >= self.entries.len() {
            self.entries.resize_with(index + 1, PsnEntry::default);
        }
        Some(&mut self.entries[index])
    }

    fn index(&self, seq: Seq) -> Option<usize> {
        usize::try_from(seq - self.floor?).ok()
    }

    pub fn get(&self, seq: Seq) -> Option<&PsnEntry> {
        self.entries
            .get(self.index(seq)?)
            .filter(|entry| entry.was_seen())
    }

    pub fn get_mut(&mut self, seq: Seq) -> Option<&mut PsnEntry> {
        self.entries
            .get_mut(self.index(seq)?)
            .filter(|entry| entry.was_seen())
    }

    fn indices(&self, seqs: &RangeInclusive<Seq>) -> Range<usize> {
        let index = |seq: Seq| {
            seq.saturating_sub(self.floor())
                .clamp(0, self.entries.len() as Seq) as usize
        };
        let start = index(*seqs.start());
        start..index(seqs.end().saturating_add(1)).max(start)
    }

    /// The entries of the PSNs in `seqs` that were seen.
    pub fn range(
        &self,
        seqs: RangeInclusive<Seq>,
    ) -> impl DoubleEndedIterator<Item = (Seq, &PsnEntry)> {
        let (indices, floor) = (self.indices(&seqs), self.floor());
        let entries = indices.clone().zip(self.entries.range(indices));
        entries
            .filter(|(_, entry)| entry.was_seen())
            .map(move |(index, entry)| (floor + index as Seq, entry))
    }

    pub fn range_mut(
        &mut self,
        seqs: RangeInclusive<Seq>,
    ) -> impl Iterator<Item = (Seq, &mut PsnEntry)> {
        let (indices, floor) = (self.indices(&seqs), self.floor());
        let entries = indices.clone().zip(self.entries.range_mut(indices));
        entries
            .filter(|(_, entry)| entry.was_seen())
            .map(move |(index, entry)| (floor + index as Seq, entry))
    }

    /// The lowest of these PSNs of which no whole copy was seen. Those below the floor pass.
    pub fn first_missing(&self, seqs: RangeInclusive<Seq>) -> Option<Seq> {
        let mut known = self.floor?.max(*seqs.start())..=*seqs.end();
        known.find(|&seq| !self.get(seq).is_some_and(|entry| entry.may_have_arrived))
    }

    /// Keeps only the highest `max` PSNs.
    pub fn forget(&mut self, max: usize) {
        if let Some(highest) = self.highest() {
            self.drop_below(highest + 1 - max as Seq);
        }
        if self.entries.capacity() > 2 * max {
            self.entries.shrink_to(max + 1);
        }
    }

    fn drop_below(&mut self, floor: Seq) {
        if let Some(count @ 1..) = self.index(floor) {
            self.first_floor = self.first_floor.or(self.floor);
            self.entries.drain(..count.min(self.entries.len()));
            (self.floor, self.is_floor_fixed) = (Some(floor), true);
        }
    }
}
