//! Brings each link type to plain Ethernet, so that readers of frames know one form.

use crate::record::{IPV4, IPV6, Packet, be16};
use crate::{NotEthernet, Record, erspan};

const ETHERNET: u16 = 1;
const RAW_IP: u16 = 101;
const LINUX_SLL: u16 = 113;
const RAW_IPV4: u16 = 228;
const RAW_IPV6: u16 = 229;
const LINUX_SLL2: u16 = 276;

/// 802.1Q, 802.1ad, and the type that QinQ had before it was standard.
const VLAN_TYPES: [u16; 3] = [0x8100, 0x88A8, 0x9100];

const MACS_LEN: usize = 12;
const FCS_LEN: usize = 4;

pub(crate) fn normalise(number: u64, packet: Packet) -> Record {
    let wire_len = packet.original_len.max(packet.bytes.len());
    let frame_len = wire_len.saturating_sub(fcs_len(&packet));
    let is_ethernet = packet.link_type == ETHERNET;
    let has_fcs = is_ethernet && packet.fcs_len == Some(FCS_LEN) && packet.bytes.len() == wire_len;
    let bad_fcs = packet.bad_fcs || (has_fcs && !ends_in_crc(&packet.bytes));
    let (mut captured, mut vlans) = (packet.bytes, Vec::new());
    captured.truncate(frame_len);
    let is_plain = word(&captured, MACS_LEN).is_ok_and(|kind| !VLAN_TYPES.contains(&kind));
    let mut record = Record {
        number,
        time: packet.time,
        direction: packet.direction,
        uncaptured: frame_len - captured.len(),
        ethernet: match is_ethernet && is_plain {
            true => Ok(captured),
            false => to_ethernet(packet.link_type, &captured, &mut vlans),
        },
        has_macs: is_ethernet,
        vlans,
        bad_fcs,
        interface: packet.interface,
    };
    unwrap_mirrored(&mut record);
    record
}

/// Puts the frame that an ERSPAN packet carries in its place.
fn unwrap_mirrored(record: &mut Record) {
    let Some(mirrored) = record.ethernet.as_deref().ok().and_then(erspan::unwrap) else {
        return;
    };
    let mut bytes = mirrored.bytes;
    let link_type = match mirrored.is_ethernet {
        true => ETHERNET,
        false => RAW_IP,
    };
    if mirrored.is_ethernet && ends_in_crc(bytes) {
        bytes = &bytes[..bytes.len() - FCS_LEN];
    }
    record.vlans.clear();
    let inner = to_ethernet(link_type, bytes, &mut record.vlans);
    if mirrored.is_truncated {
        record.uncaptured = inner
            .as_deref()
            .map_or(0, |frame| ip_end(frame).saturating_sub(frame.len()));
    }
    record.has_macs = mirrored.is_ethernet;
    record.bad_fcs |= mirrored.bad_fcs;
    // The direction was that of the tunnel at the collector.
    record.direction = None;
    record.ethernet = inner;
}

/// Where an untagged frame's IP packet says that it ends, or 0.
fn ip_end(frame: &[u8]) -> usize {
    match word(frame, MACS_LEN) {
        Ok(IPV4) => word(frame, 16).map_or(0, |total| 14 + usize::from(total)),
        Ok(IPV6) => word(frame, 18).map_or(0, |payload| 54 + usize::from(payload)),
        _ => 0,
    }
}

fn ends_in_crc(bytes: &[u8]) -> bool {
    let split = bytes.split_last_chunk::<FCS_LEN>();
    split.is_some_and(|(frame, fcs)| crc32fast::hash(frame).to_le_bytes() == *fcs)
}

/// Few captures declare their FCS, so four last bytes that are the frame's CRC count as one.
fn fcs_len(packet: &Packet) -> usize {
    let whole = packet.link_type == ETHERNET && packet.bytes.len() >= packet.original_len;
    match packet.fcs_len {
        Some(declared) => declared,
        None if ip_end(&packet.bytes) == packet.bytes.len() => 0,
        None if whole && ends_in_crc(&packet.bytes) => FCS_LEN,
        None => 0,
    }
}

fn to_ethernet(link_type: u16, bytes: &[u8], vlans: &mut Vec<u16>) -> Result<Vec<u8>, NotEthernet> {
    let (mut ether_type, mut start) = match link_type {
        ETHERNET => (word(bytes, MACS_LEN)?, 14),
        LINUX_SLL => (word(bytes, 14)?, 16),
        LINUX_SLL2 => (word(bytes, 0)?, 20),
        RAW_IP | RAW_IPV4 | RAW_IPV6 => match bytes.first().ok_or(NotEthernet::Cut)? >> 4 {
            4 => (IPV4, 0),
            6 => (IPV6, 0),
            other => return Err(NotEthernet::IpVersion(other)),
        },
        other => return Err(NotEthernet::LinkType(other)),
    };
    while VLAN_TYPES.contains(&ether_type) {
        vlans.push(word(bytes, start)? & 0x0FFF);
        ether_type = word(bytes, start + 2)?;
        start += 4;
    }
    let packet = bytes.get(start..).ok_or(NotEthernet::Cut)?;
    let macs = match link_type {
        ETHERNET => &bytes[..MACS_LEN],
        _ => &[0; MACS_LEN],
    };
    Ok([macs, &ether_type.to_be_bytes(), packet].concat())
}

fn word(bytes: &[u8], at: usize) -> Result<u16, NotEthernet> {
    be16(bytes, at).ok_or(NotEthernet::Cut)
}
