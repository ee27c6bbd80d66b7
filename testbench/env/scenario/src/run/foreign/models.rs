//! Runs the network and the models around the design, and decides when the work is over or stuck.

use mrc_host::{Activity, Frame, Observation};
use mrc_registers::WorkOpcode;
use mrc_text::Duration;

use super::ForeignRun;
use super::held::Held;
use crate::plan::placement::Side;
use crate::run::abort::{Abort, Check};
use crate::run::monitor::{Monitor, NicEvent, Snapshot};
use crate::run::wire_counts::count_arrival;

/// Probes may keep the network busy for ever, so it is given only this long to empty.
const DRAIN_ROUND_TRIPS: u64 = 8;

impl<M: Monitor> ForeignRun<M> {
    /// The host index of each model.
    pub(super) fn models(&self) -> impl Iterator<Item = usize> + use<M> {
        let design = self.design.index;
        (0..self.hosts.len()).filter(move |&index| index != design)
    }

    /// Runs up to cycle `end`, or until nothing is left to wait for.
    pub(super) fn run_until(&mut self, end: u64) -> Result<(), Abort> {
        let watchdog = self.plan.cycles(self.plan.watchdog());
        while self.now < end && !self.is_drained() {
            if self.now > self.last_progress + watchdog {
                self.check_progress()?;
            }
            self.begin_cycle();
            let limit = end.min(self.last_progress + watchdog + 1);
            let quiet = self.quiet_cycles().min(limit.saturating_sub(self.now));
            for index in self.models() {
                let host = &mut self.hosts[index];
                if host.quiet_cycles() > 0 {
                    host.skip(quiet.max(1));
                } else if let Err(error) = host.step() {
                    return Err(self.abort(Check::Port, index, error.to_string()));
                }
                self.observe_model(index)?;
            }
            self.now += quiet.max(1);
        }
        self.fabric.advance(self.time());
        Ok(())
    }

    fn check_progress(&mut self) -> Result<(), Abort> {
        if let Some(awaited) = self.scoreboard.waits_for() {
            let cause = format!("no progress in {}; {awaited}", self.plan.watchdog());
            return Err(self.abort(Check::Watchdog, self.design.index, cause));
        }
        self.last_progress = self.now;
        self.note_end();
        Ok(())
    }

    pub(super) fn note_end(&mut self) {
        let is_over = self.ended.is_none()
            && self.senders().all(|sender| sender.is_finished(self.now))
            && self.scoreboard.waits_for().is_none();
        if is_over {
            self.ended = Some(self.now);
        }
    }

    /// Whether the work is over, and late copies of its frames have had time to do harm.
    pub(super) fn is_drained(&self) -> bool {
        self.ended.is_some_and(|ended| {
            let longest = DRAIN_ROUND_TRIPS * self.plan.cycles(self.plan.round_trip());
            let is_quiet = self.now >= self.design.last_frame + self.design.response_cycles;
            let is_empty = is_quiet && self.fabric.is_idle();
            is_empty || self.now >= ended + longest + self.design.response_cycles
        })
    }

    /// Brings the scenario and the network up to this cycle, and gives each NIC what is due.
    fn begin_cycle(&mut self) {
        if self.starts.pop_if(|start| *start <= self.now).is_some() {
            for connection in 0..self.connections.len() {
                (0..2).for_each(|side| self.post(Side { connection, side }));
            }
        }
        let time = self.time();
        while let Some(action) = self.actions.pop_if(|action| action.at <= time) {
            for connection in &mut self.connections {
                connection.act(&action, u64::MAX, &mut self.hosts, &mut self.scoreboard);
            }
        }
        self.fabric.advance(time);
        if let Some(monitor) = &mut self.monitor {
            let (fabric, denied_evs) = (&self.fabric, &|_, _| None);
            monitor.snapshot(self.now, &Snapshot { fabric, denied_evs });
        }
        self.feed_design();
        for index in self.models() {
            let (nic, host) = (self.nic_of(index), &mut self.hosts[index]);
            host.set_ports_up(self.fabric.ports_up(nic) as u8);
            host.return_credits(self.fabric.take_credits(nic) as u8);
            if host.frames_waiting() == 0
                && let Some(frame) = self.receive(nic)
            {
                self.report(index, NicEvent::Arrival(&frame));
                self.hosts[index].deliver(frame);
            }
        }
    }

    /// Takes the oldest frame that has reached a NIC.
    pub(super) fn receive(&mut self, nic: usize) -> Option<Frame> {
        let (bytes, arrival) = self.fabric.receive(nic)?;
        if let Ok(parsed) = mrc_wire::Frame::parse(&bytes) {
            count_arrival(nic, &arrival, &parsed, &mut self.wire);
        }
        let (plane, bad) = (arrival.plane as u8, arrival.bad_fcs);
        Some(Frame { plane, bad, bytes })
    }

    pub(super) fn send(&mut self, index: usize, plane: usize, bytes: Vec<u8>) {
        let bth = mrc_wire::Frame::parse(&bytes).map(|frame| frame.headers.bth);
        self.retransmissions += u64::from(bth.is_ok_and(|it| it.opcode.is_write() && it.rtx()));
        (self.fabric).send(self.nic_of(index), plane, bytes, self.time());
    }

    /// The cycles, from the one just begun, in which nothing can happen outside the design.
    fn quiet_cycles(&self) -> u64 {
        let models = self.models().map(|index| self.hosts[index].quiet_cycles());
        match models.min().unwrap_or(u64::MAX) {
            0 => 0,
            quiet => {
                let news = self.plan.nics().filter_map(|it| self.fabric.next_news(it));
                let action = self.actions.last().map(|action| action.at);
                let times = news.chain(self.fabric.next_event()).chain(action);
                let cycles = times.map(|time: Duration| self.plan.cycles(time));
                let next = cycles.chain(self.starts.last().copied()).min();
                next.map_or(quiet, |next| quiet.min(next.saturating_sub(self.now)))
            }
        }
    }

    fn observe_model(&mut self, index: usize) -> Result<(), Abort> {
        if let Some(monitor) = &mut self.monitor {
            let (nic, trace) = (
                self.plan.placement.hosts[index].nic,
                &self.hosts[index].engine().outputs().trace,
            );
            monitor.nic_event(nic, self.now, NicEvent::Cycle { trace, findings: 0 });
        }
        while let Some(Observation { cycle, activity }) = self.hosts[index].poll() {
            self.report(index, NicEvent::Activity(&activity));
            let cycle = cycle.saturating_sub(self.set_up_cycles[index]);
            let judged = self.judge_model(index, cycle, activity);
            judged.map_err(|cause| self.abort(Check::Scoreboard, index, cause))?;
        }
        Ok(())
    }

    fn judge_model(&mut self, index: usize, cycle: u64, activity: Activity) -> Result<(), String> {
        match activity {
            Activity::Sent(frame) => self.send(index, frame.plane.into(), frame.bytes),
            Activity::Written { address, bytes } => {
                self.judge_write(index, cycle, address, &bytes)?
            }
            Activity::Result(result) => {
                let side = self.scoreboard.result(index, &result)?;
                self.resume(side);
            }
            Activity::Completion(done) => {
                let sender = self.scoreboard.side_of(index, done.qpn)?;
                let is_to_design =
                    self.plan.placement.end(sender.peer()).host_index == self.design.index;
                match is_to_design && done.opcode != WorkOpcode::Receive as u8 {
                    true => self
                        .held
                        .push_back(Held::of_model(index, sender, cycle, done)),
                    false => self.judge_completion(index, cycle, done)?,
                }
            }
            Activity::Event(event) => _ = self.scoreboard.event(index, &event)?,
            Activity::WriteFailed { address, .. } => {
                self.scoreboard.write_failed(index, address)?
            }
        }
        Ok(())
    }
}
