//! Removes the tags and labels that switches and taps put between the MAC addresses and IP.

use crate::clock::Timestamp;
use crate::layer::{ARISTA, BRIDGED, Layer, MPLS, be16, be32};

/// 802.1Q, 802.1ad, and the types that QinQ had before it was standard.
const VLAN_TYPES: [u16; 4] = [0x8100, 0x88A8, 0x9100, 0x9200];
const MPLS_MULTICAST: u16 = 0x8848;
/// 802.1ah's service tag, which a whole frame follows.
const I_TAG: u16 = 0x88E7;
/// Cisco's tag for a TrustSec group.
const CISCO_METADATA: u16 = 0x8909;
/// The tags of port extenders: Cisco's, and 802.1BR's.
const VN_TAG: u16 = 0x8926;
const E_TAG: u16 = 0x893F;

pub(crate) const MACS_LEN: usize = 12;

/// A frame, taken apart.
pub(crate) struct Untagged<'a> {
    pub macs: Option<&'a [u8]>,
    /// VLAN ids, outermost first.
    pub vlans: Vec<u16>,
    pub timestamp: Option<Timestamp>,
    pub ether_type: u16,
    pub packet: &'a [u8],
}

impl<'a> Untagged<'a> {
    /// `None` if the frame ends inside its Ethernet header or a tag.
    pub fn new(layer: Layer<'a>) -> Option<Self> {
        let mut frame = Self {
            macs: None,
            vlans: Vec::new(),
            timestamp: layer.timestamp,
            ether_type: layer.ether_type,
            packet: layer.bytes,
        };
        while let Some(next) = frame.read_tag()? {
            (frame.ether_type, frame.packet) = (next.ether_type, next.bytes);
            frame.timestamp = next.timestamp.or(frame.timestamp);
        }
        Some(frame)
    }

    /// What follows the tag at the front of `packet`: `Some(None)` if there is no tag, and `None`
    /// if it is cut.
    fn read_tag(&mut self) -> Option<Option<Layer<'a>>> {
        let tag = self.packet;
        let next = match self.ether_type {
            BRIDGED => {
                self.macs = tag.get(..MACS_LEN);
                self.vlans.clear();
                after(tag, MACS_LEN)?
            }
            kind if VLAN_TYPES.contains(&kind) => {
                self.vlans.push(be16(tag, 0)? & 0x0FFF);
                after(tag, 2)?
            }
            VN_TAG => after(tag, 4)?,
            E_TAG | CISCO_METADATA => after(tag, 6)?,
            I_TAG => Layer::ethernet(tag.get(4..)?),
            ARISTA => return Some(arista(tag)),
            MPLS | MPLS_MULTICAST => return Some(mpls(tag)),
            _ => return Some(None),
        };
        Some(Some(next))
    }

    /// The frame as plain Ethernet, with MAC addresses of zero if it had none.
    pub fn to_ethernet(&self) -> Vec<u8> {
        let macs = self.macs.unwrap_or(&[0; MACS_LEN]);
        [macs, &self.ether_type.to_be_bytes(), self.packet].concat()
    }
}

/// What follows a header of `len` bytes and the EtherType after it.
fn after(header: &[u8], len: usize) -> Option<Layer<'_>> {
    Some(Layer::new(be16(header, len)?, &header[len + 2..]))
}

/// Arista's header starts with a subtype and a version, whose second digit gives a timestamp's
/// size. Its other digits tell TAI from UTC, and name the chip.
fn arista(header: &[u8]) -> Option<Layer<'_>> {
    const TIMESTAMP: u16 = 1;
    const GRE_TAP: u16 = 3;
    const DZGRE_A: u16 = 7;
    const DZGRE_B: u16 = 8;
    const DZGRE_TIMESTAMP: u16 = 9;

    let long = |at| Timestamp::new(be32(header, at)?, be32(header, at + 4)?);
    let short = |at| Timestamp::short(be16(header, at)?, be32(header, at + 2)?);
    let frame = |at| header.get(at..).map(Layer::ethernet);
    let (layer, timestamp) = match (be16(header, 0)?, be16(header, 2)? & 0xF0) {
        (TIMESTAMP, 0x10) => (after(header, 12)?, long(4)),
        (TIMESTAMP | GRE_TAP, 0x20) => (after(header, 10)?, short(4)),
        (DZGRE_A, 0) => (frame(12)?, None),
        (DZGRE_B, 0) => (frame(8)?, None),
        (DZGRE_TIMESTAMP, 0x10) => (frame(20)?, long(12)),
        _ => return None,
    };
    Some(Layer { timestamp, ..layer })
}

/// MPLS does not name its payload: it is IP, or a pseudowire's frame, with or without a control
/// word. The frame is tried first, since a MAC address may start as an IP header does.
fn mpls(stack: &[u8]) -> Option<Layer<'_>> {
    let bottom = stack.chunks_exact(4).position(|label| label[2] & 1 == 1)?;
    let payload = &stack[4 * (bottom + 1)..];
    let after_control_word = payload.get(4..).filter(|_| payload[0] >> 4 == 0);
    let mut frames = [Some(payload), after_control_word].into_iter().flatten();
    match frames.find(|frame| ip_in_frame(frame).is_some()) {
        Some(frame) => Some(Layer::ethernet(frame)),
        None => Layer::ip(payload),
    }
}

/// The IP packet in `frame`, if that is Ethernet with at most two VLAN tags.
fn ip_in_frame(frame: &[u8]) -> Option<Layer<'_>> {
    let mut layers = (0..=2).map_while(|tags| after(frame, MACS_LEN + 4 * tags));
    let layer = layers.find(|layer| !VLAN_TYPES.contains(&layer.ether_type))?;
    Layer::ip(layer.bytes).filter(|ip| ip.ether_type == layer.ether_type)
}
