//! Fills EV profiles so that their EVs cover the network's planes and paths.

use mrc_fabric::AddressPlan;
use mrc_host::{Ev, GeneratedField, Host};
use mrc_model::Engine;
use mrc_registers::{FieldSource, FieldTarget};
use mrc_wire::EntropyOrder;

use crate::Scenario;
use crate::scenario::file::{Profile, QpTable};

impl Scenario {
    /// QPs that are alike in this share a profile.
    pub(crate) fn profile_key(&self, qp: &QpTable) -> (usize, Profile) {
        (self.evs(qp), qp.profile)
    }

    /// An EV's index fixes its plane, so a profile has gaps where the network lacks a plane.
    pub(crate) fn profile_length(&self, qp: &QpTable) -> usize {
        let (last, planes) = (self.evs(qp) - 1, self.file.network.planes);
        last / planes * self.config().planes + last % planes + 1
    }
}

pub(crate) fn fill<E: Engine>(scenario: &Scenario, host: &mut Host<E>, profile: u8, qp: &QpTable) {
    let (plan, ports) = (scenario.file.network.plan(), scenario.config().planes);
    let length = scenario.profile_length(qp);
    let base = Ev {
        udp_port: 0xc000,
        usid: plan.ev_bits(0, 0),
        ..Ev::default()
    };
    match qp.profile {
        Profile::Explicit => {
            let ev = |index| explicit(&plan, index / ports, index % ports).unwrap_or_default();
            host.set_profile(profile, &Vec::from_iter((0..length).map(ev)));
        }
        Profile::Generated => {
            host.set_generated_profile(profile, length as u16, &base, &fields(&plan))
        }
        Profile::Automatic => host.set_automatic_profile(profile, length as u16, &base),
    }
    for gap in (0..length).filter(|index| index % ports >= plan.planes()) {
        host.deny_ev(profile, gap as u16);
    }
}

fn explicit(plan: &AddressPlan, row: usize, plane: usize) -> Option<Ev> {
    let path = row % plan.paths();
    let entropy = plan.entropy(plane, path, row / plan.paths())?;
    Some(Ev {
        udp_port: entropy.port(EntropyOrder::PortHigh),
        flow_label: entropy.flow_label(EntropyOrder::PortHigh) as u16,
        usid: plan.ev_bits(plane, path),
        segment: 0,
    })
}

/// The layout is that of `docs/network.md`.
fn fields(plan: &AddressPlan) -> [GeneratedField; 6] {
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
        field(Usid, Plane, 72, 4, plan.planes()),
        field(Usid, Row, 64, 8, plan.paths()),
        // A switch reads the top byte of the UDP port. The low byte keeps the EVs apart.
        field(Entropy, Row, 24, 6, plan.paths()),
        field(Entropy, Row, 19, 5, 32),
        field(Entropy, Plane, 16, 3, plan.planes()),
        field(Entropy, Random, 0, 16, 1 << 16),
    ]
}
