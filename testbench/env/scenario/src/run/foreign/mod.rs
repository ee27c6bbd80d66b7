//! A run in which one NIC, the *design*, lives in someone else's simulator.
//!
//! The design's bench has the clock. It tells the run what the design did, and asks for the next
//! [`Step`]; the network and the models catch up with each time that it gives. Times count from the
//! start of work.

mod completions;
mod design;
mod held;
mod memory;
mod models;
mod paths;
mod set_up;
mod steps;

use std::collections::VecDeque;

use fastrand::Rng;
use mrc_fabric::Fabric;
use mrc_host::{Activity, Host};
use mrc_model::Nic;
use mrc_model::ports::{Completion, Work};
use mrc_profile::Profile;
use mrc_registers::WorkOpcode;
use mrc_text::Duration;

use super::abort::{Abort, Check};
use super::application::Application;
use super::connection::Connection;
use super::monitor::{Monitor, NicEvent};
use super::scoreboard::{Post, Scoreboard};
use super::setup::connect;
use super::simulation::Progress;
use super::workload::Sender;
use crate::counters::{Counters, WireCounts};
use crate::file::action::Action;
use crate::plan::Plan;
use crate::plan::foreign::ForeignPlan;
use crate::plan::placement::Side;
use crate::plan::settings::host_config;
use design::Design;
pub use design::{Observed, Step};
pub use set_up::{DesignQp, Granted, Nscc};

/// A scenario around a design. `M` hears of all that happens.
pub struct ForeignRun<M> {
    pub(crate) name: String,
    pub(crate) plan: Plan,
    notes: Vec<String>,
    design: Design,
    /// The design has a host too, which never runs: the scoreboard reads its payloads there.
    hosts: Vec<Host<Nic>>,
    /// The cycles that each model took to be set up.
    set_up_cycles: Vec<u64>,
    applications: Vec<Application>,
    connections: Vec<Connection>,
    fabric: Fabric,
    pub(crate) scoreboard: Scoreboard,
    /// The cycles at which flows have yet to start, latest first.
    starts: Vec<u64>,
    /// The actions to come, latest first.
    actions: Vec<Action>,
    /// Completions that wait for the design's memory to be read, oldest first.
    held: VecDeque<held::Held>,
    pub(crate) now: u64,
    last_progress: u64,
    /// The cycle in which the work was found to be over.
    ended: Option<u64>,
    pub(crate) transfers: Vec<Progress>,
    pub(crate) retransmissions: u64,
    wire: WireCounts,
    pub(crate) monitor: Option<M>,
}

impl<M: Monitor> ForeignRun<M> {
    pub(crate) fn new(
        name: String,
        foreign: ForeignPlan,
        profile: &Profile,
        seed: u64,
        monitor: Option<M>,
    ) -> Self {
        let (plan, random) = (&foreign.plan, &mut Rng::with_seed(seed));
        let host = |nic| {
            let engine = Nic::new(&plan.config()).expect("a preset's sizes have been checked");
            let mut host = Host::new(engine, &host_config(plan, nic), random.u64(..));
            host.memory_mut().discard_writes();
            host
        };
        let mut hosts = Vec::from_iter(plan.nics().map(host));
        let fabric = Fabric::new(&plan.addresses, random.u64(..));
        let (mut connections, senders) = connect(plan, &mut hosts, random);
        for side in &plan.placement.hosts[foreign.design].slots[foreign.qps..] {
            connections[side.connection].close();
        }
        let mut starts = Vec::from_iter(senders.iter().map(|sender| sender.starts));
        starts.sort_unstable_by(|a, b| b.cmp(a));
        starts.dedup();
        let inverses = plan.file.action.iter().filter_map(Action::inverse);
        let mut actions = Vec::from_iter(inverses.chain(plan.file.action.iter().cloned()));
        actions.sort_by_key(|action| action.at);
        actions.reverse();
        let sources = hosts.iter().map(|host| host.memory().clone()).collect();
        Self {
            name,
            design: Design::new(&foreign, profile, hosts[foreign.design].memory()),
            set_up_cycles: Vec::new(),
            hosts,
            applications: Application::all(plan, senders),
            connections,
            fabric,
            scoreboard: Scoreboard::new(plan, sources),
            starts,
            actions,
            held: VecDeque::new(),
            now: 0,
            last_progress: 0,
            ended: None,
            transfers: vec![Progress::default(); plan.placement.transfers.len()],
            retransmissions: 0,
            wire: WireCounts::default(),
            monitor,
            notes: foreign.notes.0,
            plan: foreign.plan,
        }
    }

    /// The scenario's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The design's number among the scenario's NICs.
    pub fn nic(&self) -> usize {
        self.nic_of(self.design.index)
    }

    /// A sentence for each thing in the scenario that was changed or left out.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The counters of the network, the hosts and the models. Reading a model's runs its clock, so
    /// this comes last.
    pub(crate) fn counters(&mut self) -> Counters {
        let mut counters = Counters::default();
        for index in self.models() {
            let registers = self.hosts[index].counters().unwrap_or_default();
            counters.add_registers(self.nic_of(index), &registers);
        }
        let (network, host) = (self.fabric.counters(), &self.scoreboard.counts);
        counters.add_environment(&network, host, &[&self.wire]);
        counters.add_design(self.design.named_counts());
        counters
    }

    /// The senders of every connection that is set up.
    pub(crate) fn senders(&self) -> impl Iterator<Item = &Sender> {
        let all = self.applications.iter().flat_map(Application::senders);
        all.filter(|sender| self.connections[sender.side.connection].is_running())
    }

    fn nic_of(&self, host_index: usize) -> usize {
        self.plan.placement.hosts[host_index].nic
    }

    fn cycle_ps(&self) -> u64 {
        self.plan.config().cycle_ps.into()
    }

    fn time(&self) -> Duration {
        Duration(self.now * self.cycle_ps())
    }

    fn abort(&self, check: Check, host_index: usize, cause: String) -> Abort {
        Abort {
            check,
            nic: Some(self.nic_of(host_index)),
            cycle: self.now,
            cause,
        }
    }

    fn report(&mut self, host_index: usize, event: NicEvent<'_>) {
        let nic = self.nic_of(host_index);
        if let Some(monitor) = &mut self.monitor {
            monitor.nic_event(nic, self.now, event);
        }
    }

    /// Posts the work that is due at one end of a connection.
    fn post(&mut self, side: Side) {
        let end = *self.plan.placement.end(side);
        let application = &mut self.applications[end.host_index];
        if let Some(sender) = application.sender_mut(end.slot) {
            sender.spare_receives = self.scoreboard.backlog(side).spare_receives;
        }
        for post in application.due(end.slot..end.slot + 1, self.now, &self.connections) {
            match end.host_index == self.design.index {
                true => self.post_to_design(post),
                false => self.post_to_model(post),
            }
        }
    }

    fn post_to_model(&mut self, mut post: Post) {
        let peer = self.plan.placement.end(post.side.peer()).host_index;
        if peer == self.design.index && post.work.opcode != WorkOpcode::Receive as u8 {
            // A `completion` record cannot say that a WriteIMM was solicited.
            post.work.solicited = false;
            self.design.memory.parked.push_back(post);
            self.scoreboard.posted(self.now, post);
            return self.unpark();
        }
        self.scoreboard.posted(self.now, post);
        self.give_to_model(post.side, post.work);
    }

    /// Posts the writes to the design for which its memory now has room.
    fn unpark(&mut self) {
        while let Some((side, work)) = self.design.memory.unpark(&self.plan) {
            self.give_to_model(side, work);
        }
    }

    fn give_to_model(&mut self, side: Side, work: Work) {
        let host_index = self.plan.placement.end(side).host_index;
        self.report(host_index, NicEvent::Post(&work));
        self.hosts[host_index].post(work);
    }

    /// Judges a write to a host's memory, at an address of the plan.
    fn judge_write(
        &mut self,
        index: usize,
        cycle: u64,
        address: u64,
        bytes: &[u8],
    ) -> Result<(), String> {
        let sender = self.scoreboard.written(index, cycle, address, bytes)?;
        self.last_progress = self.now;
        if let Some(transfer) = self.plan.placement.end(sender).transfer {
            let bytes = bytes.len() as u64;
            let is_measured = (self.plan.measured_cycles()).is_some_and(|it| it.contains(&cycle));
            self.transfers[transfer].bytes += bytes;
            self.transfers[transfer].measured_bytes += bytes * u64::from(is_measured);
            self.report(index, NicEvent::Placed { transfer, bytes });
        }
        Ok(())
    }

    /// Judges a completion. All that it vouches for must be in memory by the end of `cycle`.
    fn judge_completion(
        &mut self,
        index: usize,
        cycle: u64,
        done: Completion,
    ) -> Result<(), String> {
        let side = self.scoreboard.completion(index, cycle + 1, &done)?;
        let end = *self.plan.placement.end(side);
        let is_send = done.opcode != WorkOpcode::Receive as u8;
        if let Some(transfer) = end.transfer.filter(|_| is_send) {
            self.transfers[transfer].latest = cycle;
        }
        self.applications[index].hear(&Activity::Completion(done));
        self.resume(side);
        end.ring_next.into_iter().for_each(|next| self.post(next));
        Ok(())
    }

    /// Notes progress on a connection, and lets both ends post more.
    fn resume(&mut self, side: Side) {
        self.last_progress = self.now;
        self.post(side);
        self.post(side.peer());
    }
}
