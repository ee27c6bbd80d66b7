//! The sequence numbers of a hostile peer, which follow the NIC's closely enough to be believed.

use std::collections::BTreeSet;

use fastrand::Rng;
use mrc_registers::Envelope;
use mrc_wire::{CcState, Entropy, Headers, PathMark, Psn, Seth, Transport};

use super::rates::{PhaseRates, happens, pick};

/// The peer's end of one connection.
pub struct Link {
    /// The value of `QP_ENVELOPE`.
    pub envelope: u8,
    pub pmtu: usize,
    /// The next new PSN to send, and the NIC's cumulative PSN as last heard.
    pub next: Psn,
    pub acked: Psn,
    /// The peer's own cumulative PSN.
    pub cack: Psn,
    /// The PSNs above `cack` that the peer has received.
    received: BTreeSet<u32>,
    received_bytes: u32,
}

impl Link {
    pub fn new(random: &mut Rng) -> Self {
        let mut psn = || {
            let (any, near_the_wrap) = (random.u32(..1 << 24), 0xff_ffff - random.u32(..40));
            Psn::new(pick(random, &[any, near_the_wrap]))
        };
        let (next, cack) = (psn(), psn());
        Self {
            envelope: random.u8(..5),
            pmtu: pick(random, &[256, 256, 512, 1024, 2048, 4096]),
            next,
            acked: next.offset(-1),
            cack,
            received: BTreeSet::new(),
            received_bytes: 0,
        }
    }

    pub fn is_ipv4(&self) -> bool {
        self.envelope == Envelope::Ipv4 as u8
    }

    pub fn receive(&mut self, psn: Psn, udp_length: u16) {
        if psn.offset_from(self.cack) > 0 && self.received.insert(psn.get()) {
            self.received_bytes = self.received_bytes.wrapping_add(u32::from(udp_length) + 40);
        }
        while self.received.remove(&(self.cack + 1).get()) {
            self.cack += 1;
        }
    }

    /// A SACK for a write or a probe.
    pub fn sack(
        &self,
        random: &mut Rng,
        rates: &PhaseRates,
        to: &Headers,
        entropy: Entropy,
    ) -> Transport {
        let (mut seth, mut state) = (Seth::default(), CcState::default());
        let offset = to.bth.psn.offset_from(self.cack) as i16;
        (seth.cack_psn, seth.entropy, seth.ack_psn_offset) = (self.cack, entropy, offset);
        seth.mpr = pick(random, &[0, 0, 1, 4, 255]);
        seth.sack_offset = pick(random, &[0, offset.saturating_sub(63).max(0)]);
        let is_set = |bit: &i32| {
            self.received
                .contains(&seth.bitmap_base().offset(*bit).get())
        };
        seth.sack_bitmap = (0..64).filter(is_set).map(|bit| 1 << bit).sum();
        if happens(random, rates.marks) {
            seth.set_m(PathMark::new(pick(random, &[1, 1, 1, 1, 1, 1, 2, 3])));
        }
        if let Transport::Probe(peth) = to.transport {
            seth.set_pr(true).ack_psn_offset = peth.probe_id.cast_signed();
        }
        if happens(random, rates.lies) {
            state.set_rcv_cwnd_pen(random.u8(..128));
        }
        state.tx_timestamp = to.transport.tseth().map_or(0, |tseth| tseth.tx_timestamp);
        state
            .set_restore_cwnd(random.bool())
            .set_rcvd_bytes(self.received_bytes.div_ceil(256) & 0xff_ffff);
        Transport::Sack(seth, state)
    }

    pub fn next_psn(&mut self, random: &mut Rng, rates: &PhaseRates) -> Psn {
        if happens(random, rates.lies) {
            let edge = pick(
                random,
                &[0, 64, 128, 128, 256, 512, 1024, 1 << 23, -1024, -5000],
            );
            return self.acked.offset(edge + random.i32(-2..=2));
        }
        if random.u8(..6) == 0 {
            return self.acked + 1;
        }
        let skipped = u32::from(happens(random, rates.loss / 2.0));
        self.next = self.next + 1 + skipped;
        self.next.offset(-1)
    }
}
