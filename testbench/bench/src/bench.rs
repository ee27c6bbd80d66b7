//! Two hosts and the network between them, on one clock.

mod clock;
mod hostility;
mod timeline;

use std::ops::Range;

use fastrand::Rng;
use mrc_capture::Direction;
use mrc_fabric::{Fabric, NICS};
use mrc_host::{Activity, Frame, Host, Observation};
use mrc_model::Engine;
use mrc_text::Duration;

use crate::connection::Connection;
use crate::counters::{Counters, WireCounts};
use crate::hostile::Hostile;
use crate::outages::Outages;
use crate::scenario::hostile::HostileTable;
use crate::scoreboard::Scoreboard;
use crate::setup::{self, peer};
use crate::tap::{Tap, count_arrival};
use crate::workload::{Post, Sender};
use crate::{Check, Scenario};
use timeline::Timeline;

/// Stalls and dead planes can hold a frame back for long, so the rule checker is patient.
const RESPONSE_TIME: std::time::Duration = std::time::Duration::from_millis(1);

/// Why a run stopped early.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub check: Check,
    /// The NIC at fault, if one can be named.
    pub nic: Option<usize>,
    pub cycle: u64,
    pub cause: String,
}

/// Payload placed in one host's memory.
#[derive(Clone, Copy, Default)]
struct Placed {
    bytes: u64,
    measured_bytes: u64,
    /// Cycles from the start of work to the latest placement.
    latest: u64,
}

pub(crate) struct Bench<'a, E> {
    scenario: &'a Scenario,
    pub hosts: [Host<E>; NICS],
    pub taps: [Tap; NICS],
    fabric: Fabric,
    /// In order of slot.
    senders: Vec<Sender<'a>>,
    connections: Vec<Connection>,
    hostiles: Vec<Hostile>,
    timeline: Timeline<'a>,
    /// The cycles at which flows have yet to start, latest first.
    starts: Vec<u64>,
    scoreboard: Scoreboard,
    wire: WireCounts,
    pub outages: Outages<'a>,
    /// Cycles since the start of work, which is the network's time 0.
    now: u64,
    cycle_ps: u64,
    last_progress: u64,
    measured: Range<u64>,
    placed: [Placed; NICS],
    /// The writes that each NIC completed in the measured cycles.
    measured_messages: [u64; NICS],
    registers: Counters,
}

impl<'a, E: Engine> Bench<'a, E> {
    /// Each tap keeps the latest `tap_bytes` of frames.
    pub fn new(scenario: &'a Scenario, engines: [E; NICS], seed: u64, tap_bytes: usize) -> Self {
        let random = &mut Rng::with_seed(seed);
        let mut nics = 0..;
        let mut hosts = engines.map(|engine| {
            let config = setup::host_config(scenario, nics.next().unwrap_or(0));
            Host::new(engine, &config, random.u64(..))
        });
        for host in &mut hosts {
            host.watch_rules(RESPONSE_TIME);
        }
        let fabric = Fabric::new(&scenario.file.network, random.u64(..));
        let (connections, senders) = setup::connect(scenario, &mut hosts, random);
        let hostile = |table: &HostileTable| {
            Hostile::new(scenario, table, &mut hosts[table.nic], random.fork())
        };
        let hostiles = scenario.file.hostile.iter().map(hostile).collect();
        let mut starts: Vec<u64> = senders.iter().map(|sender| sender.starts).collect();
        starts.sort_unstable_by(|a, b| b.cmp(a));
        starts.dedup();
        Self {
            scenario,
            hosts,
            taps: [(); NICS].map(|()| Tap::new(tap_bytes)),
            fabric: fabric.expect("a scenario's network has been validated"),
            senders,
            connections,
            hostiles,
            timeline: Timeline::new(scenario),
            starts,
            scoreboard: Scoreboard::new(scenario),
            wire: WireCounts::default(),
            outages: Outages::new(&scenario.file.network),
            now: 0,
            cycle_ps: scenario.config().cycle_ps.into(),
            last_progress: 0,
            measured: scenario.measured_cycles().unwrap_or(0..0),
            placed: Default::default(),
            measured_messages: [0; NICS],
            registers: Counters::default(),
        }
    }

    /// Sets up, does the work, lets the network empty, and reads the counters.
    pub fn run(&mut self) -> Result<(), Fault> {
        self.set_up()?;
        self.work()?;
        self.drain()?;
        for nic in 0..NICS {
            let registers = self.on_host(nic, Host::counters)?;
            self.registers.add_registers(nic, &registers);
            self.observe(nic)?;
        }
        Ok(())
    }

    fn set_up(&mut self) -> Result<(), Fault> {
        for nic in 0..NICS {
            self.on_host(nic, Host::check_sizes)?;
        }
        let start = self.hosts.iter().map(Host::cycle).max().unwrap_or(0);
        for nic in 0..NICS {
            while self.hosts[nic].cycle() < start {
                self.on_host(nic, Host::step)?;
            }
        }
        Ok(())
    }

    fn time(&self) -> Duration {
        Duration(self.now * self.cycle_ps)
    }

    fn on_host<T>(
        &mut self,
        nic: usize,
        action: impl FnOnce(&mut Host<E>) -> Result<T, mrc_host::Error>,
    ) -> Result<T, Fault> {
        action(&mut self.hosts[nic]).map_err(|error| Fault {
            check: Check::Port,
            nic: Some(nic),
            cycle: self.hosts[nic].cycle(),
            cause: error.to_string(),
        })
    }

    /// Gives a NIC what the network has for it.
    fn feed(&mut self, nic: usize) {
        let (host, mut bytes) = (&mut self.hosts[nic], Vec::new());
        host.set_ports_up(self.fabric.ports_up(nic) as u8);
        host.return_credits(self.fabric.take_credits(nic) as u8);
        if host.frames_waiting() == 0
            && let Some(arrival) = self.fabric.receive(nic, &mut bytes)
        {
            let (plane, bad) = (arrival.plane as u8, arrival.bad_fcs);
            let frame = Frame { plane, bad, bytes };
            count_arrival(nic, arrival.path, &frame, &mut self.wire);
            self.taps[nic].record(host.cycle(), Direction::In, &frame);
            host.deliver(frame);
        }
    }

    fn observe(&mut self, nic: usize) -> Result<(), Fault> {
        while let Some(Observation { cycle, activity }) = self.hosts[nic].poll() {
            if self.divert(nic, cycle, &activity)? {
                continue;
            }
            let fault = |cause| Fault {
                check: Check::Scoreboard,
                nic: Some(nic),
                cycle,
                cause,
            };
            self.judge(nic, cycle, activity).map_err(fault)?;
        }
        Ok(())
    }

    fn judge(&mut self, nic: usize, cycle: u64, activity: Activity) -> Result<(), String> {
        match activity {
            Activity::Sent(frame) => {
                self.fabric
                    .send(nic, frame.plane.into(), &frame.bytes, self.time());
                self.outages.sent(nic, &frame, self.time());
                self.taps[nic].record(cycle, Direction::Out, &frame);
            }
            Activity::Written { address, bytes } => {
                let source = self.hosts[peer(nic)].memory();
                self.scoreboard
                    .written(nic, cycle, address, &bytes, source)?;
                self.count_placement(nic, bytes.len() as u64);
            }
            Activity::Result(result) => {
                let slot = self.scoreboard.result(nic, &result)?;
                self.resume(slot);
            }
            Activity::Completion(done) => {
                let before = self.scoreboard.counts.messages;
                let slot = self
                    .scoreboard
                    .completion(nic, cycle, &done, &mut self.hosts)?;
                if self.measured.contains(&self.now) {
                    self.measured_messages[nic] += self.scoreboard.counts.messages - before;
                }
                self.resume(slot);
            }
            Activity::Event(event) => self.scoreboard.event(nic, &event)?,
            Activity::WriteFailed { address, .. } => self.scoreboard.write_failed(nic, address)?,
        }
        if let Some(slot) = self.scoreboard.take_failure() {
            self.break_down(slot);
        }
        Ok(())
    }

    fn count_placement(&mut self, nic: usize, bytes: u64) {
        let placed = &mut self.placed[nic];
        placed.bytes += bytes;
        placed.latest = self.now;
        if self.measured.contains(&self.now) {
            placed.measured_bytes += bytes;
        }
        self.last_progress = self.now;
    }

    /// A QP has moved on, so its senders may have more to post.
    fn resume(&mut self, slot: usize) {
        self.last_progress = self.now;
        self.post(self.senders_of(slot));
    }

    fn senders_of(&self, slot: usize) -> Range<usize> {
        let edge = |slot| self.senders.partition_point(|sender| sender.slot < slot);
        edge(slot)..edge(slot + 1)
    }

    /// Lets these senders post in turn, so that the first does not fill the work queue alone.
    fn post(&mut self, senders: Range<usize>) {
        let mut has_posted = true;
        while std::mem::take(&mut has_posted) {
            for index in senders.clone() {
                let sender = &mut self.senders[index];
                let (slot, backlog) = (
                    sender.slot,
                    self.scoreboard.backlog(sender.nic, sender.slot),
                );
                if self.connections[slot].is_running()
                    && let Some(post) = sender.next(self.now, backlog)
                {
                    self.submit(slot, post);
                    has_posted = true;
                }
            }
        }
    }

    fn submit(&mut self, slot: usize, post: Post) {
        let Post { nic, work, fault } = post;
        self.scoreboard.posted(slot, self.hosts[nic].cycle(), post);
        if let Some(fault) = fault {
            fault.break_memory(&work, nic, &mut self.hosts);
        }
        self.hosts[nic].post(fault.map_or(work, |fault| fault.spoil(work, slot)));
    }

    /// The NICs' counters are among them only if the run reached its end.
    pub fn counters(&self) -> Counters {
        let (mut counters, mut host) = (self.registers.clone(), self.scoreboard.counts.clone());
        host.stalls = self.hosts.iter().map(Host::stalls).sum();
        counters.add_surroundings(&self.fabric.counters(), &host, &self.wire);
        counters.add_hostile(self.hostile_counts());
        counters
    }

    /// Gb/s placed in a NIC's memory over the measured cycles, if it received a stream throughout.
    pub fn goodput(&self, nic: usize) -> Option<f64> {
        let feeds_it = |sender: &Sender<'_>| sender.is_stream() && sender.nic == peer(nic);
        let Range { start, end } = self.measured;
        (self.now >= end && self.senders.iter().any(feeds_it))
            .then(|| self.gbps(self.placed[nic].measured_bytes, end - start))
    }

    /// The writes that a NIC completed each second, if it sent a stream throughout.
    pub fn message_rate(&self, nic: usize) -> Option<f64> {
        let picoseconds = (self.measured.end - self.measured.start) * self.cycle_ps;
        let rate = self.measured_messages[nic] as f64 * 1e12 / picoseconds as f64;
        self.goodput(peer(nic)).map(|_| rate)
    }

    /// Gb/s placed in a NIC's memory from the start of work to its last placement.
    pub fn mean_rate(&self, nic: usize) -> f64 {
        self.gbps(self.placed[nic].bytes, self.placed[nic].latest + 1)
    }

    fn gbps(&self, bytes: u64, cycles: u64) -> f64 {
        bytes as f64 * 8e3 / (cycles * self.cycle_ps) as f64
    }
}
