//! `mrc bench`: the speed of each engine, beside the baselines.

use std::collections::BTreeMap;
use std::io::{self, Write};

use clap::value_parser;
use mrc_bench::Preset;
use mrc_speed::{Contender, Error, Plan, Race, Stimulus, Traffic};
use serde::Serialize;
use serde_json::json;

use crate::output::{BAD, FAINT, Output, STRONG, grouped};
use crate::{Outcome, Verdict};

/// Each ratio's two sides.
const RATIOS: [(Contender, Contender); 2] = [
    (Contender::Model, Contender::VerilatorBare),
    (Contender::Lockstep, Contender::VerilatorBare),
];

#[derive(clap::Args)]
pub struct Args {
    /// Time only these: model, verilator_bare or lockstep [default: all that can run here]
    #[arg(long, value_name = "ENGINE", value_delimiter = ',')]
    only: Vec<Contender>,

    /// The NIC's sizes, as for `mrc cosim`
    #[arg(long, default_value_t)]
    config: Preset,

    /// How many QPs stream
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u16).range(1..))]
    qps: u16,

    /// How many cycles are timed in each round; the recording takes 3 kB for each
    #[arg(long, value_name = "N", default_value_t = 40_000, value_parser = value_parser!(u32).range(1000..=500_000))]
    cycles: u32,

    /// How many times each engine runs
    #[arg(long, value_name = "N", default_value_t = 7, value_parser = value_parser!(u16).range(1..))]
    rounds: u16,
}

#[derive(Serialize)]
struct Summary {
    passed: bool,
    /// The median of each engine's rounds.
    cycles_per_s: BTreeMap<Contender, u64>,
    ratios: BTreeMap<String, f64>,
    rounds: BTreeMap<Contender, Vec<u64>>,
    config: Preset,
    qps: u16,
    cycles: u32,
    traffic: Traffic,
    #[serde(skip_serializing_if = "Option::is_none")]
    verilator: Option<&'static str>,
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
    let chosen = match args.only.is_empty() {
        true => Contender::available(),
        false => args.only.clone(),
    };
    let stimulus = Stimulus::record(&Plan {
        preset: args.config,
        qps: args.qps.into(),
        cycles: args.cycles as usize,
    })?;
    let mut race = Race::new(&stimulus);
    let mut rounds: BTreeMap<_, _> = chosen.into_iter().map(|it| (it, Vec::new())).collect();
    // In turn, so that a change in the machine's pace falls on all alike.
    for round in 1..=args.rounds {
        for (&contender, speeds) in &mut rounds {
            let speed = race.lap(contender)? as u64;
            tracing::info!("round {round}: {contender}, {speed} cycles a second");
            speeds.push(speed);
        }
    }
    let mut summary = Summary {
        passed: true,
        cycles_per_s: rounds.iter().map(|(&it, all)| (it, median(all))).collect(),
        ratios: BTreeMap::new(),
        rounds,
        config: args.config,
        qps: args.qps,
        cycles: args.cycles,
        traffic: stimulus.traffic(),
        verilator: mrc_speed::VERILATOR,
    };
    for (over, under) in RATIOS {
        let speed = |contender| Some(*summary.cycles_per_s.get(&contender)? as f64);
        if let Some((a, b)) = speed(over).zip(speed(under)) {
            summary.ratios.insert(format!("{over}/{under}"), a / b);
        }
    }
    Ok(summary)
}

fn median(values: &[u64]) -> u64 {
    let mut sorted = values.to_vec();
    sorted.sort_unstable();
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

impl Summary {
    fn write(&self, output: &mut Output) -> io::Result<()> {
        let (config, qps, cycles) = (self.config, self.qps, grouped(self.cycles.into()));
        let Traffic {
            tx_gbps,
            rx_gbps,
            trims,
        } = self.traffic;
        writeln!(
            output,
            "{FAINT}one {config} NIC, {qps} QPs, {cycles} cycles: \
             {tx_gbps:.0} Gb/s out, {rx_gbps:.0} Gb/s in, {trims} trims\n{}{FAINT:#}\n",
            self.verilator.unwrap_or("This build has no RTL."),
        )?;
        let row = |[engine, median, slowest, fastest]: [&str; 4]| {
            format!("{engine:14}  {median:>10}  {slowest:>10}  {fastest:>10}")
        };
        let heading = row(["engine", "cycles/s", "slowest", "fastest"]);
        writeln!(output, "{STRONG}{heading}{STRONG:#}")?;
        for (contender, speeds) in &self.rounds {
            let [median, slowest, fastest] = [
                self.cycles_per_s.get(contender),
                speeds.iter().min(),
                speeds.iter().max(),
            ]
            .map(|speed| speed.copied().map(grouped).unwrap_or_default());
            let name = contender.to_string();
            writeln!(output, "{}", row([&name, &median, &slowest, &fastest]))?;
        }
        if !self.ratios.is_empty() {
            writeln!(output)?;
        }
        for (name, ratio) in &self.ratios {
            writeln!(output, "{name:23}  {ratio:>7.2}")?;
        }
        writeln!(
            output,
            "\n{FAINT}Cycles for each second of one thread's CPU time; the median of the rounds.{FAINT:#}"
        )
    }
}
