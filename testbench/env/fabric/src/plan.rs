//! The addresses and entropies that lead through the network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::ops::RangeInclusive;
use std::sync::Arc;

use mrc_text::Duration;
use mrc_wire::{Entropy, EntropyOrder, Mac};

use crate::switch::first_choice;
use crate::topology::Wiring;
use crate::{Forwarding, Inventory, LinkId, Network, Node, Route, Size, wire_bytes};

const DYNAMIC_PORTS: RangeInclusive<u16> = 0xC000..=0xFFFF;
/// The top byte of a dynamic port has this many values.
const MOST_LANES: usize = 64;

const FIRST_MAC: u64 = 0x0200_0000_0001;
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
    /// The entropies of each plane, by the choice that a leaf makes of them.
    lanes: Arc<[Vec<Vec<Entropy>>]>,
}

impl AddressPlan {
    pub(crate) fn new(network: &Network, wiring: Arc<dyn Wiring>) -> Self {
        let (forwarding, count) = (network.forwarding, wiring.fan_out().clamp(1, MOST_LANES));
        let mut lanes = vec![vec![Vec::new(); count]; network.planes];
        for (index, port) in DYNAMIC_PORTS.enumerate() {
            // A hash would see a label over IPv6 and none over IPv4, and choose differently.
            let label = match forwarding {
                Forwarding::Structured => !port,
                Forwarding::Ecmp => 0,
            };
            let entropy = Entropy::from_parts(port, label.into(), EntropyOrder::PortHigh);
            lanes[index % network.planes][first_choice(forwarding, entropy) % count].push(entropy);
        }
        Self {
            network: Arc::new(network.clone()),
            size: wiring.size(),
            wiring,
            forwarding,
            lanes: lanes.into(),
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

    /// What each plane is built of.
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

    /// A NIC's Ethernet address. Switches neither read nor change these.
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

    /// At least one and up to `most` paths in each plane from NIC `from` to NIC `to`.
    ///
    /// # Panics
    /// If either does not exist.
    pub fn route(&self, from: usize, to: usize, most: usize) -> Route<'_> {
        assert!(from.max(to) < self.size.nics(), "there is no such NIC");
        let mut paths = match [from, to].map(|nic| self.size.leaf_of(nic)) {
            [near, far] if near == far => vec![vec![Node::Leaf(near)]],
            [_, far] => self.wiring.paths(from, far, most.max(1)),
        };
        paths.iter_mut().for_each(|path| path.push(Node::Nic(to)));
        Route::new(self, paths)
    }

    /// The round trip of a request and its reply, of these lengths, on the longest path. It leaves
    /// out skew, rules and queues, and takes every link to be as fast as a port.
    pub fn round_trip(&self, request_len: usize, reply_len: usize) -> Duration {
        self.round_trip_over(self.wiring.longest_path() + 1, request_len, reply_len)
    }

    /// The same, on a path of so many links from NIC to NIC.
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

    /// The entropies of a plane, by the choice that a leaf makes of them.
    pub(crate) fn lanes(&self, plane: usize) -> &[Vec<Entropy>] {
        self.lanes.get(plane).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn nic_at(&self, address: IpAddr) -> Option<usize> {
        let nic = match address {
            IpAddr::V4(address) => address.to_bits().checked_sub(FIRST_IPV4)?.into(),
            IpAddr::V6(address) => address.to_bits().checked_sub(FIRST_IPV6)?,
        };
        (nic < self.size.nics() as u128).then_some(nic as usize)
    }
}
