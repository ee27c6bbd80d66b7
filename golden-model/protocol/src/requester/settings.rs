//! A requester's settings, and the sizes and timeouts that follow from them.

use mrc_wire::{Bth, Header, ICRC_LEN, ImmDt, Meth, Psn, Reth, Tseth, Udp};

use crate::{Bytes, Mtu, Ticks};

/// A QP's settings as a requester.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// The first PSN (MRC 7.5, REQ-5).
    pub first_psn: Psn,
    /// The first MSN and RQMSN (MRC 6.2.2.4, A-9).
    pub first_meth: Meth,
    /// The partition key.
    pub pkey: u16,
    /// The payload of a full packet.
    pub mtu: Mtu,
    /// Data packets carry a timestamp.
    pub timestamps: bool,
    /// The peer's `max_psn_range`, in units of 128 packets.
    pub mpr: u8,
    /// SACKs may change `mpr` (MRC 7.5.4).
    pub dynamic_mpr: bool,
    /// The WriteIMMs that may be in flight: what the peer can stash (MRC 6.3.3, REQ-15).
    pub max_wimm_inflight: u8,
    /// How long to wait for a packet, and how often.
    pub retry: Retry,
    /// How losses are inferred from SACKs.
    pub fast_loss: FastLoss,
    /// The congestion window.
    pub cwnd: Bytes,
    /// Feedback and losses yield samples for NSCC.
    pub nscc: bool,
    /// The peer's `sack_gen_threshold`.
    pub peer_sack_threshold: Bytes,
    /// The peer reports how long it kept each request (MRC 7.5.5.8, 8.4, A-19).
    pub peer_service_time: bool,
}

impl Settings {
    /// The `nominal_pktsize` of a full packet.
    pub fn full_packet(&self) -> Bytes {
        self.nominal_pktsize(self.mtu.bytes(), false)
    }

    /// What a packet of a write counts for in the congestion window (MRC 8.3.1, CC-1).
    pub(super) fn nominal_pktsize(&self, payload: Bytes, immediate: bool) -> Bytes {
        Bytes::nominal_pktsize(self.udp_length(payload, immediate))
    }

    /// The UDP length of a packet of a write, in bytes.
    pub(super) fn udp_length(&self, payload: Bytes, immediate: bool) -> u32 {
        let headers = Udp::LEN + Bth::LEN + Meth::LEN + Reth::LEN + ICRC_LEN;
        let options =
            usize::from(self.timestamps) * Tseth::LEN + usize::from(immediate) * ImmDt::LEN;
        (headers + options) as u32 + payload.0.next_multiple_of(4)
    }
}

/// How a QP infers from SACKs that a packet is lost (MRC 7.4.5, RTO-11).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FastLoss {
    /// By what was sent later and has arrived, with a learnt reorder window.
    #[default]
    Learnt,
    /// By the packet's age, and by how far it has been overtaken.
    Fixed {
        /// The age at which an overtaken packet is lost.
        age: Ticks,
        /// The PSNs by which a packet must be overtaken.
        gap: u16,
    },
    /// Only NACKs and the ACK timeout find losses.
    Off,
}

/// How long a QP waits for a packet, and how often (MRC 7.4.2, table 7-1, RTO-2).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Retry {
    /// The first wait is 1.024 µs times 2 to this power.
    pub timeout: u8,
    /// The retries that each follow a wait as long as the first.
    pub linear: u8,
    /// The further retries, each after twice the wait of the one before.
    pub exponential: u8,
}

impl Retry {
    /// The highest `timeout`, and the longest that a wait grows to.
    pub const MAX_TIMEOUT: u8 = 24;
    /// The `exponential` that never gives up.
    pub const INFINITE: u8 = 25;

    /// The wait after so many timeouts (MRC 7.4.2, table 7-1, RTO-3).
    pub fn wait(self, timeouts: u8) -> Ticks {
        let doublings = timeouts.saturating_sub(self.linear);
        Ticks(8 << (self.timeout.saturating_add(doublings)).min(Self::MAX_TIMEOUT))
    }

    /// Whether so many retries leave none.
    pub(super) fn is_exhausted(self, retries: u8) -> bool {
        self.exponential != Self::INFINITE
            && retries >= self.linear.saturating_add(self.exponential)
    }
}
