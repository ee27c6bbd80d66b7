//! What the requester tells [NSCC](crate::nscc), and the window that it gets back.

use mrc_wire::{CcState, Entropy, Neth, PathMark, Psn, Seth};

use super::Requester;
use crate::nscc::{Sack, Sample, Signal};
use crate::{Bytes, Ticks, Time};

/// A longer round trip cannot be told from a timestamp that lies ahead.
const MAX_RTT: u32 = (1 << 15) - 1;
const MAX_INFLIGHT: i32 = (1 << 24) - 1;

/// What a SACK or NACK reflects of the packet that triggered it.
struct Reflected {
    psn: Psn,
    entropy: Entropy,
    rtx: bool,
    timestamp: u16,
}

impl Requester {
    /// Takes a new congestion window, if the QP is in RTS.
    pub fn set_cwnd(&mut self, cwnd: Bytes) {
        if self.is_ready() {
            self.settings.cwnd = cwnd;
        }
    }

    /// The sample for a SACK. `units` is the rise of the peer's `rcvd_bytes`.
    pub(super) fn sack_sample(
        &self,
        (seth, cc_state): (&Seth, &CcState),
        rtx: bool,
        units: u32,
        now: Time,
    ) -> Option<Sample> {
        let sack = Sack {
            units: units.try_into().unwrap_or(u16::MAX),
            marked: seth.m() == PathMark::SkipOnce && !seth.pr(),
            rcv_cwnd_pen: cc_state.rcv_cwnd_pen(),
            restore_cwnd: cc_state.restore_cwnd(),
        };
        let reflected = seth.ack_psn().map(|psn| Reflected {
            psn,
            entropy: seth.entropy,
            rtx,
            timestamp: cc_state.tx_timestamp,
        });
        let rtt = reflected.and_then(|reflected| self.round_trip(&reflected, now));
        self.sample(Signal::Sack(sack), rtt)
    }

    pub(super) fn nack_sample(
        &self,
        signal: Signal,
        neth: &Neth,
        rtx: bool,
        now: Time,
    ) -> Option<Sample> {
        let reflected = Reflected {
            psn: neth.nack_psn,
            entropy: neth.entropy,
            rtx,
            timestamp: neth.tx_timestamp,
        };
        // A trimmed packet may have lost its TSETH, and then the NACK returns 0.
        let is_blank = self.settings.timestamps && reflected.timestamp == 0;
        let rtt = self.round_trip(&reflected, now).filter(|_| !is_blank);
        self.sample(signal, rtt)
    }

    pub(super) fn sample(&self, signal: Signal, rtt: Option<Ticks>) -> Option<Sample> {
        let inflight = self.flight.inflight.clamp(0, MAX_INFLIGHT);
        self.settings.nscc.then_some(Sample {
            signal,
            rtt,
            inflight: Bytes(inflight.cast_unsigned()),
        })
    }

    /// The round trip of a packet, if it can be known (MRC 8.4, CC-6). Without a timestamp, the one
    /// `rtx` bit can tell only two tries apart.
    fn round_trip(&self, reflected: &Reflected, now: Time) -> Option<Ticks> {
        let ticks = if self.settings.timestamps {
            now.timestamp().wrapping_sub(reflected.timestamp).into()
        } else {
            let record = self.flight.record(reflected.psn);
            let is_latest_try = record.is_answered_by(reflected.rtx, reflected.entropy);
            if !self.flight.is_recorded(reflected.psn) || record.ambiguous || !is_latest_try {
                return None;
            }
            let service_time =
                u32::from(self.settings.peer_service_time) * u32::from(reflected.timestamp);
            now.since(record.time).0.wrapping_sub(service_time)
        };
        (1..=MAX_RTT).contains(&ticks).then_some(Ticks(ticks))
    }
}
