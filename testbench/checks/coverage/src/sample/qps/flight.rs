//! One QP's packets in flight, and the round trips on which its loss scan relies.

use mrc_model::ports::RequesterTrace;
use mrc_registers::{Code, RequesterAction};
use mrc_wire::Psn;

use crate::bins::Bins;
use crate::plan::nic::Group;

/// The PSNs in a page of records.
const PAGE: u32 = 32;

#[derive(Clone, Copy, Default)]
struct Packet {
    psn: Psn,
    /// The EV and the cycle of the latest try to have left.
    sent: Option<(u8, u64)>,
    is_resent: bool,
    /// What the first resend will be called, if the first try turns out to have been late.
    needless_as: Option<&'static str>,
}

/// The requester of a QP in RTS.
pub struct Flight {
    cack: Psn,
    next_psn: Psn,
    /// The packets of the last window, by PSN modulo its size. Empty until there is one.
    packets: Vec<Packet>,
    window: usize,
    /// The QP takes a packet for lost at a fixed age, and learns none.
    has_fixed_age: bool,
    /// The shortest round trip, and by how much recent ones exceed it, in 1/256 cycles.
    min_rtt: Option<u64>,
    spread: u64,
    needless_resends: usize,
    latest_loss: Option<(&'static str, Psn)>,
    pub staged: u32,
    pub has_resend_queued: bool,
    pub has_retried_ack: bool,
}

impl Flight {
    pub fn new(first: Psn, window: usize, has_fixed_age: bool) -> Self {
        Self {
            cack: first - 1,
            next_psn: first,
            packets: Vec::new(),
            window,
            has_fixed_age,
            min_rtt: None,
            spread: 0,
            needless_resends: 0,
            latest_loss: None,
            staged: 0,
            has_resend_queued: false,
            has_retried_ack: false,
        }
    }

    /// The pages that hold an outstanding packet. The QP may hold more, which it would give back.
    pub fn pages(&self) -> u32 {
        let oldest = self.cack + 1;
        match self.next_psn.offset_from(oldest) {
            ..=0 => 0,
            count => (oldest.get() % PAGE + count as u32).div_ceil(PAGE),
        }
    }

    pub fn spans_wrap(&self) -> bool {
        self.pages() > 0 && (self.next_psn - 1).get() < (self.cack + 1).get()
    }

    pub fn place(&self, psn: Psn) -> &'static str {
        match psn {
            _ if psn == self.cack + 1 => "oldest",
            _ if psn + 1 == self.next_psn => "newest",
            _ => "middle",
        }
    }

    pub fn ev(&mut self, psn: Psn) -> Option<u8> {
        Some(self.packet(psn)?.sent?.0)
    }

    pub fn lose(&mut self, loss: &'static str, psn: Psn) {
        (self.latest_loss, self.has_resend_queued) = (Some((loss, psn)), true);
    }

    /// The latest loss, if its packet is still outstanding.
    pub fn open_loss(&self) -> Option<&'static str> {
        let (loss, psn) = self.latest_loss?;
        (psn.offset_from(self.cack) > 0).then_some(loss)
    }

    pub fn step(&mut self, step: &RequesterTrace, bins: &mut Bins<Group>) {
        use RequesterAction::*;
        let psn = Psn::new(step.psn);
        self.cack = Psn::new(step.cack);
        match RequesterAction::from_code(step.action) {
            Some(New) => {
                self.packets.resize(self.window, Packet::default());
                self.packets[step.psn as usize % self.window] = Packet {
                    psn,
                    ..Packet::default()
                };
                (self.next_psn, self.staged) = (psn + 1, self.staged + 1);
            }
            Some(Resend) => (self.has_resend_queued, self.staged) = (false, self.staged + 1),
            Some(Sent | PutBack) => self.staged = self.staged.saturating_sub(1),
            Some(Nudge) => self.has_retried_ack = true,
            Some(Ack) => self.has_retried_ack = false,
            Some(FastLoss) => self.decide(psn, "fast_loss", "needless_fast_loss", bins),
            Some(Timeout) => self.decide(psn, "timeout", "needless_timeout", bins),
            _ => {}
        }
    }

    /// Notes a write that has left the TX port.
    pub fn leave(&mut self, psn: Psn, rtx: bool, ev: u8, cycle: u64) {
        if let Some(packet) = self.packet(psn) {
            (packet.sent, packet.is_resent) = (Some((ev, cycle)), rtx);
        }
    }

    /// Notes a SACK for the first try of `psn`.
    pub fn hear(&mut self, psn: Psn, cycle: u64, bins: &mut Bins<Group>) {
        let Some(packet) = self.packet(psn) else {
            return;
        };
        if packet.is_resent {
            if let Some(verdict) = packet.needless_as.take() {
                self.sample_rack(verdict, bins);
                self.needless_resends += 1;
            }
        } else if let Some((_, sent_at)) = packet.sent {
            let rtt = (cycle - sent_at) << 8;
            let excess = rtt.saturating_sub(self.min_rtt.unwrap_or(rtt));
            self.spread = (self.spread - self.spread / 256).max(excess);
            self.min_rtt = Some(self.min_rtt.unwrap_or(rtt).min(rtt));
        }
    }

    fn decide(&mut self, psn: Psn, verdict: &str, needless: &'static str, bins: &mut Bins<Group>) {
        self.sample_rack(verdict, bins);
        if let Some(packet) = self.packet(psn) {
            packet.needless_as.get_or_insert(needless);
        }
    }

    fn sample_rack(&self, verdict: &str, bins: &mut Bins<Group>) {
        let round_trips = match self.min_rtt {
            _ if self.has_fixed_age => "fixed_age",
            None => "unmeasured",
            Some(least) if self.spread <= least / 4 => "calm",
            Some(_) => "wide",
        };
        bins.hit(Group::Rack, (verdict, round_trips, self.needless_resends));
    }

    fn packet(&mut self, psn: Psn) -> Option<&mut Packet> {
        let packet = self.packets.get_mut(psn.get() as usize % self.window);
        packet.filter(|it| it.psn == psn)
    }
}
