//! The rule checker beside each vector, and the waivers that apply to both.

use mrc_checker::{EntropyHalves, Finding, Qp, QpSettings, Vantage};
use mrc_vectors::{Level, Outcome, Profile, QpSetup, Verdict};
use mrc_wire::{Psn, Qpn};

use crate::checker::RuleMonitor;
use crate::profile::Waiver;

/// The checker times a frame from the start of its step, and a design may be a window behind.
const TIMEOUT_IN_RESPONSE_TIMES: u64 = 20;

pub(super) fn monitor(device: &Profile) -> RuleMonitor {
    let timeout_ns = device.response_time.as_nanos() as u64 * TIMEOUT_IN_RESPONSE_TIMES;
    let profile = mrc_checker::Profile {
        udp_ports: vec![device.udp_port],
        entropy: Some(match device.port_in_upper_half {
            true => EntropyHalves::PortHigh,
            false => EntropyHalves::PortLow,
        }),
        response_time: mrc_text::Duration::from_ns(timeout_ns),
        dscp: device.dscp.map(Some),
        ..Default::default()
    };
    RuleMonitor::new(profile, Vantage::Device { ours: false })
}

pub(super) fn qp(qpn: Qpn, qp: &QpSetup, device: &Profile) -> Qp {
    let both = QpSettings {
        pmtu: Some(qp.pmtu.into()),
        mpr: Some(qp.mpr),
        dynamic_mpr: Some(qp.dynamic_mpr),
        ..QpSettings::default()
    };
    Qp {
        qpn,
        peer_qpn: Qpn::new(qp.peer.qpn),
        sq_psn: Psn::new(qp.sq_psn),
        rq_psn: Psn::new(qp.rq_psn),
        sending: QpSettings {
            max_wimm: Some(qp.max_wimm),
            timeout: Some(qp.timeout),
            linear_retries: Some(qp.linear_retries),
            exponential_retries: Some(qp.exponential_retries),
            ..both
        },
        receiving: QpSettings {
            trim_nack: Some(device.trim_nack),
            service_time: Some(qp.service_time),
            ..both
        },
    }
}

/// Adds the checker's violations to `outcome` and applies the waivers. Returns the rule that fails
/// it, if a rule does.
pub(super) fn apply_checker_and_waivers(
    outcome: &mut Outcome,
    violations: &[Finding],
    waivers: &[Waiver],
) -> Option<String> {
    let musts = (outcome.findings.iter()).filter(|it| it.rule.level == Level::Must);
    let broken =
        (musts.map(|it| it.rule.id.as_str())).chain(violations.iter().map(|it| it.rule.id()));
    let has_fault = outcome.verdict == Verdict::Fail && outcome.reason.is_some();

    let mut notes: Vec<String> = outcome.reason.iter().cloned().collect();
    notes.extend(violations.iter().map(|it| format!("rule checker: {it}")));
    let (mut failing, mut is_waived) = (None, false);
    for rule in broken {
        match (waivers.iter()).find(|waiver| waiver.rule.eq_ignore_ascii_case(rule)) {
            Some(Waiver { reason, .. }) => {
                let note = format!("{rule} is waived: {reason}");
                notes.extend((!notes.contains(&note)).then_some(note));
                is_waived = true;
            }
            None => _ = failing.get_or_insert_with(|| rule.to_owned()),
        }
    }
    if failing.is_some() {
        outcome.verdict = Verdict::Fail;
    } else if is_waived && !has_fault {
        outcome.verdict = Verdict::Inconclusive;
    }
    outcome.reason = (!notes.is_empty()).then(|| notes.join("\n  "));
    failing
}
