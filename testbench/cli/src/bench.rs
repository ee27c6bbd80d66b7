//! `mrc bench`: the speed of each engine, beside the baselines.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::iter;

use clap::value_parser;
use mrc_bench::Preset;
use mrc_speed::{Benchmark, Error, Quartiles, Stimulus, TimedEngine, Traffic, Workload};
use serde::Serialize;
use serde_json::json;

use crate::outcome::{Outcome, Verdict};
use crate::output::{BAD, FAINT, Output, STRONG, grouped, note};

/// The pairs of engines whose speeds are compared: numerator, then denominator.
const RATIOS: [(TimedEngine, TimedEngine); 3] = [
    (TimedEngine::Model, TimedEngine::VerilatorBare),
    (TimedEngine::Lockstep, TimedEngine::VerilatorBare),
    (TimedEngine::Lockstep, TimedEngine::Cocotb),
];

#[derive(clap::Args)]
pub struct Args {
    /// Time only these engines: model, verilator_bare, lockstep or cocotb [default: all that can
    /// run here]
    #[arg(long, value_name = "ENGINE", value_delimiter = ',')]
    only: Vec<TimedEngine>,

    /// The NIC's sizes, as for `mrc cosim`
    #[arg(long, default_value_t)]
    config: Preset,

    /// The number of QPs that send data
    #[arg(long, value_name = "N", default_value_t = 8)]
    qps: usize,

    /// The cycles to time in each round; each takes 3 kB of memory
    // A whole number of lockstep's turns, so that the time covers as many cycles of each NIC.
    #[arg(long, value_name = "N", default_value_t = 10_240)]
    cycles: usize,

    /// The number of rounds for each engine; the median is reported
    #[arg(long, value_name = "N", default_value_t = 31, value_parser = value_parser!(u16).range(1..))]
    rounds: u16,
}

#[derive(Serialize)]
struct Summary {
    passed: bool,
    /// The median of each engine's rounds.
    cycles_per_s: BTreeMap<TimedEngine, u64>,
    /// The median of the ratios within each round.
    ratios: BTreeMap<String, f64>,
    /// The lower and upper quartiles of those ratios.
    ratio_quartiles: BTreeMap<String, [f64; 2]>,
    rounds: BTreeMap<TimedEngine, Vec<u64>>,
    config: Preset,
    qps: usize,
    cycles: usize,
    traffic: Traffic,
    /// The Verilator version that each engine uses.
    verilator: BTreeMap<TimedEngine, String>,
}

pub fn run(args: &Args, output: &mut Output) -> Outcome {
    let outcome = measure(args);
    match &outcome {
        Ok(summary) if output.wants_json() => output.json_line(summary)?,
        Ok(summary) => summary.write(output)?,
        Err(Error::Failed(message)) if output.wants_json() => {
            output.json_line(&json!({ "passed": false, "message": message }))?;
        }
        Err(Error::Failed(message)) => writeln!(output, "{BAD}bench failed{BAD:#}\n{message}")?,
        Err(error) => return Err(error.clone().into()),
    }
    let passed = outcome.is_ok();
    Ok(Verdict { passed })
}

fn measure(args: &Args) -> Result<Summary, Error> {
    let (mut rounds, mut verilator) = (BTreeMap::new(), BTreeMap::new());
    let is_wanted = |it: &TimedEngine| args.only.is_empty() || args.only.contains(it);
    for engine in TimedEngine::ALL.into_iter().filter(is_wanted) {
        match engine.verilator(&args.config.config()) {
            Ok(version) => {
                verilator.extend(version.map(|version| (engine, version)));
                rounds.insert(engine, Vec::new());
            }
            Err(why) if args.only.is_empty() => note(format!("{engine} is left out: {why}")),
            Err(why) => return Err(why),
        }
    }
    let stimulus = Stimulus::record(&Workload {
        preset: args.config,
        qps: args.qps,
        cycles: args.cycles,
    })?;
    let mut benchmark = Benchmark::new(&stimulus);
    // Rounds are short, and every other one runs backwards, so that a drift in the machine's speed
    // affects the engines alike.
    let mut turns = Vec::from_iter(&mut rounds);
    for round in 1..=args.rounds {
        for (engine, speeds) in &mut turns {
            let speed = benchmark.measure(**engine)? as u64;
            tracing::info!("round {round}: {engine}, {speed} cycles a second");
            speeds.push(speed);
        }
        turns.reverse();
    }
    let median = |speeds: &[u64]| Quartiles::of(speeds.iter().map(|&it| it as f64)).median as u64;
    let mut summary = Summary {
        passed: true,
        cycles_per_s: rounds.iter().map(|(&it, all)| (it, median(all))).collect(),
        ratios: BTreeMap::new(),
        ratio_quartiles: BTreeMap::new(),
        rounds,
        config: args.config,
        qps: args.qps,
        cycles: args.cycles,
        traffic: stimulus.traffic(),
        verilator,
    };
    for (over, under) in RATIOS {
        if let Some((overs, unders)) = summary.rounds.get(&over).zip(summary.rounds.get(&under)) {
            let ratios = iter::zip(overs, unders).map(|(&a, &b)| a as f64 / b as f64);
            let (name, ratio) = (format!("{over}/{under}"), Quartiles::of(ratios));
            summary.ratios.insert(name.clone(), ratio.median);
            (summary.ratio_quartiles).insert(name, [ratio.lower, ratio.upper]);
        }
    }
    Ok(summary)
}

impl Summary {
    fn write(&self, output: &mut Output) -> io::Result<()> {
        let (config, qps, cycles) = (self.config, self.qps, grouped(self.cycles as u64));
        let Traffic {
            tx_gbps,
            rx_gbps,
            trims,
        } = self.traffic;
        writeln!(
            output,
            "{FAINT}{config}, {qps} QPs, {cycles} cycles; a NIC sends {tx_gbps:.0} Gb/s, \
             receives {rx_gbps:.0} Gb/s and answers {trims} trims{FAINT:#}\n",
        )?;
        let row = |[engine, median, slowest, fastest]: [&str; 4]| {
            format!("{engine:14}  {median:>10}  {slowest:>10}  {fastest:>10}")
        };
        let heading = row(["engine", "cycles/s", "slowest", "fastest"]);
        writeln!(output, "{STRONG}{heading}  Verilator{STRONG:#}")?;
        for (engine, speeds) in &self.rounds {
            let [median, slowest, fastest] = [
                self.cycles_per_s.get(engine),
                speeds.iter().min(),
                speeds.iter().max(),
            ]
            .map(|speed| speed.copied().map(grouped).unwrap_or_default());
            let name = engine.to_string();
            let version = self.verilator.get(engine);
            let version = version.and_then(|it| it.split(' ').nth(1)).unwrap_or("-");
            let row = row([&name, &median, &slowest, &fastest]);
            writeln!(output, "{row}  {version}")?;
        }
        if !self.ratios.is_empty() {
            let heading = format!("{:23}  {:>7}  quartiles", "ratio", "median");
            writeln!(output, "\n{STRONG}{heading}{STRONG:#}")?;
        }
        for (name, ratio) in &self.ratios {
            let [lower, upper] = self.ratio_quartiles[name];
            writeln!(output, "{name:23}  {ratio:>7.2}  {lower:.2} to {upper:.2}")?;
        }
        writeln!(
            output,
            "\n{FAINT}One NIC's cycles in a second of one thread's CPU time: the median of the rounds.\n\
             A ratio is taken within each round.{FAINT:#}"
        )
    }
}
