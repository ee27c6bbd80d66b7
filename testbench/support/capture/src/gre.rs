//! Finds the frame that a switch mirrored in GRE: ERSPAN, Mellanox's form, or a plain tunnel.

use crate::clock::Timestamp;
use crate::layer::{Layer, be16, be32};

/// GRE's protocol types. Type I has no sequence number, and no header of its own.
const ERSPAN_I_OR_II: u16 = 0x88BE;
const ERSPAN_III: u16 = 0x22EB;
const MELLANOX: u16 = 0x8949;
const MELLANOX_HEADER_LEN: usize = 22;

/// GRE's flags for a checksum, a key and a sequence number, each of which adds four bytes.
const OPTIONS: u16 = 0xB000;
const SEQUENCE: u16 = 0x1000;

/// What the GRE packet `gre` carries; `None` if that is of no known form, or its header is cut.
pub(crate) fn payload(gre: &[u8]) -> Option<Layer<'_>> {
    let flags = be16(gre, 0).filter(|flags| flags & !OPTIONS == 0)?;
    let rest = gre.get(4 + 4 * flags.count_ones() as usize..)?;
    match be16(gre, 2)? {
        ERSPAN_I_OR_II if flags & SEQUENCE == 0 => Some(Layer::ethernet(rest)),
        protocol @ (ERSPAN_I_OR_II | ERSPAN_III) => {
            // Where the header's version and the protocol type disagree, the version is right.
            let layer = match (rest.first()? >> 4, protocol) {
                (2, _) | (0 | 3.., ERSPAN_III) => erspan_iii(rest)?,
                _ => Layer::ethernet(rest.get(8..)?),
            };
            Some(Layer {
                is_truncated: rest[2] & 0x04 != 0,
                ..layer
            })
        }
        MELLANOX => rest.get(MELLANOX_HEADER_LEN..).map(Layer::ethernet),
        ether_type => Layer::tunnelled(ether_type, rest),
    }
}

fn erspan_iii(header: &[u8]) -> Option<Layer<'_>> {
    const IP_PACKET: u16 = 2;
    const BAD_FRAME: u8 = 3;
    const IEEE_1588: u16 = 2;
    const PLATFORMS_WITH_SECONDS: [u8; 3] = [3, 5, 6];

    let last = be16(header, 10)?;
    let (frame_type, granularity) = ((last >> 10) & 0x1F, (last >> 1) & 3);
    let platform_len = if last & 1 == 1 { 8 } else { 0 };
    let (platform, bytes) = header[12..].split_at_checked(platform_len)?;
    // The other granularities count from no known moment, so they give no time of day.
    let timestamp = match platform.first() {
        Some(id) if granularity == IEEE_1588 && PLATFORMS_WITH_SECONDS.contains(&(id >> 2)) => {
            Timestamp::new(be32(platform, 4)?, be32(header, 4)?)
        }
        _ => None,
    };
    let layer = match frame_type {
        IP_PACKET => Layer::ip(bytes)?,
        _ => Layer::ethernet(bytes),
    };
    Some(Layer {
        timestamp,
        bad_fcs: (header[2] >> 3) & 3 == BAD_FRAME,
        ..layer
    })
}
