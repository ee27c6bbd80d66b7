//! Plans EV profiles whose EVs cover the planes and paths to a peer.

use mrc_fabric::{Encoding, Node, PathTooLong, Route, SrhUse};
use mrc_text::Error;

use super::Plan;
use super::keys::KeyChecker;
use super::placement::{ProfilePlan, Side};
use crate::file::qp::{Envelope, Profile, QpTable};

impl Plan {
    /// As many paths as the QP's EVs can cover.
    fn route(&self, qp: &QpTable, from: usize, to: usize) -> Route<'_> {
        let evs = qp.evs.unwrap_or(self.max_evs());
        self.addresses
            .route(from, to, evs.div_ceil(self.addresses.planes()))
    }

    /// The paths on which one end of a connection sends.
    pub(crate) fn paths_of(&self, side: Side) -> (Route<'_>, Encoding) {
        let qp = &self.file.flow[self.placement.connections[side.connection].flow].qp;
        let route = self.route(
            qp,
            self.placement.end(side).nic,
            self.placement.end(side.peer()).nic,
        );
        let encoding = encode(&route, qp).expect("planning has refused a path that is too long");
        (route, encoding)
    }
}

/// A plain frame carries no uSIDs, so the length of its path is no hindrance.
fn encode(route: &Route<'_>, qp: &QpTable) -> Result<Encoding, PathTooLong> {
    match qp.envelope {
        Envelope::Ipv4 | Envelope::Ipv6 => {
            (route.encode(SrhUse::None)).or_else(|_| route.encode(SrhUse::Continuation))
        }
        Envelope::Srv6 => route.encode(SrhUse::None),
        Envelope::Srv6Srh => route.encode(SrhUse::Continuation),
        Envelope::Srv6SrhCopy => route.encode(SrhUse::DebugCopy),
    }
}

impl ProfilePlan {
    /// The profile of a QP on NIC `from` whose peer is on NIC `to`. Errors point into its flow's
    /// `keys`.
    pub fn new(
        plan: &Plan,
        qp: &QpTable,
        from: usize,
        to: usize,
        keys: &KeyChecker<'_>,
    ) -> Result<Self, Error> {
        let route = plan.route(qp, from, to);
        let encoding = encode(&route, qp).map_err(|cause| {
            keys.error(
                "qp.envelope",
                format_args!("must be srv6-srh or plain: {cause}"),
            )
        })?;
        let paths = route.paths();
        let is_regular = |(row, path): (usize, &Vec<Node>)| match path[1..] {
            [Node::Spine(spine), _, _] => spine == row,
            _ => path.len() == 2,
        };
        let (planes, spines) = (plan.addresses.planes(), plan.addresses.size().spines);
        let evs = qp.evs.unwrap_or(planes * paths.len());
        let wraps_early = paths[0].len() > 2 && paths.len() < spines.min(evs.div_ceil(planes));
        let can_generate = !wraps_early && paths.iter().enumerate().all(is_regular);
        let cause = format_args!(
            "is generated, but NIC {from}'s paths to NIC {to} are not over spines 0, 1 and so on"
        );
        keys.require(
            can_generate || qp.profile != Profile::Generated,
            "qp.profile",
            cause,
        )?;
        Ok(Self {
            evs,
            kind: qp.profile,
            rows: (0..paths.len())
                .map(|row| encoding.ev_bits(0, row))
                .collect(),
        })
    }

    /// The profile's entries. An EV's index fixes its plane, so there are gaps where the network
    /// lacks a plane.
    pub fn length(&self, plan: &Plan) -> usize {
        let (last, planes) = (self.evs - 1, plan.addresses.planes());
        last / planes * plan.config().planes + last % planes + 1
    }
}
