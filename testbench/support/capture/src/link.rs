//! Brings each link type, tap and mirror to plain Ethernet, so that readers of frames know one form.

use crate::clock::{Clock, Timestamp};
use crate::layer::{BRIDGED, Layer, be16, ip_len};
use crate::record::Packet;
use crate::tags::{MACS_LEN, Untagged};
use crate::tunnel::{self, Content};
use crate::{NotEthernet, Record, erf};

const BSD_LOOPBACK: u16 = 0;
const ETHERNET: u16 = 1;
const RAW_IP: u16 = 101;
const OPENBSD_LOOPBACK: u16 = 108;
const LINUX_SLL: u16 = 113;
const ERF: u16 = 197;
const RAW_IPV4: u16 = 228;
const RAW_IPV6: u16 = 229;
const LINUX_SLL2: u16 = 276;

const FCS_LEN: usize = 4;
/// Each tunnel costs a CRC of the frame, so a hostile frame must not nest them without end.
const MAX_TUNNELS: usize = 8;

/// Turns the packets of one capture into records.
#[derive(Default)]
pub(crate) struct Normaliser {
    clock: Clock,
    saw_sflow: bool,
    saw_mrc: bool,
}

impl Normaliser {
    pub fn record(&mut self, number: u64, mut packet: Packet) -> Record {
        let mut record = Record {
            number,
            time: None,
            interface: packet.interface.take(),
            direction: packet.direction,
            ethernet: Ok(Vec::new()),
            has_macs: packet.link_type == ETHERNET,
            vlans: Vec::new(),
            uncaptured: packet.original_len.saturating_sub(packet.bytes.len()),
            bad_fcs: packet.bad_fcs,
        };
        let mut timestamp = None;
        record.ethernet = link_payload(&packet, &mut record)
            .and_then(|layer| self.innermost(layer, &mut record, &mut timestamp));
        record.time = self.clock.time(packet.time, timestamp);
        record
    }

    /// Whether the capture so far holds sFlow, and nothing that could be MRC.
    pub fn saw_only_sflow(&self) -> bool {
        self.saw_sflow && !self.saw_mrc
    }

    /// The frame inside all tags and tunnels. What those say about it goes into `record` and
    /// `timestamp`.
    fn innermost(
        &mut self,
        mut layer: Layer<'_>,
        record: &mut Record,
        timestamp: &mut Option<Timestamp>,
    ) -> Result<Vec<u8>, NotEthernet> {
        let mut is_truncated = false;
        for depth in 0..=MAX_TUNNELS {
            let frame = Untagged::new(layer).ok_or(NotEthernet::Cut)?;
            *timestamp = frame.timestamp.or(*timestamp);
            is_truncated |= layer.is_truncated;
            record.bad_fcs |= layer.bad_fcs;
            match tunnel::content(frame.ether_type, frame.packet) {
                Content::Tunnel(inner) => {
                    layer = without_fcs(inner);
                    continue;
                }
                Content::Sflow => {
                    self.saw_sflow = true;
                    return Err(NotEthernet::Sflow);
                }
                Content::MaybeMrc => self.saw_mrc = true,
                Content::Other => {}
            }
            if is_truncated && let Some(len) = ip_len(frame.ether_type, frame.packet) {
                record.uncaptured = len.saturating_sub(frame.packet.len());
            }
            if depth > 0 || timestamp.is_some() {
                // The direction was that of the copy at the collector.
                record.direction = None;
            }
            let ethernet = frame.to_ethernet();
            (record.has_macs, record.vlans) = (frame.macs.is_some(), frame.vlans);
            return Ok(ethernet);
        }
        Err(NotEthernet::TooManyTunnels(MAX_TUNNELS))
    }
}

/// What follows the link's header, without an FCS. Sets how much of it `record` lacks.
fn link_payload<'a>(packet: &'a Packet, record: &mut Record) -> Result<Layer<'a>, NotEthernet> {
    let wire_len = packet.original_len.max(packet.bytes.len());
    let frame_len = wire_len.saturating_sub(packet.fcs_len.unwrap_or(0));
    let bytes = &packet.bytes[..frame_len.min(packet.bytes.len())];
    record.uncaptured = frame_len - bytes.len();

    let is_whole = packet.bytes.len() == wire_len;
    let from = |start| bytes.get(start..).ok_or(NotEthernet::Cut);
    let cooked = |type_at, start| {
        let ether_type = be16(bytes, type_at).ok_or(NotEthernet::Cut)?;
        Ok(Layer::new(ether_type, from(start)?))
    };
    match packet.link_type {
        ETHERNET if is_whole && packet.fcs_len.is_none() => Ok(without_fcs(Layer::ethernet(bytes))),
        ETHERNET => Ok(Layer {
            bad_fcs: is_whole && packet.fcs_len == Some(FCS_LEN) && !ends_in_crc(&packet.bytes),
            ..Layer::ethernet(bytes)
        }),
        LINUX_SLL => cooked(14, 16),
        LINUX_SLL2 => cooked(0, 20),
        RAW_IP | RAW_IPV4 | RAW_IPV6 => raw_ip(bytes),
        BSD_LOOPBACK | OPENBSD_LOOPBACK => raw_ip(from(4)?),
        ERF => {
            let (layer, wire_len) = erf::payload(&packet.bytes)?;
            record.uncaptured = wire_len - layer.bytes.len();
            Ok(without_fcs(layer))
        }
        other => Err(NotEthernet::LinkType(other)),
    }
}

fn raw_ip(bytes: &[u8]) -> Result<Layer<'_>, NotEthernet> {
    let version = bytes.first().ok_or(NotEthernet::Cut)? >> 4;
    Layer::ip(bytes).ok_or(NotEthernet::IpVersion(version))
}

/// Few captures and no mirrors declare an FCS, so four last bytes that are the frame's CRC count as
/// one.
fn without_fcs(mut layer: Layer<'_>) -> Layer<'_> {
    let bytes = layer.bytes;
    let ends_with_ip = be16(bytes, MACS_LEN).is_some_and(|ether_type| {
        let packet = &bytes[MACS_LEN + 2..];
        ip_len(ether_type, packet) == Some(packet.len())
    });
    if layer.ether_type == BRIDGED && !ends_with_ip && ends_in_crc(bytes) {
        layer.bytes = &bytes[..bytes.len() - FCS_LEN];
    }
    layer
}

fn ends_in_crc(bytes: &[u8]) -> bool {
    let split = bytes.split_last_chunk::<FCS_LEN>();
    split.is_some_and(|(frame, fcs)| crc32fast::hash(frame).to_le_bytes() == *fcs)
}
