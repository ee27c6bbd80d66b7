//! What one header says about the bytes behind it, and the numbers that several headers share.

use crate::clock::Timestamp;

pub(crate) const IPV4: u16 = 0x0800;
pub(crate) const IPV6: u16 = 0x86DD;
pub(crate) const MPLS: u16 = 0x8847;
pub(crate) const ARISTA: u16 = 0xD28B;
/// The EtherType of a whole Ethernet frame: transparent Ethernet bridging.
pub(crate) const BRIDGED: u16 = 0x6558;

/// The payload of a link, tunnel or mirror header.
#[derive(Clone, Copy)]
pub(crate) struct Layer<'a> {
    /// What `bytes` holds.
    pub ether_type: u16,
    pub bytes: &'a [u8],
    /// When the mirror or tap saw the frame.
    pub timestamp: Option<Timestamp>,
    /// Whether the header says that only the front of the frame follows.
    pub is_truncated: bool,
    pub bad_fcs: bool,
}

impl<'a> Layer<'a> {
    pub fn new(ether_type: u16, bytes: &'a [u8]) -> Self {
        Self {
            ether_type,
            bytes,
            timestamp: None,
            is_truncated: false,
            bad_fcs: false,
        }
    }

    pub fn ethernet(bytes: &'a [u8]) -> Self {
        Self::new(BRIDGED, bytes)
    }

    /// A bare IP packet; `None` if its version is neither 4 nor 6.
    pub fn ip(bytes: &'a [u8]) -> Option<Self> {
        match bytes.first()? >> 4 {
            4 => Some(Self::new(IPV4, bytes)),
            6 => Some(Self::new(IPV6, bytes)),
            _ => None,
        }
    }

    /// The payload of a tunnel header that names an EtherType; `None` if it cannot lead to MRC.
    pub fn tunnelled(ether_type: u16, bytes: &'a [u8]) -> Option<Self> {
        match ether_type {
            BRIDGED | MPLS | ARISTA => Some(Self::new(ether_type, bytes)),
            _ => Self::ip(bytes).filter(|ip| ip.ether_type == ether_type),
        }
    }
}

/// The length in bytes that an IP packet's header gives it; `None` for any other packet.
pub(crate) fn ip_len(ether_type: u16, packet: &[u8]) -> Option<usize> {
    match ether_type {
        IPV4 => be16(packet, 2).map(usize::from),
        IPV6 => be16(packet, 4).map(|payload| 40 + usize::from(payload)),
        _ => None,
    }
}

/// The big-endian 16-bit word at byte `at`.
pub(crate) fn be16(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// The big-endian 32-bit word at byte `at`.
pub(crate) fn be32(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}
