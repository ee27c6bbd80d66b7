//! The design's side of a run: the steps that it is given, and what it is seen to do.

use std::collections::VecDeque;
use std::time::Duration;

use mrc_host::{Activity, Frame, Memory, decode_work};
use mrc_model::ports::{Completion, Event, PostResult, Work};
use mrc_profile::{Capability, Profile};
use mrc_registers::{PostStatus, WorkOpcode};
use mrc_verbs::{QpEvent, Queue};

use super::ForeignRun;
use super::memory::{Buffer, DesignMemory};
use super::paths::{self, Paths};
use crate::plan::foreign::ForeignPlan;
use crate::plan::placement::Side;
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

/// What the design's bench does next. QPs count from 0, in the order of their set-up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// Posts work to a QP, and then calls [`ForeignRun::posted`].
    Post(usize, mrc_verbs::Work),
    /// Delivers a frame on a plane.
    Inject(u8, Vec<u8>),
    /// Reads so many bytes at an address, for [`ForeignRun::read`].
    Read(u64, usize),
    /// Brings a plane's link up, or with `false` takes it down.
    Link(u8, bool),
    /// Lets time pass until then, or until the design does something.
    Wait(Duration),
}

/// What the design did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Observed {
    /// It sent a frame on a plane.
    Frame(u8, Vec<u8>),
    /// It completed work on a QP.
    Completion(usize, mrc_verbs::Completion),
    /// A QP went to ERROR.
    Event(usize, QpEvent),
    /// It wrote so many bytes at an address.
    Write(u64, u32),
}

pub(super) struct Design {
    /// The design's index among the hosts.
    pub index: usize,
    pub profile: Profile,
    pub qps: Vec<DesignQpState>,
    pub memory: DesignMemory,
    pub paths: Paths,
    pub response_cycles: u64,
    /// The cycle in which a frame last entered or left.
    pub last_frame: u64,
    /// Work that the design has yet to take: its QP, as planned, and as the design gets it.
    posts: VecDeque<(usize, Work, Work)>,
    /// Frames and changes of link, each with the cycle in which it reached the design's port.
    arrivals: VecDeque<(u64, Step)>,
    waiting_bytes: usize,
    ports_up: u32,
    /// The regions that have been checked since the work ended.
    regions_checked: usize,
    counts: Counts,
}

pub(super) struct DesignQpState {
    pub side: Side,
    /// The number that the design chose.
    pub qpn: u32,
    /// The writes that have not completed, oldest first.
    sends: VecDeque<Work>,
    receives_completed: u64,
}

#[derive(Default)]
struct Counts {
    sent: u64,
    injected: u64,
    bad_fcs: u64,
    overflow: u64,
    longest_wait_ns: u64,
}

/// A completion that vouches for bytes in the design's memory, or follows one that does.
#[derive(Clone, Copy)]
pub(super) struct Held {
    host_index: usize,
    cycle: u64,
    done: Completion,
    vouches: Vouches,
}

#[derive(Clone, Copy)]
enum Vouches {
    /// The design's own write has completed.
    Nothing,
    /// A model's write has. The design may take its response time to land what it has acknowledged.
    Message { sender: Side, wr_id: u64 },
    /// The design's receive has: for a sender's WriteIMM of this number, and all writes before it.
    UpTo { sender: Side, immediate: u64 },
}

impl Held {
    pub fn of_model(host_index: usize, sender: Side, cycle: u64, done: Completion) -> Self {
        let wr_id = done.wr_id;
        Self {
            host_index,
            cycle,
            done,
            vouches: Vouches::Message { sender, wr_id },
        }
    }
}

impl Vouches {
    fn covers(self, buffer: &Buffer) -> bool {
        match self {
            Self::Nothing => false,
            Self::Message { sender, wr_id } => {
                (buffer.sender, buffer.work.wr_id) == (sender, wr_id)
            }
            Self::UpTo { sender, immediate } => {
                buffer.sender == sender && buffer.immediates_before <= immediate
            }
        }
    }
}

impl Design {
    pub fn new(foreign: &ForeignPlan, profile: &Profile, noise: &Memory) -> Self {
        let (plan, response_time) = (&foreign.plan, profile.vector_response_time());
        let qp = |&side| DesignQpState {
            side,
            qpn: 0,
            sends: VecDeque::new(),
            receives_completed: 0,
        };
        let slots = &plan.placement.hosts[foreign.design].slots[..foreign.qps];
        Self {
            index: foreign.design,
            profile: profile.clone(),
            qps: slots.iter().map(qp).collect(),
            memory: DesignMemory::new(foreign.region_bytes, noise),
            paths: Paths::default(),
            response_cycles: plan
                .cycles(mrc_text::Duration::from_ns(response_time.as_nanos() as u64)),
            last_frame: 0,
            posts: VecDeque::new(),
            arrivals: VecDeque::new(),
            waiting_bytes: 0,
            ports_up: (1 << plan.addresses.planes()) - 1,
            regions_checked: 0,
            counts: Counts::default(),
        }
    }

    pub fn named_counts(&self) -> [(&'static str, u64); 5] {
        let counts = &self.counts;
        [
            ("sent", counts.sent),
            ("injected", counts.injected),
            ("bad_fcs", counts.bad_fcs),
            ("overflow", counts.overflow),
            ("longest_wait_ns", counts.longest_wait_ns),
        ]
    }
}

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

    fn hold_completion(&mut self, index: usize, found: mrc_verbs::Completion) {
        let mut done = Completion {
            qpn: qpn(self.nic(), index),
            wr_id: found.wr_id,
            status: found.status.0,
            ..Completion::default()
        };
        let qp = &mut self.design.qps[index];
        let vouches = match found.queue {
            Queue::Send => {
                // Verbs leave a send's length undefined.
                let oldest = qp.sends.pop_front().unwrap_or_default();
                (done.opcode, done.length) = (oldest.opcode, oldest.length);
                Vouches::Nothing
            }
            Queue::Receive => {
                (done.opcode, done.length) = (WorkOpcode::Receive as u8, found.byte_len);
                done.immediate = found.immediate.unwrap_or(0);
                qp.receives_completed += 1;
                let (sender, immediate) = (qp.side.peer(), qp.receives_completed - 1);
                Vouches::UpTo { sender, immediate }
            }
        };
        let (host_index, shown) = (
            self.design.index,
            Completion {
                qpn: qp.qpn,
                ..done
            },
        );
        self.report(host_index, NicEvent::Activity(&Activity::Completion(shown)));
        self.held.push_back(Held {
            host_index,
            cycle: self.now,
            done,
            vouches,
        });
    }

    /// Judges each held completion whose bytes have been read back, or are overdue.
    fn release_completions(&mut self) -> Result<(), Abort> {
        // Those of the design and those of the models each keep their order.
        for of_design in [true, false] {
            let index = self.design.index;
            let is_in_turn = |held: &Held| (held.host_index == index) == of_design;
            while self.design.memory.next_read().is_none()
                && let Some(place) = self.held.iter().position(is_in_turn)
                && let Some(cycle) = self.judgement_cycle(place)
                && let Some(Held {
                    host_index, done, ..
                }) = self.held.remove(place)
            {
                let judged = self.judge_completion(host_index, cycle, done);
                judged.map_err(|cause| self.abort(Check::Scoreboard, host_index, cause))?;
            }
        }
        Ok(())
    }

    /// The cycle as of which a held completion is judged, unless it must wait.
    fn judgement_cycle(&mut self, place: usize) -> Option<u64> {
        let (Held { cycle, vouches, .. }, design) = (self.held[place], &mut self.design);
        let (deadline, judged_as_of) = match vouches {
            Vouches::Message { .. } => (cycle + design.response_cycles, self.now),
            _ => (cycle, cycle),
        };
        if design.memory.lacks_bytes(|it| vouches.covers(it)) {
            // A bench may report a write after a completion of the same instant.
            if self.now <= deadline {
                return None;
            }
            if !design.profile.memory_writes_visible {
                (design.memory).presume_written(cycle, |it| vouches.covers(it));
                return None;
            }
        }
        Some(judged_as_of)
    }
}
