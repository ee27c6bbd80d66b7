//! What is known of each recent PSN of a flow.

use std::collections::VecDeque;
use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use mrc_wire::Psn;

use super::messages::{Request, Thread};
use super::{Mark, WIDEST_WINDOW};
use crate::echo::Attempt;
use crate::packet::Packet;
use crate::{FrameId, Rule};

/// A PSN that does not wrap. Its low 24 bits are the PSN.
pub(super) type Seq = i64;

const ATTEMPTS_KEPT: usize = 16;
/// The most consecutive PSNs that one flow remembers.
pub(crate) const LONGEST_SPAN: usize = 1 << 13;

pub(super) fn psn(seq: Seq) -> Psn {
    Psn::new(seq as u32)
}

#[derive(Clone, Default)]
pub(super) struct Slot {
    pub attempts: Vec<Attempt>,
    /// There were more attempts than are kept.
    pub has_overflowed: bool,
    /// Some copy may have reached the responder untrimmed.
    pub may_have_arrived: bool,
    /// From the first whole copy.
    pub request: Option<Request>,
    /// Whole copies differ.
    pub is_disputed: bool,
    /// `None` if copies differ.
    pub udp_length: Option<u16>,
    /// The rule under which the responder must refuse every copy so far.
    pub refusal: Option<Rule>,
    pub thread: Option<Thread>,
    /// The byte count of a SACK whose bitmap had this PSN.
    pub reported: Option<(u32, FrameId)>,
    pub resends: Option<Box<Resends>>,
}

/// What the requester did about a packet, as seen at its port.
#[derive(Clone, Default)]
pub(super) struct Resends {
    /// A NACK that no resend has followed yet.
    pub nack: Option<(Mark, Attempt)>,
    pub nack_was_trim: bool,
    /// NACKs that could still account for a resend.
    pub prompts: u32,
    /// The latest two resends that no NACK accounts for.
    pub unprompted: [Option<(Duration, FrameId)>; 2],
    /// How many of those there were since the flow last moved on, and where it stood then.
    pub in_vain: (u32, [Option<Seq>; 2]),
}

impl Slot {
    fn was_seen(&self) -> bool {
        !self.attempts.is_empty()
    }

    /// Adds a sighting. If it is of a known attempt, returns the frame that first showed that.
    pub fn add(&mut self, attempt: Attempt, udp_length: u16) -> Option<FrameId> {
        let agrees = self.attempts.is_empty() || self.udp_length == Some(udp_length);
        self.udp_length = agrees.then_some(udp_length);
        self.may_have_arrived |= attempt.may_be_whole;
        let is_same =
            |known: &&mut Attempt| known.is_copy_of(&attempt) && known.label == attempt.label;
        if let Some(known) = self.attempts.iter_mut().find(is_same) {
            known.merge(&attempt);
            return Some(known.frame);
        }
        if self.attempts.len() == ATTEMPTS_KEPT {
            self.has_overflowed = true;
        } else {
            self.attempts.reserve_exact(1);
            self.attempts.push(attempt);
        }
        None
    }

    /// The packet, unless copies contradict each other.
    pub fn agreed(&self) -> Option<&Request> {
        self.request.as_ref().filter(|_| !self.is_disputed)
    }

    /// Whether the one first transmission is here, so that a reply without rtx must be to it.
    pub fn has_original(&self) -> bool {
        self.attempts.iter().any(|attempt| !attempt.rtx)
    }

    pub fn differs_from(&self, packet: &Packet) -> bool {
        let both = self.request.zip(Request::of(packet));
        both.is_some_and(|(known, request)| known.difference(&request).is_some())
    }
}

#[derive(Clone, Default)]
pub(super) struct Ledger {
    /// One for each PSN from `floor` on. That of a PSN which was not seen has no attempts.
    slots: VecDeque<Slot>,
    floor: Option<Seq>,
    /// Whether `floor` can no longer fall.
    is_floor_fixed: bool,
    /// The floor before any PSN was forgotten, once one has been.
    first_floor: Option<Seq>,
}

impl Ledger {
    pub fn starting_at(psn: Psn) -> Self {
        Self {
            slots: VecDeque::new(),
            floor: Some(psn.get().into()),
            is_floor_fixed: true,
            first_floor: None,
        }
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// The lowest PSN that the ledger has ever held.
    pub fn lowest(&self) -> Seq {
        self.first_floor.unwrap_or(self.floor())
    }

    pub fn has_forgotten(&self, seq: Seq) -> bool {
        (self.lowest()..self.floor()).contains(&seq)
    }

    pub fn highest(&self) -> Option<Seq> {
        Some(self.floor? + self.slots.len() as Seq - 1)
    }

    /// From here on, it is known whether a PSN was seen.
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
            .is_some_and(|highest| (seq - highest).abs() <= WIDEST_WINDOW)
    }

    /// Whether the ledger would hold this PSN if it had been seen.
    pub fn would_hold(&self, seq: Seq) -> bool {
        seq >= self.floor() && self.is_near(seq)
    }

    /// The slot of a request that is being seen, unless it is too old or too far off to judge.
    pub fn enter(&mut self, seq: Seq) -> Option<&mut Slot> {
        let floor = *self.floor.get_or_insert(seq);
        if !self.is_near(seq) {
            return None;
        }
        if seq < floor {
            if self.is_floor_fixed || self.slots.len() + (floor - seq) as usize > LONGEST_SPAN {
                return None;
            }
            (seq..floor).for_each(|_| self.slots.push_front(Slot::default()));
            self.floor = Some(seq);
        }
        self.drop_below(seq + 1 - LONGEST_SPAN as Seq);
        let index = (seq - self.floor()) as usize;
        if index >= self.slots.len() {
            self.slots.resize_with(index + 1, Slot::default);
        }
        Some(&mut self.slots[index])
    }

    fn index(&self, seq: Seq) -> Option<usize> {
        usize::try_from(seq - self.floor?).ok()
    }

    pub fn get(&self, seq: Seq) -> Option<&Slot> {
        self.slots
            .get(self.index(seq)?)
            .filter(|slot| slot.was_seen())
    }

    pub fn get_mut(&mut self, seq: Seq) -> Option<&mut Slot> {
        self.slots
            .get_mut(self.index(seq)?)
            .filter(|slot| slot.was_seen())
    }

    fn indices(&self, seqs: &RangeInclusive<Seq>) -> Range<usize> {
        let index = |seq: Seq| {
            seq.saturating_sub(self.floor())
                .clamp(0, self.slots.len() as Seq) as usize
        };
        let start = index(*seqs.start());
        start..index(seqs.end().saturating_add(1)).max(start)
    }

    /// Those of these PSNs that were seen.
    pub fn range(
        &self,
        seqs: RangeInclusive<Seq>,
    ) -> impl DoubleEndedIterator<Item = (Seq, &Slot)> {
        let (indices, floor) = (self.indices(&seqs), self.floor());
        let slots = indices.clone().zip(self.slots.range(indices));
        slots
            .filter(|(_, slot)| slot.was_seen())
            .map(move |(index, slot)| (floor + index as Seq, slot))
    }

    pub fn range_mut(
        &mut self,
        seqs: RangeInclusive<Seq>,
    ) -> impl Iterator<Item = (Seq, &mut Slot)> {
        let (indices, floor) = (self.indices(&seqs), self.floor());
        let slots = indices.clone().zip(self.slots.range_mut(indices));
        slots
            .filter(|(_, slot)| slot.was_seen())
            .map(move |(index, slot)| (floor + index as Seq, slot))
    }

    /// The lowest of these PSNs of which no whole copy was seen. Those below the floor pass.
    pub fn first_missing(&self, seqs: RangeInclusive<Seq>) -> Option<Seq> {
        let mut known = self.floor?.max(*seqs.start())..=*seqs.end();
        known.find(|&seq| !self.get(seq).is_some_and(|slot| slot.may_have_arrived))
    }

    /// Drops the lowest PSNs of any beyond `most`.
    pub fn forget(&mut self, most: usize) {
        if let Some(highest) = self.highest() {
            self.drop_below(highest + 1 - most as Seq);
        }
        if self.slots.capacity() > 2 * most {
            self.slots.shrink_to(most + 1);
        }
    }

    fn drop_below(&mut self, floor: Seq) {
        if let Some(count @ 1..) = self.index(floor) {
            self.first_floor = self.first_floor.or(self.floor);
            self.slots.drain(..count.min(self.slots.len()));
            (self.floor, self.is_floor_fixed) = (Some(floor), true);
        }
    }
}
