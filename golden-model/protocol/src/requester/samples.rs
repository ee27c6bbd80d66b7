//! What the requester tells [NSCC](crate::nscc), and the window that it gets back.

use mrc_wire::{CcState, Entropy, Neth, PathMark, Psn, Seth};

use super::Requester;
use crate::nscc::{Sack, Sample, Signal};
use crate::{Bytes, Ticks, Time};

/// A longer round trip cannot be told from a timestamp that lies ahead.
const LONGEST_RTT: u32 = (1 << 15) - 1;
const MOST_INFLIGHT: i32 = (1 << 24) - 1;

/// What a SACK or NACK gives back of the packet that drew it.
struct Returned {
    psn: Psn,
    entropy: Entropy,
    rtx: bool,
    timestamp: u16,
}

impl Requester {
    /// Takes a new congestion window, if it is sending.
    pub fn set_cwnd(&mut self, cwnd: Bytes) {
        if self.is_ready() {
            self.settings.cwnd = cwnd;
        }
    }

    /// `units` is the rise of the peer's count of received bytes.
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
            penalty: cc_state.rcv_cwnd_pen(),
            restore: cc_state.restore_cwnd(),
        };
        let returned = seth.ack_psn().map(|psn| Returned {
            psn,
            entropy: seth.entropy,
            rtx,
            timestamp: cc_state.tx_timestamp,
        });
        let rtt = returned.and_then(|returned| self.round_trip(&returned, now));
        self.sample(Signal::Sack(sack), rtt)
    }

    pub(super) fn nack_sample(
        &self,
        signal: Signal,
        neth: &Neth,
        rtx: bool,
        now: Time,
    ) -> Option<Sample> {
        let returned = Returned {
            psn: neth.nack_psn,
            entropy: neth.entropy,
            rtx,
            timestamp: neth.tx_timestamp,
        };
        // A stub may have lost its TSETH, and then the NACK returns 0.
        let is_blank = self.settings.timestamps && returned.timestamp == 0;
        let rtt = self.round_trip(&returned, now).filter(|_| !is_blank);
        self.sample(signal, rtt)
    }

    pub(super) fn sample(&self, signal: Signal, rtt: Option<Ticks>) -> Option<Sample> {
        let inflight = self.flight.inflight.clamp(0, MOST_INFLIGHT);
        self.settings.nscc.then_some(Sample {
            signal,
            rtt,
            inflight: Bytes(inflight.cast_unsigned()),
        })
    }

    /// CC-6. Without a timestamp, the one `rtx` bit can tell only two tries apart.
    fn round_trip(&self, returned: &Returned, now: Time) -> Option<Ticks> {
        let ticks = if self.settings.timestamps {
            now.timestamp().wrapping_sub(returned.timestamp).into()
        } else {
            let record = self.flight.record(returned.psn);
            let is_latest_try = record.is_answered_by(returned.rtx, returned.entropy);
            if !self.flight.is_recorded(returned.psn) || record.ambiguous || !is_latest_try {
                return None;
            }
            let service_time =
                u32::from(self.settings.peer_service_time) * u32::from(returned.timestamp);
            now.since(record.time).0.wrapping_sub(service_time)
        };
        (1..=LONGEST_RTT).contains(&ticks).then_some(Ticks(ticks))
    }
}
