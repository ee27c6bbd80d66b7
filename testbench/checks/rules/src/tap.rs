//! What the point of capture did to frames: it may cut them, and add a trailer after the cut.

use std::collections::BTreeSet;

use mrc_wire::{Eth, Header, Ipv4, Ipv6, Srh, Udp};

use crate::packet::{Body, Packet};

/// The bytes in a SACK from its UDP header on. No other packet has as many bytes of headers.
const SACK_BYTES: usize = 60;
const CUT_LENGTHS_KEPT: usize = 64;

/// The shortest snap length that keeps all MRC headers in the envelope of this frame, which may be
/// cut.
pub fn snap_length_needed(frame: &[u8]) -> usize {
    const ETHER_TYPE_AT: usize = 12;
    const NEXT_HEADER_AT: usize = Eth::LEN + 6;
    const SRH_LENGTH_AT: usize = Eth::LEN + Ipv6::LEN + 1;
    let is_ipv4 = frame.get(ETHER_TYPE_AT..Eth::LEN) == Some(&Eth::IPV4.to_be_bytes());
    let envelope = match frame.get(NEXT_HEADER_AT).copied() {
        _ if is_ipv4 => Ipv4::LEN,
        Some(Udp::PROTOCOL) => Ipv6::LEN,
        Some(Ipv4::PROTOCOL) => Ipv6::LEN + Ipv4::LEN,
        Some(Ipv6::PROTOCOL) => 2 * Ipv6::LEN,
        _ => {
            let segments = frame
                .get(SRH_LENGTH_AT)
                .map(|&units| usize::from(units) * 8);
            2 * Ipv6::LEN + Srh::LEN + segments.unwrap_or(Srh::SEGMENT_LEN)
        }
    };
    Eth::LEN + envelope + SACK_BYTES
}

#[derive(Default)]
pub(crate) struct Tap {
    /// The number of bytes that followed the latest intact packet.
    trailer: Option<usize>,
    /// The lengths of frames that ended before their packets did.
    cut_lengths: BTreeSet<usize>,
}

impl Tap {
    /// Learns from a packet, and marks it as cut if a trailer has taken the place of its iCRC.
    pub fn see(&mut self, packet: &mut Packet) {
        if packet.is_verified {
            self.trailer = Some(packet.trailer);
        } else if packet.body == Body::Damaged {
            if self.has_cut(packet) || (self.trailer.is_none() && packet.trailer > 0) {
                (packet.body, packet.is_cut_by_tap) = (Body::Short, true);
            }
        } else if packet.is_cut_by_tap
            && packet.body == Body::Short
            && self.cut_lengths.len() < CUT_LENGTHS_KEPT
        {
            self.cut_lengths.insert(packet.frame_len);
        }
    }

    /// Whether a frame is as long as those that were cut, or has no room for the whole trailer.
    pub fn has_cut(&self, packet: &Packet) -> bool {
        self.cut_lengths.contains(&packet.frame_len) || Some(packet.trailer) < self.trailer
    }
}
