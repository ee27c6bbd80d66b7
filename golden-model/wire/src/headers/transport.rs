//! The base transport header, and those of writes and transport ACKs (MRC 6.2.2).

use crate::codec::header;
use crate::{Opcode, Psn, Qpn, Syndrome};

header! {
    /// The base transport header, in every packet (MRC 6.2.2.1, 7.5.5.3).
    Bth {
        /// The kind of packet.
        opcode: Opcode,
        /// The flags that InfiniBand defines.
        flags: u8 {
            /// Solicited event, for a write with immediate data.
            se / set_se: bool [7:7],
            /// Migration; unused.
            m / set_m: bool [6:6],
            /// How many zero bytes bring a write's payload to a multiple of 4.
            pad / set_pad: u8 [5:4],
            /// The transport version: 0.
            tver / set_tver: u8 [3:0],
        },
        /// The partition key.
        pkey: u16,
        /// Unused, and outside the iCRC.
        var_res: u8,
        /// The destination QP.
        dqp: Qpn,
        /// The flags that reliability uses.
        reliability: u8 {
            /// Asks for a SACK.
            ackreq / set_ackreq: bool [7:7],
            /// Marks a retransmission; a SACK or NACK copies it from its trigger.
            rtx / set_rtx: bool [5:5],
            /// A write has a [`Tseth`].
            ts / set_ts: bool [4:4],
        },
        /// A write's own PSN; for other packets see MRC Table 7-6.
        psn: Psn,
    }
}

impl Bth {
    /// A header with no flag set and a partition key of 0.
    pub fn new(opcode: Opcode, dqp: Qpn, psn: Psn) -> Self {
        Self {
            opcode,
            dqp,
            psn,
            ..Self::default()
        }
    }
}

header! {
    /// The message header, in every write packet (MRC 6.2.2.4).
    Meth {
        /// Counts writes with immediate data; undefined in other writes.
        rqmsn: u16,
        /// Counts the requester's messages.
        msn: u16,
    }
}

header! {
    /// The timestamp header of a write (MRC 6.2.2.3).
    Tseth {
        /// The time of sending, which wraps.
        tx_timestamp: u16,
        /// How to read the timestamp.
        format: u16 {
            /// The timestamp is in the sender's own units, instead of 128 ns.
            tsr / set_tsr: bool [15:15],
            /// The header's format: [`Tseth::FTYPE_TIMESTAMP`].
            ftype / set_ftype: u8 [3:0],
        },
    }
}

impl Tseth {
    /// The `ftype` that says a timestamp is valid, here and in probes and endpoint requests.
    pub const FTYPE_TIMESTAMP: u8 = 1;

    /// A header with a valid timestamp.
    pub fn new(tx_timestamp: u16, tsr: bool) -> Self {
        let mut header = Self {
            tx_timestamp,
            format: 0,
        };
        *header.set_tsr(tsr).set_ftype(Self::FTYPE_TIMESTAMP)
    }
}

header! {
    /// The RDMA header, in every write packet (MRC 6.2.2.2).
    Reth {
        /// Where this packet's payload goes.
        va: u64,
        /// The key of the memory region.
        rkey: u32,
        /// The length of the whole message, in bytes.
        dmalen: u32,
    }
}

header! {
    /// Immediate data, in the last packet of a write that has it.
    ImmDt {
        /// The immediate value, which the receiver's completion reports.
        value: u32,
    }
}

header! {
    /// The header of a transport ACK or NAK (MRC 6.4).
    Aeth {
        /// The word that holds the syndrome and the MSN.
        word: u32 {
            /// Whether this is an ACK or a NAK, and which NAK.
            syndrome / set_syndrome: Syndrome [31:24],
            /// Messages that the responder has completed.
            msn / set_msn: u32 [23:0],
        },
    }
}

impl Aeth {
    /// A header with the low 24 bits of `msn`.
    pub fn new(syndrome: Syndrome, msn: u32) -> Self {
        *Self::default().set_syndrome(syndrome).set_msn(msn)
    }
}
