//! The design's side of a run: the steps that it is given, and what it is seen to do.

use std::time::Duration;

use mrc_host::{Activity, Frame, decode_work};
use mrc_model::ports::{Event, PostResult, Work};
use mrc_profile::Capability;
use mrc_registers::{PostStatus, WorkOpcode};

use super::design::{Observed, Step};
use super::{ForeignRun, paths};
use crate::plan::qpns::qpn;
use crate::run::abort::{Abort, Check, Stopped};
use crate::run::monitor::{Monitor, NicEvent};
use crate::run::scoreboard::Post;

/// The bytes of frames that may wait for a design that takes them more slowly than they come.
const MAX_WAITING_BYTES: usize = 512 << 10;
/// The longest write that the scoreboard takes.
const MAX_WRITE_BYTES: usize = 4096;
/// A frame that reaches an idle design is late by this part of a round trip at most.
const WAITS_PER_ROUND_TRIP: u64 = 32;

/// What the bench calls. After an error, the run can only be [finished](Self::finish).
impl<M: Monitor> ForeignRun<M> {
    /// Takes what the design did at `time`.
    pub fn observe(&mut self, time: Duration, observed: Observed) -> Result<(), Stopped> {
        self.run_until(self.cycle_at(time))?;
        let judged = match observed {
            Observed::Frame(plane, bytes) => self.take_frame(plane, bytes),
            Observed::Completion(qp, done) => {
                self.hold_completion(qp, done);
                Ok(())
            }
            Observed::Event(qp, kind) => {
                let event = Event {
                    qpn: qpn(self.nic(), qp),
                    kind: kind as u8,
                    ..Event::default()
                };
                self.scoreboard.event(self.design.index, &event).map(drop)
            }
            Observed::Write(_, length)
                if length == 0 || !self.design.profile.memory_writes_visible =>
            {
                Ok(())
            }
            Observed::Write(address, length) => {
                (self.design.memory).note_write(address, length.into(), self.now)
            }
        };
        Ok(self.blame_design(judged)?)
    }

    /// The next step at `time`, or `None` once all has been checked.
    pub fn step(&mut self, time: Duration) -> Result<Option<Step>, Stopped> {
        self.run_until(self.cycle_at(time))?;
        self.release_completions()?;
        if let Some((address, length)) = self.design.memory.next_read() {
            return Ok(Some(Step::Read(address, length)));
        }
        if let Some(&(qp, _, work)) = self.design.posts.front() {
            self.report(self.design.index, NicEvent::Post(&work));
            return Ok(Some(Step::Post(qp, decode_work(&work))));
        }
        if let Some(step) = self.next_arrival() {
            return Ok(Some(step));
        }
        self.note_end();
        if self.is_drained() && self.held.is_empty() {
            let region = self.design.memory.regions.get(self.design.regions_checked);
            return Ok(region.map(|it| Step::Read(it.address, it.length as usize)));
        }
        let pause = (self.plan.round_trip().ps() / WAITS_PER_ROUND_TRIP).max(self.cycle_ps());
        Ok(Some(Step::Wait(
            time + Duration::from_nanos(pause.div_ceil(1000)),
        )))
    }

    /// The design has taken the work of a [`Step::Post`].
    pub fn posted(&mut self) -> Result<(), Stopped> {
        let (_, Work { qpn, wr_id, .. }, _) = self.design.posts.pop_front().expect("it was a post");
        let status = PostStatus::Accepted as u8;
        let side = (self.scoreboard).result(self.design.index, &PostResult { status, qpn, wr_id });
        self.resume(self.blame_design(side)?);
        Ok(())
    }

    /// Takes the bytes that a [`Step::Read`] asked for at `address`.
    pub fn read(&mut self, address: u64, bytes: &[u8]) -> Result<(), Stopped> {
        let design = &mut self.design;
        let judged = match design.memory.regions.get(design.regions_checked) {
            // No message is as long as a region.
            Some(region) if bytes.len() == region.length as usize => {
                design.regions_checked += 1;
                (design.memory).check_region(design.regions_checked - 1, bytes)
            }
            _ => self.take_payload(address, bytes),
        };
        Ok(self.blame_design(judged)?)
    }
}

impl<M: Monitor> ForeignRun<M> {
    fn cycle_at(&self, time: Duration) -> u64 {
        u64::try_from(time.as_nanos() * 1000 / u128::from(self.cycle_ps())).unwrap_or(u64::MAX)
    }

    fn blame_design<T>(&self, judged: Result<T, String>) -> Result<T, Abort> {
        judged.map_err(|cause| self.abort(Check::Scoreboard, self.design.index, cause))
    }

    pub(super) fn post_to_design(&mut self, mut post: Post) {
        let (placement, design) = (&self.plan.placement, &mut self.design);
        let (qp, flow) = (
            placement.end(post.side).slot,
            placement.connections[post.side.connection].flow,
        );
        post.work.solicited = false;
        let mut work = post.work;
        if work.opcode != WorkOpcode::Receive as u8 {
            let align = self.plan.file.flow[flow].align.0;
            work = design.memory.read_from_source(&mut post.work, align);
            design.qps[qp].sends.push_back(work);
        }
        work.qpn = design.qps[qp].qpn;
        design.posts.push_back((qp, post.work, work));
        self.scoreboard.posted(self.now, post);
    }

    /// Queues what has reached the design's ports.
    pub(super) fn feed_design(&mut self) {
        let nic = self.nic();
        // The design has no use for credits.
        self.fabric.take_credits(nic);
        let (design, ports_up) = (&mut self.design, self.fabric.ports_up(nic));
        let changed = std::mem::replace(&mut design.ports_up, ports_up) ^ ports_up;
        if changed != 0 && design.profile.has(Capability::LinkControl) {
            let planes = self.plan.addresses.planes();
            let bit = |mask: u32, port: u8| mask >> (usize::from(port) % planes) & 1 == 1;
            let ports = (0..design.profile.planes).filter(|&port| bit(changed, port));
            let steps = ports.map(|port| (self.now, Step::Link(port, bit(ports_up, port))));
            design.arrivals.extend(steps);
        }
        while let Some(Frame {
            plane,
            bad,
            mut bytes,
        }) = self.receive(nic)
        {
            let design = &mut self.design;
            if bad {
                // An `inject` has no FCS, so the MAC that would find it wrong is here.
                design.counts.bad_fcs += 1;
            } else if design.waiting_bytes + bytes.len() > MAX_WAITING_BYTES {
                design.counts.overflow += 1;
            } else {
                design.waiting_bytes += bytes.len();
                paths::leave(self.plan.addresses.ipv6(nic), &mut bytes);
                (design.arrivals).push_back((self.now, Step::Inject(plane, bytes)));
            }
        }
    }

    fn next_arrival(&mut self) -> Option<Step> {
        let (arrived, step) = self.design.arrivals.pop_front()?;
        if let Step::Inject(plane, bytes) = &step {
            let waited_ns = (self.now - arrived) * self.cycle_ps() / 1000;
            let design = &mut self.design;
            design.waiting_bytes -= bytes.len();
            design.last_frame = self.now;
            design.counts.injected += 1;
            design.counts.longest_wait_ns = design.counts.longest_wait_ns.max(waited_ns);
            if self.monitor.is_some() {
                let (plane, bad, bytes) = (*plane, false, bytes.clone());
                self.report(
                    self.design.index,
                    NicEvent::Arrival(&Frame { plane, bad, bytes }),
                );
            }
        }
        Some(step)
    }

    fn take_frame(&mut self, port: u8, mut bytes: Vec<u8>) -> Result<(), String> {
        let (index, ports) = (self.design.index, self.design.profile.planes);
        if port >= ports {
            return Err(format!(
                "it sent a frame on plane {port}, and its profile has {ports}"
            ));
        }
        if self.monitor.is_some() {
            let (plane, bad, bytes) = (port, false, bytes.clone());
            self.report(
                index,
                NicEvent::Activity(&Activity::Sent(Frame { plane, bad, bytes })),
            );
        }
        let (nic, addresses) = (self.nic(), &self.plan.addresses);
        let plane = usize::from(port) % addresses.planes();
        self.design.paths.enter(addresses, nic, plane, &mut bytes);
        self.design.last_frame = self.now;
        self.design.counts.sent += 1;
        self.send(index, plane, bytes);
        Ok(())
    }

    fn take_payload(&mut self, address: u64, bytes: &[u8]) -> Result<(), String> {
        let (index, (cycle, planned)) = (self.design.index, self.design.memory.take_read(bytes)?);
        if self.monitor.is_some() {
            let bytes = bytes.to_vec();
            self.report(
                index,
                NicEvent::Activity(&Activity::Written { address, bytes }),
            );
        }
        for (offset, piece) in (0..)
            .step_by(MAX_WRITE_BYTES)
            .zip(bytes.chunks(MAX_WRITE_BYTES))
        {
            let judged = self.judge_write(index, cycle, planned + offset, piece);
            judged.map_err(|cause| {
                format!(
                    "{cause}; the design wrote {} bytes of it at {address:#x}",
                    bytes.len()
                )
            })?;
        }
        self.unpark();
        Ok(())
    }
}
