//! Decides whether an unexpected PSN starts a new connection on the QP, or is a fault of the old
//! one.

use std::collections::VecDeque;
use std::time::Duration;

use mrc_wire::{Opcode, Transport};

use super::history::{MAX_HISTORY_PSNS, PsnEntry};
use super::messages::NEIGHBOUR_DISTANCE;
use super::seq::{MAX_WINDOW, Seq};
use super::write_fields::WriteFields;
use super::{Flow, progress_psn};
use crate::echo::{Timestamp, Transmission};
use crate::packet::{CapturePoint, Packet};

/// A silence in which software could have given the QP a new connection.
const PAUSE: Duration = Duration::from_millis(1);
/// A step in the PSNs that would cost the history much of what it holds.
pub(super) const PSN_JUMP: Seq = MAX_HISTORY_PSNS as Seq / 2;
/// The network does not duplicate this many packets long after they were acknowledged.
const MANY_DUPLICATES: usize = 8;

/// How a write relates to the connection so far.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fit {
    /// The write continues the connection with a new PSN.
    Continues,
    /// The packet gives no evidence, as a plain retransmission or a reply does.
    Neutral,
    /// The write is a first transmission again, bit for bit, as the network could have made it.
    Duplicate,
    /// The write is a second first transmission, with the same contents as far as is known.
    Repeat,
    /// The write's contents or its MSN contradict an earlier packet.
    Conflict,
}

impl Flow {
    fn seq(&self, packet: &Packet) -> Seq {
        self.history.unwrap(progress_psn(packet))
    }

    /// How far the packet is from the highest PSN, if there is one.
    pub(super) fn distance(&self, packet: &Packet) -> Option<Seq> {
        Some((self.seq(packet) - self.history.highest()?).abs())
    }

    fn ahead(&self, packet: &Packet) -> Seq {
        (self.history.highest()).map_or(0, |highest| self.seq(packet) - highest)
    }

    fn is_after_pause(&self, packet: &Packet) -> bool {
        packet.time.saturating_sub(self.latest) >= PAUSE
    }

    /// Whether the clock went back further than a capture's jitter: over half the connection's life.
    fn steps_back(&self, packet: &Packet) -> bool {
        (self.began)
            .is_some_and(|began| packet.time < began + self.latest.saturating_sub(began) / 2)
    }

    /// Whether the connection had nothing left to do before this packet.
    fn is_over(&self, packet: &Packet) -> bool {
        self.has_failed || self.cumulative() >= self.history.highest() || self.steps_back(packet)
    }

    /// Whether a packet takes a free PSN of a connection that is at work.
    pub(super) fn is_next_in_line(&self, packet: &Packet) -> bool {
        self.history.get(self.seq(packet)).is_none()
            && self.history.would_hold(self.seq(packet))
            && self.ahead(packet) <= NEIGHBOUR_DISTANCE
            && !self.is_after_pause(packet)
            && !self.steps_back(packet)
    }

    pub(super) fn fit(&self, packet: &Packet) -> Fit {
        let (seq, bth) = (self.seq(packet), &packet.headers.bth);
        if !bth.opcode.is_write() || !self.history.is_near(seq) {
            return Fit::Neutral;
        }
        let is_duplicate = |entry: &PsnEntry| {
            let transmission = Transmission::new(packet, Timestamp::of_write(packet));
            packet.place != CapturePoint::Sender
                && entry
                    .transmissions
                    .iter()
                    .any(|it| it.is_copy_of(&transmission))
        };
        match self.history.get(seq) {
            Some(entry) if entry.differs_from(packet) => Fit::Conflict,
            _ if bth.rtx() => Fit::Neutral,
            Some(entry) if is_duplicate(entry) => Fit::Duplicate,
            Some(entry) if entry.has_original() => Fit::Repeat,
            Some(_) => Fit::Neutral,
            None if self.history.has_forgotten(seq) => Fit::Repeat,
            None if WriteFields::of(packet).is_some_and(|it| !self.msn_fits(seq, &it)) => {
                Fit::Conflict
            }
            None if seq < self.history.lowest().saturating_sub(PSN_JUMP) => Fit::Conflict,
            None if seq < self.history.lowest() && self.cumulative() >= Some(seq) => Fit::Repeat,
            None if self.ahead(packet) > 0 => Fit::Continues,
            None => Fit::Neutral,
        }
    }

    /// Whether the MSN of a new PSN suits that of the nearest packet.
    fn msn_fits(&self, seq: Seq, request: &WriteFields) -> bool {
        let whole = |(seq, entry): (Seq, &PsnEntry)| Some((seq, entry.request?));
        let below = (seq - 1).min(self.history.highest().unwrap_or(seq));
        let above = (seq + 1).max(self.history.floor());
        let mut before = self.history.range(below - NEIGHBOUR_DISTANCE..=below).rev();
        let ((low, a), (high, b)) = match before.find_map(whole) {
            Some(before) => (before, (seq, *request)),
            None => match self
                .history
                .range(above..=above + NEIGHBOUR_DISTANCE)
                .find_map(whole)
            {
                Some(after) => ((seq, *request), after),
                None => return true,
            },
        };
        let min = Seq::from(a.opcode.is_last() || b.opcode.is_first());
        (min..=high - low).contains(&b.msn.wrapping_sub(a.msn).into())
    }

    /// Whether a write could be the first of a connection: it goes back to the lowest PSN, or its
    /// MSN starts again.
    fn could_begin(&self, packet: &Packet) -> bool {
        let seq = self.seq(packet);
        let known = self.history.get(seq).and_then(|entry| entry.request);
        let starts_again =
            |it: WriteFields| it.msn <= 1 && known.is_none_or(|old| old.msn != it.msn);
        packet.headers.bth.opcode.is_first()
            && (seq <= self.history.lowest() || WriteFields::of(packet).is_some_and(starts_again))
    }

    /// Whether a reply acknowledges less than an earlier one did.
    fn goes_back(&self, packet: &Packet) -> bool {
        let seq = self.seq(packet);
        match packet.headers.transport {
            Transport::Sack(_, state) => {
                self.sacked.is_some_and(|seen| seq < seen.seq)
                    || self.sacks.has_counted_more_than(state.rcvd_bytes())
            }
            Transport::Ack(_) => self.acked.is_some_and(|seen| seq < seen.seq),
            _ => false,
        }
    }

    /// Whether later frames could show that a new connection began with this one.
    pub(super) fn may_have_restarted(&self, packet: &Packet) -> bool {
        let bth = &packet.headers.bth;
        let is_after_break = || self.is_after_pause(packet) || self.steps_back(packet);
        if !bth.opcode.is_write() {
            return is_after_break() && self.goes_back(packet);
        }
        match self.fit(packet) {
            _ if self.ahead(packet) > PSN_JUMP => true,
            Fit::Conflict if bth.rtx() => is_after_break(),
            Fit::Conflict if (1..=NEIGHBOUR_DISTANCE).contains(&self.ahead(packet)) => {
                is_after_break() || self.could_begin(packet)
            }
            Fit::Conflict => true,
            Fit::Repeat | Fit::Duplicate => {
                self.is_over(packet)
                    || (self.cumulative() >= Some(self.seq(packet)) && self.could_begin(packet))
            }
            Fit::Continues | Fit::Neutral => false,
        }
    }

    /// Whether the PSNs go on from where they were, and not from this write far above them.
    pub(super) fn is_stray_jump(&self, packet: &Packet, later: &VecDeque<Packet>) -> bool {
        let mut new_packets = later.iter().filter(|it| self.fit(it) == Fit::Continues);
        self.ahead(packet) > PSN_JUMP
            && (new_packets.next_back()).is_some_and(|it| self.ahead(it) <= PSN_JUMP)
    }

    /// Whether the `later` frames confirm that a new connection began with `first`.
    ///
    /// A restart takes two signs, and more of those than frames that continue the old connection.
    pub(super) fn has_restarted(&self, first: &Packet, later: &VecDeque<Packet>) -> bool {
        let (writes, replies) = self.one_connection(first, later);
        let misfits = || {
            let is_misfit = |fit| matches!(fit, Fit::Conflict | Fit::Repeat | Fit::Duplicate);
            writes.iter().filter(move |it| is_misfit(it.1))
        };
        let seqs = || misfits().map(|(packet, _)| self.seq(packet));
        let (Some(lowest), Some(reach)) = (seqs().min(), seqs().max()) else {
            return false;
        };
        // Once the new PSNs have reached the old, what follows suits both connections.
        let has_caught_up = Some(reach + 1) >= self.history.highest();
        let is_old = |seq: Seq| seq < lowest - 1 || (!has_caught_up && seq > reach + 1);
        let old_writes =
            (writes.iter()).filter(|it| it.1 == Fit::Continues && is_old(self.seq(it.0)));
        let old_replies = (replies.iter()).filter(|it| !self.goes_back(it) && is_old(self.seq(it)));
        let against = old_writes.count() + old_replies.count();

        // A retransmission is of the connection that made the first transmission.
        let count = |fit| (misfits().filter(|it| it.1 == fit && !it.0.headers.bth.rtx())).count();
        let [conflicts, repeats, duplicates] =
            [Fit::Conflict, Fit::Repeat, Fit::Duplicate].map(count);
        let went_back = replies.iter().filter(|it| self.goes_back(it)).count();
        let (is_over, steps_back) = (self.is_over(first), self.steps_back(first));
        // With every first transmission lost, only the responder's state can show a new connection.
        let is_sack = |it: &&&Packet| it.headers.bth.opcode == Opcode::SACK;
        let has_less = replies.iter().filter(is_sack).any(|it| self.goes_back(it));
        if conflicts + repeats + duplicates == 0
            && (!has_less || first.place == CapturePoint::Sender)
        {
            return false;
        }
        let may_be_the_network = self.fit(first) == Fit::Duplicate && conflicts + repeats == 0;
        let are_enough = match steps_back {
            true => duplicates + went_back >= 2,
            false => duplicates >= MANY_DUPLICATES && against == 0,
        };
        if may_be_the_network && !are_enough {
            return false;
        }
        // PSNs that simply go on are one connection, unless its responder started again too.
        if (1..=NEIGHBOUR_DISTANCE).contains(&self.ahead(first)) && went_back == 0 && !steps_back {
            return false;
        }
        let is_answered = (replies.iter()).any(|it| (lowest..=reach).contains(&self.seq(it)));
        let signs = conflicts
            + went_back
            + usize::from(is_over || went_back > 0) * (repeats + duplicates)
            + usize::from(is_over && has_caught_up && is_answered)
            + usize::from(steps_back);
        let has_start = steps_back
            || misfits().any(|(packet, _)| self.could_begin(packet))
            || went_back.min(conflicts) >= 2;
        has_start && signs >= 2 && signs > against
    }

    /// The first copy of each write, and the SACKs and ACKs, as far as they can be of one connection.
    fn one_connection<'a>(
        &self,
        first: &'a Packet,
        later: &'a VecDeque<Packet>,
    ) -> (Vec<(&'a Packet, Fit)>, Vec<&'a Packet>) {
        let (mut writes, mut replies) = (Vec::<(&Packet, Fit)>::new(), Vec::new());
        let is_near = |it: &&Packet| self.distance(it).is_some_and(|it| it <= MAX_WINDOW);
        for packet in std::iter::once(first).chain(later).filter(is_near) {
            let bth = &packet.headers.bth;
            if let Transport::Sack(..) | Transport::Ack(_) = packet.headers.transport {
                replies.push(packet);
            } else if bth.opcode.is_write() {
                let Some((copy, _)) = writes.iter().find(|it| it.0.headers.bth.psn == bth.psn)
                else {
                    writes.push((packet, self.fit(packet)));
                    continue;
                };
                let both = WriteFields::of(copy).zip(WriteFields::of(packet));
                if both.is_some_and(|(a, b)| a.difference(&b).is_some()) {
                    break;
                }
            }
        }
        (writes, replies)
    }
}
