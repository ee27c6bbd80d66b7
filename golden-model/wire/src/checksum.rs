//! The invariant CRC of RoCEv2 (MRC 6.2.2.1), and the IPv4 header checksum.

use crate::{Bth, Header, Ipv4, Ipv6, Udp};

/// Ones stand in for InfiniBand's local route header.
const LRH_LEN: usize = 8;

// The iCRC reads as ones whatever may change in flight. Each mask starts with its header.
/// Masks DSCP, ECN, TTL and checksum.
const IPV4_MASK: &[u8] = &[0, 0xFF, 0, 0, 0, 0, 0, 0, 0xFF, 0, 0xFF, 0xFF];
/// Masks DSCP, ECN, flow label and hop limit.
const IPV6_MASK: &[u8] = &[0x0F, 0xFF, 0xFF, 0xFF, 0, 0, 0, 0xFF];
/// Masks the UDP checksum.
const UDP_MASK: &[u8] = &[0, 0, 0, 0, 0, 0, 0xFF, 0xFF];
/// Masks `bth.var_res`.
const BTH_MASK: &[u8] = &[0, 0, 0, 0, 0xFF];

/// The iCRC of `packet`, which runs from the inner IP header, past the BTH, up to the iCRC.
pub(crate) fn icrc(packet: &[u8], ipv4: bool) -> u32 {
    let (udp, ip_mask) = if ipv4 {
        (Ipv4::LEN, IPV4_MASK)
    } else {
        (Ipv6::LEN, IPV6_MASK)
    };
    let bth = udp + Udp::LEN;
    let (headers, rest) = packet.split_at(bth + Bth::LEN);

    let mut buffer = [0xFF; LRH_LEN + Ipv6::LEN + Udp::LEN + Bth::LEN];
    let masked = &mut buffer[..LRH_LEN + headers.len()];
    masked[LRH_LEN..].copy_from_slice(headers);
    for (start, mask) in [(0, ip_mask), (udp, UDP_MASK), (bth, BTH_MASK)] {
        for (byte, ones) in masked[LRH_LEN + start..].iter_mut().zip(mask) {
            *byte |= ones;
        }
    }

    let mut crc = crc32fast::Hasher::new();
    crc.update(masked);
    crc.update(rest);
    crc.finalize()
}

/// The complement of the one's-complement sum of `header`: 0 when its checksum is right.
pub(crate) fn ipv4_residue(header: &[u8]) -> u16 {
    let word = |pair: &[u8]| u32::from(u16::from_be_bytes([pair[0], pair[1]]));
    let fold = |sum: u32| (sum & 0xFFFF) + (sum >> 16);
    !(fold(fold(header.chunks_exact(2).map(word).sum())) as u16)
}

/// Writes the checksum into an IPv4 header.
pub(crate) fn fill_ipv4(header: &mut [u8]) {
    const CHECKSUM: std::ops::Range<usize> = 10..12;
    header[CHECKSUM].fill(0);
    let checksum = ipv4_residue(header);
    header[CHECKSUM].copy_from_slice(&checksum.to_be_bytes());
}

impl Ipv4 {
    /// The header with its checksum made right.
    #[must_use]
    pub fn with_checksum(self) -> Self {
        let mut bytes = [0; Self::LEN];
        Self {
            checksum: 0,
            ..self
        }
        .write(&mut bytes);
        let checksum = ipv4_residue(&bytes);
        Self { checksum, ..self }
    }
}
