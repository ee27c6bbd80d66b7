//! What the three switches on a frame's way make of its addresses.

use mrc_wire::{EntropyOrder, Frame, Ip, Part, Srh, Srv6};

use crate::plan::{LOCATOR, USID_BITS, Usid};
use crate::{AddressPlan, NICS};

/// A leaf, a spine and a leaf.
pub(crate) const SWITCHES: u8 = 3;

/// Where a frame goes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Route {
    pub to: usize,
    pub path: usize,
    /// Under SRv6, what the last switch leaves in the headers.
    pub remainder: Option<Remainder>,
}

/// The part of an SRv6 path that is still ahead.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Remainder {
    pub container: u128,
    pub segments_left: u8,
}

impl Remainder {
    /// Removes a switch's own uSID and returns the next. An empty container gives way to the next
    /// of `segments` (MRC 9.3.5).
    fn shift(&mut self, segments: &[u8]) -> Option<Usid> {
        self.container = LOCATOR | ((self.container << 16) & USID_BITS);
        if self.container == LOCATOR {
            self.segments_left = self.segments_left.checked_sub(1)?;
            let start = usize::from(self.segments_left) * Srh::SEGMENT_LEN;
            self.container = u128::from_be_bytes(*segments.get(start..)?.first_chunk()?);
        }
        Usid::first_of(self.container)
    }
}

/// The route of a frame that NIC `from` sends on `plane`; `None` if some switch has none for it.
pub(crate) fn route(plan: &AddressPlan, from: usize, plane: usize, frame: &Frame) -> Option<Route> {
    let headers = &frame.headers;
    let (hops_left, route) = match (&headers.srv6, headers.ip) {
        (Some(srv6), _) => (
            srv6.outer.hop_limit,
            by_usids(plan, from, plane, srv6, frame),
        ),
        (None, Ip::V4(ip)) => (ip.ttl, by_entropy(plan, frame)),
        (None, Ip::V6(ip)) => (ip.hop_limit, by_entropy(plan, frame)),
    };
    let checksum_ok = headers.srv6.is_some() || frame.ipv4_checksum_ok();
    route.filter(|route| route.to != from && hops_left > SWITCHES && checksum_ok)
}

impl AddressPlan {
    /// The path of a frame that NIC `from` sends on `plane`; `None` if it has no route.
    pub fn path_taken(&self, from: usize, plane: usize, frame: &Frame) -> Option<usize> {
        route(self, from, plane, frame).map(|route| route.path)
    }
}

fn by_entropy(plan: &AddressPlan, frame: &Frame) -> Option<Route> {
    Some(Route {
        to: plan.nic_at(frame.headers.ip.dst())?,
        path: plan.path_of(frame.headers.entropy(EntropyOrder::PortHigh)),
        remainder: None,
    })
}

fn by_usids(
    plan: &AddressPlan,
    from: usize,
    plane: usize,
    srv6: &Srv6,
    frame: &Frame,
) -> Option<Route> {
    let segments = &frame.bytes()[frame.layout().range(Part::Segments).unwrap_or_default()];
    let mut ahead = Remainder {
        container: srv6.outer.dst.to_bits(),
        segments_left: srv6.routing.map_or(0, |routing| routing.srh.segments_left),
    };
    let steps = [
        Usid::first_of(ahead.container)?,
        ahead.shift(segments)?,
        ahead.shift(segments)?,
        ahead.shift(segments)?,
    ];
    let [_, Usid::Spine { path, .. }, _, Usid::Port(to)] = steps else {
        return None;
    };
    let wired = [
        Usid::Leaf(from),
        Usid::Spine { plane, path },
        Usid::Leaf(to),
        Usid::Port(to),
    ];
    let ends_here = ahead.container << 48 == 0 && ahead.segments_left == 0;
    (steps == wired && ends_here && path < plan.paths() && to < NICS).then_some(Route {
        to,
        path,
        remainder: Some(ahead),
    })
}
