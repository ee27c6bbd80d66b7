//! One run: the hosts and the network between them, on one clock.
//!
//! Lists with an entry for each NIC are in the order of `Placement::hosts`.

mod actions;
mod clock;
mod hostile_peers;
mod monitoring;
mod turns;

use std::collections::BTreeSet;
use std::ops::Range;

use fastrand::Rng;
use mrc_capture::Direction;
use mrc_fabric::Fabric;
use mrc_host::{Activity, Frame, Host, Observation};
use mrc_model::Engine;
use mrc_model::ports::Completion;
use mrc_registers::{EventKind, WorkOpcode};
use mrc_text::Duration;

use super::abort::{Abort, Check};
use super::connection::Connection;
use super::demotions::Demotions;
use super::histogram::Histogram;
use super::hostile::HostileAgent;
use super::monitor::{Monitor, NicEvent};
use super::outages::Outages;
use super::recorder::FrameRecorder;
use super::resends::Resends;
use super::scoreboard::{Post, Scoreboard};
use super::setup::connect;
use super::timeline::Timeline;
use super::wire_counts::count_arrival;
use super::workload::Sender;
use crate::counters::{Counters, WireCounts};
use crate::file::hostile::HostileTable;
use crate::plan::Plan;
use crate::plan::placement::{Placement, Side};
use crate::plan::settings::host_config;

/// Stalls and dead planes can hold a frame back for long, so the rule checker is patient.
const RESPONSE_TIME: std::time::Duration = std::time::Duration::from_millis(1);
/// The most cycles that one NIC runs alone. More gain nothing, and delay what hosts tell each
/// other.
const MAX_TURN_CYCLES: u64 = 1024;

/// The state of one run, on engines of type `E`.
pub(crate) struct Simulation<'a, E> {
    pub plan: &'a Plan,
    pub placement: &'a Placement,
    /// Each NIC that runs, inside its host.
    pub hosts: Vec<Host<E>>,
    /// The latest frames of each NIC. They stay empty unless `lockstep` names the NIC.
    pub recorders: Vec<FrameRecorder>,
    fabric: Fabric,
    /// In order of connection.
    pub senders: Vec<Sender<'a>>,
    connections: Vec<Connection>,
    hostiles: Vec<HostileAgent>,
    timeline: Timeline<'a>,
    /// The cycles at which flows have yet to start, latest first.
    starts: Vec<u64>,
    scoreboard: Scoreboard,
    wire: WireCounts,
    pub outages: Outages<'a>,
    pub resends: Resends<'a>,
    pub demotions: Demotions<'a>,
    /// Cycles since the start of work, which is the network's time 0.
    pub now: u64,
    /// The hosts' cycle at the start of work; `None` during set-up.
    work_began: Option<u64>,
    pub cycle_ps: u64,
    /// The cycles for which one NIC may run alone, as nothing from another could reach it sooner.
    turn: u64,
    /// The index of the host that is running alone, if one is.
    has_turn: Option<usize>,
    /// Connections on which a host may have work to post once all have caught up.
    deferred: BTreeSet<usize>,
    last_progress: u64,
    pub measured: Range<u64>,
    /// Payload placed in each host's memory.
    pub placed: Vec<Progress>,
    /// Payload placed for each transfer.
    pub transfers: Vec<Progress>,
    /// The writes that each NIC completed in the measured cycles.
    pub measured_messages: Vec<u64>,
    /// The NICs' counter registers, which are read when the run ends.
    registers: Counters,
    pub monitor: Option<&'a mut dyn Monitor>,
}

impl<'a, E: Engine> Simulation<'a, E> {
    /// Makes the hosts and queues their setup. Each NIC's latest `recorded_bytes` of frames are
    /// kept.
    pub fn new(plan: &'a Plan, engines: Vec<E>, seed: u64, recorded_bytes: usize) -> Self {
        let (random, placement) = (&mut Rng::with_seed(seed), &*plan.placement);
        let nics = || placement.hosts.iter().map(|host| host.nic);
        assert_eq!(engines.len(), nics().len(), "each NIC needs one engine");
        let host = |(engine, nic)| {
            let _span = tracing::error_span!("nic", n = nic).entered();
            Host::new(engine, &host_config(plan, nic), random.u64(..))
        };
        let mut hosts: Vec<_> = engines.into_iter().zip(nics()).map(host).collect();
        for host in &mut hosts {
            host.watch_rules(RESPONSE_TIME);
            // The scoreboard checks each byte as it lands.
            host.memory_mut().discard_writes();
        }
        let fabric = Fabric::new(&plan.addresses, random.u64(..));
        let cycle_ps = u64::from(plan.config().cycle_ps);
        let (connections, senders) = connect(plan, &mut hosts, random);
        let hostile = |table: &HostileTable| {
            HostileAgent::new(plan, table, &mut hosts[table.nic], random.fork())
        };
        let hostiles = plan.file.hostile.iter().map(hostile).collect();
        let mut starts: Vec<u64> = senders.iter().map(|sender| sender.starts).collect();
        starts.sort_unstable_by(|a, b| b.cmp(a));
        starts.dedup();
        let recorder =
            |nic| FrameRecorder::new(recorded_bytes * usize::from(plan.is_in_lockstep(nic)));
        Self {
            plan,
            placement,
            hosts,
            recorders: nics().map(recorder).collect(),
            turn: (fabric.lookahead().ps() / cycle_ps).min(MAX_TURN_CYCLES),
            has_turn: None,
            deferred: BTreeSet::new(),
            fabric,
            senders,
            connections,
            hostiles,
            timeline: Timeline::new(plan),
            starts,
            scoreboard: Scoreboard::new(plan),
            wire: WireCounts::default(),
            outages: Outages::new(&plan.file.network, &plan.addresses),
            resends: Resends::new(plan),
            demotions: Demotions::new(plan),
            now: 0,
            work_began: None,
            cycle_ps,
            last_progress: 0,
            measured: plan.measured_cycles().unwrap_or(0..0),
            placed: vec![Progress::default(); nics().len()],
            transfers: vec![Progress::default(); placement.transfers.len()],
            measured_messages: vec![0; nics().len()],
            registers: Counters::default(),
            monitor: None,
        }
    }

    /// Sets up, does the work, lets the network empty, and reads the counters.
    pub fn run(&mut self) -> Result<(), Abort> {
        let set_up = self.set_up();
        self.report_setup();
        set_up?;
        self.work_began = Some(self.hosts[0].cycle());
        self.work()?;
        self.drain()?;
        for host_index in 0..self.hosts.len() {
            let registers = self.on_host(host_index, Host::counters)?;
            self.registers
                .add_registers(self.nic(host_index), &registers);
            self.observe(host_index)?;
        }
        Ok(())
    }

    fn set_up(&mut self) -> Result<(), Abort> {
        for host_index in 0..self.hosts.len() {
            self.on_host(host_index, Host::check_sizes)?;
        }
        let start = self.hosts.iter().map(Host::cycle).max().unwrap_or(0);
        for host_index in 0..self.hosts.len() {
            while self.hosts[host_index].cycle() < start {
                self.on_host(host_index, Host::step)?;
            }
        }
        Ok(())
    }

    fn time(&self) -> Duration {
        Duration(self.now * self.cycle_ps)
    }

    /// The scenario's time at a cycle of the hosts. All of set-up is at time 0.
    pub fn time_at(&self, cycle: u64) -> Duration {
        Duration(cycle.saturating_sub(self.work_began.unwrap_or(cycle)) * self.cycle_ps)
    }

    /// The NICs' counters are among them only if the run reached its end.
    pub fn counters(&self) -> Counters {
        let (mut counters, mut host) = (self.registers.clone(), self.scoreboard.counts.clone());
        host.stalls = self.hosts.iter().map(Host::stalls).sum();
        counters.add_environment(&self.fabric.counters(), &host, &self.wire);
        counters.add_hostile(self.hostile_counts());
        counters.add_controller(self.timeline.controller_counts());
        counters.add_waste(
            self.resends.of_late_packets + self.resends.of_arrived_packets,
            self.demotions.of_congested_evs + self.demotions.of_clear_evs,
        );
        counters
    }

    /// For each flow, the cycles from the post of each write to its completion.
    pub fn latencies(&self) -> &[Histogram] {
        &self.scoreboard.latencies
    }

    pub fn nic(&self, host_index: usize) -> usize {
        self.placement.hosts[host_index].nic
    }

    fn on_host<T>(
        &mut self,
        host_index: usize,
        action: impl FnOnce(&mut Host<E>) -> Result<T, mrc_host::Error>,
    ) -> Result<T, Abort> {
        action(&mut self.hosts[host_index]).map_err(|error| Abort {
            check: Check::Port,
            nic: Some(self.nic(host_index)),
            cycle: self.hosts[host_index].cycle(),
            cause: error.to_string(),
        })
    }

    /// Gives a NIC what the network has for it.
    fn feed(&mut self, host_index: usize) {
        let (nic, host) = (self.nic(host_index), &mut self.hosts[host_index]);
        host.set_ports_up(self.fabric.ports_up(nic) as u8);
        host.return_credits(self.fabric.take_credits(nic) as u8);
        if host.frames_waiting() == 0
            && let Some((bytes, arrival)) = self.fabric.receive(nic)
        {
            let (plane, bad) = (arrival.plane as u8, arrival.bad_fcs);
            let frame = Frame { plane, bad, bytes };
            if let Ok(parsed) = mrc_wire::Frame::parse(&frame.bytes) {
                count_arrival(nic, &arrival, &parsed, &mut self.wire);
                self.resends.arrived(&arrival, &parsed.headers);
            }
            self.recorders[host_index].record(host.cycle(), Direction::In, &frame);
            self.report(host_index, NicEvent::Arrival(&frame));
            if let Some(hostile) = self.hostiles.iter_mut().find(|it| it.nic == nic) {
                hostile.forger.snoop(frame.plane, &frame.bytes);
            }
            self.hosts[host_index].deliver(frame);
        }
    }

    /// Judges all that a NIC has done, and returns whether there was anything.
    #[inline]
    fn observe(&mut self, host_index: usize) -> Result<bool, Abort> {
        let mut has_acted = false;
        self.report_cycle(host_index);
        while let Some(Observation { cycle, activity }) = self.hosts[host_index].poll() {
            has_acted = true;
            self.report_at(host_index, cycle, NicEvent::Activity(&activity));
            if self.offer_to_hostile_peer(host_index, cycle, &activity)? {
                continue;
            }
            let (check, nic) = (Check::Scoreboard, Some(self.nic(host_index)));
            let abort = |cause| Abort {
                check,
                nic,
                cycle,
                cause,
            };
            self.judge(host_index, cycle, activity).map_err(abort)?;
        }
        Ok(has_acted)
    }

    fn judge(&mut self, host_index: usize, cycle: u64, activity: Activity) -> Result<(), String> {
        match activity {
            Activity::Sent(frame) => {
                let (nic, now) = (self.nic(host_index), self.time());
                self.outages.sent(nic, &frame, now);
                self.resends.sent(nic, &frame, now);
                self.recorders[host_index].record(cycle, Direction::Out, &frame);
                self.fabric.send(nic, frame.plane.into(), frame.bytes, now);
            }
            Activity::Written { address, bytes } => {
                let sender =
                    (self.scoreboard).written(host_index, cycle, address, &bytes, &self.hosts)?;
                self.count_placed(host_index, sender, bytes.len() as u64);
            }
            Activity::Result(result) => {
                let end = self.scoreboard.result(host_index, &result)?;
                self.resume(end.connection);
            }
            Activity::Completion(done) => self.complete(host_index, cycle, &done)?,
            Activity::Event(event) => {
                let qp = self.scoreboard.event(host_index, &event)?;
                if event.kind == EventKind::EvBad as u8 {
                    let now = self.time();
                    (self.demotions).judge(qp, event.ev.into(), &self.fabric, now);
                }
            }
            Activity::WriteFailed { address, .. } => {
                self.scoreboard.write_failed(host_index, address)?
            }
        }
        if let Some(connection) = self.scoreboard.take_failure() {
            self.note_failure(connection);
        }
        Ok(())
    }

    fn complete(&mut self, host_index: usize, cycle: u64, done: &Completion) -> Result<(), String> {
        let before = self.scoreboard.counts.messages;
        let side = self.scoreboard.completion(host_index, cycle, done)?;
        if self.measured.contains(&self.now) {
            self.measured_messages[host_index] += self.scoreboard.counts.messages - before;
        }
        let end = self.placement.end(side);
        let is_receive = done.opcode == WorkOpcode::Receive as u8;
        if let Some(transfer) = end.transfer.filter(|_| !is_receive) {
            self.transfers[transfer].latest = self.now;
        }
        if let Some(ring_next) = end.ring_next {
            let sender = self.senders_of(ring_next.connection).start;
            self.senders[sender].received += 1;
            self.resume(ring_next.connection);
        }
        self.resume(side.connection);
        Ok(())
    }

    fn count_placed(&mut self, host_index: usize, sender: Side, bytes: u64) {
        if let Some(transfer) = self.placement.end(sender).transfer {
            self.report(host_index, NicEvent::Placed { transfer, bytes });
        }
        let transfer = (self.placement.end(sender).transfer).map(|it| &mut self.transfers[it]);
        let measured_bytes = bytes * u64::from(self.measured.contains(&self.now));
        self.placed[host_index].latest = self.now;
        for progress in transfer.into_iter().chain([&mut self.placed[host_index]]) {
            progress.bytes += bytes;
            progress.measured_bytes += measured_bytes;
        }
        self.last_progress = self.last_progress.max(self.now);
    }

    /// Notes progress on a connection, and lets its senders post more.
    fn resume(&mut self, connection: usize) {
        self.last_progress = self.last_progress.max(self.now);
        self.post(self.senders_of(connection));
        if self.has_turn.is_some() {
            self.deferred.insert(connection);
        }
    }

    fn senders_of(&self, connection: usize) -> Range<usize> {
        let edge = |edge| (self.senders).partition_point(|sender| sender.side.connection < edge);
        edge(connection)..edge(connection + 1)
    }

    /// Lets these senders post in turn, so that the first does not fill the work queue alone.
    fn post(&mut self, senders: Range<usize>) {
        let mut has_posted = true;
        while std::mem::take(&mut has_posted) {
            for index in senders.clone() {
                let sender = &mut self.senders[index];
                let backlog = self.scoreboard.backlog(sender.side);
                if self.connections[sender.side.connection].is_running()
                    && let Some(post) = sender.next(self.now, backlog, self.has_turn)
                {
                    self.submit(post);
                    has_posted = true;
                }
            }
        }
    }

    fn submit(&mut self, post: Post) {
        let Post { side, work, fault } = post;
        let (own, peer) = (self.placement.end(side), self.placement.end(side.peer()));
        self.scoreboard
            .posted(self.hosts[own.host_index].cycle(), post);
        if let Some(fault) = fault {
            fault.break_memory(&work, [own.host_index, peer.host_index], &mut self.hosts);
        }
        let work = fault.map_or(work, |fault| fault.apply_to(work, peer.slot));
        self.report(own.host_index, NicEvent::Post(&work));
        self.hosts[own.host_index].post(work);
    }
}

/// The payload placed so far for one transfer, or at one NIC.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Progress {
    pub bytes: u64,
    pub measured_bytes: u64,
    /// Cycles from the start of work to a transfer's latest completion, or a NIC's latest write.
    pub latest: u64,
}
