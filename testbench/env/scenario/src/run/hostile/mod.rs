//! A hostile peer at one NIC's ports, and the careless driver that runs its QPs.
//!
//! Their own work may fail in any way. The flows' QPs must not notice, as the scoreboard goes on
//! to check; what is checked of the hostile QPs is in [`work_tracker`].

mod allowed;
mod delivery;
mod driver;
mod forger;
mod frames;
mod link;
mod operands;
mod paths;
mod peer;
mod rates;
mod work_tracker;

use std::collections::VecDeque;

use fastrand::Rng;
use mrc_host::{Activity, Frame, Host};
use mrc_model::Engine;
use mrc_registers::{CompletionStatus, EventKind, WorkOpcode};
use mrc_wire::Icrc;

use crate::counters::HostileCounts;
use crate::file::hostile::HostileTable;
use crate::plan::Plan;
use allowed::AllowedResources;
use delivery::Delivery;
use driver::Driver;
use forger::Forger;
use peer::Peer;
use rates::{PhaseRates, happens, pick};

/// Once the last phase is over, every command and flush ends far sooner than this.
const SETTLING_CYCLES: u64 = 100_000;

pub(crate) struct HostileAgent {
    allowed: AllowedResources,
    /// The phases that have not ended, the current one first.
    phases: VecDeque<PhaseRates>,
    /// The cycle in which the latest phase ended, or the NIC last answered the backlog with a NACK.
    ended: u64,
    driver: Driver,
    peer: Peer,
    delivery: Delivery,
    pub forger: Forger,
    /// The planes of frames that the peer has taken, and not given a credit for.
    owed_credits: Vec<u8>,
    /// A mask of the NIC's ports that the peer leaves up.
    pub ports_up: u8,
    is_over: bool,
    random: Rng,
}

impl HostileAgent {
    /// Queues all that connects the hostile QPs. The flows' QPs must have been made.
    pub fn new<E: Engine>(
        plan: &Plan,
        table: &HostileTable,
        host: &mut Host<E>,
        mut random: Rng,
    ) -> Self {
        let mut ends = 0;
        let phases = table.phase.iter().map(|phase| {
            ends += plan.cycles(phase.lasts);
            PhaseRates::new(plan, phase, ends)
        });
        let allowed = AllowedResources::new(plan, table);
        let mut peer = Peer::new(&allowed, plan.file.nic.entropy_swap, random.fork());
        let mut driver = Driver::new(&allowed, random.fork());
        driver.start(host, &mut peer);
        // This frame arrives before the NIC is enabled.
        host.deliver(Frame {
            plane: 0,
            bad: false,
            bytes: vec![0; 60],
        });
        Self {
            forger: Forger::new(&allowed, random.fork()),
            allowed,
            phases: phases.collect(),
            ended: 0,
            driver,
            peer,
            delivery: Delivery::default(),
            owed_credits: Vec::new(),
            ports_up: u8::MAX,
            is_over: false,
            random,
        }
    }

    /// Acts in cycle `now` of the work. Returns a frame for the NIC, if its RX port is free.
    pub fn step<E: Engine>(
        &mut self,
        now: u64,
        host: &mut Host<E>,
    ) -> Result<Option<Frame>, String> {
        if self.phases.front().is_some_and(|rates| rates.ends <= now) {
            self.phases.pop_front();
            (self.ports_up, self.ended) = (u8::MAX, now);
            if self.phases.is_empty() {
                self.driver.fail_all_qps(host);
            }
        }
        let (rates, random) = (self.phases.front().copied(), &mut self.random);
        if !self.owed_credits.is_empty() && !rates.is_some_and(|rates| rates.holds_credits) {
            let index = random.usize(..self.owed_credits.len());
            host.return_credits(1 << self.owed_credits.swap_remove(index));
        }
        let Some(rates) = rates else {
            return self.wind_down(now, host).map(|()| None);
        };
        if happens(random, rates.flaps) {
            let (one_down, any) = (!(1 << random.u8(..4)), random.u8(..));
            self.ports_up = pick(random, &[0, u8::MAX, one_down, any]);
        }
        self.driver.step(host, &mut self.peer, &rates);
        Ok(match host.frames_waiting() {
            0 => self.forge(&rates).or_else(|| {
                (self.peer.transmit(now, &rates))
                    .inspect(|it| self.delivery.sent_by_peer(&it.bytes))
            }),
            _ => None,
        })
    }

    fn forge(&mut self, rates: &PhaseRates) -> Option<Frame> {
        let bytes = happens(&mut self.random, rates.forgeries).then(|| self.forger.forge())??;
        self.peer.frames += 1;
        Some(Frame {
            plane: self.forger.plane,
            bad: false,
            bytes,
        })
    }

    fn wind_down<E: Engine>(&mut self, now: u64, host: &Host<E>) -> Result<(), String> {
        if self.is_over {
            return Ok(());
        }
        // A flood can take long to answer, and an EV probe waits behind those replies.
        if host.engine().outputs().trace.stub.is_some() {
            self.ended = now;
        }
        let owed = match host.is_settled() {
            true => self.driver.tracker.owed(),
            false => Some("a command has not ended".to_owned()),
        };
        self.is_over = owed.is_none();
        match owed {
            Some(owed) if now - self.ended > SETTLING_CYCLES => Err(format!(
                "{SETTLING_CYCLES} cycles after the hostile peer stopped, {owed}"
            )),
            _ => Ok(()),
        }
    }

    /// Whether the phases are over, and the hostile QPs have been flushed.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// Judges something that the NIC did, if that concerns the hostile QPs. False if it does not.
    pub fn claim(&mut self, now: u64, activity: &Activity) -> Result<bool, String> {
        let (allowed, tracker) = (&self.allowed, &mut self.driver.tracker);
        match activity {
            Activity::Sent(Frame { plane, bytes, .. }) => {
                let parsed = mrc_wire::Frame::parse(bytes).ok();
                let frame = parsed.filter(|it| it.icrc() == Icrc::Good && it.ipv4_checksum_ok());
                let frame =
                    frame.ok_or("it sent a frame that is not MRC, or has a bad checksum")?;
                let to = frame.headers.ip.dst();
                if to.is_multicast() || to.is_unspecified() {
                    return Err(format!("it sent a frame to {to}, which is no one node"));
                } else if allowed.is_flow_address(to) {
                    return Ok(false);
                }
                tracker.sent(&frame.headers)?;
                self.owed_credits.push(*plane);
                self.delivery.sent_by_nic(&frame.headers);
                if let Some(rates) = self.phases.front() {
                    self.peer.receive(&frame.headers, now, rates);
                }
            }
            Activity::Result(result) if !allowed.is_flow_qp(result.qpn) => {
                tracker.result(result)?;
            }
            Activity::Completion(done) if !allowed.is_flow_qp(done.qpn) => {
                let work = tracker.completion(done)?;
                if done.status == CompletionStatus::Success as u8
                    && work.opcode != WorkOpcode::Receive as u8
                {
                    self.delivery.check_success(&work)?;
                }
            }
            Activity::Event(event) if !allowed.is_flow_qp(event.qpn) => self.driver.receive(event),
            // These belong to the node, and name slot 0 whoever caused them.
            Activity::Event(event) if event.kind == EventKind::EndpointResponse as u8 => {}
            // The host has checked that a region allows it.
            Activity::Written { address, .. } | Activity::WriteFailed { address, .. }
                if !allowed.is_flow_memory(*address) =>
            {
                tracker.writes += 1
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn add_counts(&self, counts: &mut HostileCounts) {
        counts.frames += self.peer.frames;
        counts.commands += self.driver.commands;
        counts.posts += self.driver.tracker.posted;
        counts.writes += self.driver.tracker.writes;
    }
}
