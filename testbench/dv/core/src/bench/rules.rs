//! The rule checker beside a bench that takes steps.

use mrc_checker::{EntropyHalves, Qp, QpSettings, Vantage};
use mrc_vectors::{Profile, QpSetup};
use mrc_wire::{Psn, Qpn};

use crate::checker::RuleMonitor;

/// The checker times a frame from the start of its step, and a design may be a window behind.
const TIMEOUT_IN_RESPONSE_TIMES: u32 = 20;

pub(super) fn monitor(device: &Profile) -> RuleMonitor {
    // Steps are made with a default for each absent key, so the checker may count on those.
    let profile = Profile {
        udp_ports: vec![device.udp_port()],
        entropy: device.entropy.or(Some(EntropyHalves::PortHigh)),
        response_time: Some(device.vector_response_time() * TIMEOUT_IN_RESPONSE_TIMES),
        dscp: device.code_points().map(Some),
        qp: QpSettings::default(),
        ..device.clone()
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
