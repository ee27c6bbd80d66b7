//! Writes the planned EV profiles to a NIC, through its driver.

use mrc_fabric::Usids;
use mrc_host::{Ev, GeneratedField, Host};
use mrc_model::Engine;
use mrc_registers::{FieldSource, FieldTarget};
use mrc_wire::{Entropy, EntropyOrder};

use crate::file::qp::Profile;
use crate::plan::Plan;
use crate::plan::placement::{HostPlan, ProfilePlan, Side};

/// The field of a generated entropy that names the path has 6 bits.
const MAX_GENERATED_PATHS: usize = 64;
/// Queues the register writes that fill each of a NIC's profiles.
pub(crate) fn fill_profiles<E: Engine>(plan: &Plan, host_plan: &HostPlan, host: &mut Host<E>) {
    for (profile, (profile_plan, user)) in host_plan.profiles.iter().enumerate() {
        fill_profile(plan, profile_plan, host, profile as u8, *user);
    }
}

/// `user` is any QP that has the profile.
fn fill_profile<E: Engine>(
    plan: &Plan,
    contents: &ProfilePlan,
    host: &mut Host<E>,
    profile: u8,
    user: Side,
) {
    let (route, encoding) = &plan.paths_of(user);
    let (planes, ports) = (plan.addresses.planes(), plan.config().planes);
    let length = contents.length(plan);
    let base = Ev {
        udp_port: 0xc000,
        usid: contents.rows[0].container,
        ..Ev::default()
    };
    match contents.kind {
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
            let paths = plan.addresses.size().spines.clamp(1, MAX_GENERATED_PATHS);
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

fn explicit(entropy: Entropy, bits: Usids) -> Ev {
    Ev {
        udp_port: entropy.port(EntropyOrder::PortHigh),
        flow_label: entropy.flow_label(EntropyOrder::PortHigh) as u16,
        usid: bits.container,
        segment: bits.segment,
    }
}

/// The fields of a generated profile, laid out as in `docs/reference/network.md`.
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
