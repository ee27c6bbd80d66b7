//! Identifiers: QP numbers, entropy words and MAC addresses.

use std::fmt;

use deku::{DekuRead, DekuWrite, ctx::Endian};

/// A 24-bit queue pair number.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, DekuRead, DekuWrite,
)]
#[deku(endian = "endian", ctx = "endian: Endian")]
pub struct Qpn(#[deku(bytes = 3)] u32);

impl Qpn {
    /// Where endpoint requests and responses go (MRC 7.3).
    pub const ENDPOINT: Self = Self(2);

    /// The QP number with the low 24 bits of `value`.
    pub const fn new(value: u32) -> Self {
        Self(value & 0xFF_FFFF)
    }

    /// The QP number as an integer.
    pub const fn get(self) -> u32 {
        self.0
    }

    /// The low 16 bits, as the `spdcid` and `dpdcid` fields carry them.
    pub const fn pdcid(self) -> u16 {
        self.0 as u16
    }
}

impl fmt::Display for Qpn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Which half of the entropy word holds the UDP source port. Implementations differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum EntropyOrder {
    /// The port in bits 31:16, as MRC Table 9-1 draws it.
    #[default]
    PortHigh,
    /// The halves swapped: the port in bits 15:0.
    PortLow,
}

/// The word in which a SACK or NACK echoes a request's port and flow label (MRC 7.5.2.1).
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, DekuRead, DekuWrite,
)]
#[deku(endian = "endian", ctx = "endian: Endian")]
pub struct Entropy(u32);

impl Entropy {
    /// The entropy with this 32-bit value on the wire.
    pub const fn new(word: u32) -> Self {
        Self(word)
    }

    /// The entropy's 32-bit value on the wire.
    pub const fn get(self) -> u32 {
        self.0
    }

    /// Joins a source port and the low 16 bits of a flow label (0 over IPv4).
    pub const fn from_parts(port: u16, flow_label: u32, order: EntropyOrder) -> Self {
        Self(((port as u32) << 16) | (flow_label & 0xFFFF)).reordered(order)
    }

    /// The UDP source port.
    pub const fn port(self, order: EntropyOrder) -> u16 {
        (self.reordered(order).0 >> 16) as u16
    }

    /// The flow label, of which the word holds the low 16 bits.
    pub const fn flow_label(self, order: EntropyOrder) -> u32 {
        self.reordered(order).0 & 0xFFFF
    }

    /// Converts between [`EntropyOrder::PortHigh`] and `order`, in either direction.
    pub const fn reordered(self, order: EntropyOrder) -> Self {
        match order {
            EntropyOrder::PortHigh => self,
            EntropyOrder::PortLow => Self(self.0.rotate_left(16)),
        }
    }
}

impl fmt::Display for Entropy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#010x}", self.0)
    }
}

/// An Ethernet address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, DekuRead, DekuWrite)]
#[deku(endian = "endian", ctx = "endian: Endian")]
pub struct Mac(#[deku(bytes = 6)] u64);

impl Mac {
    /// The address with the low 48 bits of `value`; bits 47:40 are sent first.
    pub const fn new(value: u64) -> Self {
        Self(value & 0xFFFF_FFFF_FFFF)
    }

    /// The address as a number.
    pub const fn get(self) -> u64 {
        self.0
    }

    /// Whether it is a multicast or broadcast address, which no sender has.
    pub const fn is_group(self) -> bool {
        self.0 >> 40 & 1 == 1
    }

    /// Reads the form `02:00:00:00:00:01`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut octets = text.split(':');
        let mut bytes = [0; 8];
        for byte in bytes[2..].chunks_mut(1) {
            hex::decode_to_slice(octets.next()?, byte).ok()?;
        }
        let ended = octets.next().is_none();
        ended.then_some(Self(u64::from_be_bytes(bytes)))
    }
}

impl fmt::Display for Mac {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [_, _, a, b, c, d, e, f] = self.0.to_be_bytes();
        write!(out, "{a:02x}:{b:02x}:{c:02x}:{d:02x}:{e:02x}:{f:02x}")
    }
}
