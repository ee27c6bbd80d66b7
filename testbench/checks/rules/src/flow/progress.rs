//! Follows whether a flow moves on, and keeps the evidence that would explain why it does not.

use std::time::Duration;

use mrc_wire::{Entropy, EntropyOrder, NackReason, Transport};

use super::Flow;
use super::progress_state::Tries;
use super::seq::{SeenPsn, Seq};
use super::state::FATAL_NAKS;
use crate::echo::Transmission;
use crate::packet::{Addressing, Body, Packet};

/// A resend is a new try if it comes at least this fraction of the stall after the last one.
/// Sooner, it is the same frame seen again.
const TRY_SPACING: u32 = 8;

/// What a flow had reached: its highest SACKed, ACKed and sent PSNs.
#[derive(Clone, Copy)]
pub(super) struct Marks([Option<Seq>; 3]);

impl Flow {
    pub(super) fn marks(&self) -> Marks {
        let sacked = self.sacked.map(|seen| seen.seq);
        Marks([sacked, self.acks.highest, self.history.highest()])
    }

    /// Notes a packet that has been checked. `before` is what the flow had reached until then.
    pub(super) fn note_progress(&mut self, packet: &Packet, Marks(before): Marks) {
        let Marks([sacked, acked, highest]) = self.marks();
        let rose = |now: Option<Seq>, then| now > then && now <= highest;
        if packet.is_reply() {
            self.note_reply(packet);
            if rose(sacked, before[0]) || rose(acked, before[1]) {
                self.progress.restart(packet.time);
            }
        } else if !packet.has_psn() {
            self.progress.probes += 1;
            self.progress.evidence.probe = Some(Addressing::of(packet));
            if let Transport::Probe(peth) = packet.headers.transport {
                self.progress.evidence.probe_pdcids = Some([peth.spdcid, peth.dpdcid]);
            }
        } else if packet.headers.bth.opcode.is_write() {
            let progress = &mut self.progress;
            progress.evidence.write = Some(Addressing::of(packet));
            if packet.body != Body::Whole && !packet.is_cut_by_tap {
                progress.evidence.stub = progress.evidence.write;
            }
            if highest > before[2] {
                if sacked.max(acked) >= before[2] {
                    progress.restart(packet.time);
                }
                progress.most_tried = None;
                progress.has_moved_on |= progress.has_resent_lowest;
            }
            if packet.headers.bth.rtx() {
                self.note_resend(packet);
            }
        }
    }

    fn note_resend(&mut self, packet: &Packet) {
        let seq = self.history.unwrap(packet.headers.bth.psn);
        let progress = &mut self.progress;
        progress.has_resent_lowest |= seq == self.history.lowest();
        let Some(entry) = self.history.get_mut(seq) else {
            return;
        };
        let resends = entry.resends.get_or_insert_default();
        let was_nacked = std::mem::take(&mut resends.is_nacked);
        let (tries, waited) = (
            &mut resends.tries,
            packet.time.saturating_sub(progress.since),
        );
        if tries.period != progress.period {
            *tries = Tries::default();
            tries.period = progress.period;
        }
        if tries.total() == 0 && progress.most_tried.is_none() {
            progress.longest_wait = progress.longest_wait.max(waited);
        }
        if was_nacked {
            tries.after_nack += 1;
        } else if waited.saturating_sub(tries.waited) >= tries.waited / TRY_SPACING {
            tries.unprompted += 1;
        }
        tries.waited = waited;
        if (progress.most_tried).is_none_or(|(_, most)| tries.total() > most.total()) {
            progress.most_tried = Some((SeenPsn::new(seq, packet), *tries));
        }
    }

    fn note_reply(&mut self, packet: &Packet) {
        let seq = self.history.unwrap(super::progress_psn(packet));
        let sent = self.history.lowest() - 1..=self.history.highest().unwrap_or(Seq::MIN);
        let (seen, fits) = (SeenPsn::new(seq, packet), sent.contains(&seq));
        let (progress, addressing) = (&mut self.progress, Some(Addressing::of(packet)));
        progress.replies += 1;
        match packet.headers.transport {
            Transport::Ack(aeth) if aeth.syndrome().is_ack() => {
                progress.evidence.ack = addressing;
                progress.note_cumulative(seen, fits);
            }
            Transport::Ack(aeth) if fits && FATAL_NAKS.contains(&aeth.syndrome()) => {
                (progress.refusal).get_or_insert((seen, Some(aeth.syndrome())));
            }
            Transport::Sack(seth, _) => {
                progress.evidence.feedback = addressing;
                progress.evidence.has_probe_reply |= seth.pr();
                progress.has_sacked_a_write |= !seth.pr();
                progress.note_cumulative(seen, fits);
                self.note_entropy_order(seq + Seq::from(seth.ack_psn_offset), seth.entropy);
            }
            Transport::Nack(neth) => {
                progress.evidence.feedback = addressing;
                progress.evidence.nack_reason = Some(neth.nack_reason);
                if fits && neth.nack_reason == NackReason::UNEXP_EVENT {
                    progress.refusal.get_or_insert((seen, None));
                }
                if let Some(entry) = self.history.get_mut(seq) {
                    entry.resends.get_or_insert_default().is_nacked = true;
                }
                self.note_entropy_order(seq, neth.entropy);
            }
            _ => {}
        }
    }

    fn note_entropy_order(&mut self, trigger: Seq, entropy: Entropy) {
        if self.progress.evidence.entropy_order.is_some() {
            return;
        }
        let writes = self.history.get(trigger).map(|it| &it.transmissions[..]);
        let probe = self.probes.recent.back().map(|it| &it.transmission);
        let order_of = |request: &Transmission| {
            let has = |order| request.has_entropy(entropy, order);
            match (has(EntropyOrder::PortHigh), has(EntropyOrder::PortLow)) {
                (true, false) => Some(EntropyOrder::PortHigh),
                (false, true) => Some(EntropyOrder::PortLow),
                _ => None,
            }
        };
        let mut requests = writes.into_iter().flatten().chain(probe);
        self.progress.evidence.entropy_order = requests.find_map(order_of);
    }

    /// Whether a requester that is set up unlike its peer may have dropped this reply unread.
    pub(super) fn may_be_unreadable(&self, reply: &Packet) -> bool {
        let (evidence, it) = (&self.progress.evidence, Addressing::of(reply));
        let own = match reply.headers.transport {
            Transport::Ack(_) => evidence.write,
            _ => evidence.probe,
        };
        self.start.is_none()
            && (it.has_segments_left
                || evidence.write.is_some_and(|write| write.port != it.port)
                || own.is_some_and(|own| own.pkey != it.pkey && !own.pkey_matches(it.pkey)))
    }

    /// The timeout that the settings give, if they give one.
    pub(super) fn timeout(&self) -> Option<Duration> {
        const MIN_TIMEOUT: Duration = Duration::from_nanos(1024);
        Some(MIN_TIMEOUT * (1 << self.settings.timeout?.min(24)))
    }
}
