//! The text that `mrc cosim` prints.

use std::io::{self, Write};
use std::time::Duration;

use mrc_bench::{FlowReport, Run, Scenario};
use mrc_text::one_line;

use crate::output::{BAD, FAINT, GOOD, Output, STRONG, grouped};
use crate::target::TargetArgs;
use crate::terminal::shown;

pub struct Table {
    name_width: usize,
}

fn name_width(scenarios: &[Scenario]) -> usize {
    let names = scenarios.iter().flat_map(Scenario::run_names);
    let widths = names.map(|name| one_line(name).chars().count());
    widths.fold("scenario".len(), usize::max)
}

impl Table {
    pub fn new(scenarios: &[Scenario]) -> Self {
        let name_width = name_width(scenarios);
        Self { name_width }
    }

    pub fn write_heading(&self, target: &TargetArgs, output: &mut Output) -> io::Result<()> {
        let TargetArgs {
            engine,
            config,
            seed,
            ..
        } = target;
        writeln!(output, "{FAINT}{engine}, {config}, seed {seed}{FAINT:#}\n")?;
        let columns = self.columns(["scenario", "cycles", "Gb/s ", "resent"]);
        writeln!(output, "{STRONG}{columns}verdict{STRONG:#}")?;
        output.flush()
    }

    pub fn write_row(&self, run: &Run, output: &mut Output) -> io::Result<()> {
        let rate = match run.goodput_gbps {
            Some(goodput) => format!("{goodput:.1} "),
            None => format!("{:.1}*", run.mean_gbps),
        };
        let resent = grouped(run.retransmissions);
        let columns = self.columns([&one_line(&run.name), &grouped(run.cycles), &rate, &resent]);
        let (style, verdict) = if run.passed {
            (GOOD, "pass")
        } else {
            (BAD, "FAIL")
        };
        writeln!(output, "{columns}{style}{verdict}{style:#}")?;
        output.flush()
    }

    fn columns(&self, [name, cycles, rate, resent]: [&str; 4]) -> String {
        let width = self.name_width;
        format!("{name:width$}  {cycles:>10}  {rate:>8}  {resent:>6}   ")
    }
}

/// A row for each flow of the runs that have more than two NICs.
fn write_flows(runs: &[Run], output: &mut Output) -> io::Result<()> {
    let runs = runs.iter().filter(|run| run.nics > 2);
    let flows: Vec<_> = runs
        .flat_map(|run| {
            run.flows
                .iter()
                .map(move |flow| (format!("{} {}", one_line(&run.name), flow.name), flow))
        })
        .collect();
    let Some(width) = flows.iter().map(|(name, _)| name.chars().count()).max() else {
        return Ok(());
    };
    let columns = |name: &str, [count, min, max, fairness]: [&str; 4]| {
        format!("{name:width$}  {count:>9}  {min:>10}  {max:>8}  {fairness:>8}")
    };
    let heading = columns("flow", ["transfers", "least Gb/s", "greatest", "fairness"]);
    writeln!(output, "\n{STRONG}{heading}  finished{STRONG:#}")?;
    for (name, flow) in flows {
        let [min, max] = [flow.least_gbps, flow.greatest_gbps].map(|it| format!("{it:.1}"));
        let (count, fairness) = (
            grouped(flow.transfers.len() as u64),
            format!("{:.3}", flow.fairness),
        );
        let figures = columns(&name, [&count, &min, &max, &fairness]);
        writeln!(
            output,
            "{figures}  {}",
            completion_times(flow).as_deref().unwrap_or("-")
        )?;
    }
    Ok(())
}

fn completion_times(flow: &FlowReport) -> Option<String> {
    let (slowest, ideal) = (flow.slowest_us?, flow.ideal_us?);
    let mut shares = Vec::from_iter(&flow.finished_us);
    shares.sort_by(|a, b| a.1.total_cmp(b.1));
    let shares = shares
        .iter()
        .map(|(share, time)| format!("{share} in {time:.1} µs, "));
    let shares = String::from_iter(shares);
    Some(format!(
        "{shares}all in {slowest:.1} µs, {:.2} × ideal",
        slowest / ideal
    ))
}

/// Writes what follows the rows: a note, the flows, each failure, and the totals.
pub fn write_ending(runs: &[Run], took: Duration, output: &mut Output) -> io::Result<()> {
    let note = "Gb/s is simulated goodput, one way.";
    match runs.iter().any(|run| run.goodput_gbps.is_none()) {
        true => writeln!(
            output,
            "\n{FAINT}{note} * Not a stream: the mean from first post to last byte.{FAINT:#}"
        )?,
        false => writeln!(output, "\n{FAINT}{note}{FAINT:#}")?,
    }
    write_flows(runs, output)?;
    for capture in runs.iter().flat_map(|run| &run.captures) {
        writeln!(output, "wrote {}", shown(capture))?;
    }
    let failed_runs = runs
        .iter()
        .filter_map(|run| Some((one_line(&run.name), run.failure.as_ref()?)));
    let failures = Vec::from_iter(failed_runs);
    for (name, failure) in &failures {
        writeln!(output, "\n{BAD}{name} failed{BAD:#}\n{failure}")?;
    }
    let (failed, all) = (failures.len(), runs.len());
    match failed {
        0 => write!(output, "\n{GOOD}scenarios: {all} passed{GOOD:#}")?,
        _ => write!(
            output,
            "\n{BAD}scenarios: {} passed, {failed} failed{BAD:#}",
            all - failed
        )?,
    }
    let seconds = took.as_secs_f64();
    let cycles = runs.iter().map(|run| run.cycles).sum();
    let speed = grouped((cycles as f64 / seconds) as u64);
    let cycles = grouped(cycles);
    writeln!(
        output,
        "; {cycles} NIC-cycles in {seconds:.1} s, {speed} cycles a second"
    )
}
