//! The host itself: steps a NIC one cycle at a time, and drives and watches each of its ports.

use std::collections::VecDeque;
use std::time::Duration;

use fastrand::Rng;
use mrc_checker::Report;
use mrc_model::ports::{Completion, Event, PostResult, Work};
use mrc_model::{Engine, Inputs};
use mrc_properties::Properties;
use tracing::Span;

use crate::bus::Bus;
use crate::channel::{Sink, Source};
use crate::dma::{Reader, Writer};
use crate::driver_state::DriverState;
use crate::log;
use crate::mac::Mac;
use crate::outage::OutageReads;
use crate::rules::RuleMonitor;
use crate::{Activity, Error, Frame, HostConfig, Memory, Observation};

/// A NIC with everything that its ports connect to. All its ports start up.
///
/// A read or write of memory that no region allows when the host answers it is an [`Error::Port`].
pub struct Host<E> {
    engine: E,
    cycle: u64,
    inputs: Inputs,
    /// `port_up` as the NIC last saw it.
    last_port_up: u8,
    /// A bit for each port that the NIC has.
    all_planes: u8,
    memory: Memory,
    mac: Mac,
    reader: Reader,
    writer: Writer,
    outage_reads: OutageReads,
    work: Source<Work>,
    results: Sink<PostResult>,
    completions: Sink<Completion>,
    events: Sink<Event>,
    observations: VecDeque<Observation>,
    /// The `tracing` span in which the host was made, and so the parent of all that it logs.
    span: Span,
    pub(crate) bus: Bus,
    pub(crate) driver: DriverState,
    monitor: Option<Box<RuleMonitor>>,
    properties: Option<Box<Properties>>,
}

impl<E: Engine> Host<E> {
    /// Surrounds an engine that has just left reset. The seed decides stalls, garbage and noise.
    pub fn new(engine: E, config: &HostConfig, seed: u64) -> Self {
        let seeds = &mut Rng::with_seed(seed);
        let (width, stalls) = (engine.config().beat_bytes, &config.stalls);
        let all_planes = !u8::MAX.unbounded_shl(engine.config().planes as u32);
        let regions = engine.config().regions;
        let mut host = Self {
            outage_reads: OutageReads::new(engine.config()),
            engine,
            cycle: 0,
            inputs: Inputs::default(),
            last_port_up: 0,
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
            driver: DriverState::default(),
            monitor: None,
            properties: None,
        };
        host.set_ports_up(u8::MAX);
        host
    }

    /// Runs one cycle. After an error the host is of no further use, except to inspect.
    #[inline]
    pub fn step(&mut self) -> Result<(), Error> {
        match log::is_on() {
            true => log::in_cycle(&self.span.clone(), self.cycle, || self.run_cycle(true)),
            false => self.run_cycle(false),
        }
    }

    #[inline(never)]
    fn run_cycle(&mut self, is_logged: bool) -> Result<(), Error> {
        let (cycle, outputs, inputs) = (self.cycle, self.engine.outputs(), &mut self.inputs);
        let mut saw =
            |cycle, activity| self.observations.push_back(Observation { cycle, activity });

        self.mac.step(cycle, outputs, inputs, |frame| {
            log::frame("tx", &frame);
            let checked = (self.properties.as_mut()).map(|it| it.sent(frame.plane, &frame.bytes));
            saw(cycle, Activity::Sent(frame));
            checked.transpose()?;
            Ok(())
        })?;
        let protection = &self.bus.protection;
        self.reader
            .step(cycle, &self.memory, protection, outputs, inputs)?;
        let (memory, answered) = (&mut self.memory, |write| saw(cycle, write));
        (self.writer).step(cycle, memory, protection, outputs, inputs, answered)?;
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

        (self.outage_reads).check(self.bus.qps_started, outputs, inputs)?;
        if let Some(properties) = &mut self.properties {
            properties.step(cycle, inputs, outputs)?;
        }

        if is_logged {
            log::ports(outputs, inputs);
        }
        self.engine.step(inputs)?;
        self.last_port_up = inputs.port_up;
        self.cycle += 1;
        Ok(())
    }

    /// How many cycles are sure to pass with nothing happening, unless the host is given something.
    #[inline]
    pub fn quiet_cycles(&self) -> u64 {
        match self.host_quiet_cycles() {
            0 => 0,
            cycles => cycles.min(self.engine.quiet_cycles()),
        }
    }

    /// Skips up to `max_cycles` [quiet cycles](Self::quiet_cycles), and returns how many. All
    /// that follows is as if they had been stepped.
    ///
    /// A quiet host can be left behind, and be brought up to date with `skip` before it is next
    /// given anything.
    pub fn skip(&mut self, max_cycles: u64) -> u64 {
        let skipped = self.engine.skip(max_cycles.min(self.host_quiet_cycles()));
        if skipped > 0 {
            let cycles = self.cycle..self.cycle + skipped;
            self.cycle = cycles.end;
            self.mac.skip(cycles.clone());
            self.reader.skip(cycles.clone());
            self.writer.skip(cycles.clone());
            self.results.skip(cycles.clone());
            self.completions.skip(cycles.clone());
            self.events.skip(cycles.clone());
            self.bus.skip(cycles);
        }
        skipped
    }

    /// The cycles for which the host has nothing to give the NIC.
    #[inline]
    fn host_quiet_cycles(&self) -> u64 {
        let is_quiet = self.mac.is_quiet()
            && self.work.queue.is_empty()
            && self.bus.is_idle()
            && self.last_port_up == self.inputs.port_up;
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
        if self.observations.is_empty() {
            self.with_monitor(|monitor, cycle| monitor.seen_until = cycle);
            return None;
        }
        self.take_observation()
    }

    #[inline(never)]
    fn take_observation(&mut self) -> Option<Observation> {
        let observation = self.observations.pop_front()?;
        let tx_stalls = self.mac.tx_stalls();
        self.with_monitor(|monitor, _| monitor.polled(&observation, tx_stalls));
        Some(observation)
    }

    /// Queues a work request. The NIC answers it with an [`Activity::Result`].
    pub fn post(&mut self, work: Work) {
        self.with_monitor(|monitor, _| monitor.posted(work));
        self.bus.has_had_traffic = true;
        self.work.queue.push_back(work);
    }

    /// Queues a frame for the RX port. An empty one has no beat, and is left out.
    pub fn deliver(&mut self, frame: Frame) {
        if !frame.bytes.is_empty() {
            if log::is_on() {
                log::in_cycle(&self.span, self.cycle, || log::frame("rx", &frame));
            }
            self.with_monitor(|monitor, cycle| monitor.delivered(cycle, &frame));
            if let Some(properties) = &mut self.properties {
                properties.deliver(&frame.bytes, frame.bad);
            }
            self.bus.has_had_traffic = true;
            self.mac.rx_frames.push_back(frame);
        }
    }

    /// Frames whose last beat has yet to enter the NIC.
    pub fn frames_waiting(&self) -> usize {
        self.mac.rx_frames.len()
    }

    /// Gives one credit to each plane whose bit is set. Each call takes a cycle of its own.
    pub fn return_credits(&mut self, planes: u8) {
        if planes != 0 {
            self.mac.credits.push_back(planes);
        }
    }

    /// Sets which ports are up, a bit for each.
    pub fn set_ports_up(&mut self, planes: u8) {
        let planes = planes & self.all_planes;
        if std::mem::replace(&mut self.inputs.port_up, planes) != planes {
            self.with_monitor(|monitor, _| monitor.ports_changed());
        }
    }

    /// Whether the host has nothing left to give the NIC: no frame, work, data, response or access.
    pub fn is_idle(&self) -> bool {
        let memory = self.reader.is_idle() && self.writer.is_idle();
        memory && self.bus.is_idle() && self.mac.rx_frames.is_empty() && self.work.queue.is_empty()
    }

    /// Cycles in which a transfer was held back, summed over the channels.
    pub fn stalls(&self) -> u64 {
        let work = self.work.stalls() + self.results.stalls();
        let notices = self.completions.stalls() + self.events.stalls();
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

    /// The NIC, to change. Step it only through the host.
    pub fn engine_mut(&mut self) -> &mut E {
        &mut self.engine
    }
}

/// The rule checker and the properties.
impl<E: Engine> Host<E> {
    /// Has [`Host::step`] fail when the NIC takes a decision for which its frames and timers give
    /// no cause. It reads the trace ports. Call it before the first step.
    pub fn watch_properties(&mut self) {
        self.properties = Some(Box::new(Properties::new(self.engine.config())));
    }

    /// Has the rule checker judge what the NIC does from now on. Call it before [`Host::enable`].
    ///
    /// The checker follows the QPs of [`Host::connect`], and what [`Host::poll`] returns.
    /// `response_time` is the longest that the NIC and its surroundings take to act on a frame.
    pub fn watch_rules(&mut self, response_time: Duration) {
        let monitor = RuleMonitor::new(response_time, self.engine.config().cycle_ps);
        self.monitor = Some(Box::new(monitor));
    }

    /// The checker's verdict so far. Frames are numbered from 1, both ways, as they pass the ports.
    pub fn rules(&self) -> Option<Report> {
        self.monitor.as_deref().map(RuleMonitor::report)
    }

    /// The rule checker's [count of findings](mrc_checker::Checker::findings), or 0 if it is off.
    pub fn findings(&self) -> usize {
        self.monitor.as_ref().map_or(0, |it| it.findings())
    }

    /// The cycle in which the rule checker found its first violation, if that is known.
    pub fn first_violation(&self) -> Option<u64> {
        self.monitor.as_ref()?.first_violation()
    }

    pub(crate) fn with_monitor(&mut self, tell: impl FnOnce(&mut RuleMonitor, u64)) {
        let cycle = self.cycle();
        if let Some(monitor) = &mut self.monitor {
            tell(monitor, cycle);
        }
    }
}
