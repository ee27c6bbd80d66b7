//! The host's clock, and what passes between it and the NIC.

use std::collections::VecDeque;

use fastrand::Rng;
use mrc_model::ports::{Completion, Event, PostResult, Work};
use mrc_model::{Engine, Inputs};
use tracing::Span;

use crate::bus::Bus;
use crate::channel::{Sink, Source};
use crate::dma::{Reader, Writer};
use crate::driver::Driver;
use crate::log;
use crate::mac::Mac;
use crate::rules::Watch;
use crate::{Error, Frame, HostConfig, Memory};

/// One thing that the NIC did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    /// When. For a result, completion or event, the first cycle in which the NIC offered it.
    pub cycle: u64,
    /// What.
    pub activity: Activity,
}

/// The things that a NIC is seen to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Activity {
    /// The last beat of a frame left. Its credit is owed: see [`Host::return_credits`].
    Sent(Frame),
    /// It took or refused a work request.
    Result(PostResult),
    /// It completed a work request.
    Completion(Completion),
    /// It reported an event.
    Event(Event),
    /// A write of its landed in memory.
    Written {
        /// The first byte.
        address: u64,
        /// What was stored.
        bytes: Vec<u8>,
    },
    /// A write of its met [`Memory::fail_writes`].
    WriteFailed {
        /// The first byte.
        address: u64,
        /// Bytes that were not stored.
        length: usize,
    },
}

/// A NIC with everything that its ports connect to. All its ports start up.
///
/// A read or write of memory that no region allows when the host answers it is an [`Error::Port`].
pub struct Host<E> {
    engine: E,
    cycle: u64,
    inputs: Inputs,
    /// `port_up` as the NIC last saw it.
    shown_up: u8,
    /// A bit for each port that the NIC has.
    all_planes: u8,
    memory: Memory,
    mac: Mac,
    reader: Reader,
    writer: Writer,
    work: Source<Work>,
    results: Sink<PostResult>,
    completions: Sink<Completion>,
    events: Sink<Event>,
    observations: VecDeque<Observation>,
    /// The `tracing` span in which the host was made, and so the parent of all that it logs.
    span: Span,
    pub(crate) bus: Bus,
    pub(crate) driver: Driver,
    pub(crate) watch: Option<Box<Watch>>,
}

impl<E: Engine> Host<E> {
    /// Surrounds an engine that has just left reset. The seed decides stalls, garbage and noise.
    pub fn new(engine: E, config: &HostConfig, seed: u64) -> Self {
        let seeds = &mut Rng::with_seed(seed);
        let (width, stalls) = (engine.config().beat_bytes, &config.stalls);
        let all_planes = !u8::MAX.unbounded_shl(engine.config().planes as u32);
        let regions = engine.config().regions;
        let mut host = Self {
            engine,
            cycle: 0,
            inputs: Inputs::default(),
            shown_up: 0,
            all_planes,
            memory: Memory::new(seeds.u64(..)),
            mac: Mac::new(width, stalls, seeds),
            reader: Reader::new(width, config, seeds),
            writer: Writer::new(width, config, seeds),
            work: Source::new(stalls.work, seeds),
            results: Sink::new("result", stalls.result, seeds),
            completions: Sink::new("completion", stalls.completion, seeds),
            events: Sink::new("event", stalls.event, seeds),
            observations: VecDeque::new(),
            span: Span::current(),
            bus: Bus::new(stalls.registers, regions, seeds),
            driver: Driver::default(),
            watch: None,
        };
        host.set_ports_up(u8::MAX);
        host
    }

    /// Runs one cycle. After an error the host is of no further use, except to inspect.
    pub fn step(&mut self) -> Result<(), Error> {
        let (cycle, outputs, inputs) = (self.cycle, self.engine.outputs(), &mut self.inputs);
        let logging = log::enter_cycle(&self.span, cycle);
        let mut saw =
            |cycle, activity| self.observations.push_back(Observation { cycle, activity });

        if let Some(frame) = self.mac.step(cycle, outputs, inputs)? {
            log::frame("tx", &frame);
            saw(cycle, Activity::Sent(frame));
        }
        let protection = &self.bus.protection;
        self.reader
            .step(cycle, &self.memory, protection, outputs, inputs)?;
        if let Some(write) =
            self.writer
                .step(cycle, &mut self.memory, protection, outputs, inputs)?
        {
            saw(cycle, write);
        }
        inputs.work = self.work.offer(cycle, outputs.work_ready);
        let ready = &mut inputs.result_ready;
        if let Some(&result) = self.results.take(cycle, &outputs.result, ready)? {
            saw(self.results.offered_at, Activity::Result(result));
        }
        let ready = &mut inputs.completion_ready;
        if let Some(&done) = self.completions.take(cycle, &outputs.completion, ready)? {
            saw(self.completions.offered_at, Activity::Completion(done));
        }
        let ready = &mut inputs.event_ready;
        if let Some(&event) = self.events.take(cycle, &outputs.event, ready)? {
            saw(self.events.offered_at, Activity::Event(event));
        }
        let awaits_memory = || {
            let is_asking = outputs.read_request.is_some() || outputs.write_request.is_some();
            is_asking || !self.reader.is_idle() || !self.writer.is_idle()
        };
        self.bus.step(cycle, awaits_memory, outputs, inputs)?;

        if logging.is_some() {
            log::ports(outputs, inputs);
        }
        self.engine.step(inputs)?;
        self.shown_up = inputs.port_up;
        self.cycle += 1;
        Ok(())
    }

    /// How many cycles are sure to pass with nothing happening, unless the host is given something.
    #[inline]
    pub fn quiet_cycles(&self) -> u64 {
        match self.own_quiet_cycles() {
            0 => 0,
            cycles => cycles.min(self.engine.quiet_cycles()),
        }
    }

    /// Passes over up to `most` [quiet cycles](Self::quiet_cycles), and returns how many. All that
    /// follows is as if they had been stepped.
    ///
    /// A host that sleeps can be left behind, and be brought up to date with this before it is
    /// next given anything.
    pub fn skip(&mut self, most: u64) -> u64 {
        let skipped = self.engine.skip(most.min(self.own_quiet_cycles()));
        if skipped > 0 {
            let cycles = self.cycle..self.cycle + skipped;
            self.cycle = cycles.end;
            self.mac.pass(cycles.clone());
            self.reader.pass(cycles.clone());
            self.writer.pass(cycles.clone());
            self.results.pass(cycles.clone());
            self.completions.pass(cycles.clone());
            self.events.pass(cycles.clone());
            self.bus.pass(cycles);
        }
        skipped
    }

    /// The cycles for which the host has nothing to give the NIC.
    #[inline]
    fn own_quiet_cycles(&self) -> u64 {
        let is_quiet = self.mac.is_quiet()
            && self.work.queue.is_empty()
            && self.bus.is_idle()
            && self.shown_up == self.inputs.port_up;
        match is_quiet {
            true => (self.reader.due().min(self.writer.due())).saturating_sub(self.cycle),
            false => 0,
        }
    }

    /// Runs until every register access and command so far has been carried out.
    pub fn settle(&mut self) -> Result<(), Error> {
        while !self.bus.is_idle() {
            self.step()?;
        }
        Ok(())
    }

    /// Whether every register access and command so far has been carried out.
    pub fn is_settled(&self) -> bool {
        self.bus.is_idle()
    }

    /// The oldest thing that the NIC did and that has not been returned yet.
    #[inline]
    pub fn poll(&mut self) -> Option<Observation> {
        let Some(observation) = self.observations.pop_front() else {
            self.tell_checker(|watch, cycle| watch.seen_until = cycle);
            return None;
        };
        let tx_stalls = self.mac.tx_stalls();
        self.tell_checker(|watch, _| watch.polled(&observation, tx_stalls));
        Some(observation)
    }

    /// Queues a work request. The NIC answers it with an [`Activity::Result`].
    pub fn post(&mut self, work: Work) {
        self.tell_checker(|watch, _| watch.posted(work));
        self.work.queue.push_back(work);
    }

    /// Queues a frame for the RX port. An empty one has no beat, and is left out.
    pub fn deliver(&mut self, frame: Frame) {
        if !frame.bytes.is_empty() {
            let _logging = log::enter_cycle(&self.span, self.cycle);
            log::frame("rx", &frame);
            self.tell_checker(|watch, cycle| watch.delivered(cycle, &frame));
            self.mac.arriving.push_back(frame);
        }
    }

    /// Frames whose last beat has yet to enter the NIC.
    pub fn frames_waiting(&self) -> usize {
        self.mac.arriving.len()
    }

    /// Gives one credit to each plane whose bit is set. Each call takes a cycle of its own.
    pub fn return_credits(&mut self, planes: u8) {
        if planes != 0 {
            self.mac.credits.push_back(planes);
        }
    }

    /// Sets which ports are up, a bit for each.
    pub fn set_ports_up(&mut self, planes: u8) {
        self.inputs.port_up = planes & self.all_planes;
    }

    /// Whether the host has nothing left to give the NIC: no frame, work, data, response or access.
    pub fn is_idle(&self) -> bool {
        let memory = self.reader.is_idle() && self.writer.is_idle();
        memory && self.bus.is_idle() && self.mac.arriving.is_empty() && self.work.queue.is_empty()
    }

    /// Cycles in which a transfer was held back, summed over the channels.
    pub fn stalls(&self) -> u64 {
        let work = self.work.gate.stalls + self.results.gate.stalls;
        let notices = self.completions.gate.stalls + self.events.gate.stalls;
        let memory = self.reader.stalls() + self.writer.stalls();
        work + notices + memory + self.mac.stalls() + self.bus.stalls()
    }

    /// Cycles run so far.
    pub fn cycle(&self) -> u64 {
        self.cycle
    }

    /// The host's memory.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// The host's memory, to fill or to break.
    pub fn memory_mut(&mut self) -> &mut Memory {
        &mut self.memory
    }

    /// The NIC.
    pub fn engine(&self) -> &E {
        &self.engine
    }

    /// The NIC. Do not step it.
    pub fn engine_mut(&mut self) -> &mut E {
        &mut self.engine
    }
}
