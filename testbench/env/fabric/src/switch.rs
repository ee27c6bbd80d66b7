//! Forwarding: how a switch picks a frame's next hop, by uSID or by address and entropy.

use std::net::IpAddr;

use mrc_wire::{Entropy, EntropyOrder, Eth, Header, Ip, Ipv6, Srh};

use crate::envelope::Envelope;
use crate::packet::Packet;
use crate::plan::{hash, uplink_choice};
use crate::usid::{self, LOCATOR};
use crate::{AddressPlan, Forwarding, LinkId, Node};

const SRH_AT: usize = Eth::LEN + Ipv6::LEN;

impl AddressPlan {
    /// The links that a frame will cross if NIC `from` sends it on `plane`; `None` if some switch
    /// has no route for it.
    pub fn links_taken(&self, from: usize, plane: usize, frame: &[u8]) -> Option<Vec<LinkId>> {
        let envelope = Envelope::read(frame)?;
        let mut packet = Packet::new(frame.to_vec(), envelope, from, plane, Default::default());
        let (mut at, mut links) = (Node::Leaf(self.size().leaf_of(from)), Vec::new());
        while !matches!(at, Node::Nic(_)) {
            let (from, to) = (at, self.forward(at, &mut packet)?);
            links.push(LinkId { plane, from, to });
            at = to;
        }
        Some(links)
    }

    /// Edits a packet as the switch `at` does, and returns where it goes next.
    pub(crate) fn forward(&self, at: Node, packet: &mut Packet) -> Option<Node> {
        let next = match packet.envelope.ip {
            Ip::V6(outer) if packet.envelope.encapsulation > 0 => self.by_usid(at, outer, packet),
            _ => self.by_address(at, packet),
        };
        next.filter(|&next| next != Node::Nic(packet.from))
    }

    /// Shifts out the switch's own uSID and looks up the next. An empty container gives way to the
    /// SRH's next segment (MRC 9.3.5).
    fn by_usid(&self, at: Node, mut outer: Ipv6, packet: &mut Packet) -> Option<Node> {
        let plane = packet.plane;
        let first = |container| usid::first(container, at, plane, self.size());
        if first(outer.dst.to_bits())? != at {
            return None;
        }
        let has_srh = outer.next_header == Srh::PROTOCOL;
        let mut container = usid::shifted(outer.dst.to_bits());
        if container == LOCATOR && has_srh {
            container = pop_segment(packet)?;
        }
        let next = first(container)?;
        let is_wired = match next {
            Node::Nic(_) => {
                let has_segments = has_srh && packet.header::<Srh>(SRH_AT).segments_left > 0;
                usid::shifted(container) == LOCATOR && !has_segments
            }
            switch => self.wiring.joins(at, switch),
        };
        outer.dst = container.into();
        outer.hop_limit = decrement_hops(outer.hop_limit)?;
        packet.envelope.ip = Ip::V6(outer);
        is_wired.then_some(next)
    }

    /// Takes a shortest path to the destination. Where there are several, the entropy chooses.
    fn by_address(&self, at: Node, packet: &mut Packet) -> Option<Node> {
        let ip = &mut packet.envelope.ip;
        match ip {
            Ip::V4(ip) => ip.ttl = decrement_hops(ip.ttl)?,
            Ip::V6(ip) => ip.hop_limit = decrement_hops(ip.hop_limit)?,
        }
        let (src, dst, label) = (ip.src(), ip.dst(), ip.flow_label());
        let nic = self.nic_at(dst)?;
        let leaf = self.size().leaf_of(nic);
        if at == Node::Leaf(leaf) {
            return Some(Node::Nic(nic));
        }
        let port = packet.envelope.source_port;
        let entropy = Entropy::from_parts(port, label, EntropyOrder::PortHigh);
        let choice = match (self.forwarding, at) {
            (Forwarding::Structured, Node::Spine(_)) => usize::from(port as u8),
            (Forwarding::Ecmp, _) if self.wiring.hashes_addresses() => {
                // Each switch has a seed of its own, or later hops would repeat the first choice.
                let words = [folded(src), folded(dst), at.unique_id() as u32];
                let mix = |sum, word| hash(sum) ^ word;
                hash(words.into_iter().fold(entropy.get(), mix)) as usize
            }
            _ => uplink_choice(self.forwarding, entropy),
        };
        Some(self.wiring.next_hop(at, leaf, choice))
    }
}

/// Takes the next segment from the SRH.
fn pop_segment(packet: &mut Packet) -> Option<u128> {
    let mut srh: Srh = packet.header(SRH_AT);
    srh.segments_left = srh.segments_left.checked_sub(1)?;
    srh.write(&mut packet.bytes[SRH_AT..]);
    let segments = &packet.bytes[SRH_AT + Srh::LEN..packet.envelope.inner_ip()];
    let segment = segments.get(usize::from(srh.segments_left) * Srh::SEGMENT_LEN..)?;
    Some(u128::from_be_bytes(*segment.first_chunk()?))
}

fn decrement_hops(hops_left: u8) -> Option<u8> {
    hops_left.checked_sub(1).filter(|&left| left > 0)
}

fn folded(address: IpAddr) -> u32 {
    let bits = match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => address.to_bits(),
    };
    (bits ^ (bits >> 32) ^ (bits >> 64) ^ (bits >> 96)) as u32
}
