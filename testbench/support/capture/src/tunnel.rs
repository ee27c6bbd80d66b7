//! Tells whether an IP packet is a mirror's tunnel, and finds the frame in it.

use crate::gre;
use crate::layer::{IPV4, IPV6, Layer, MPLS, be16, be32, ip_len};

/// IP protocol numbers.
const HOP_BY_HOP: u8 = 0;
const IPV4_IN_IP: u8 = 4;
const UDP: u8 = 17;
const IPV6_IN_IP: u8 = 41;
const ROUTING: u8 = 43;
const FRAGMENT: u8 = 44;
const GRE: u8 = 47;
const DESTINATION_OPTIONS: u8 = 60;
const ETHERNET_IN_IP: u8 = 143;

/// UDP destination ports. Source ports hold entropy, and name nothing.
const GRE_IN_UDP: u16 = 4754;
const VXLAN: u16 = 4789;
const VXLAN_GPE: u16 = 4790;
const GENEVE: u16 = 6081;
const SFLOW: u16 = 6343;
const MPLS_IN_UDP: u16 = 6635;
const LINUX_VXLAN: u16 = 8472;
const TZSP: u16 = 37008;

/// What a packet holds.
#[derive(Clone, Copy)]
pub(crate) enum Content<'a> {
    Tunnel(Layer<'a>),
    /// UDP whose payload starts with one of MRC's opcodes. MRC may run on any port.
    MaybeMrc,
    Sflow,
    Other,
}

pub(crate) fn content(ether_type: u16, packet: &[u8]) -> Content<'_> {
    let Some((protocol, payload, is_fragment)) = transport(ether_type, packet) else {
        return Content::Other;
    };
    let layer = match (protocol, be16(payload, 2), payload.get(8..)) {
        (GRE, ..) => gre::payload(payload),
        (ETHERNET_IN_IP, ..) => Some(Layer::ethernet(payload)),
        (UDP, _, Some([0xC0..=0xDF, ..])) => return Content::MaybeMrc,
        (UDP, Some(SFLOW), Some([0, 0, 0, 2 | 4 | 5, ..])) => return Content::Sflow,
        (UDP, Some(VXLAN | VXLAN_GPE | LINUX_VXLAN), Some(data)) => vxlan(data),
        (UDP, Some(GENEVE), Some(data)) => geneve(data),
        (UDP, Some(TZSP), Some(data)) => tzsp(data),
        (UDP, Some(GRE_IN_UDP), Some(data)) => gre::payload(data),
        (UDP, Some(MPLS_IN_UDP), Some(data)) => Some(Layer::new(MPLS, data)),
        _ => None,
    };
    layer.map_or(Content::Other, |mut layer| {
        layer.is_truncated |= is_fragment;
        Content::Tunnel(layer)
    })
}

/// The protocol and bytes behind all IP headers, and whether more fragments follow.
///
/// IP in IP is looked through, but is no tunnel in itself: SRv6 is part of an MRC packet.
fn transport(ether_type: u16, mut bytes: &[u8]) -> Option<(u8, &[u8], bool)> {
    let mut protocol = match ether_type {
        IPV4 => IPV4_IN_IP,
        IPV6 => IPV6_IN_IP,
        _ => return None,
    };
    let mut is_fragment = false;
    loop {
        let (next, start, end) = match protocol {
            IPV4_IN_IP => {
                // Only a first fragment has the next header.
                is_fragment |= be16(bytes, 6).filter(|it| it & 0x1FFF == 0)? & 0x2000 != 0;
                let header_len = Some(4 * usize::from(bytes[0] & 0xF)).filter(|&len| len >= 20)?;
                (bytes.get(9)?, header_len, ip_len(IPV4, bytes)?)
            }
            IPV6_IN_IP => (bytes.get(6)?, 40, ip_len(IPV6, bytes)?),
            HOP_BY_HOP | ROUTING | DESTINATION_OPTIONS => {
                let header_len = 8 + 8 * usize::from(*bytes.get(1)?);
                (&bytes[0], header_len, bytes.len())
            }
            FRAGMENT => {
                is_fragment |= be16(bytes, 2).filter(|it| it >> 3 == 0)? & 1 != 0;
                (&bytes[0], 8, bytes.len())
            }
            _ => return Some((protocol, bytes, is_fragment)),
        };
        (protocol, bytes) = (*next, bytes.get(start..end.min(bytes.len()))?);
    }
}

/// RFC 7348, and its Generic Protocol Extension.
fn vxlan(header: &[u8]) -> Option<Layer<'_>> {
    const HAS_VNI: u8 = 0x08;
    const HAS_PROTOCOL: u8 = 0x04;
    let bytes = header.get(8..)?;
    match (header[0] & (HAS_VNI | HAS_PROTOCOL), header[3]) {
        (0, _) => None,
        (HAS_VNI, _) | (_, 3) => Some(Layer::ethernet(bytes)),
        (_, 1 | 2) => Layer::ip(bytes),
        _ => None,
    }
}

/// RFC 8926. The first byte holds a version of 0, and the options' length in words.
fn geneve(header: &[u8]) -> Option<Layer<'_>> {
    let option_words = header.first().filter(|&first| first >> 6 == 0)?;
    let bytes = header.get(8 + 4 * usize::from(*option_words)..)?;
    Layer::tunnelled(be16(header, 2)?, bytes)
}

/// The TaZmen Sniffer Protocol, in which MikroTik's routers mirror.
fn tzsp(header: &[u8]) -> Option<Layer<'_>> {
    /// Version 1, a received or sent packet, and Ethernet.
    const STARTS: [u32; 2] = [0x0100_0001, 0x0101_0001];
    const PADDING: u8 = 0;
    const END: u8 = 1;
    const FCS_ERROR: u8 = 17;
    const FRAME_LEN: u8 = 41;

    be32(header, 0).filter(|start| STARTS.contains(start))?;
    let (mut tags, mut frame_len, mut bad_fcs) = (&header[4..], 0, false);
    loop {
        match *tags.split_off_first()? {
            PADDING => {}
            END => break,
            tag => {
                let len = usize::from(*tags.split_off_first()?);
                match (tag, tags.split_off(..len)?) {
                    (FCS_ERROR, [1]) => bad_fcs = true,
                    (FRAME_LEN, value) => frame_len = be16(value, 0)?.into(),
                    _ => {}
                }
            }
        }
    }
    Some(Layer {
        is_truncated: tags.len() < frame_len,
        bad_fcs,
        ..Layer::ethernet(tags)
    })
}
