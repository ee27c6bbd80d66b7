//! A frame on the wire: the line time that it takes, and how it arrives.

use mrc_text::Duration;

/// A MAC pads shorter frames with zeros.
pub(crate) const MIN_FRAME_LEN: usize = 60;
/// The FCS (4), the preamble (8) and the gap between frames (12).
const FRAMING: u64 = 24;

/// How many bytes of line time a frame of `len` bytes takes.
pub fn wire_bytes(len: usize) -> u64 {
    len.max(MIN_FRAME_LEN) as u64 + FRAMING
}

/// How a frame reached a NIC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrival {
    /// The NIC that sent the frame.
    pub from: usize,
    /// The plane, and so the port.
    pub plane: usize,
    /// An id of the path taken. For a path over one spine, it is that spine's number.
    pub path: usize,
    /// How many switches the frame crossed.
    pub switches: usize,
    /// Whether the MAC found the frame damaged.
    pub bad_fcs: bool,
    /// Whether the frame was neither trimmed nor corrupted.
    pub is_intact: bool,
    /// When the sender gave the frame to its MAC.
    pub sent_at: Duration,
    /// When the frame's last byte arrived.
    pub time: Duration,
}
