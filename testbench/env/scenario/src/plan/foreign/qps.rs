//! Keeps the settings of the design's connections within its profile.

use mrc_profile::Profile;
use mrc_text::Error;

use super::notes::Notes;
use crate::file::qp::{self, EndTable, Envelope, QpTable};
use crate::plan::Plan;
use crate::preset::Preset;

/// The envelopes that a design can have, in the order in which one is chosen for it.
const ENVELOPES: [(Envelope, mrc_verbs::Envelope); 4] = [
    (Envelope::Srv6, mrc_verbs::Envelope::Srv6),
    (Envelope::Srv6Srh, mrc_verbs::Envelope::Srv6Srh),
    (Envelope::Ipv6, mrc_verbs::Envelope::Ipv6),
    (Envelope::Ipv4, mrc_verbs::Envelope::Ipv4),
];
/// The shortest ACK timeout, in the design's response times. Vectors use the same.
const TIMEOUT_IN_RESPONSE_TIMES: u128 = 4;
const MAX_TIMEOUT: u8 = 24;

impl Envelope {
    /// The envelope as a profile names it, if one can.
    pub fn in_profiles(self) -> Option<mrc_verbs::Envelope> {
        ENVELOPES.iter().find(|it| it.0 == self).map(|it| it.1)
    }
}

pub(super) fn fit_to_planes(qp: &mut QpTable, planes: usize, preset: Preset, notes: &mut Notes) {
    let max = preset.config().evs / preset.config().planes * planes;
    let evs = qp.evs.map(|evs| evs.min(max));
    notes.set("evs", &mut qp.evs, evs, "there are fewer planes");
}

pub(super) fn fit(
    qp: &mut QpTable,
    preset: Preset,
    profile: &Profile,
    notes: &mut Notes,
) -> Result<(), Error> {
    let is_listed = |envelope: &Envelope| {
        (envelope.in_profiles()).is_some_and(|it| profile.envelopes.contains(&it))
    };
    let mut choices = [qp.envelope].into_iter().chain(ENVELOPES.map(|it| it.0));
    let envelope = choices.find(is_listed);
    let envelope = envelope.ok_or_else(|| Error::new("the profile lists no envelope"))?;
    if envelope != qp.envelope {
        qp.profile = qp::Profile::Explicit;
    }
    let lacks = "the profile does not allow it";
    notes.set("envelope", &mut qp.envelope, envelope, lacks);
    if !profile.dynamic_mpr {
        notes.set("dynamic_mpr", &mut qp.dynamic_mpr, false, lacks);
    }
    if !profile.service_time {
        notes.set("service_time", &mut qp.service_time, false, lacks);
    }
    if !profile.trim_nack {
        notes.add("what is sent to the design is never trimmed: it lacks `trim_nack`");
    }

    let config = preset.config();
    let mut limit = |name, key: &mut Option<usize>, max: usize| {
        let given = key.get_or_insert(max);
        notes.set(name, given, max.min(*given), lacks);
    };
    limit(
        "window",
        &mut qp.window,
        widest_window(profile).min(config.window),
    );
    let immediates = usize::from(profile.max_wimm).clamp(1, config.immediates);
    limit("max_wimm", &mut qp.max_wimm, immediates);
    let why = "the design has one window for both directions";
    notes.set("receive_window", &mut qp.receive_window, None, why);

    qp.first_msn = profile.fixed_first_msn.unwrap_or(qp.first_msn);
    qp.first_rqmsn = profile.fixed_first_rqmsn.unwrap_or(qp.first_rqmsn);
    for (name, end) in [("sender", &mut qp.sender), ("receiver", &mut qp.receiver)] {
        notes.set(
            name,
            end,
            EndTable::default(),
            "both ends follow the profile",
        );
    }
    Ok(())
}

pub(super) fn widest_window(profile: &Profile) -> usize {
    128 * usize::from(profile.max_mpr)
}

/// Makes a flow's ACK timeout outlast the design's own delays. With no credits to wait for, its
/// timers also run while its frames are in the MACs.
pub(super) fn fit_timeout(plan: &mut Plan, flow: usize, profile: &Profile, notes: &mut Notes) {
    let (table, qps) = (&plan.file.flow[flow], plan.placement.qps[flow]);
    let posted = plan.depth(table, qps) as u64 * table.mean_message();
    let in_flight = posted.min(plan.cwnd(&table.qp).max(table.longest_message()));
    let in_macs = plan.line_rate().time_for(in_flight * qps as u64);
    let network_ns = u128::from(plan.round_trip().ps() + in_macs.ps()) / 1000;
    let response_ns = profile.vector_response_time().as_nanos();
    let needed_ns = (network_ns + response_ns).max(TIMEOUT_IN_RESPONSE_TIMES * response_ns);
    let least = (0..MAX_TIMEOUT).find(|&timeout| 1024 << timeout >= needed_ns);
    let timeout = (plan.timeout(&plan.file.flow[flow].qp)).max(least.unwrap_or(MAX_TIMEOUT));
    let given = plan.file.flow[flow].qp.timeout.get_or_insert(timeout);
    notes.set(
        "timeout",
        given,
        timeout,
        "it must outlast the design's own delays",
    );
}
