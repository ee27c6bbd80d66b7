//! The hosts and the network between them, on one clock.

mod clock;
mod hostility;
mod observing;
mod results;
mod timeline;
mod turns;

use std::collections::BTreeSet;
use std::ops::Range;

use fastrand::Rng;
use mrc_capture::Direction;
use mrc_fabric::Fabric;
use mrc_host::{Activity, Frame, Host, Observation};
use mrc_model::Engine;
use mrc_model::ports::Completion;
use mrc_registers::WorkOpcode;
use mrc_text::Duration;

use crate::connection::Connection;
use crate::counters::{Counters, WireCounts};
use crate::flows::Progress;
use crate::hostile::Hostile;
use crate::outages::Outages;
use crate::scenario::hostile::HostileTable;
use crate::scenario::roster::{Roster, Side};
use crate::scoreboard::Scoreboard;
use crate::setup;
use crate::tap::{Tap, count_arrival, is_retransmission};
use crate::workload::{Post, Sender};
use crate::{Check, Observer, Scenario, Sight};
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

pub(crate) struct Bench<'a, E> {
    scenario: &'a Scenario,
    roster: &'a Roster,
    /// By seat, as is all that is kept for each NIC.
    pub hosts: Vec<Host<E>>,
    /// Only those of the NICs that `lockstep` names keep anything.
    pub taps: Vec<Tap>,
    fabric: Fabric,
    /// In order of connection.
    senders: Vec<Sender<'a>>,
    connections: Vec<Connection>,
    hostiles: Vec<Hostile>,
    timeline: Timeline<'a>,
    /// The cycles at which flows have yet to start, latest first.
    starts: Vec<u64>,
    scoreboard: Scoreboard,
    wire: WireCounts,
    pub outages: Outages<'a>,
    /// The writes that the flows' QPs have sent with `rtx`.
    pub retransmissions: u64,
    /// Cycles since the start of work, which is the network's time 0.
    now: u64,
    cycle_ps: u64,
    /// The cycles that one NIC may run alone.
    turn: u64,
    /// The seat that is doing so.
    has_turn: Option<usize>,
    /// Connections on which a host may have work to post once all have caught up.
    put_off: BTreeSet<usize>,
    last_progress: u64,
    measured: Range<u64>,
    /// Payload placed in each host's memory.
    placed: Vec<Progress>,
    transfers: Vec<Progress>,
    /// The writes that each NIC completed in the measured cycles.
    measured_messages: Vec<u64>,
    registers: Counters,
    pub observer: Option<&'a mut dyn Observer>,
}

impl<'a, E: Engine> Bench<'a, E> {
    /// Each tap keeps the latest `tap_bytes` of frames.
    pub fn new(scenario: &'a Scenario, engines: Vec<E>, seed: u64, tap_bytes: usize) -> Self {
        let (random, roster) = (&mut Rng::with_seed(seed), &*scenario.roster);
        let nics = || roster.seats.iter().map(|seat| seat.nic);
        assert_eq!(engines.len(), nics().len(), "each NIC needs one engine");
        let host = |(engine, nic)| {
            let _span = tracing::error_span!("nic", n = nic).entered();
            Host::new(engine, &setup::host_config(scenario, nic), random.u64(..))
        };
        let mut hosts: Vec<_> = engines.into_iter().zip(nics()).map(host).collect();
        for host in &mut hosts {
            host.watch_rules(RESPONSE_TIME);
            // The scoreboard checks each byte as it lands.
            host.memory_mut().discard_writes();
        }
        let fabric = Fabric::new(&scenario.plan, random.u64(..));
        let cycle_ps = u64::from(scenario.config().cycle_ps);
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
            roster,
            hosts,
            taps: nics()
                .map(|nic| {
                    Tap::new(if scenario.is_watched(nic) {
                        tap_bytes
                    } else {
                        0
                    })
                })
                .collect(),
            turn: (fabric.lookahead().ps() / cycle_ps).min(turns::LONGEST_TURN),
            has_turn: None,
            put_off: BTreeSet::new(),
            fabric,
            senders,
            connections,
            hostiles,
            timeline: Timeline::new(scenario),
            starts,
            scoreboard: Scoreboard::new(scenario),
            wire: WireCounts::default(),
            outages: Outages::new(&scenario.file.network, &scenario.plan),
            retransmissions: 0,
            now: 0,
            cycle_ps,
            last_progress: 0,
            measured: scenario.measured_cycles().unwrap_or(0..0),
            placed: vec![Progress::default(); nics().len()],
            transfers: vec![Progress::default(); roster.transfers.len()],
            measured_messages: vec![0; nics().len()],
            registers: Counters::default(),
            observer: None,
        }
    }

    /// Sets up, does the work, lets the network empty, and reads the counters.
    pub fn run(&mut self) -> Result<(), Fault> {
        let set_up = self.set_up();
        self.show_stage();
        set_up?;
        self.work()?;
        self.drain()?;
        for seat in 0..self.hosts.len() {
            let registers = self.on_host(seat, Host::counters)?;
            self.registers.add_registers(self.nic(seat), &registers);
            self.observe(seat)?;
        }
        Ok(())
    }

    fn set_up(&mut self) -> Result<(), Fault> {
        for seat in 0..self.hosts.len() {
            self.on_host(seat, Host::check_sizes)?;
        }
        let start = self.hosts.iter().map(Host::cycle).max().unwrap_or(0);
        for seat in 0..self.hosts.len() {
            while self.hosts[seat].cycle() < start {
                self.on_host(seat, Host::step)?;
            }
        }
        Ok(())
    }

    fn time(&self) -> Duration {
        Duration(self.now * self.cycle_ps)
    }

    fn nic(&self, seat: usize) -> usize {
        self.roster.seats[seat].nic
    }

    fn on_host<T>(
        &mut self,
        seat: usize,
        action: impl FnOnce(&mut Host<E>) -> Result<T, mrc_host::Error>,
    ) -> Result<T, Fault> {
        action(&mut self.hosts[seat]).map_err(|error| Fault {
            check: Check::Port,
            nic: Some(self.nic(seat)),
            cycle: self.hosts[seat].cycle(),
            cause: error.to_string(),
        })
    }

    /// Gives a NIC what the network has for it.
    fn feed(&mut self, seat: usize) {
        let (nic, host) = (self.nic(seat), &mut self.hosts[seat]);
        host.set_ports_up(self.fabric.ports_up(nic) as u8);
        host.return_credits(self.fabric.take_credits(nic) as u8);
        if host.frames_waiting() == 0
            && let Some((bytes, arrival)) = self.fabric.receive(nic)
        {
            let (plane, bad) = (arrival.plane as u8, arrival.bad_fcs);
            let frame = Frame { plane, bad, bytes };
            count_arrival(nic, &arrival, &frame, &mut self.wire);
            self.taps[seat].record(host.cycle(), Direction::In, &frame);
            self.show(seat, Sight::Arrival(&frame));
            if let Some(hostile) = self.hostiles.iter_mut().find(|it| it.nic == nic) {
                hostile.forger.overhear(&frame.bytes);
            }
            self.hosts[seat].deliver(frame);
        }
    }

    /// Judges all that a NIC has done, and returns whether there was anything.
    #[inline]
    fn observe(&mut self, seat: usize) -> Result<bool, Fault> {
        let mut has_acted = false;
        self.show_cycle(seat);
        while let Some(Observation { cycle, activity }) = self.hosts[seat].poll() {
            has_acted = true;
            self.show_at(seat, cycle, Sight::Activity(&activity));
            if self.divert(seat, cycle, &activity)? {
                continue;
            }
            let (check, nic) = (Check::Scoreboard, Some(self.nic(seat)));
            let fault = |cause| Fault {
                check,
                nic,
                cycle,
                cause,
            };
            self.judge(seat, cycle, activity).map_err(fault)?;
        }
        Ok(has_acted)
    }

    fn judge(&mut self, seat: usize, cycle: u64, activity: Activity) -> Result<(), String> {
        match activity {
            Activity::Sent(frame) => {
                let (nic, now) = (self.nic(seat), self.time());
                self.outages.sent(nic, &frame, now);
                self.retransmissions += u64::from(is_retransmission(&frame));
                self.taps[seat].record(cycle, Direction::Out, &frame);
                self.fabric.send(nic, frame.plane.into(), frame.bytes, now);
            }
            Activity::Written { address, bytes } => {
                let sender =
                    (self.scoreboard).written(seat, cycle, address, &bytes, &self.hosts)?;
                self.count_placement(seat, sender, bytes.len() as u64);
            }
            Activity::Result(result) => {
                let end = self.scoreboard.result(seat, &result)?;
                self.resume(end.connection);
            }
            Activity::Completion(done) => self.complete(seat, cycle, &done)?,
            Activity::Event(event) => self.scoreboard.event(seat, &event)?,
            Activity::WriteFailed { address, .. } => self.scoreboard.write_failed(seat, address)?,
        }
        if let Some(connection) = self.scoreboard.take_failure() {
            self.break_down(connection);
        }
        Ok(())
    }

    fn complete(&mut self, seat: usize, cycle: u64, done: &Completion) -> Result<(), String> {
        let before = self.scoreboard.counts.messages;
        let side = self.scoreboard.completion(seat, cycle, done)?;
        if self.measured.contains(&self.now) {
            self.measured_messages[seat] += self.scoreboard.counts.messages - before;
        }
        let (end, is_receive) = (
            self.roster.end(side),
            done.opcode == WorkOpcode::Receive as u8,
        );
        if let Some(transfer) = end.transfer.filter(|_| !is_receive) {
            self.transfers[transfer].latest = self.now;
        }
        if let Some(onward) = end.onward {
            let sender = self.senders_of(onward.connection).start;
            self.senders[sender].received += 1;
            self.resume(onward.connection);
        }
        self.resume(side.connection);
        Ok(())
    }

    fn count_placement(&mut self, seat: usize, sender: Side, bytes: u64) {
        if let Some(transfer) = self.roster.end(sender).transfer {
            self.show(seat, Sight::Placement { transfer, bytes });
        }
        let transfer = (self.roster.end(sender).transfer).map(|it| &mut self.transfers[it]);
        let measured_bytes = if self.measured.contains(&self.now) {
            bytes
        } else {
            0
        };
        self.placed[seat].latest = self.now;
        for progress in transfer.into_iter().chain([&mut self.placed[seat]]) {
            progress.bytes += bytes;
            progress.measured_bytes += measured_bytes;
        }
        self.last_progress = self.last_progress.max(self.now);
    }

    /// A QP has moved on, so its senders may have more to post.
    fn resume(&mut self, connection: usize) {
        self.last_progress = self.last_progress.max(self.now);
        self.post(self.senders_of(connection));
        if self.has_turn.is_some() {
            self.put_off.insert(connection);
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
        let (own, peer) = (self.roster.end(side), self.roster.end(side.peer()));
        self.scoreboard.posted(self.hosts[own.seat].cycle(), post);
        if let Some(fault) = fault {
            fault.break_memory(&work, [own.seat, peer.seat], &mut self.hosts);
        }
        let work = fault.map_or(work, |fault| fault.spoil(work, peer.slot));
        self.show(own.seat, Sight::Post(&work));
        self.hosts[own.seat].post(work);
    }
}
