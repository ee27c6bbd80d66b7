//! The addresses and entropies that lead through the network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::ops::RangeInclusive;
use std::sync::Arc;

use mrc_text::Duration;
use mrc_wire::{Entropy, EntropyOrder, Mac};

use crate::topology::Wiring;
use crate::{Forwarding, Inventory, LinkId, Network, Node, Size, wire_bytes};

const DYNAMIC_PORTS: RangeInclusive<u16> = 0xC000..=0xFFFF;
/// The top byte of a dynamic port has this many values.
const MAX_ENTROPY_GROUPS: usize = 64;

const FIRST_MAC: u64 = 0x0200_0000_0001;
const FIRST_PORT_MAC: u64 = 0x0201_0000_0001;
const FIRST_LEAF_MAC: u64 = 0x0202_0000_0001;
/// A port's or a leaf's address has its plane from this bit up.
const MAC_PLANE_SHIFT: u32 = 24;
const FIRST_IPV4: u32 = 0x0A00_0001;
const FIRST_IPV6: u128 = (0xFD00 << 112) + 1;

/// A network's graph, and what a driver needs to cross it. It comes from [`Network::plan`], and is
/// cheap to clone.
#[derive(Clone, Debug)]
pub struct AddressPlan {
    pub(crate) network: Arc<Network>,
    pub(crate) wiring: Arc<dyn Wiring>,
    pub(crate) forwarding: Forwarding,
    size: Size,
    /// For each plane, its entropies, grouped by the uplink that a leaf picks for them.
    groups: Arc<[Vec<Vec<Entropy>>]>,
}

impl AddressPlan {
    pub(crate) fn new(network: &Network, wiring: Arc<dyn Wiring>) -> Self {
        let (forwarding, count) = (
            network.forwarding,
            wiring.fan_out().clamp(1, MAX_ENTROPY_GROUPS),
        );
        let mut groups = vec![vec![Vec::new(); count]; network.planes];
        for (index, port) in DYNAMIC_PORTS.enumerate() {
            // A hash would see a label over IPv6 and none over IPv4, and choose differently.
            let label = match forwarding {
                Forwarding::Structured => !port,
                Forwarding::Ecmp => 0,
            };
            let entropy = Entropy::from_parts(port, label.into(), EntropyOrder::PortHigh);
            groups[index % network.planes][uplink_choice(forwarding, entropy) % count]
                .push(entropy);
        }
        Self {
            network: Arc::new(network.clone()),
            size: wiring.size(),
            wiring,
            forwarding,
            groups: groups.into(),
        }
    }

    /// How many planes there are.
    pub fn planes(&self) -> usize {
        self.network.planes
    }

    /// How many switches and NICs each plane has.
    pub fn size(&self) -> Size {
        self.size
    }

    /// How many NICs, switches and links each plane has.
    pub fn inventory(&self) -> Inventory {
        Inventory {
            nics: self.size.nics(),
            switches: self.size.leaves + self.size.spines,
            links: self.wiring.trunks(),
        }
    }

    /// Every link of a plane that leaves a switch. A large network has many.
    pub fn links(&self, plane: usize) -> impl Iterator<Item = LinkId> {
        let size = self.size;
        let trunks = size.switches().flat_map(move |from| {
            let neighbours = size
                .switches()
                .filter(move |&to| self.wiring.joins(from, to));
            neighbours.map(move |to| (from, to))
        });
        let last_hop = move |nic| (Node::Leaf(size.leaf_of(nic)), Node::Nic(nic));
        let all = trunks.chain((0..size.nics()).map(last_hop));
        all.map(move |(from, to)| LinkId { plane, from, to })
    }

    /// The Ethernet address of a NIC's port (MRC 11.5).
    pub fn port_mac(&self, nic: usize, plane: usize) -> Mac {
        Mac::new(FIRST_PORT_MAC + ((plane as u64) << MAC_PLANE_SHIFT) + nic as u64)
    }

    /// The Ethernet address of the leaf at a NIC's port, which routes the frames sent to it.
    pub fn next_hop(&self, nic: usize, plane: usize) -> Mac {
        let leaf = self.size.leaf_of(nic) as u64;
        Mac::new(FIRST_LEAF_MAC + ((plane as u64) << MAC_PLANE_SHIFT) + leaf)
    }

    /// The Ethernet address of a NIC that has one for all planes. Switches bridge frames from one
    /// such address to another.
    pub fn mac(&self, nic: usize) -> Mac {
        Mac::new(FIRST_MAC + nic as u64)
    }

    /// A NIC's IPv4 address.
    pub fn ipv4(&self, nic: usize) -> Ipv4Addr {
        Ipv4Addr::from_bits(FIRST_IPV4 + nic as u32)
    }

    /// A NIC's IPv6 address, which also serves as its outer source.
    pub fn ipv6(&self, nic: usize) -> Ipv6Addr {
        Ipv6Addr::from_bits(FIRST_IPV6 + nic as u128)
    }

    /// The round trip of a request and its reply, of these lengths, on the longest path. It leaves
    /// out skew, rules and queues, and takes every link to be as fast as a port.
    pub fn round_trip(&self, request_len: usize, reply_len: usize) -> Duration {
        self.round_trip_over(self.wiring.longest_path() + 1, request_len, reply_len)
    }

    /// The unloaded round trip of a request and its reply, over `links` links from NIC to NIC.
    pub(crate) fn round_trip_over(
        &self,
        links: usize,
        request_len: usize,
        reply_len: usize,
    ) -> Duration {
        let (network, links) = (&self.network, links as u64);
        let (sendings, flight) = match network.is_pair() {
            true => (links - 1, network.base_rtt.ps()),
            false => (links, 2 * links * network.link_delay.ps()),
        };
        let bytes = sendings * (wire_bytes(request_len) + wire_bytes(reply_len));
        Duration(flight + network.rate.time_for(bytes).ps())
    }

    /// A plane's entropies, grouped by the uplink that a leaf picks for them.
    pub(crate) fn entropy_groups(&self, plane: usize) -> &[Vec<Entropy>] {
        self.groups.get(plane).map_or(&[], Vec::as_slice)
    }

    /// The NIC that has this address.
    pub fn nic_at(&self, address: IpAddr) -> Option<usize> {
        let nic = match address {
            IpAddr::V4(address) => address.to_bits().checked_sub(FIRST_IPV4)?.into(),
            IpAddr::V6(address) => address.to_bits().checked_sub(FIRST_IPV6)?,
        };
        (nic < self.size.nics() as u128).then_some(nic as usize)
    }
}

/// The number by which a leaf picks its uplink, from the entropy alone.
pub(crate) fn uplink_choice(forwarding: Forwarding, entropy: Entropy) -> usize {
    match forwarding {
        Forwarding::Structured => (entropy.get() >> 24) as usize,
        Forwarding::Ecmp => hash(entropy.get()) as usize,
    }
}

/// Multiplies and folds, so that each bit of `word` moves about half the bits of the result.
pub(crate) fn hash(word: u32) -> u32 {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    let stir = |value: u64| (value ^ (value >> 29)).wrapping_mul(GOLDEN_RATIO);
    (stir(stir(word.into())) >> 32) as u32
}
