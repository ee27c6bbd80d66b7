//! Finds the frame that a switch mirrored in a GRE tunnel: ERSPAN types I, II and III.

use crate::record::{IPV4, IPV6, be16};

const GRE: u8 = 47;
/// GRE's protocol types. Type I has no sequence number, and no header of its own.
const TYPE_I_OR_II: u16 = 0x88BE;
const TYPE_III: u16 = 0x22EB;
/// GRE's flags for a checksum, a key and a sequence number, each of which adds four bytes.
const GRE_OPTIONS: u16 = 0xB000;
const GRE_SEQUENCE: u16 = 0x1000;

pub(crate) struct Mirrored<'a> {
    pub bytes: &'a [u8],
    /// Whether `bytes` is an Ethernet frame, rather than a bare IP packet.
    pub is_ethernet: bool,
    /// Whether the mirroring switch cut the frame short.
    pub is_truncated: bool,
    pub bad_fcs: bool,
}

/// The frame mirrored inside `frame`, which is untagged Ethernet; `None` if it is not ERSPAN.
pub(crate) fn unwrap(frame: &[u8]) -> Option<Mirrored<'_>> {
    let gre = gre_packet(frame)?;
    let flags = be16(gre, 0).filter(|flags| flags & !GRE_OPTIONS == 0)?;
    let header = gre.get(4 + 4 * flags.count_ones() as usize..)?;
    let is_truncated = || Some(header.get(2)? & 0x04 != 0);
    let plain = |bytes, is_truncated| Mirrored {
        bytes,
        is_ethernet: true,
        is_truncated,
        bad_fcs: false,
    };
    match be16(gre, 2)? {
        TYPE_I_OR_II if flags & GRE_SEQUENCE == 0 => Some(plain(header, false)),
        TYPE_I_OR_II => Some(plain(header.get(8..)?, is_truncated()?)),
        TYPE_III => {
            const IP_PACKET: u16 = 2;
            const BAD_FRAME: u8 = 3;
            let last = be16(header, 10)?;
            let platform_header = if last & 1 == 1 { 8 } else { 0 };
            Some(Mirrored {
                bytes: header.get(12 + platform_header..)?,
                is_ethernet: (last >> 10) & 0x1F != IP_PACKET,
                is_truncated: is_truncated()?,
                bad_fcs: (header[2] >> 3) & 3 == BAD_FRAME,
            })
        }
        _ => None,
    }
}

/// What follows the IP header, if that is GRE. Only a first fragment has the GRE header.
fn gre_packet(frame: &[u8]) -> Option<&[u8]> {
    let ip = frame.get(14..)?;
    let (start, end) = match be16(frame, 12)? {
        IPV4 if *ip.get(9)? == GRE && be16(ip, 6)? & 0x1FFF == 0 => {
            (4 * usize::from(ip[0] & 0xF), usize::from(be16(ip, 2)?))
        }
        IPV6 if *ip.get(6)? == GRE => (40, 40 + usize::from(be16(ip, 4)?)),
        _ => return None,
    };
    ip.get(start..end.min(ip.len()))
}
