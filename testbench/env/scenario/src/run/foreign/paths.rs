//! Translates between the design's own SRv6 addresses and those of the network.
//!
//! A design's EVs name switches of its maker's choosing. Each distinct address stands for the next
//! path of its plane, so the design steers as it would in its own network. No iCRC covers what is
//! changed here.

use std::collections::HashMap;
use std::net::Ipv6Addr;

use mrc_fabric::{AddressPlan, Encoding, SrhUse};
use mrc_wire::{Eth, Frame, Header, Ipv6, Srh, Srv6};

/// As many paths in a plane as a pair can have.
const MAX_PATHS: usize = 64;
/// Bounds memory, if a design makes up a new address for each frame.
const MAX_ADDRESSES: usize = 1 << 20;
const SRH_AT: usize = Eth::LEN + Ipv6::LEN;

/// An outer destination, and the segment of the SRH if there is one.
pub(super) type Address = (Ipv6Addr, Option<Ipv6Addr>);

#[derive(Default)]
pub(super) struct Paths {
    /// For each peer and plane, the row of each address.
    rows: HashMap<(usize, usize), HashMap<Address, usize>>,
    /// For each peer, with an SRH and without. `None` if the path does not fit.
    encodings: HashMap<(usize, bool), Option<Encoding>>,
}

impl Paths {
    /// The row of an address, which is the next one if the address is new.
    pub fn row(&mut self, peer: usize, plane: usize, address: Address) -> usize {
        let rows = self.rows.entry((peer, plane)).or_default();
        match rows.len() {
            MAX_ADDRESSES.. => rows.get(&address).copied().unwrap_or(0),
            next => *rows.entry(address).or_insert(next),
        }
    }

    /// Gives a frame from NIC `from` the network's addresses for its path.
    pub fn enter(&mut self, plan: &AddressPlan, from: usize, plane: usize, bytes: &mut [u8]) {
        let Ok(headers) = Frame::parse(bytes).map(|frame| frame.headers) else {
            return;
        };
        let Some((srv6, peer)) = headers.srv6.zip(plan.nic_at(headers.ip.dst())) else {
            return;
        };
        let segment = srv6.routing.map(|routing| routing.segment);
        let row = self.row(peer, plane, (srv6.outer.dst, segment));
        let encoding = (self.encodings.entry((peer, segment.is_some()))).or_insert_with(|| {
            let srh = segment.map_or(SrhUse::None, |_| SrhUse::Continuation);
            plan.route(from, peer, MAX_PATHS).encode(srh).ok()
        });
        if let Some(encoding) = encoding {
            let (destination, routing) = encoding.headers(plane, row);
            readdress(bytes, srv6, destination, routing.map(|it| (it.segment, 1)));
        }
    }
}

/// Gives a frame that has crossed the network the design's `address`, as a vector's frames have it.
pub(super) fn leave(address: Ipv6Addr, bytes: &mut [u8]) {
    if let Ok(Some(srv6)) = Frame::parse(bytes).map(|frame| frame.headers.srv6) {
        readdress(bytes, srv6, address, srv6.routing.map(|_| (address, 0)));
    }
}

/// `routing` is the last segment, and the segments that are left.
fn readdress(bytes: &mut [u8], mut srv6: Srv6, to: Ipv6Addr, routing: Option<(Ipv6Addr, u8)>) {
    srv6.outer.dst = to;
    srv6.outer.write(&mut bytes[Eth::LEN..]);
    if let Some((mut old, (segment, left))) = srv6.routing.zip(routing) {
        old.srh.segments_left = left;
        old.srh.write(&mut bytes[SRH_AT..]);
        bytes[SRH_AT + Srh::LEN..][..Srh::SEGMENT_LEN].copy_from_slice(&segment.octets());
    }
}
