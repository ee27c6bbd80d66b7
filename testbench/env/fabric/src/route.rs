//! The paths from one NIC to another, as a QP's template and a profile's EVs (SR-6).

use std::net::Ipv6Addr;

use mrc_text::Duration;
use mrc_wire::{Entropy, SegmentRouting};

use crate::switch::first_choice;
use crate::usid::{self, IN_A_CONTAINER, LOCATOR};
use crate::{AddressPlan, Forwarding, Node};

/// What a QP uses a segment routing header for (MRC 9.3.5).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SrhUse {
    /// It sends none.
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
    /// Of the outer destination.
    pub container: u128,
    /// Of the segment, if it is a [`SrhUse::Continuation`].
    pub segment: u128,
}

/// A path that needs more uSIDs than an outer destination holds.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a path from {from} to {to} takes {usids} uSIDs, and an address holds {IN_A_CONTAINER}")]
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
    /// For each path, the steps that the template lacks, each with its place among the 12.
    steps: Vec<Vec<(usize, Node)>>,
}

impl<'a> Route<'a> {
    pub(crate) fn new(plan: &'a AddressPlan, paths: Vec<Vec<Node>>) -> Self {
        Self { plan, paths }
    }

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
        let mut lanes = Vec::from_iter(self.plan.lanes(plane).iter().map(Vec::as_slice));
        let rows = self.paths.iter().cycle().enumerate();
        rows.map_while(move |(row, path)| {
            let first = match path[1] {
                Node::Nic(_) => row,
                switch => switch.number(),
            };
            let all = (first..first + lanes.len()).map(|lane| lane % lanes.len());
            let mut open = all.filter(|&lane| !lanes[lane].is_empty());
            let steering = open.clone().find(|&lane| self.steers(lanes[lane][0], path));
            let lane = steering.or_else(|| open.next())?;
            lanes[lane].split_off_first().copied()
        })
    }

    /// Whether a plain frame with this entropy sets out on a path, or no entropy could see to that.
    fn steers(&self, entropy: Entropy, path: &[Node]) -> bool {
        let (forwarding, is_shortest) = (self.plan.forwarding, path.len() == self.paths[0].len());
        match *path {
            [near, .., far, _] if is_shortest && forwarding == Forwarding::Structured => {
                let choice = first_choice(forwarding, entropy);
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
        let mut steps = placed.collect::<Result<Vec<_>, _>>()?;
        let mut shared = steps[0].clone();
        // A spine's uSID names its plane, and so belongs to the EV.
        shared.retain(|step| {
            !matches!(step.1, Node::Spine(_)) && steps.iter().all(|path| path.contains(step))
        });
        for path in &mut steps {
            path.retain(|step| !shared.contains(step));
        }
        let mut template = bits(&shared, 0);
        template.container |= LOCATOR;
        if srh == SrhUse::Continuation {
            template.segment |= LOCATOR;
        }
        Ok(Encoding {
            srh,
            template,
            steps,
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
        bits(&self.steps[row % self.steps.len()], plane)
    }

    /// The outer destination and the SRH that come of that EV.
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

/// Gives each step its place: the container's six, then the segment's.
fn place(path: &[Node], srh: SrhUse) -> Result<Vec<(usize, Node)>, PathTooLong> {
    let usids = path.len();
    let in_container = match srh {
        SrhUse::Continuation => (usids - 2).clamp(1, IN_A_CONTAINER),
        _ if usids <= IN_A_CONTAINER => usids,
        _ => {
            let (from, to) = (path[0], path[usids - 1]);
            return Err(PathTooLong { from, to, usids });
        }
    };
    let places = (0..in_container).chain(IN_A_CONTAINER..);
    Ok(places.zip(path.iter().copied()).collect())
}

fn bits(steps: &[(usize, Node)], plane: usize) -> Usids {
    let mut usids = Usids::default();
    for &(place, node) in steps {
        match place.checked_sub(IN_A_CONTAINER) {
            None => usids.container |= usid::placed(node, plane, place),
            Some(place) => usids.segment |= usid::placed(node, plane, place),
        }
    }
    usids
}
