//! Quantities that must not be mixed up.

use std::ops::{Add, Div};

use mrc_registers::{Code, Pmtu};

/// A span of time, in ticks of 128 ns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticks(pub u32);

impl Div<u32> for Ticks {
    type Output = Self;
    fn div(self, parts: u32) -> Self {
        Self(self.0 / parts)
    }
}

/// A reading of the NIC's clock, in ticks. It wraps, so it has no `Ord`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Time(pub u32);

impl Time {
    /// Whether this is later than `other`, the short way round.
    pub fn is_after(self, other: Self) -> bool {
        self.0.wrapping_sub(other.0).cast_signed() > 0
    }

    /// The time that has passed from `earlier` to this.
    pub fn since(self, earlier: Self) -> Ticks {
        Ticks(self.0.wrapping_sub(earlier.0))
    }

    /// The earlier of two times.
    pub fn sooner(self, other: Self) -> Self {
        if self.is_after(other) { other } else { self }
    }

    /// The low 16 bits, as headers carry them.
    pub fn timestamp(self) -> u16 {
        self.0 as u16
    }
}

impl Add<Ticks> for Time {
    type Output = Self;
    fn add(self, span: Ticks) -> Self {
        Self(self.0.wrapping_add(span.0))
    }
}

/// A length in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bytes(pub u32);

impl Bytes {
    /// `nominal_pktsize`: what a packet of this UDP length counts for, at both ends and in any
    /// envelope (MRC 8.3.1, CC-1).
    pub fn nominal_pktsize(udp_length: u32) -> Self {
        Self(udp_length + 40)
    }

    /// The length as a `usize`, for slicing.
    pub fn count(self) -> usize {
        self.0 as usize
    }
}

/// The payload of a full packet: a power of two from 256 to 4096 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mtu(Pmtu);

impl Mtu {
    /// The MTU that verbs gives this number, if any.
    pub fn from_code(code: u8) -> Option<Self> {
        Pmtu::from_code(code).map(Self)
    }

    /// The payload of a full packet, in bytes.
    pub fn bytes(self) -> Bytes {
        Bytes(128 << self.0 as u8)
    }

    /// The packets in a message. Even an empty one takes a packet (MRC 6.2.2.2, table 6-14, REQ-2).
    pub fn packets(self, message: Bytes) -> u32 {
        message.0.div_ceil(self.bytes().0).max(1)
    }
}

impl From<Pmtu> for Mtu {
    fn from(pmtu: Pmtu) -> Self {
        Self(pmtu)
    }
}

impl Default for Mtu {
    fn default() -> Self {
        Self(Pmtu::Bytes256)
    }
}

/// An entropy value, by its index in a profile. It stands for one path through the network.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ev(pub u8);

/// One of the NIC's ports, and the separate network behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Plane(pub u8);
