//! A hostile peer at one NIC's ports, and the careless driver that runs its QPs.
//!
//! Their own work may fail in any way. The flows' QPs must not notice, as the scoreboard goes on
//! to check; what is checked of the hostile QPs is in [`ledger`].

mod delivery;
mod driver;
mod forger;
mod frames;
mod ledger;
mod link;
mod operands;
mod peer;
mod territory;

use std::collections::VecDeque;

use fastrand::Rng;
use mrc_host::{Activity, Frame, Host};
use mrc_model::Engine;
use mrc_registers::{CompletionStatus, EventKind, WorkOpcode};
use mrc_wire::Icrc;

use crate::Scenario;
use crate::counters::HostileCounts;
use crate::scenario::hostile::{HostileTable, Phase};
use delivery::Delivery;
use driver::Driver;
use forger::Forger;
use peer::Peer;
use territory::Territory;

/// Once the last phase is over, every command and flush ends far sooner than this.
const SETTLING_CYCLES: u64 = 100_000;

/// The phase in force, with its chances as fractions and its times in cycles.
#[derive(Clone, Copy, Default)]
struct Mood {
    ends: u64,
    writes: f64,
    strays: f64,
    stale: f64,
    forgeries: f64,
    posts: f64,
    commands: f64,
    flaps: f64,
    malformed: f64,
    lies: f64,
    bad_posts: f64,
    loss: f64,
    nacks: f64,
    marks: f64,
    delay: u64,
    holds_credits: bool,
}

impl Mood {
    fn new(scenario: &Scenario, phase: &Phase, ends: u64) -> Self {
        Self {
            ends,
            writes: phase.writes.fraction(),
            strays: phase.strays.fraction(),
            stale: phase.stale.fraction(),
            forgeries: phase.forgeries.fraction(),
            posts: phase.posts.fraction(),
            commands: phase.commands.fraction(),
            flaps: phase.flaps.fraction(),
            malformed: phase.malformed.fraction(),
            lies: phase.lies.fraction(),
            bad_posts: phase.bad_posts.fraction(),
            loss: phase.loss.fraction(),
            nacks: phase.nacks.fraction(),
            marks: phase.marks.fraction(),
            delay: scenario.cycles(phase.delay),
            holds_credits: phase.holds_credits,
        }
    }
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn happens(random: &mut Rng, chance: f64) -> bool {
    chance > 0.0 && random.f64() < chance
}

pub(crate) struct Hostile {
    pub nic: usize,
    territory: Territory,
    /// The present one first.
    moods: VecDeque<Mood>,
    /// When the last one ended.
    ended: u64,
    driver: Driver,
    peer: Peer,
    delivery: Delivery,
    pub forger: Forger,
    /// The planes of frames that it has taken, and not given a credit for.
    owed_credits: Vec<u8>,
    /// The ports that it leaves up.
    pub ports_up: u8,
    is_over: bool,
    random: Rng,
}

impl Hostile {
    /// Queues all that connects its QPs. Those of the flows must have been made.
    pub fn new<E: Engine>(
        scenario: &Scenario,
        table: &HostileTable,
        host: &mut Host<E>,
        mut random: Rng,
    ) -> Self {
        let mut ends = 0;
        let moods = table.phase.iter().map(|phase| {
            ends += scenario.cycles(phase.lasts);
            Mood::new(scenario, phase, ends)
        });
        let territory = Territory::new(scenario, table);
        let mut peer = Peer::new(&territory, scenario.file.nic.entropy_swap, random.fork());
        let mut driver = Driver::new(&territory, random.fork());
        driver.start(host, &mut peer);
        // It arrives before the NIC is enabled.
        host.deliver(Frame {
            plane: 0,
            bad: false,
            bytes: vec![0; 60],
        });
        Self {
            nic: table.nic,
            forger: Forger::new(&territory, random.fork()),
            territory,
            moods: moods.collect(),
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
        if self.moods.front().is_some_and(|mood| mood.ends <= now) {
            self.moods.pop_front();
            (self.ports_up, self.ended) = (u8::MAX, now);
            if self.moods.is_empty() {
                self.driver.give_up(host);
            }
        }
        let (mood, random) = (self.moods.front().copied(), &mut self.random);
        if !self.owed_credits.is_empty() && !mood.is_some_and(|mood| mood.holds_credits) {
            let index = random.usize(..self.owed_credits.len());
            host.return_credits(1 << self.owed_credits.swap_remove(index));
        }
        let Some(mood) = mood else {
            return self.wind_down(now, host).map(|()| None);
        };
        if happens(random, mood.flaps) {
            let (one_down, any) = (!(1 << random.u8(..4)), random.u8(..));
            self.ports_up = pick(random, &[0, u8::MAX, one_down, any]);
        }
        self.driver.step(host, &mut self.peer, &mood);
        Ok(match host.frames_waiting() {
            0 => self.forge(&mood).or_else(|| {
                (self.peer.speak(now, &mood)).inspect(|it| self.delivery.sent_by_peer(&it.bytes))
            }),
            _ => None,
        })
    }

    fn forge(&mut self, mood: &Mood) -> Option<Frame> {
        let bytes = happens(&mut self.random, mood.forgeries).then(|| self.forger.forge())??;
        self.peer.frames += 1;
        Some(Frame {
            plane: self.random.u8(..self.territory.config.planes as u8),
            bad: false,
            bytes,
        })
    }

    fn wind_down<E: Engine>(&mut self, now: u64, host: &Host<E>) -> Result<(), String> {
        if self.is_over {
            return Ok(());
        }
        let owed = match host.is_settled() {
            true => self.driver.ledger.owed(),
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

    /// Whether its phases are over, and its QPs have been flushed.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// Judges something that the NIC did, if that concerns the hostile QPs. False if it does not.
    pub fn claim(&mut self, now: u64, activity: &Activity) -> Result<bool, String> {
        let (territory, ledger) = (&self.territory, &mut self.driver.ledger);
        match activity {
            Activity::Sent(Frame { plane, bytes, .. }) => {
                let parsed = mrc_wire::Frame::parse(bytes).ok();
                let frame = parsed.filter(|frame| frame.icrc() == Icrc::Good);
                let frame = frame.ok_or("it sent a frame that is not MRC, or has a bad iCRC")?;
                let to = frame.headers.ip.dst();
                if to.is_multicast() || to.is_unspecified() {
                    return Err(format!("it sent a frame to {to}, which is no one node"));
                } else if territory.is_honest_address(to) {
                    return Ok(false);
                }
                ledger.sent(&frame.headers)?;
                self.owed_credits.push(*plane);
                self.delivery.sent_by_nic(&frame.headers);
                if let Some(mood) = self.moods.front() {
                    self.peer.hear(&frame.headers, now, mood);
                }
            }
            Activity::Result(result) if !territory.is_honest_qp(result.qpn) => {
                ledger.result(result)?;
            }
            Activity::Completion(done) if !territory.is_honest_qp(done.qpn) => {
                let work = ledger.completion(done)?;
                if done.status == CompletionStatus::Success as u8
                    && work.opcode != WorkOpcode::Receive as u8
                {
                    self.delivery.check_success(&work)?;
                }
            }
            Activity::Event(event) if !territory.is_honest_qp(event.qpn) => self.driver.hear(event),
            // These belong to the node, and name slot 0 whoever caused them.
            Activity::Event(event) if event.kind == EventKind::EndpointResponse as u8 => {}
            // The host has checked that a region allows it.
            Activity::Written { address, .. } | Activity::WriteFailed { address, .. }
                if !territory.is_honest_memory(*address) =>
            {
                ledger.writes += 1
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn add_counts(&self, counts: &mut HostileCounts) {
        counts.frames += self.peer.frames;
        counts.commands += self.driver.commands;
        counts.posts += self.driver.ledger.posted;
        counts.writes += self.driver.ledger.writes;
    }
}
