//! What is known of each recent PSN of a flow.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use mrc_wire::{Psn, Transport};

use super::messages::{Request, Thread};
use super::{Mark, WIDEST_WINDOW};
use crate::echo::Attempt;
use crate::packet::{Body, Packet};
use crate::{FrameId, Rule};

/// A PSN that does not wrap. Its low 24 bits are the PSN.
pub(super) type Seq = i64;

const ATTEMPTS_KEPT: usize = 16;

pub(super) fn psn(seq: Seq) -> Psn {
    Psn::new(seq as u32)
}

#[derive(Default)]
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
#[derive(Default)]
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
        match (&self.request, &packet.headers.transport) {
            (Some(known), Transport::Write(write)) if packet.body == Body::Whole => {
                known.difference(&Request::new(packet, write)).is_some()
            }
            _ => false,
        }
    }
}

#[derive(Default)]
pub(super) struct Ledger {
    slots: BTreeMap<Seq, Slot>,
    /// The highest PSN, but for any that no window could reach.
    highest: Option<Seq>,
    /// From here on, a PSN with no slot was not seen.
    floor: Option<Seq>,
    /// Whether `floor` can no longer fall.
    is_floor_fixed: bool,
}

impl Ledger {
    pub fn starting_at(psn: Psn) -> Self {
        let start = Seq::from(psn.get());
        Self {
            slots: BTreeMap::new(),
            highest: Some(start - 1),
            floor: Some(start),
            is_floor_fixed: true,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.highest.is_none()
    }

    pub fn highest(&self) -> Option<Seq> {
        self.highest
    }

    pub fn floor(&self) -> Seq {
        self.floor.unwrap_or(Seq::MAX)
    }

    pub fn unwrap(&self, of: Psn) -> Seq {
        self.highest.map_or(of.get().into(), |highest| {
            highest + Seq::from(of.offset_from(psn(highest)))
        })
    }

    /// Whether any window could hold both this and the highest PSN.
    pub fn is_near(&self, seq: Seq) -> bool {
        self.highest
            .is_some_and(|highest| (seq - highest).abs() <= WIDEST_WINDOW)
    }

    /// The slot of a request that has been seen. `None` if it is too old to judge.
    pub fn enter(&mut self, seq: Seq) -> Option<&mut Slot> {
        if self.is_empty() || self.is_near(seq) {
            self.highest = self.highest.max(Some(seq));
        }
        if seq < self.floor() {
            if self.is_floor_fixed {
                return None;
            }
            self.floor = Some(seq);
        }
        Some(self.slots.entry(seq).or_default())
    }

    pub fn get(&self, seq: Seq) -> Option<&Slot> {
        self.slots.get(&seq)
    }

    pub fn get_mut(&mut self, seq: Seq) -> Option<&mut Slot> {
        self.slots.get_mut(&seq)
    }

    pub fn range(
        &self,
        seqs: RangeInclusive<Seq>,
    ) -> impl DoubleEndedIterator<Item = (Seq, &Slot)> {
        let slots = (!seqs.is_empty()).then(|| self.slots.range(seqs));
        slots.into_iter().flatten().map(|(&seq, slot)| (seq, slot))
    }

    pub fn range_mut(
        &mut self,
        seqs: RangeInclusive<Seq>,
    ) -> impl Iterator<Item = (Seq, &mut Slot)> {
        let slots = (!seqs.is_empty()).then(|| self.slots.range_mut(seqs));
        slots.into_iter().flatten().map(|(&seq, slot)| (seq, slot))
    }

    /// The lowest of these PSNs of which no whole copy was seen. Those below the floor pass.
    pub fn first_missing(&self, seqs: RangeInclusive<Seq>) -> Option<Seq> {
        let (mut next, last) = (self.floor().max(*seqs.start()), *seqs.end());
        for (seq, slot) in self.range(next..=last) {
            if seq != next || !slot.may_have_arrived {
                break;
            }
            next += 1;
        }
        (next <= last).then_some(next)
    }

    /// Drops the PSNs below `needed`, and the lowest of any beyond `most`.
    pub fn forget(&mut self, needed: Seq, most: usize) {
        while let Some((&seq, _)) = self.slots.first_key_value()
            && (seq < needed || self.slots.len() > most)
        {
            self.slots.pop_first();
            (self.floor, self.is_floor_fixed) = (Some(seq + 1), true);
        }
    }
}
