//! Gives the network the design's planes, and the models its conventions on the wire.

use std::collections::BTreeSet;

use mrc_fabric::{Forwarding, LinkRule, Network};
use mrc_profile::{Capability, EntropyHalves, Profile};
use mrc_text::{Duration, Probability};

use super::notes::Notes;
use crate::file::root::ScenarioFile;
use crate::plan::Plan;
use crate::preset::Preset;

/// The design gets no credits, so its MACs must hold whatever it sends at once.
const MAC_FRAMES: usize = 65_536;

pub(super) fn fit(
    file: &mut ScenarioFile,
    nic: usize,
    preset: Preset,
    profile: &Profile,
    notes: &mut Notes,
) {
    let (network, ports) = (&mut file.network, usize::from(profile.planes));
    let (before, planes) = (network.planes, ports.min(preset.config().planes));
    if planes < ports {
        notes.add(format!(
            "the design's {ports} ports share the {planes} planes that {preset} has"
        ));
    }
    if planes != before && before != preset.config().planes {
        notes.add(format!(
            "`planes` is {planes}, as in the profile, not {before}"
        ));
    }
    network.planes = planes;
    if planes < before {
        fold_planes(network, notes);
    }
    if !profile.has(Capability::LinkControl) && network.port_down.iter().any(|it| it.nic == nic) {
        notes.add("the design is not told when its ports go down: it lacks `link-control`");
    }
    if !profile.envelopes.contains(&mrc_verbs::Envelope::Ipv6) {
        let why = "the design lacks the envelope ipv6";
        notes.set("decapsulate", &mut network.decapsulate, false, why);
    }
    network.mac_frames = MAC_FRAMES;
    let (ours, theirs) = (&mut network.dscp, profile.code_points());
    (ours.trimmable, ours.retransmission) = (theirs.trimmable, theirs.trimmable_retx);
    (ours.trimmed, ours.trimmed_last_hop) = (theirs.trimmed, theirs.trimmed_lasthop);
    ours.control = theirs.control;

    // A `set_up` has one Ethernet address for each end.
    file.nic.port_macs = false;
    file.nic.entropy_swap = profile.entropy == Some(EntropyHalves::PortLow);
    file.nic.ports_from_zero = profile.ports_from_zero;
    if !profile.has(Capability::EndpointResponses) {
        let (period, why) = (
            &mut file.nic.port_status_period,
            "the design answers no endpoint request",
        );
        notes.set("port_status_period", period, Duration(0), why);
    }
}

/// The settings of the models that no key of a scenario reaches.
pub(super) fn share_wire_settings(plan: &mut Plan, profile: &Profile) {
    let defaults = &mut plan.nic_defaults;
    defaults.udp_port = profile.udp_port();
    defaults.control_pkey = Some(profile.control_pkey);
    defaults.dscp_no_trim = profile.code_points().no_trim;
}

/// Structured forwarding reads bits of the UDP port that a design's own EVs need not vary.
pub(super) fn hash_if(has_plain_frames: bool, network: &mut Network, notes: &mut Notes) {
    if has_plain_frames {
        let why = "switches hash the design's own EVs";
        notes.set("forwarding", &mut network.forwarding, Forwarding::Ecmp, why);
    }
}

/// Moves each rule and outage to the planes that are left.
fn fold_planes(network: &mut Network, notes: &mut Notes) {
    let count = network.planes;
    let named = (network.path.iter_mut().chain(&mut network.last_hop))
        .chain(&mut network.switch)
        .filter_map(|rule| rule.planes.as_mut());
    let mut has_moved = false;
    let mut fold = |plane: usize| {
        has_moved |= plane >= count;
        plane % count
    };
    for planes in named {
        *planes = Vec::from_iter(BTreeSet::from_iter(planes.iter().map(|&it| fold(it))));
    }
    (network.port_down.iter_mut()).for_each(|outage| outage.plane = fold(outage.plane));
    if has_moved {
        notes.add(format!("rules and outages count planes modulo {count}"));
    }

    let rules = (network.path.iter().chain(&network.last_hop)).chain(&network.switch);
    let cut = rules.filter(|it| cuts_planes_for_ever(it));
    let down = network.port_down.iter().filter(|it| it.until.is_none());
    let dead = cut.flat_map(|it| it.planes.iter().flatten().copied());
    if BTreeSet::from_iter(dead.chain(down.map(|it| it.plane))).len() == count {
        for rules in [
            &mut network.path,
            &mut network.last_hop,
            &mut network.switch,
        ] {
            rules.retain(|it| !cuts_planes_for_ever(it));
        }
        network.port_down.retain(|it| it.until.is_some());
        notes.add("failures of whole planes that never end are left out: no plane would be left");
    }
}

fn cuts_planes_for_ever(rule: &LinkRule) -> bool {
    let chances = [
        rule.loss,
        rule.data_loss,
        rule.feedback_loss,
        rule.trim,
        rule.corrupt,
        rule.corrupt_silently,
    ];
    let is_total = rule.failed == Some(true) || chances.contains(&Some(Probability::ALWAYS));
    let is_partial = rule.paths.is_some() || rule.between.is_some() || rule.name.is_some();
    is_total && !is_partial && rule.until.is_none() && rule.planes.is_some()
}
