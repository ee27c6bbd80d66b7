//! Fills EV profiles so that their EVs cover the planes and paths to a peer.

use mrc_fabric::{Encoding, Node, PathTooLong, Route, SrhUse, Usids};
use mrc_host::{Ev, GeneratedField, Host};
use mrc_model::Engine;
use mrc_registers::{FieldSource, FieldTarget};
use mrc_text::Error;
use mrc_wire::{Entropy, EntropyOrder};

use crate::Scenario;
use crate::scenario::check::Keys;
use crate::scenario::file::{Envelope, Profile, QpTable};
use crate::scenario::roster::{Seat, Side};

/// The field of a generated entropy that names the path has 6 bits.
const MOST_GENERATED_PATHS: usize = 64;

/// What an EV profile holds. QPs whose plans are equal share one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ProfilePlan {
    evs: usize,
    kind: Profile,
    /// The EV bits of each row, in plane 0.
    rows: Vec<Usids>,
}

impl Scenario {
    /// As many paths as the QP's EVs can cover.
    fn route(&self, qp: &QpTable, from: usize, to: usize) -> Route<'_> {
        let evs = qp.evs.unwrap_or(self.most_evs());
        self.plan.route(from, to, evs.div_ceil(self.plan.planes()))
    }

    /// The paths on which one end of a connection sends.
    pub(crate) fn paths_of(&self, side: Side) -> (Route<'_>, Encoding) {
        let qp = &self.file.flow[self.roster.connections[side.connection].flow].qp;
        let route = self.route(
            qp,
            self.roster.end(side).nic,
            self.roster.end(side.peer()).nic,
        );
        let encoding = encode(&route, qp).expect("the roster has refused a path that is too long");
        (route, encoding)
    }
}

/// Queues the register writes that fill each of a NIC's profiles.
pub(crate) fn fill<E: Engine>(scenario: &Scenario, seat: &Seat, host: &mut Host<E>) {
    for (profile, (plan, user)) in seat.profiles.iter().enumerate() {
        plan.fill(scenario, host, profile as u8, *user);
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
    /// For a QP of NIC `from` whose peer is on NIC `to`. `keys` is its flow.
    pub fn new(
        scenario: &Scenario,
        qp: &QpTable,
        from: usize,
        to: usize,
        keys: &Keys<'_>,
    ) -> Result<Self, Error> {
        let route = scenario.route(qp, from, to);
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
        let (planes, spines) = (scenario.plan.planes(), scenario.plan.size().spines);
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

    /// An EV's index fixes its plane, so a profile has gaps where the network lacks a plane.
    pub fn length(&self, scenario: &Scenario) -> usize {
        let (last, planes) = (self.evs - 1, scenario.plan.planes());
        last / planes * scenario.config().planes + last % planes + 1
    }

    /// `user` is any QP that has the profile.
    fn fill<E: Engine>(&self, scenario: &Scenario, host: &mut Host<E>, profile: u8, user: Side) {
        let (route, encoding) = &scenario.paths_of(user);
        let (planes, ports) = (scenario.plan.planes(), scenario.config().planes);
        let length = self.length(scenario);
        let base = Ev {
            udp_port: 0xc000,
            usid: self.rows[0].container,
            ..Ev::default()
        };
        match self.kind {
            Profile::Explicit => {
                let mut evs = vec![Ev::default(); length];
                for plane in 0..planes {
                    let own = evs.iter_mut().skip(plane).step_by(ports).enumerate();
                    for ((row, ev), entropy) in own.zip(route.entropies(plane)) {
                        *ev = explicit(entropy, encoding.ev_bits(plane, row));
                    }
                }
                host.set_profile(profile, &evs);
            }
            Profile::Generated => {
                let paths = scenario.plan.size().spines.clamp(1, MOST_GENERATED_PATHS);
                let mut fields = fields(planes, paths).to_vec();
                // A peer on the same leaf is reached by no spine.
                fields.retain(|field| field.target != FieldTarget::Usid || base.usid != 0);
                host.set_generated_profile(profile, length as u16, &base, &fields)
            }
            Profile::Automatic => host.set_automatic_profile(profile, length as u16, &base),
        }
        for gap in (0..length).filter(|index| index % ports >= planes) {
            host.deny_ev(profile, gap as u16);
        }
    }
}

fn explicit(entropy: Entropy, bits: Usids) -> Ev {
    Ev {
        udp_port: entropy.port(EntropyOrder::PortHigh),
        flow_label: entropy.flow_label(EntropyOrder::PortHigh) as u16,
        usid: bits.container,
        segment: bits.segment,
    }
}

/// The layout is that of `docs/reference/network.md`.
fn fields(planes: usize, paths: usize) -> [GeneratedField; 6] {
    use FieldSource::{Plane, Random, Row};
    use FieldTarget::{Entropy, Usid};

    let field = |target, source, shift, width, values: usize| GeneratedField {
        target,
        source,
        shift,
        width,
        min: 0,
        max: (values - 1) as u16,
    };
    [
        field(Usid, Plane, 72, 4, planes),
        field(Usid, Row, 64, 8, paths),
        // A switch reads the top byte of the UDP port. The low byte keeps the EVs apart.
        field(Entropy, Row, 24, 6, paths),
        field(Entropy, Row, 19, 5, 32),
        field(Entropy, Plane, 16, 3, planes),
        field(Entropy, Random, 0, 16, 1 << 16),
    ]
}
