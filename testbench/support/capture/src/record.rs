//! One captured frame.

use std::time::Duration;

/// What to do with a capture of sFlow. `sflowtool` reads only pcap in microseconds.
pub(crate) const SFLOW_ADVICE: &str = "`editcap -F pcap IN - | sflowtool -r - -t > OUT` extracts \
    the sampled headers for `mrc decode`, but the rules need a mirror of every frame";

/// Why a captured frame has no Ethernet form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotEthernet {
    /// The link type is not one that this crate knows.
    #[error("link type {0} is not Ethernet, ERF, Linux cooked, loopback or raw IP")]
    LinkType(u16),
    /// The frame is shorter than its link header.
    #[error("the frame ends inside its link header")]
    Cut,
    /// A raw IP packet is of neither version.
    #[error("IP version {0} is neither 4 nor 6")]
    IpVersion(u8),
    /// An ERF record holds metadata, padding or another kind of link.
    #[error("ERF record type {0} is not Ethernet or IP")]
    ErfType(u8),
    /// The frame is an sFlow datagram, which holds pieces of several frames.
    #[error("it is sFlow; {SFLOW_ADVICE}")]
    Sflow,
    /// The frame lies inside more tunnels than the number given.
    #[error("the frame lies inside more than {0} tunnels")]
    TooManyTunnels(usize),
}

/// One frame of a capture, brought to plain Ethernet whatever its link type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The frame's number in the capture, from 1, as Wireshark counts. Wireshark also numbers some
    /// pcapng blocks that hold no frame, so numbers can be missing.
    pub number: u64,
    /// When the frame was captured, from the Unix epoch. A timestamp from a mirror or a tap takes
    /// the place of the file's. A pcapng simple packet block has no time.
    pub time: Option<Duration>,
    /// The name of the interface, where the capture gives one.
    pub interface: Option<String>,
    /// Which way the frame went, where the capture says.
    pub direction: Option<Direction>,
    /// The frame with no tag, no FCS and no mirror's tunnel around it.
    pub ethernet: Result<Vec<u8>, NotEthernet>,
    /// False if the link type has no Ethernet header; both MAC addresses are then zero.
    pub has_macs: bool,
    /// The ids of the VLAN tags that were removed, outermost first.
    pub vlans: Vec<u16>,
    /// Bytes at the end of the frame that the snap length or a mirror left out, an FCS apart.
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

/// Something in a file that takes a frame number.
pub(crate) enum Entry {
    Packet(Packet),
    /// A log entry, a system call or a vendor's block.
    Other,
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
