//! One captured frame.

use std::time::Duration;

pub(crate) const IPV4: u16 = 0x0800;
pub(crate) const IPV6: u16 = 0x86DD;

/// Why a captured frame has no Ethernet form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotEthernet {
    /// The link type is not one that this crate knows.
    #[error("link type {0} is not Ethernet, Linux cooked or raw IP")]
    LinkType(u16),
    /// The frame is shorter than its link header.
    #[error("the frame ends inside its link header")]
    Cut,
    /// A raw IP packet is of neither version.
    #[error("IP version {0} is neither 4 nor 6")]
    IpVersion(u8),
}

/// One frame of a capture, brought to plain Ethernet whatever its link type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The frame's number in the capture, from 1, as Wireshark counts.
    pub number: u64,
    /// When the frame was captured, from the Unix epoch. A pcapng simple packet block has no time.
    pub time: Option<Duration>,
    /// The name of the interface, where the capture gives one.
    pub interface: Option<String>,
    /// Which way the frame went, where the capture says.
    pub direction: Option<Direction>,
    /// The frame with no VLAN tag, no FCS and no ERSPAN wrapping.
    pub ethernet: Result<Vec<u8>, NotEthernet>,
    /// False if the link type has no Ethernet header; both MAC addresses are then zero.
    pub has_macs: bool,
    /// The ids of the VLAN tags that were removed, outermost first.
    pub vlans: Vec<u16>,
    /// Bytes at the end of the frame that the snap length left out, an FCS apart.
    pub uncaptured: usize,
    /// The capture says that a link damaged the frame.
    pub bad_fcs: bool,
}

/// Which way a frame went through an interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Received.
    In = 1,
    /// Sent.
    Out = 2,
}

impl Direction {
    /// `in` or `out`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::In => "in",
            Self::Out => "out",
        }
    }
}

/// A frame as the file holds it.
pub(crate) struct Packet {
    pub time: Option<Duration>,
    pub interface: Option<String>,
    pub direction: Option<Direction>,
    pub link_type: u16,
    /// The length of the FCS, if the file declares one.
    pub fcs_len: Option<usize>,
    pub bad_fcs: bool,
    pub original_len: usize,
    pub bytes: Vec<u8>,
}

/// The big-endian 16-bit word at byte `at`.
pub(crate) fn be16(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}
