//! Judges what the NICs did in a turn, and passes it on to the network, the figures and a monitor.

use mrc_host::Activity;
use mrc_model::Engine;
use mrc_model::ports::{Completion, Work};
use mrc_registers::{EventKind, WorkOpcode};

use super::Simulation;
use super::site::{Logged, Monitored, SiteEvent};
use crate::plan::placement::Side;
use crate::run::abort::{Abort, Check};
use crate::run::monitor::NicEvent;
use crate::run::scoreboard::Post;

impl<E: Engine> Simulation<'_, E> {
    /// Empties the sites' logs, in order of time, as far as the first failure.
    pub(super) fn judge_logs(&mut self) -> Result<(), Abort> {
        let mut order = std::mem::take(&mut self.log_order);
        for site in &mut self.sites {
            order.extend(site.log.iter().map(|entry| (entry.now, site.host_index)));
            site.log.reverse();
        }
        order.sort();
        for (_, host_index) in order.drain(..) {
            if let Some(entry) = self.sites[host_index].log.pop() {
                self.judge(host_index, entry)?;
            }
        }
        self.log_order = order;
        Ok(())
    }

    fn judge(&mut self, host_index: usize, entry: Logged) -> Result<(), Abort> {
        let Logged { now, cycle, event } = entry;
        self.now = now;
        let (nic, time) = (self.nic(host_index), self.time());
        let abort = |cause| Abort {
            check: Check::Scoreboard,
            nic: Some(nic),
            cycle,
            cause,
        };
        match event {
            SiteEvent::Sent(frame, reservation) => {
                let activity = Activity::Sent(frame);
                self.report(host_index, cycle, NicEvent::Activity(&activity));
                if let Activity::Sent(frame) = activity {
                    self.outages.sent(nic, &frame, time);
                    self.fabric.advance(time);
                    self.fabric.launch(nic, reservation, frame.bytes);
                }
            }
            SiteEvent::Packet(event) => self.resends.note(event, time),
            SiteEvent::Posted(posted) => self.note_post(cycle, posted.0, &posted.1),
            SiteEvent::Placed { address, length } => {
                let sender = self.scoreboard.placed(host_index, cycle, address, length);
                self.count_placed(host_index, cycle, sender.map_err(abort)?, length);
            }
            SiteEvent::Activity(activity) => {
                self.report(host_index, cycle, NicEvent::Activity(&activity));
                self.judge_activity(host_index, cycle, activity)
                    .map_err(abort)?;
            }
            SiteEvent::Monitored(event) => {
                let event = match &*event {
                    Monitored::Arrival(frame) => NicEvent::Arrival(frame),
                    Monitored::Activity(activity) => NicEvent::Activity(activity),
                    &Monitored::Cycle {
                        ref trace,
                        findings,
                    } => NicEvent::Cycle { trace, findings },
                };
                self.report(host_index, cycle, event);
            }
            SiteEvent::Aborted(abort) => return Err(*abort),
        }
        Ok(())
    }

    fn judge_activity(
        &mut self,
        host_index: usize,
        cycle: u64,
        activity: Activity,
    ) -> Result<(), String> {
        match activity {
            Activity::Sent(_) => unreachable!("a frame is logged with its reservation"),
            Activity::Written { address, bytes } => {
                let sender = self
                    .scoreboard
                    .written(host_index, cycle, address, &bytes)?;
                self.count_placed(host_index, cycle, sender, bytes.len() as u64);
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
                    self.fabric.advance(now);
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

    /// Takes in a work request that its host queued in `cycle`, as `work`.
    pub(super) fn note_post(&mut self, cycle: u64, post: Post, work: &Work) {
        let [own, peer] = [post.side, post.side.peer()].map(|it| self.placement.end(it).host_index);
        self.scoreboard.posted(cycle, post);
        if let Some(fault) = post.fault {
            fault.break_destination(&post.work, self.hosts[peer].memory_mut());
        }
        self.report(own, cycle, NicEvent::Post(work));
    }

    fn complete(&mut self, host_index: usize, cycle: u64, done: &Completion) -> Result<(), String> {
        let before = self.scoreboard.counts.messages;
        let side = self.scoreboard.completion(host_index, cycle, done)?;
        if self.measured.contains(&self.now) {
            self.measured_messages[host_index] += self.scoreboard.counts.messages - before;
        }
        let is_receive = done.opcode == WorkOpcode::Receive as u8;
        if let Some(transfer) = self.placement.end(side).transfer.filter(|_| !is_receive) {
            self.transfers[transfer].latest = self.now;
        }
        self.resume(side.connection);
        Ok(())
    }

    fn count_placed(&mut self, host_index: usize, cycle: u64, sender: Side, bytes: u64) {
        if let Some(transfer) = self.placement.end(sender).transfer {
            self.report(host_index, cycle, NicEvent::Placed { transfer, bytes });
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

    /// Notes progress on a connection. When the turn ends, each end hears what the other saw.
    pub(super) fn resume(&mut self, connection: usize) {
        self.last_progress = self.last_progress.max(self.now);
        self.deferred.insert(connection);
    }
}
