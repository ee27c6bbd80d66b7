//! Records all that passes the pins of two models while they stream to each other.

use std::cell::RefCell;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use mrc_bench::{Options, Preset, Run, Scenario};
use mrc_lockstep::AnyEngine;
use mrc_model::{Config, Engine, Halt, Inputs, Nic, Outputs};
use serde::Serialize;

use crate::Error;

pub(crate) const SEED: u64 = 1;

/// From one lap of cocotb to a recording of over a gigabyte.
const CYCLES: RangeInclusive<usize> = crate::cocotb::LAP_CYCLES..=500_000;

/// Longer than the streams take to reach line rate.
const RAMP_NS: u64 = 16_000;

/// What to record.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// The NIC's sizes.
    pub preset: Preset,
    /// How many QPs stream, each both ways.
    pub qps: usize,
    /// How many cycles are timed: from 1,000 to 500,000.
    pub cycles: usize,
}

/// What a NIC does in the timed cycles.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Traffic {
    /// Simulated Gb/s of frames that it sends.
    pub tx_gbps: f64,
    /// The same of frames that it receives.
    pub rx_gbps: f64,
    /// Trimmed packets that it answers.
    pub trims: usize,
}

/// The pins of one NIC, from reset until its counters have been read.
#[derive(Default)]
pub(crate) struct Pins {
    pub inputs: Vec<Inputs>,
    /// One more than the inputs: the outputs that follow the last.
    pub outputs: Vec<Outputs>,
}

/// A run at line rate, with data both ways and 1% of it trimmed.
pub struct Stimulus {
    pub(crate) config: Config,
    pub(crate) scenario: Scenario,
    pub(crate) run: Run,
    /// The two ends, which have like traffic.
    pub(crate) nics: [Pins; 2],
    /// These cycles are all at line rate.
    pub(crate) timed: Range<usize>,
}

impl Stimulus {
    /// The same plan gives the same stimulus.
    pub fn record(plan: &Plan) -> Result<Self, Error> {
        if !CYCLES.contains(&plan.cycles) {
            let (least, most) = CYCLES.into_inner();
            return Err(Error::Unable(format!("time from {least} to {most} cycles")));
        }
        let qps = plan.preset.config().qps;
        if !(1..=qps).contains(&plan.qps) {
            let preset = plan.preset;
            return Err(Error::Unable(format!(
                "from 1 to {qps} QPs can stream in {preset}"
            )));
        }
        let (config, text) = (plan.preset.config(), plan.scenario());
        let scenario = Scenario::parse("bench", text.as_bytes(), plan.preset);
        let scenario = scenario.map_err(Error::unable)?;
        let nic = Nic::new(&config).map_err(Error::unable)?;
        let tracks: [Rc<RefCell<Pins>>; 2] = Default::default();
        let engines = (tracks.clone()).map(|pins| AnyEngine::unwatched(Recorder::new(&nic, pins)));
        let run = play(&scenario, engines)?;
        let nics = tracks.map(|pins| pins.take());

        let start = nics[0].first_cycle_at_line_rate();
        let start = start.ok_or_else(|| Error::failed("the stimulus moved no data"))?;
        Ok(Self {
            config,
            scenario,
            run,
            nics,
            timed: start..start + plan.cycles,
        })
    }

    /// What the timed cycles hold, as the mean of the two ends.
    pub fn traffic(&self) -> Traffic {
        let inputs = self
            .nics
            .iter()
            .flat_map(|it| &it.inputs[self.timed.clone()]);
        let outputs = self
            .nics
            .iter()
            .flat_map(|it| &it.outputs[self.timed.clone()]);
        let picoseconds = 2.0 * self.timed.len() as f64 * f64::from(self.config.cycle_ps);
        let gbps = |bytes: usize| bytes as f64 * 8e3 / picoseconds;
        let sent = outputs.clone().filter_map(|it| it.tx.as_ref());
        let received = inputs.filter_map(|it| it.rx.as_ref());
        Traffic {
            tx_gbps: gbps(sent.map(|tx| tx.beat.bytes().len()).sum()),
            rx_gbps: gbps(received.map(|rx| rx.beat.bytes().len()).sum()),
            trims: outputs.filter(|it| it.trace.stub.is_some()).count() / 2,
        }
    }
}

/// Runs the scenario with all its checks.
pub(crate) fn play(scenario: &Scenario, engines: [AnyEngine; 2]) -> Result<Run, Error> {
    let options = Options {
        seed: SEED,
        ..Options::default()
    };
    let run = scenario.run_on(engines, &options);
    match &run.failure {
        Some(failure) => Err(Error::failed(failure)),
        None => Ok(run),
    }
}

impl Plan {
    /// A short round trip makes a short ramp, which cocotb has to run through too.
    fn scenario(&self) -> String {
        let cycle_ps = u64::from(self.preset.config().cycle_ps);
        let (qps, until) = (self.qps, RAMP_NS + self.cycles as u64 * cycle_ps / 1000);
        format!(
            r#"format = 1
network = {{ base_rtt = "2us", path = [{{ trim = "1%" }}] }}
flow = [{{ qps = {qps}, both_ways = true, size = "32KiB", until = "{until}ns" }}]
"#
        )
    }
}

impl Pins {
    /// The peer's data takes half a round trip to arrive, and feedback as long again.
    fn first_cycle_at_line_rate(&self) -> Option<usize> {
        let posted = self.inputs.iter().position(|it| it.work.is_some())?;
        let placed = self.outputs.iter().position(|it| it.write_data.is_some())?;
        Some(placed + (placed - posted))
    }
}

struct Recorder {
    nic: Nic,
    pins: Rc<RefCell<Pins>>,
}

impl Recorder {
    fn new(nic: &Nic, pins: Rc<RefCell<Pins>>) -> Self {
        pins.borrow_mut().outputs.push(nic.outputs().clone());
        let nic = nic.clone();
        Self { nic, pins }
    }
}

impl Engine for Recorder {
    fn config(&self) -> &Config {
        self.nic.config()
    }

    fn outputs(&self) -> &Outputs {
        self.nic.outputs()
    }

    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        let (outputs, mut pins) = (self.nic.step(inputs), self.pins.borrow_mut());
        pins.inputs.push(inputs.clone());
        pins.outputs.push(outputs.clone());
        Ok(outputs)
    }
}
