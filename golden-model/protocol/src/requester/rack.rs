//! Tells a lost packet from a late one by what was sent after it, as RACK does (RFC 8985).
//!
//! Paths differ in delay, and so do their queues. A QP learns from its SACKs how long the slowest
//! path takes. An older packet than that is lost if SACKs for later ones still come (MRC 7.4.5).

use crate::{Ticks, Time};

/// Round trips are kept in 16 bits.
const MAX_RTT: u32 = 0xFFFF;
/// The bits of `spread` below a tick.
const FRACTION_BITS: u32 = 8;

/// What a QP has learnt of its paths' delays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Rack {
    /// The shortest round trip measured, in ticks; 0 before the first.
    pub min_rtt: u32,
    /// By how much recent round trips have exceeded `min_rtt`, in 1/256 ticks. It rises at once,
    /// and falls slowly, as only a few SACKs come by any one path.
    pub spread: u32,
    /// When the last round trip was measured.
    pub heard_at: Time,
    /// When a packet last left for the first or second time.
    pub last_sent_at: Time,
}

impl Rack {
    /// The first `spread` is a share of the ACK timeout, which software has set for the network.
    pub fn new(timeout: Ticks) -> Self {
        Self {
            spread: (timeout.0 / 8).min(MAX_RTT) << FRACTION_BITS,
            ..Self::default()
        }
    }

    /// Learns that the SACK for a packet has come `rtt` after the packet left.
    pub fn measure(&mut self, Ticks(rtt): Ticks, now: Time) {
        if !(1..=MAX_RTT).contains(&rtt) {
            return;
        }
        let min_rtt = if self.min_rtt == 0 { rtt } else { self.min_rtt };
        let decayed = self.spread - self.spread / 256;
        self.spread = decayed.max(rtt.saturating_sub(min_rtt) << FRACTION_BITS);
        self.min_rtt = min_rtt.min(rtt);
        self.heard_at = now;
    }

    /// Learns that a packet which was resent had only been late.
    pub fn widen(&mut self) {
        let wider = self.spread + self.spread / 4 + (self.min_rtt << FRACTION_BITS) / 8;
        self.spread = wider.min(MAX_RTT << FRACTION_BITS);
    }

    /// Whether a packet that left at `sent_at` was overdue when the SACK for a later one came.
    pub fn is_passed(&self, sent_at: Time, now: Time) -> bool {
        let (age, since_heard) = (now.since(sent_at).0, now.since(self.heard_at).0);
        self.min_rtt != 0 && Ticks(age.saturating_sub(since_heard)) > self.overdue_age()
    }

    /// The time after which the last packet is overdue; `None` until that can be known.
    pub fn tail_overdue_at(&self) -> Option<Time> {
        (self.min_rtt != 0).then(|| self.last_sent_at + self.overdue_age())
    }

    /// When the QP last sent a packet or measured a round trip.
    pub fn active_at(&self, now: Time) -> Time {
        match self.min_rtt != 0 && now.since(self.heard_at) < now.since(self.last_sent_at) {
            true => self.heard_at,
            false => self.last_sent_at,
        }
    }

    /// The longest recent round trip, and a reorder window. A wide spread may come from queues that
    /// are still growing, so it gets a wide window.
    fn overdue_age(&self) -> Ticks {
        let spread = self.spread >> FRACTION_BITS;
        let max_rtt = self.min_rtt + spread;
        let is_calm = spread <= self.min_rtt / 4;
        Ticks(max_rtt + if is_calm { max_rtt / 16 } else { max_rtt / 2 })
    }
}
