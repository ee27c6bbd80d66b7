//! Records every cycle at the pins of two models while they stream to each other.

use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, Mutex};

use mrc_bench::{Options, Preset, Run, Scenario};
use mrc_lockstep::AnyEngine;
use mrc_model::{Config, Engine, Halt, Inputs, Nic, Outputs};
use serde::Serialize;

use crate::Error;

pub(crate) const SEED: u64 = 1;

/// The limits on timed cycles: from one lap of cocotb to a recording of over a gigabyte.
const CYCLES: RangeInclusive<usize> = 1000..=500_000;

/// Nanoseconds allowed for the streams to reach line rate, with a margin.
const RAMP_NS: u64 = 16_000;

/// The size of the run to record.
#[derive(Clone, Copy, Debug)]
pub struct Workload {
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
    /// Simulated Gb/s of frames that the NIC sends.
    pub tx_gbps: f64,
    /// Simulated Gb/s of frames that the NIC receives.
    pub rx_gbps: f64,
    /// Trimmed packets that the NIC answers.
    pub trims: usize,
}

/// The pins of one NIC, from reset until its counters have been read.
#[derive(Default)]
pub(crate) struct Pins {
    pub inputs: Vec<Inputs>,
    /// The outputs of each cycle, and one more: those that follow the last inputs.
    pub outputs: Vec<Outputs>,
}

/// A run at line rate, with data both ways and 1% of it trimmed.
pub struct Stimulus {
    pub(crate) config: Config,
    pub(crate) scenario: Scenario,
    pub(crate) run: Run,
    /// The two ends, which have similar traffic.
    pub(crate) nics: [Pins; 2],
    /// The cycles to time, which are all at line rate.
    pub(crate) timed: Range<usize>,
}

impl Stimulus {
    /// Runs two models and records their pins. The same workload gives the same stimulus.
    pub fn record(workload: &Workload) -> Result<Self, Error> {
        if !CYCLES.contains(&workload.cycles) {
            let (min, max) = CYCLES.into_inner();
            return Err(Error::Unable(format!("time from {min} to {max} cycles")));
        }
        let qps = workload.preset.config().qps;
        if !(1..=qps).contains(&workload.qps) {
            let preset = workload.preset;
            return Err(Error::Unable(format!(
                "from 1 to {qps} QPs can stream in {preset}"
            )));
        }
        let (config, text) = (workload.preset.config(), workload.scenario());
        let scenario = Scenario::parse("bench", text.as_bytes(), workload.preset);
        let scenario = scenario.map_err(Error::unable)?;
        let nic = Nic::new(&config).map_err(Error::unable)?;
        let recordings: [Arc<Mutex<Pins>>; 2] = Default::default();
        let engines =
            (recordings.clone()).map(|pins| AnyEngine::unwatched(Recorder::new(&nic, pins)));
        let run = run_scenario(&scenario, engines)?;
        let nics = recordings.map(|pins| std::mem::take(&mut *pins.lock().unwrap()));

        let start = nics[0].first_cycle_at_line_rate();
        let start = start.ok_or_else(|| Error::failed("the stimulus moved no data"))?;
        Ok(Self {
            config,
            scenario,
            run,
            nics,
            timed: start..start + workload.cycles,
        })
    }

    /// What the timed cycles hold, as the mean of the two ends.
    pub fn traffic(&self) -> Traffic {
        let timed = || self.timed.clone();
        let inputs = self.nics.iter().flat_map(|it| &it.inputs[timed()]);
        let outputs = self.nics.iter().flat_map(|it| &it.outputs[timed()]);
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
pub(crate) fn run_scenario(scenario: &Scenario, engines: [AnyEngine; 2]) -> Result<Run, Error> {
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

impl Workload {
    /// The scenario's text. A short round trip makes a short ramp, which cocotb must run too.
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
    pins: Arc<Mutex<Pins>>,
}

impl Recorder {
    fn new(nic: &Nic, pins: Arc<Mutex<Pins>>) -> Self {
        pins.lock().unwrap().outputs.push(nic.outputs().clone());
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
        let (outputs, mut pins) = (self.nic.step(inputs), self.pins.lock().unwrap());
        pins.inputs.push(inputs.clone());
        pins.outputs.push(outputs.clone());
        Ok(outputs)
    }
}
