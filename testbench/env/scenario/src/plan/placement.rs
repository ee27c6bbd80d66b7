//! The NICs that a scenario uses, and the place of each QP on them.
//!
//! A NIC that has work has a *host*, which is known by its index in [`Placement::hosts`]. A
//! *connection* is two QPs; its *side* 0 is on the NIC of the lower number. A *transfer* is all
//! that one flow sends from one NIC to another.

use mrc_fabric::Usids;

use crate::file::qp::Profile;

/// Where every QP of the flows is.
#[derive(Debug, Default)]
pub(crate) struct Placement {
    /// The hosts, in order of NIC. In the `pair` topology, both NICs always have one.
    pub hosts: Vec<HostPlan>,
    /// The connections, in order of flow.
    pub connections: Vec<ConnectionPlan>,
    pub transfers: Vec<Transfer>,
    /// For each flow, how many connections it has between each two NICs that it joins.
    pub qps: Vec<usize>,
}

/// What one NIC's driver sets up.
#[derive(Debug)]
pub(crate) struct HostPlan {
    pub nic: usize,
    /// For each QP slot, the end of a connection that is in it.
    pub slots: Vec<Side>,
    /// The NIC's EV profiles, each with one of the QPs that use it.
    pub profiles: Vec<(ProfilePlan, Side)>,
    /// How many protection domains the NIC's QPs are in; at least 1.
    pub domains: u16,
    /// A flow's fault needs a region here that is in none of those domains.
    pub has_foreign_region: bool,
}

/// One end of a connection, or the direction in which that end sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Side {
    pub connection: usize,
    pub side: usize,
}

impl Side {
    pub fn peer(self) -> Self {
        let side = 1 - self.side;
        Self { side, ..self }
    }
}

/// Where a connection's QPs are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ConnectionPlan {
    pub flow: usize,
    pub ends: [End; 2],
    /// The side that the flow is from, and whose messages have its `fault`.
    pub initiator: usize,
}

/// Where the QP at one end of a connection is, and what it uses.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct End {
    pub nic: usize,
    pub host_index: usize,
    pub slot: usize,
    pub profile: u8,
    pub domain: u16,
    /// The index of the transfer that this end sends; `None` if it only receives.
    pub transfer: Option<usize>,
    /// In a ring all-reduce, the end that passes on what this one receives.
    pub ring_next: Option<Side>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub flow: usize,
    pub from: usize,
    pub to: usize,
}

impl Placement {
    pub fn end(&self, Side { connection, side }: Side) -> &End {
        &self.connections[connection].ends[side]
    }

    pub fn host_index_of(&self, nic: usize) -> Option<usize> {
        self.hosts.binary_search_by_key(&nic, |host| host.nic).ok()
    }

    /// The host index of NIC `only`, or every host index if `only` is `None`.
    pub fn host_indices(&self, only: Option<usize>) -> impl Iterator<Item = usize> {
        (0..self.hosts.len())
            .filter(move |&host_index| only.is_none_or(|nic| nic == self.hosts[host_index].nic))
    }

    pub fn profile_of(&self, end: &End) -> &ProfilePlan {
        &self.hosts[end.host_index].profiles[usize::from(end.profile)].0
    }
}

/// What an EV profile holds. QPs whose profile plans are equal share one profile.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ProfilePlan {
    pub evs: usize,
    pub kind: Profile,
    /// For each path within a plane, the SRv6 bits of its EV in plane 0.
    pub rows: Vec<Usids>,
}
