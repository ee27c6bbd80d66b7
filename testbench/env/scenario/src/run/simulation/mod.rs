//! One run: the hosts and the network between them, on one clock.
//!
//! Lists with an entry for each NIC are in the order of `Placement::hosts`.

mod actions;
mod clock;
mod judging;
mod monitoring;
mod nic_turn;
mod site;
mod turns;

use std::collections::BTreeSet;
use std::ops::Range;

use fastrand::Rng;
use mrc_fabric::Fabric;
use mrc_host::Host;
use mrc_model::Engine;
use mrc_text::Duration;
use tracing::level_filters::LevelFilter;

use super::abort::{Abort, Check};
use super::application::{Application, issue};
use super::connection::Connection;
use super::demotions::Demotions;
use super::histogram::Histogram;
use super::hostile::HostileAgent;
use super::monitor::Monitor;
use super::outages::Outages;
use super::recorder::FrameRecorder;
use super::resends::Resends;
use super::scoreboard::{Post, Scoreboard};
use super::setup::connect;
use super::timeline::Timeline;
use super::workload::Sender;
use crate::counters::{Counters, HostileCounts, WireCounts};
use crate::plan::Plan;
use crate::plan::placement::Placement;
use crate::plan::settings::host_config;
use site::Site;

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
    sites: Vec<Site>,
    connections: Vec<Connection>,
    timeline: Timeline<'a>,
    /// The cycles at which flows have yet to start, latest first.
    starts: Vec<u64>,
    scoreboard: Scoreboard,
    pub outages: Outages<'a>,
    pub resends: Resends,
    pub demotions: Demotions<'a>,
    /// Cycles since the start of work, which is the network's time 0.
    pub now: u64,
    /// The hosts' cycle at the start of work; `None` during set-up.
    work_began: Option<u64>,
    pub cycle_ps: u64,
    /// The cycles for which one NIC may run alone, as nothing from another could reach it sooner.
    turn: u64,
    /// The cycles that were stepped in the latest turn, over all NICs.
    stepped_cycles: u64,
    /// An empty list, kept for its memory, in which the logs of a turn are put in order.
    log_order: Vec<(u64, usize)>,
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

impl<'a, E: Engine + Send> Simulation<'a, E> {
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
        for (host, nic) in hosts.iter_mut().zip(nics()) {
            host.watch_rules(RESPONSE_TIME);
            if plan.is_in_lockstep(nic) {
                host.watch_properties();
            }
            // The scoreboard checks each byte as it lands.
            host.memory_mut().discard_writes();
        }
        let fabric = Fabric::new(&plan.addresses, random.u64(..));
        let cycle_ps = u64::from(plan.config().cycle_ps);
        let (connections, senders) = connect(plan, &mut hosts, random);
        let mut starts: Vec<u64> = senders.iter().map(|sender| sender.starts).collect();
        starts.sort_unstable_by(|a, b| b.cmp(a));
        starts.dedup();
        let site = |(host_index, (nic, application))| Site {
            host_index,
            nic,
            ports: fabric.detach(nic),
            application,
            hostile: None,
            wire: WireCounts::default(),
            log: Vec::new(),
            stepped_cycles: 0,
            findings: 0,
        };
        let applications = nics().zip(Application::all(plan, senders));
        let mut sites = Vec::from_iter(applications.enumerate().map(site));
        // Only a pair has hostile peers, and there a host's index is its NIC's number.
        for table in &plan.file.hostile {
            let agent = HostileAgent::new(plan, table, &mut hosts[table.nic], random.fork());
            sites[table.nic].hostile = Some(agent);
        }
        let sources = hosts.iter().map(|host| host.memory().clone()).collect();
        let recorder =
            |nic| FrameRecorder::new(recorded_bytes * usize::from(plan.is_in_lockstep(nic)));
        Self {
            plan,
            placement,
            hosts,
            recorders: nics().map(recorder).collect(),
            turn: (fabric.max_turn().ps() / cycle_ps).clamp(1, MAX_TURN_CYCLES),
            stepped_cycles: 0,
            log_order: Vec::new(),
            deferred: BTreeSet::new(),
            fabric,
            sites,
            connections,
            timeline: Timeline::new(plan),
            starts,
            scoreboard: Scoreboard::new(plan, sources),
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
        let counters = self.on_each_host(Host::counters)?;
        for (host_index, registers) in counters.iter().enumerate() {
            (self.registers).add_registers(self.nic(host_index), registers);
        }
        // What the NICs did while their counters were read is judged too.
        self.take_turns(self.now)
    }

    fn set_up(&mut self) -> Result<(), Abort> {
        self.on_each_host(Host::check_sizes)?;
        let start = self.hosts.iter().map(Host::cycle).max().unwrap_or(0);
        let wait = |host: &mut Host<E>| (host.cycle()..start).try_for_each(|_| host.step());
        self.on_each_host(wait).map(drop)
    }

    /// Has all the hosts do something at once, and gives each result or the first error.
    fn on_each_host<T: Send>(
        &mut self,
        action: impl Fn(&mut Host<E>) -> Result<T, mrc_host::Error> + Sync,
    ) -> Result<Vec<T>, Abort> {
        let mut jobs = Vec::from_iter(self.hosts.iter_mut().map(|host| (host, None)));
        let run = |(host, result): &mut (&mut Host<E>, Option<_>)| *result = Some(action(host));
        match may_share() {
            true => mrc_pool::for_each(&mut jobs, &run),
            false => jobs.iter_mut().for_each(run),
        }
        let results = jobs.into_iter().zip(&self.sites);
        let results = results.filter_map(|((host, result), site)| {
            Some(result?.map_err(|error| Abort {
                check: Check::of(&error),
                nic: Some(site.nic),
                cycle: host.cycle(),
                cause: error.to_string(),
            }))
        });
        results.collect()
    }
}

impl<'a, E: Engine> Simulation<'a, E> {
    fn time(&self) -> Duration {
        Duration(self.now * self.cycle_ps)
    }

    /// The scenario's time at a cycle of the hosts. All of set-up is at time 0.
    pub fn time_at(&self, cycle: u64) -> Duration {
        Duration(cycle.saturating_sub(self.work_began.unwrap_or(cycle)) * self.cycle_ps)
    }

    /// The last cycle since reset in which any work made progress.
    pub fn last_progress_cycle(&self) -> u64 {
        self.work_began.unwrap_or(self.hosts[0].cycle()) + self.last_progress
    }

    /// The NICs' counters are among them only if the run reached its end.
    pub fn counters(&self) -> Counters {
        let (mut counters, mut host) = (self.registers.clone(), self.scoreboard.counts.clone());
        host.stalls = self.hosts.iter().map(Host::stalls).sum();
        let wire = Vec::from_iter(self.sites.iter().map(|site| &site.wire));
        counters.add_environment(&self.fabric.counters(), &host, &wire);
        let mut hostile = HostileCounts::default();
        (self.hostiles()).for_each(|agent| agent.add_counts(&mut hostile));
        counters.add_hostile(hostile);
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

    pub fn senders(&self) -> impl Iterator<Item = &Sender> {
        self.sites.iter().flat_map(|it| it.application.senders())
    }

    fn hostiles(&self) -> impl Iterator<Item = &HostileAgent> {
        self.sites.iter().filter_map(|site| site.hostile.as_ref())
    }

    /// Between turns, posts the work that is due on one connection, or on all.
    fn post(&mut self, only: Option<usize>) {
        let placement = self.placement;
        match only {
            Some(connection) => (placement.connections[connection].ends.iter())
                .for_each(|end| self.post_at(end.host_index, end.slot..end.slot + 1)),
            None => (placement.hosts.iter().enumerate())
                .for_each(|(host_index, host)| self.post_at(host_index, 0..host.slots.len())),
        }
    }

    fn post_at(&mut self, host_index: usize, slots: Range<usize>) {
        let application = &mut self.sites[host_index].application;
        for slot in slots.clone() {
            if let Some(sender) = application.sender_mut(slot) {
                sender.spare_receives = self.scoreboard.backlog(sender.side).spare_receives;
            }
        }
        for post in application.due(slots, self.now, &self.connections) {
            self.submit(host_index, post);
        }
    }

    fn submit(&mut self, host_index: usize, post: Post) {
        let work = issue(&post, self.placement, &mut self.hosts[host_index]);
        self.note_post(self.hosts[host_index].cycle(), post, &work);
    }
}

/// Whether NICs may run on other threads. Their lines in a log would come in no fixed order.
fn may_share() -> bool {
    mrc_pool::has_spare_thread() && LevelFilter::current() < LevelFilter::DEBUG
}

/// The payload placed so far for one transfer, or at one NIC.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Progress {
    pub bytes: u64,
    pub measured_bytes: u64,
    /// Cycles from the start of work to a transfer's latest completion, or a NIC's latest write.
    pub latest: u64,
}
