//! Endace's Extensible Record Format, which capture cards put before each frame.

use crate::NotEthernet;
use crate::clock::Timestamp;
use crate::layer::{BRIDGED, IPV4, IPV6, Layer, be16};

const HEADER_LEN: usize = 16;
const EXTENSION_LEN: usize = 8;
/// In the record's type and in each extension header's: an extension header follows.
const MORE: u8 = 0x80;
const RX_ERROR: u8 = 0x10;

/// Ethernet, plain and with each kind of colour or hash in place of the loss counter.
const ETHERNET_TYPES: [u8; 4] = [2, 11, 16, 20];
const ETHERNET_PAD_LEN: usize = 2;
const IPV4_TYPE: u8 = 22;
const IPV6_TYPE: u8 = 23;

/// The frame in an ERF record, without the record's padding, and its length on the wire.
pub(crate) fn payload(record: &[u8]) -> Result<(Layer<'_>, usize), NotEthernet> {
    let cut = NotEthernet::Cut;
    let (header, mut rest) = record.split_first_chunk::<HEADER_LEN>().ok_or(cut)?;
    let [time @ .., kind, flags, _, _, _, _, _, _] = *header;
    let mut latest_type = kind;
    while latest_type & MORE != 0 {
        latest_type = rest.split_off(..EXTENSION_LEN).ok_or(cut)?[0];
    }
    let (ether_type, bytes) = match kind & !MORE {
        IPV4_TYPE => (IPV4, rest),
        IPV6_TYPE => (IPV6, rest),
        kind if ETHERNET_TYPES.contains(&kind) => {
            (BRIDGED, rest.get(ETHERNET_PAD_LEN..).ok_or(cut)?)
        }
        other => return Err(NotEthernet::ErfType(other)),
    };
    let wire_len = usize::from(be16(header, 14).ok_or(cut)?);
    let layer = Layer {
        timestamp: timestamp(u64::from_le_bytes(time)),
        bad_fcs: flags & RX_ERROR != 0,
        ..Layer::new(ether_type, &bytes[..wire_len.min(bytes.len())])
    };
    Ok((layer, wire_len))
}

/// ERF counts seconds in fixed point, with 32 bits of fraction.
fn timestamp(time: u64) -> Option<Timestamp> {
    let nanos = ((time & 0xFFFF_FFFF) * 1_000_000_000 + (1 << 31)) >> 32;
    Timestamp::new((time >> 32) as u32, nanos.min(999_999_999) as u32)
}
