//! Connects the rule checker to a NIC's ports.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::{Ipv4Addr, Ipv6Addr};
use std::time::Duration;

use mrc_checker::{
    CapturedFrame, Checker, Direction, Dscps, EntropyHalves, HostEvent, Profile, QpSettings,
    Report, Trace, Vantage,
};
use mrc_model::ports::{Completion, PostResult, Work};
use mrc_registers::{Envelope, Operation, PostStatus, QpEntropyOrder};
use mrc_wire::{ALTERNATE_PORT, Psn, Qpn, ROCE_PORT};

use crate::verbs::{decode_completion, decode_work};
use crate::{Activity, Frame, Observation, QpAttributes, Settings};

/// A PMTU is this times 2 to the power of its code, as in verbs.
const PMTU_UNIT: u32 = 128;
/// An upper bound on the frames that wait for the TX port with their timers already running.
const MAX_QUEUED_FRAMES: usize = 8;
/// The findings whose cycles are kept. Warnings count among them.
const MAX_TIMED_FINDINGS: usize = 1024;

/// Feeds a rule checker with one NIC's frames, work requests and completions.
pub(crate) struct RuleMonitor {
    checker: Checker,
    cycle_ps: u64,
    frames: u64,
    /// The first frames after which the checker had more findings, each with its cycle.
    frames_with_findings: Vec<(u64, u64)>,
    /// The checker's count of findings after the latest frame.
    findings_seen: usize,
    /// All that the NIC did before this cycle has been seen.
    pub seen_until: u64,
    /// The TX port's count of stalled cycles as each of the latest frames left, oldest first.
    tx_stalls: [u64; MAX_QUEUED_FRAMES],
    /// For each profile whose EVs are known to differ, the fewest that one plane has.
    evs_per_plane: BTreeMap<u16, u16>,
    /// The profiles of the QPs that have been connected.
    profiles_in_use: BTreeSet<u16>,
    /// Work that the NIC has neither taken nor refused yet.
    posted: VecDeque<Work>,
    /// A completion may overtake the result of its post, and then waits for it here.
    completions: VecDeque<Completion>,
}

impl RuleMonitor {
    pub fn new(response_time: Duration, cycle_ps: u32) -> Self {
        let profile = Profile {
            response_time: Some(response_time),
            ..Profile::default()
        };
        let trace = Trace {
            vantage: Vantage::Device { ours: true },
            complete: true,
            qps: Vec::new(),
        };
        Self {
            checker: Checker::new(profile, trace),
            cycle_ps: cycle_ps.into(),
            frames: 0,
            frames_with_findings: Vec::new(),
            findings_seen: 0,
            seen_until: 0,
            tx_stalls: [0; MAX_QUEUED_FRAMES],
            evs_per_plane: BTreeMap::new(),
            profiles_in_use: BTreeSet::new(),
            posted: VecDeque::new(),
            completions: VecDeque::new(),
        }
    }

    pub fn report(&self) -> Report {
        self.checker.report_at(self.time(self.seen_until))
    }

    pub fn findings(&self) -> usize {
        self.checker.findings()
    }

    /// The cycle in which the first violation was found, unless only the end of the trace shows it.
    pub fn first_violation(&self) -> Option<u64> {
        let first = self
            .report()
            .violations
            .iter()
            .map(|it| it.at.frame)
            .min()?;
        let mut found = self.frames_with_findings.iter();
        found
            .find(|(frame, _)| *frame >= first)
            .map(|(_, cycle)| *cycle)
    }

    pub fn enabled(&mut self, settings: &Settings) {
        let profile = self.checker.profile_mut();
        profile.udp_ports = vec![settings.udp_port, ROCE_PORT, ALTERNATE_PORT];
        profile.entropy = Some(match settings.entropy_swap {
            true => EntropyHalves::PortLow,
            false => EntropyHalves::PortHigh,
        });
        profile.dscp = Dscps {
            no_trim: Some(settings.dscp_no_trim),
            trimmable: Some(settings.dscp_trimmable),
            trimmable_retx: Some(settings.dscp_retx),
            trimmed: Some(settings.dscp_trimmed),
            trimmed_lasthop: Some(settings.dscp_trimmed_lasthop),
            control: Some(settings.dscp_control),
        };
    }

    /// Notes that a profile was filled with distinct EVs, at least this many on each plane.
    pub fn profile_filled(&mut self, profile: u8, evs_per_plane: u16) {
        self.evs_per_plane.insert(profile.into(), evs_per_plane);
    }

    pub fn commanded(&mut self, operation: Operation, index: u16) {
        use Operation::*;
        let changes_paths = match operation {
            EvDeny | PortDeny => true,
            ProfileSet | ProfileFill | ProfileAuto | ProfileField | EvSet => {
                self.evs_per_plane.remove(&index);
                self.profiles_in_use.contains(&index)
            }
            _ => false,
        };
        if changes_paths {
            self.checker.paths_changed();
        }
    }

    pub fn ports_changed(&mut self) {
        if !self.profiles_in_use.is_empty() {
            self.checker.paths_changed();
        }
    }

    pub fn connected(&mut self, qpn: u32, QpAttributes { init, rtr, rts, .. }: &QpAttributes) {
        let profile = u16::from(init.profile);
        self.profiles_in_use.insert(profile);
        // All planes but one may be full, so only one plane's EVs are sure to be in turn.
        let evs = (self.evs_per_plane.get(&profile)).map(|&evs| match init.active_rows {
            0 => evs,
            rows => evs.min(rows.into()),
        });
        let ports = &mut self.checker.profile_mut().udp_ports;
        if rtr.udp_port != 0 && !ports.contains(&rtr.udp_port) {
            ports.push(rtr.udp_port);
        }
        let common = QpSettings {
            pmtu: Some(PMTU_UNIT << rtr.pmtu as u32),
            dynamic_mpr: Some(rtr.dynamic_mpr),
            ..QpSettings::default()
        };
        let declared = self.checker.connect(&mrc_checker::Qp {
            qpn: Qpn::new(qpn),
            peer_qpn: Qpn::new(rtr.peer_qpn),
            sq_psn: Psn::new(rts.sq_psn),
            rq_psn: Psn::new(rtr.rq_psn),
            sending: QpSettings {
                mpr: Some(rts.mpr),
                max_wimm: Some(rts.max_wimm.into()),
                timeout: Some(rts.timeout),
                linear_retries: Some(rts.linear_retries),
                exponential_retries: Some(rts.exponential_retries),
                evs,
                ..common
            },
            receiving: QpSettings {
                mpr: Some(rtr.mpr_dest),
                trim_nack: Some(rtr.trim_nack),
                service_time: Some(rtr.service_time),
                entropy: match rtr.entropy_order {
                    QpEntropyOrder::PortHigh => Some(EntropyHalves::PortHigh),
                    QpEntropyOrder::PortLow => Some(EntropyHalves::PortLow),
                    _ => None,
                },
                ..common
            },
        });
        declared.expect("a NIC has fewer QPs than the checker can follow");
        let peer = match rtr.envelope {
            Envelope::Ipv4 => Ipv4Addr::from_bits(rtr.peer_ip as u32).into(),
            _ => Ipv6Addr::from_bits(rtr.peer_ip).into(),
        };
        self.checker.set_peer(Qpn::new(qpn), peer);
    }

    pub fn posted(&mut self, work: Work) {
        self.posted.push_back(work);
    }

    pub fn delivered(&mut self, cycle: u64, frame: &Frame) {
        self.frame(cycle, Direction::In, frame);
    }

    pub fn polled(&mut self, Observation { cycle, activity }: &Observation, tx_stalls: u64) {
        match activity {
            Activity::Sent(frame) => {
                let before = std::mem::replace(&mut self.tx_stalls[0], tx_stalls);
                self.tx_stalls.rotate_left(1);
                self.checker.hold_back(self.time(tx_stalls - before));
                return self.frame(*cycle, Direction::Out, frame);
            }
            Activity::Result(result) => self.answered(result),
            Activity::Completion(done) => self.completions.push_back(*done),
            _ => return,
        }
        while let Some(&done) = self.completions.front()
            && self.posted_index(done.qpn, done.wr_id).is_none()
        {
            self.completions.pop_front();
            let event = HostEvent::Completed(decode_completion(&done));
            self.checker.host(Qpn::new(done.qpn), event);
        }
    }

    fn time(&self, cycle: u64) -> Duration {
        Duration::from_nanos(cycle * self.cycle_ps / 1000)
    }

    fn frame(&mut self, cycle: u64, direction: Direction, frame: &Frame) {
        self.frames += 1;
        let seen = self.checker.frame(&CapturedFrame {
            time: self.time(cycle),
            direction: Some(direction),
            bad_fcs: frame.bad,
            ..CapturedFrame::new(self.frames, &frame.bytes)
        });
        seen.expect("frames open no connection at a device's ports");
        let findings = self.checker.findings();
        let is_new = std::mem::replace(&mut self.findings_seen, findings) < findings;
        if is_new && self.frames_with_findings.len() < MAX_TIMED_FINDINGS {
            self.frames_with_findings.push((self.frames, cycle));
        }
    }

    fn posted_index(&self, qpn: u32, wr_id: u64) -> Option<usize> {
        self.posted
            .iter()
            .position(|work| (work.qpn, work.wr_id) == (qpn, wr_id))
    }

    fn answered(&mut self, result: &PostResult) {
        let work = self
            .posted_index(result.qpn, result.wr_id)
            .and_then(|index| self.posted.remove(index));
        let Some(work) = work.filter(|_| result.status == PostStatus::Accepted as u8) else {
            return;
        };
        let event = HostEvent::Posted(decode_work(&work));
        self.checker.host(Qpn::new(work.qpn), event);
    }
}
