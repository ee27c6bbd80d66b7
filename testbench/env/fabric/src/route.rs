//! The paths from one NIC to another, as a QP's template and a profile's EVs (SR-6).

use std::net::Ipv6Addr;

use mrc_text::Duration;
use mrc_wire::{Entropy, SegmentRouting};

use crate::plan::uplink_choice;
use crate::usid::{self, LOCATOR, PER_CONTAINER};
use crate::{AddressPlan, Forwarding, Node};

/// What a QP uses a segment routing header for (MRC 9.3.5).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SrhUse {
    /// The QP sends no SRH.
    #[default]
    None,
    /// The segment holds the end of the path: the last leaf, the port, and all that does not fit
    /// in the outer destination.
    Continuation,
    /// The segment is a copy of the outer destination as it was sent.
    DebugCopy,
}

/// An outer destination and an SRH segment, or some of their bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Usids {
    /// The bits of the outer destination.
    pub container: u128,
    /// The bits of the SRH segment, under [`SrhUse::Continuation`].
    pub segment: u128,
}

/// A path that needs more uSIDs than an outer destination holds.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a path from {from} to {to} takes {usids} uSIDs, and an address holds {PER_CONTAINER}")]
pub struct PathTooLong {
    from: Node,
    to: Node,
    usids: usize,
}

/// The paths from one NIC to another, alike in every plane. It comes from [`AddressPlan::route`].
///
/// A profile's *rows* take the paths in turn, and start again when they run out.
#[derive(Clone, Debug)]
pub struct Route<'a> {
    plan: &'a AddressPlan,
    paths: Vec<Vec<Node>>,
}

/// A [`Route`] in SRv6 headers. The NIC ORs an EV's bits into its QP's template.
#[derive(Clone, Debug)]
pub struct Encoding {
    srh: SrhUse,
    template: Usids,
    /// For each path, the hops that the template lacks, each with its uSID position, 0 to 11.
    hops: Vec<Vec<(usize, Node)>>,
}

impl AddressPlan {
    /// At least one and up to `limit` paths in each plane from NIC `from` to NIC `to`.
    ///
    /// # Panics
    /// If either NIC does not exist.
    pub fn route(&self, from: usize, to: usize, limit: usize) -> Route<'_> {
        assert!(from.max(to) < self.size().nics(), "there is no such NIC");
        let mut paths = match [from, to].map(|nic| self.size().leaf_of(nic)) {
            [near, far] if near == far => vec![vec![Node::Leaf(near)]],
            [_, far] => self.wiring.paths(from, far, limit.max(1)),
        };
        paths.iter_mut().for_each(|path| path.push(Node::Nic(to)));
        Route { plan: self, paths }
    }
}

impl Route<'_> {
    /// Each path's switches and then the NIC, shortest first.
    pub fn paths(&self) -> &[Vec<Node>] {
        &self.paths
    }

    /// The round trip of a request and its reply, of these lengths, on the shortest path. It leaves
    /// out all that [`AddressPlan::round_trip`] does.
    pub fn round_trip(&self, request_len: usize, reply_len: usize) -> Duration {
        (self.plan).round_trip_over(self.paths[0].len(), request_len, reply_len)
    }

    /// The entropy of each row in a plane, in [`mrc_wire::EntropyOrder::PortHigh`].
    ///
    /// No two share a UDP port, so they stay distinct over IPv4, and they end when the plane's ports
    /// do. In a pair, or with structured forwarding and up to 64 links on a leaf, each steers a plain
    /// frame onto the first link of the row's path, if that is a shortest one.
    pub fn entropies(&self, plane: usize) -> impl Iterator<Item = Entropy> {
        let mut groups = Vec::from_iter(self.plan.entropy_groups(plane).iter().map(Vec::as_slice));
        let rows = self.paths.iter().cycle().enumerate();
        rows.map_while(move |(row, path)| {
            let first = match path[1] {
                Node::Nic(_) => row,
                switch => switch.number(),
            };
            let all = (first..first + groups.len()).map(|group| group % groups.len());
            let mut open = all.filter(|&group| !groups[group].is_empty());
            let steering = open
                .clone()
                .find(|&group| self.steers(groups[group][0], path));
            let group = steering.or_else(|| open.next())?;
            groups[group].split_off_first().copied()
        })
    }

    /// False only if `entropy` sends a plain frame off `path` where another entropy need not.
    fn steers(&self, entropy: Entropy, path: &[Node]) -> bool {
        let (forwarding, is_shortest) = (self.plan.forwarding, path.len() == self.paths[0].len());
        match *path {
            [near, .., far, _] if is_shortest && forwarding == Forwarding::Structured => {
                let choice = uplink_choice(forwarding, entropy);
                self.plan.wiring.next_hop(near, far.number(), choice) == path[1]
            }
            _ => true,
        }
    }

    /// Splits the paths into a template and the bits of each EV.
    ///
    /// The template takes each leaf and port that has the same place on all paths. What is left
    /// is often the same for many peers, which can then share a profile.
    pub fn encode(&self, srh: SrhUse) -> Result<Encoding, PathTooLong> {
        let placed = self.paths.iter().map(|path| place(path, srh));
        let mut hops = placed.collect::<Result<Vec<_>, _>>()?;
        let mut shared = hops[0].clone();
        // A spine's uSID names its plane, and so belongs to the EV.
        shared.retain(|hop| {
            !matches!(hop.1, Node::Spine(_)) && hops.iter().all(|path| path.contains(hop))
        });
        for path in &mut hops {
            path.retain(|hop| !shared.contains(hop));
        }
        let mut template = bits(&shared, 0);
        template.container |= LOCATOR;
        if srh == SrhUse::Continuation {
            template.segment |= LOCATOR;
        }
        Ok(Encoding {
            srh,
            template,
            hops,
        })
    }
}

impl Encoding {
    /// The bits that are the same for all of a QP's packets.
    pub fn template(&self) -> Usids {
        self.template
    }

    /// What the EV of a plane and row adds to the template.
    pub fn ev_bits(&self, plane: usize, row: usize) -> Usids {
        bits(&self.hops[row % self.hops.len()], plane)
    }

    /// The outer destination and the SRH of the EV in this plane and row.
    pub fn headers(&self, plane: usize, row: usize) -> (Ipv6Addr, Option<SegmentRouting>) {
        let ev = self.ev_bits(plane, row);
        let destination = (self.template.container | ev.container).into();
        let segment = (self.template.segment | ev.segment).into();
        let routing = match self.srh {
            SrhUse::None => None,
            SrhUse::Continuation => Some(SegmentRouting::new(segment, 1)),
            SrhUse::DebugCopy => Some(SegmentRouting::new(destination, 0)),
        };
        (destination, routing)
    }
}

/// Gives each hop its uSID position: 0 to 5 in the container, then from 6 in the segment.
fn place(path: &[Node], srh: SrhUse) -> Result<Vec<(usize, Node)>, PathTooLong> {
    let usids = path.len();
    let in_container = match srh {
        SrhUse::Continuation => (usids - 2).clamp(1, PER_CONTAINER),
        _ if usids <= PER_CONTAINER => usids,
        _ => {
            let (from, to) = (path[0], path[usids - 1]);
            return Err(PathTooLong { from, to, usids });
        }
    };
    let places = (0..in_container).chain(PER_CONTAINER..);
    Ok(places.zip(path.iter().copied()).collect())
}

fn bits(hops: &[(usize, Node)], plane: usize) -> Usids {
    let mut usids = Usids::default();
    for &(place, node) in hops {
        match place.checked_sub(PER_CONTAINER) {
            None => usids.container |= usid::placed(node, plane, place),
            Some(place) => usids.segment |= usid::placed(node, plane, place),
        }
    }
    usids
}
