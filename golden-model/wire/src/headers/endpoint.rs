//! The headers of endpoint requests and responses, which belong to no QP (MRC 7.5.6).

use crate::codec::header;

header! {
    /// The endpoint request header (MRC 7.5.6.1).
    Erth {
        /// The word that holds `op`.
        request: u16 {
            /// The operation: [`Erth::PORT_STATUS`] or [`Erth::EV_PROBE`].
            op / set_op: u8 [1:0],
        },
        /// Reserved.
        reserved0: u8 {},
        /// Free for debugging.
        vendor_info: u8,
        /// In a port status update, a one for each of the sender's ports that can be reached.
        port_status_mask: u32,
        /// Reserved.
        reserved1: u32 {},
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

impl Erth {
    /// The `op` of a port status update.
    pub const PORT_STATUS: u8 = 0;
    /// The `op` of an EV probe.
    pub const EV_PROBE: u8 = 1;
}

header! {
    /// The endpoint response header (MRC 7.5.6.2).
    Eeth {
        /// The word that holds `op`.
        response: u16 {
            /// The request's `op`, which sits two bits higher here.
            op / set_op: u8 [3:2],
        },
        /// Reserved.
        reserved0: [u8; 26] {},
        /// The request's timestamp, or the service time (MRC 7.5.5.8).
        tx_timestamp: u16,
        /// Reserved.
        reserved1: [u8; 6] {},
    }
}
