//! Gives the rule checker what passed a toy's ports.

use mrc_checker::{
    CapturedFrame, Checker, Direction, HostEvent, Profile, Qp, QpSettings, Report, Trace, Vantage,
};
use mrc_vectors::Envelope;
use mrc_wire::{Psn, Qpn};

use super::Toy;

/// One entry of a toy's trace.
pub enum Traced {
    Frame(Direction, Vec<u8>),
    Host(HostEvent),
}

impl Toy {
    /// The rule checker's report on all that the toy has shown so far.
    pub fn check_rules(&mut self) -> Report {
        let (mut checker, qpn) = (self.checker(), Qpn::new(self.qp().local.qpn));
        self.trace.sort_by_key(|(time, _)| *time);
        let shown = self.trace.iter().filter(|(time, _)| *time <= self.now);
        for ((time, entry), number) in shown.zip(1..) {
            match entry {
                Traced::Host(event) => checker.host(qpn, *event),
                Traced::Frame(direction, bytes) => {
                    let frame = CapturedFrame {
                        time: *time,
                        direction: Some(*direction),
                        ..CapturedFrame::new(number, bytes)
                    };
                    checker.frame(&frame).unwrap();
                }
            }
        }
        checker.report_at(self.now)
    }

    fn checker(&self) -> Checker {
        // The last frame of a burst also waits for those ahead of it.
        let profile = Profile {
            response_time: Some(2 * self.profile.vector_response_time()),
            dscp: self.profile.code_points().map(Some),
            ..self.profile.clone()
        };
        let trace = Trace {
            vantage: Vantage::Device { ours: false },
            complete: true,
            ..Trace::default()
        };
        let qp = self.qp();
        let settings = |max_wimm, trim_nack| QpSettings {
            pmtu: Some(qp.pmtu.into()),
            mpr: Some(qp.mpr),
            dynamic_mpr: Some(qp.dynamic_mpr),
            max_wimm: Some(max_wimm),
            timeout: Some(qp.timeout),
            linear_retries: Some(qp.linear_retries),
            exponential_retries: Some(qp.exponential_retries),
            trim_nack: Some(trim_nack),
            service_time: Some(qp.service_time),
            ..QpSettings::default()
        };
        let declared = Qp {
            qpn: Qpn::new(qp.local.qpn),
            peer_qpn: Qpn::new(qp.peer.qpn),
            sq_psn: Psn::new(qp.sq_psn),
            rq_psn: Psn::new(qp.rq_psn),
            sending: settings(qp.max_wimm, qp.peer_trim_nack),
            receiving: settings(qp.max_wimm_dest, self.profile.trim_nack),
        };
        let peer = match qp.envelope {
            Envelope::Ipv4 => qp.peer.ipv4.into(),
            _ => qp.peer.ipv6.into(),
        };
        let mut checker = Checker::new(profile, trace);
        checker.connect(&declared).unwrap();
        checker.set_peer(declared.qpn, peer);
        checker
    }
}
