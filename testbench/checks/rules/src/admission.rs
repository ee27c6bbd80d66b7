//! Finds the frames that a correct receiver drops, so that no rule counts them as arrivals (RSP-2).

use std::collections::BTreeMap;
use std::net::IpAddr;

use mrc_wire::{Opcode, Qpn};

use crate::packet::{Body, Packet};

/// The peers of a device's QPs, as far as they are known.
#[derive(Default)]
pub(crate) struct Admission {
    pub peers: BTreeMap<Qpn, IpAddr>,
}

impl Admission {
    /// Whether the device that `packet` has reached may act on it. Where MRC leaves a check open,
    /// only this project's NIC, `ours`, is held to it.
    pub fn admits(&self, packet: &Packet, ours: bool) -> bool {
        let (headers, bth) = (&packet.headers, &packet.headers.bth);
        let peer = self.peers.get(&bth.dqp);
        peer.is_none_or(|&peer| peer == headers.ip.src())
            && bth.tver() == 0
            && bth.opcode.has_mrc_prefix()
            && (!ours || passes_our_checks(packet))
    }
}

fn passes_our_checks(packet: &Packet) -> bool {
    let (headers, opcode) = (&packet.headers, packet.headers.bth.opcode);
    let has_its_length = match packet.body {
        Body::Stub => true,
        // It takes a write that lacks its end for trimmed, whatever the DSCP.
        Body::Short if opcode.is_write() => usize::from(headers.udp.length) >= packet.udp_bytes,
        _ => opcode == Opcode::NACK || usize::from(headers.udp.length) == packet.udp_bytes,
    };
    has_its_length && packet.ipv4_checksum_ok && opcode.is_for_mrc() && !headers.has_segments_left()
}
