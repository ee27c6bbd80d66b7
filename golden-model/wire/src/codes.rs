//! Opcodes and other code points. A type with reserved values can hold those too.

use std::fmt;

use deku::{DekuRead, DekuWrite, ctx::Endian};

/// Declares a one-byte code with a constant, and a name, for each defined value.
macro_rules! byte_code {
    ($(#[$doc:meta])* $code:ident { $($(#[$value_doc:meta])* $name:ident = $value:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash, DekuRead, DekuWrite)]
        #[deku(endian = "endian", ctx = "endian: Endian")]
        pub struct $code(pub u8);

        impl $code {
            $($(#[$value_doc])* pub const $name: Self = Self($value);)*

            /// Every defined value.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The name of a defined value, spelt as its constant is.
            pub const fn name(self) -> Option<&'static str> {
                match self {
                    $(Self::$name => Some(stringify!($name)),)*
                    _ => None,
                }
            }

            /// The defined value of that name, in any letter case.
            pub fn named(name: &str) -> Option<Self> {
                let matches = |known: &str| known.eq_ignore_ascii_case(name);
                Self::ALL.iter().copied().find(|code| code.name().is_some_and(matches))
            }
        }

        impl fmt::Display for $code {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self.name() {
                    Some(name) => f.pad(name),
                    None => write!(f, "{:#04x}", self.0),
                }
            }
        }

        impl fmt::Debug for $code {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    };
}

byte_code! {
    /// The kind of a packet (MRC Table 6-2).
    Opcode {
        /// The first packet of a longer write.
        WRITE_FIRST = 0xC6,
        /// Neither the first nor the last packet of a write.
        WRITE_MIDDLE = 0xC7,
        /// The last packet of a longer write.
        WRITE_LAST = 0xC8,
        /// The last packet of a longer write with immediate data.
        WRITE_LAST_IMM = 0xC9,
        /// A write of one packet.
        WRITE_ONLY = 0xCA,
        /// A write of one packet, with immediate data.
        WRITE_ONLY_IMM = 0xCB,
        /// A transport ACK or NAK.
        ACK = 0xD1,
        /// A port status update or an EV probe.
        ENDPOINT_REQUEST = 0xD8,
        /// The answer to an endpoint request.
        ENDPOINT_RESPONSE = 0xD9,
        /// A selective acknowledgement.
        SACK = 0xDC,
        /// A negative acknowledgement of one packet.
        NACK = 0xDD,
        /// A reliability probe, which a SACK answers.
        PROBE = 0xDE,
    }
}

impl Opcode {
    /// The opcode of a write's packet. `immediate` shows only in the last one.
    pub const fn write(first: bool, last: bool, immediate: bool) -> Self {
        match (first, last, immediate) {
            (true, false, _) => Self::WRITE_FIRST,
            (false, false, _) => Self::WRITE_MIDDLE,
            (false, true, false) => Self::WRITE_LAST,
            (false, true, true) => Self::WRITE_LAST_IMM,
            (true, true, false) => Self::WRITE_ONLY,
            (true, true, true) => Self::WRITE_ONLY_IMM,
        }
    }

    /// Whether this is one of the six write opcodes.
    pub const fn is_write(self) -> bool {
        Self::WRITE_FIRST.0 <= self.0 && self.0 <= Self::WRITE_ONLY_IMM.0
    }

    /// Whether its top three bits name MRC's service (MRC 6.2.2).
    pub const fn has_mrc_prefix(self) -> bool {
        self.0 >> 5 == 0b110
    }

    /// Whether an MRC QP acts on it, if only to refuse it. It does not on the opcodes of another
    /// service, nor on RC's responses to Reads and Atomics, which it never asks for.
    pub const fn is_for_mrc(self) -> bool {
        self.has_mrc_prefix() && !matches!(self.0, 0xCD..=0xD0 | 0xD2)
    }

    /// Whether the packet opens a write.
    pub const fn is_first(self) -> bool {
        matches!(
            self,
            Self::WRITE_FIRST | Self::WRITE_ONLY | Self::WRITE_ONLY_IMM
        )
    }

    /// Whether the packet closes a write.
    pub const fn is_last(self) -> bool {
        matches!(self, Self::WRITE_LAST | Self::WRITE_ONLY) || self.has_immediate()
    }

    /// Whether the packet carries immediate data.
    pub const fn has_immediate(self) -> bool {
        matches!(self, Self::WRITE_LAST_IMM | Self::WRITE_ONLY_IMM)
    }
}

byte_code! {
    /// Why a responder refused a packet (MRC Table 7-3).
    NackReason {
        /// A switch trimmed the packet.
        TRIMMED = 0x01,
        /// The last switch trimmed the packet, so its path is not to blame.
        TRIMMED_LASTHOP = 0x02,
        /// No tracking state was free.
        NO_BITMAP = 0x06,
        /// No buffer was free.
        NO_PKT_BUFFER = 0x07,
        /// Another resource was exhausted for a while.
        NO_RESOURCE = 0x0A,
        /// The packet's PSN lay outside the window.
        PSN_OOR_WINDOW = 0x0B,
        /// The responder failed; the requester's QP goes to error.
        UNEXP_EVENT = 0x19,
    }
}

byte_code! {
    /// The AETH syndrome of a transport ACK or NAK (MRC 6.4).
    Syndrome {
        /// Success, with no credit count.
        ACK = 0x1F,
        /// RC's sequence error, which MRC never sends.
        NAK_PSN_SEQUENCE = 0x60,
        /// A bad opcode or length, or too many writes with immediate data in flight.
        NAK_INVALID_REQUEST = 0x61,
        /// A bad key or address range.
        NAK_REMOTE_ACCESS = 0x62,
        /// No receive was posted, or the responder could not finish.
        NAK_REMOTE_OPERATION = 0x63,
    }
}

impl Syndrome {
    /// Whether this is a positive ACK, with any credit count.
    pub const fn is_ack(self) -> bool {
        self.0 >> 5 == 0
    }

    /// Whether this is RC's receiver-not-ready NAK, which MRC never sends (MRC 6.3.3).
    pub const fn is_rnr_nak(self) -> bool {
        self.0 >> 5 == 1
    }

    /// Whether this is a NAK, with any code.
    pub const fn is_nak(self) -> bool {
        self.0 >> 5 == 3
    }
}

/// A 6-bit differentiated services code point. MRC names six and leaves their numbers open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dscp(u8);

impl Dscp {
    /// This project's default for data that must not be trimmed.
    pub const NO_TRIM: Self = Self(24);
    /// This project's default for data that may be trimmed.
    pub const TRIMMABLE: Self = Self(26);
    /// This project's default for retransmitted data.
    pub const TRIMMABLE_RETX: Self = Self(34);
    /// This project's default for a trimmed packet.
    pub const TRIMMED: Self = Self(47);
    /// This project's default for a packet that the last switch trimmed.
    pub const TRIMMED_LASTHOP: Self = Self(51);
    /// This project's default for SACKs, NACKs and ACKs.
    pub const CONTROL: Self = Self(48);

    /// The code point with the low 6 bits of `value`.
    pub const fn new(value: u8) -> Self {
        Self(value & 0x3F)
    }

    /// The code point as a number, 0 to 63.
    pub const fn get(self) -> u8 {
        self.0
    }
}

impl fmt::Display for Dscp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Explicit congestion notification (RFC 3168).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Ecn {
    /// Not ECN-capable.
    #[default]
    NotEct = 0,
    /// ECN-capable: ECT(1).
    Ect1 = 1,
    /// ECN-capable: ECT(0), the usual choice.
    Ect0 = 2,
    /// Congestion experienced: a switch marked the packet.
    Ce = 3,
}

impl Ecn {
    /// The code in the low 2 bits of `value`.
    pub const fn new(value: u8) -> Self {
        [Self::NotEct, Self::Ect1, Self::Ect0, Self::Ce][value as usize & 3]
    }

    /// The code as its two bits on the wire.
    pub const fn get(self) -> u8 {
        self as u8
    }
}

/// A SACK's verdict on the path of the packet that triggered it (MRC Table 7-15).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum PathMark {
    /// Nothing to report.
    #[default]
    None = 0,
    /// The packet had an ECN mark.
    SkipOnce = 1,
    /// The path is bad.
    AlwaysSkip = 2,
    /// Not defined.
    Reserved = 3,
}

impl PathMark {
    /// The code in the low 2 bits of `value`.
    pub const fn new(value: u8) -> Self {
        [Self::None, Self::SkipOnce, Self::AlwaysSkip, Self::Reserved][value as usize & 3]
    }

    /// The code as its two bits on the wire.
    pub const fn get(self) -> u8 {
        self as u8
    }
}
