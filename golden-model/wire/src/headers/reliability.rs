//! The headers of SACKs, NACKs and reliability probes (MRC 7.5.5).

use crate::codec::header;
use crate::{Entropy, NackReason, PathMark, Psn};

header! {
    /// The SACK header (MRC 7.5.5.5).
    Seth {
        /// The `m` and `pr` flags, which describe the packet that triggered the SACK.
        flags: u16 {
            /// The verdict on the path that `entropy` names.
            m / set_m: PathMark [6:5],
            /// The SACK was triggered by a reliability probe.
            pr / set_pr: bool [1:1],
        },
        /// The triggering packet's PSN less `cack_psn`; for a probe, its id.
        ack_psn_offset: i16,
        /// The triggering packet's entropy.
        entropy: Entropy,
        /// The low 16 bits of the requester's QP number.
        spdcid: u16,
        /// The low 16 bits of the responder's QP number.
        dpdcid: u16,
        /// Reserved.
        reserved: u8 {},
        /// The cumulative PSN: this one and all before it have arrived.
        cack_psn: Psn,
        /// The form of the congestion state that follows.
        cc: u8 {
            /// The congestion state's type: 0, for a [`CcState`].
            cc_type / set_cc_type: u8 [7:4],
            /// Unused.
            cc_fl / set_cc_fl: u8 [3:0],
        },
        /// The responder's PSN window, in units of 128 packets; 0 if not reported.
        mpr: u8,
        /// The PSN of the bitmap's bit 0, less `cack_psn`.
        sack_offset: i16,
        /// A one for each PSN that has arrived.
        sack_bitmap: u64,
    }
}

impl Seth {
    /// The PSN of the packet that triggered this SACK, unless a probe did.
    pub fn ack_psn(&self) -> Option<Psn> {
        (!self.pr()).then(|| self.cack_psn.offset(self.ack_psn_offset.into()))
    }

    /// The id of the probe that this SACK answers, if it answers one.
    pub fn probe_id(&self) -> Option<u16> {
        self.pr().then_some(self.ack_psn_offset.cast_unsigned())
    }

    /// The PSN for which the bitmap's least significant bit stands.
    pub fn bitmap_base(&self) -> Psn {
        self.cack_psn.offset(self.sack_offset.into())
    }
}

header! {
    /// The congestion state that follows every [`Seth`] (MRC 7.5.5.4).
    CcState {
        /// The triggering packet's timestamp, or the service time (MRC 7.5.5.8).
        tx_timestamp: u16,
        /// The word that holds `ooo_count`.
        order: u16 {
            /// Packets that have arrived above the cumulative PSN.
            ooo_count / set_ooo_count: u16 [14:0],
        },
        /// The word of fields that steer the sender's congestion window.
        window: u32 {
            /// Go back to the earlier window when the penalty ends.
            restore_cwnd / set_restore_cwnd: bool [31:31],
            /// The receiver's penalty, from 0 (none) to 127.
            rcv_cwnd_pen / set_rcv_cwnd_pen: u8 [30:24],
            /// Bytes received so far, in units of 256; wraps.
            rcvd_bytes / set_rcvd_bytes: u32 [23:0],
        },
    }
}

header! {
    /// The NACK header (MRC 7.5.5.6).
    Neth {
        /// Reserved.
        reserved0: u16 {},
        /// Why the packet was refused.
        nack_reason: NackReason,
        /// Free for debugging.
        vendor_info: u8,
        /// The refused packet's entropy.
        entropy: Entropy,
        /// The low 16 bits of the requester's QP number.
        spdcid: u16,
        /// The low 16 bits of the responder's QP number.
        dpdcid: u16,
        /// Reserved.
        reserved1: u8 {},
        /// The refused packet's PSN.
        nack_psn: Psn,
        /// The form of the congestion state that follows.
        cc: u8 {
            /// The congestion state's type: [`Neth::CC_TYPE_TIMESTAMP`].
            cc_type / set_cc_type: u8 [7:4],
            /// Unused.
            cc_fl / set_cc_fl: u8 [3:0],
        },
        /// Reserved.
        reserved2: u8 {},
        /// The refused packet's timestamp, or the service time (MRC 7.5.5.8).
        tx_timestamp: u16,
    }
}

impl Neth {
    /// The `cc_type` of every NACK: a timestamp alone.
    pub const CC_TYPE_TIMESTAMP: u8 = 2;

    /// A header that refuses `nack_psn`, with its `cc_type` set.
    pub fn new(nack_reason: NackReason, nack_psn: Psn) -> Self {
        let mut header = Self {
            nack_reason,
            nack_psn,
            ..Self::default()
        };
        *header.set_cc_type(Self::CC_TYPE_TIMESTAMP)
    }
}

header! {
    /// The reliability probe header (MRC 7.5.5.7).
    Peth {
        /// Reserved.
        reserved0: [u8; 3] {},
        /// Free for debugging.
        vendor_info: u8,
        /// The probe's id, which comes back in the SACK's `ack_psn_offset`.
        probe_id: u16,
        /// Reserved.
        reserved1: u16 {},
        /// The low 16 bits of the requester's QP number.
        spdcid: u16,
        /// The low 16 bits of the responder's QP number.
        dpdcid: u16,
        /// The time of sending.
        tx_timestamp: u16,
        /// How to read the timestamp.
        format: u16 {
            /// The timestamp is in the sender's own units, instead of 128 ns.
            tsr / set_tsr: bool [15:15],
            /// 1 if the timestamp is valid.
            ftype / set_ftype: u8 [3:0],
        },
    }
}
