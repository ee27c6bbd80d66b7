//! What follows the table of `mrc cosim`: a note, the flows, waste, each failure, and the totals.

use std::io::{self, Write};
use std::time::Duration;

use mrc_text::one_line;

use super::record::{FlowRow, Row, by_combination, spread};
use crate::output::{BAD, FAINT, GOOD, NOTABLE, Output, STRONG, grouped};

/// `took` is the time that the runs took, if they ran here.
pub fn write(rows: &[Row], took: Option<Duration>, output: &mut Output) -> io::Result<()> {
    let note = "Gb/s is simulated goodput, one way; µs, a write's time from post to completion.";
    match rows.iter().any(|row| row.goodput_gbps.is_none()) {
        true => writeln!(
            output,
            "\n{FAINT}{note}\n* Not a stream: the mean from first post to last byte.{FAINT:#}"
        )?,
        false => writeln!(output, "\n{FAINT}{note}{FAINT:#}")?,
    }
    let combinations = by_combination(rows);
    write_flows(&combinations, output)?;
    for capture in rows.iter().flat_map(|row| &row.captures) {
        writeln!(output, "wrote {}", one_line(capture))?;
    }
    for waveform in rows.iter().flat_map(|row| &row.waveforms) {
        let (path, view) = (one_line(&waveform.path), one_line(&waveform.view));
        writeln!(output, "wrote {path} and {view}")?;
    }
    (combinations.iter()).try_for_each(|rows| write_waste(rows, output))?;
    for row in rows {
        if let Some(failure) = &row.failure {
            let label = one_line(&row.label);
            writeln!(output, "\n{BAD}{label} failed{BAD:#}\n{failure}")?;
        }
    }
    let passed = rows.iter().filter(|row| row.passed).count();
    match rows.len() - passed {
        0 => write!(output, "\n{GOOD}scenarios: {passed} passed{GOOD:#}")?,
        failed => write!(
            output,
            "\n{BAD}scenarios: {passed} passed, {failed} failed{BAD:#}"
        )?,
    }
    let cycles = rows
        .iter()
        .map(|row| row.cycles)
        .fold(0, u64::saturating_add);
    write!(output, "; {} NIC-cycles", grouped(cycles))?;
    if let Some(seconds) = took.map(|took| took.as_secs_f64()) {
        let speed = grouped((cycles as f64 / seconds) as u64);
        write!(output, " in {seconds:.1} s, {speed} cycles a second")?;
    }
    writeln!(output)
}

/// Says how one combination wasted the network: for several seeds, in the most wasteful run.
fn write_waste(rows: &[&Row], output: &mut Output) -> io::Result<()> {
    let wasteful = || rows.iter().filter(|row| !row.waste.is_empty());
    let Some(worst) = wasteful().max_by_key(|row| (row.waste.len(), row.retransmissions)) else {
        return Ok(());
    };
    let seeds = match rows.len() {
        1 => String::new(),
        all => format!(
            " on {} of {all} seeds, as on seed {}",
            wasteful().count(),
            worst.seed
        ),
    };
    let name = worst.combination();
    writeln!(
        output,
        "\n{NOTABLE}{name} wasted the network{seeds}{NOTABLE:#}"
    )?;
    (worst.waste.iter()).try_for_each(|sentence| writeln!(output, "  {}", one_line(sentence)))
}

/// A line for each flow of the combinations that have more than two NICs. For several seeds, it
/// has the extremes over them all.
fn write_flows(combinations: &[Vec<&Row>], output: &mut Output) -> io::Result<()> {
    let mut lines = Vec::new();
    for rows in combinations.iter().filter(|rows| rows[0].nics > 2) {
        let count = rows.iter().map(|row| row.flows.len()).max().unwrap_or(0);
        for index in 0..count {
            let flows = Vec::from_iter(rows.iter().filter_map(|row| row.flows.get(index)));
            let name = format!("{} {}", rows[0].combination(), one_line(&flows[0].name));
            lines.push((name, flows));
        }
    }
    let Some(width) = lines.iter().map(|(name, _)| name.chars().count()).max() else {
        return Ok(());
    };
    let columns = |name: &str, [count, min, max, fairness]: [&str; 4]| {
        format!("{name:width$}  {count:>9}  {min:>10}  {max:>8}  {fairness:>8}")
    };
    let heading = columns("flow", ["transfers", "least Gb/s", "greatest", "fairness"]);
    writeln!(output, "\n{STRONG}{heading}  finished{STRONG:#}")?;
    for (name, flows) in &lines {
        let over_seeds = |figure: fn(&FlowRow) -> f64| {
            spread(flows.iter().map(|flow| figure(flow))).unwrap_or_default()
        };
        let min = format!("{:.1}", over_seeds(|it| it.least_gbps)[0]);
        let max = format!("{:.1}", over_seeds(|it| it.greatest_gbps)[2]);
        let fairness = format!("{:.3}", over_seeds(|it| it.fairness)[0]);
        let count = grouped(flows[0].transfers.len() as u64);
        let slowest = (flows.iter()).filter_map(|flow| Some((flow.slowest_us?, flow)));
        let slowest = slowest.max_by(|a, b| a.0.total_cmp(&b.0));
        let times = slowest.and_then(|(_, flow)| completion_times(flow));
        let figures = columns(name, [&count, &min, &max, &fairness]);
        writeln!(output, "{figures}  {}", times.as_deref().unwrap_or("-"))?;
    }
    if lines.iter().any(|(_, flows)| flows.len() > 1) {
        writeln!(
            output,
            "{FAINT}Each figure of a flow is from its worst seed.{FAINT:#}"
        )?;
    }
    Ok(())
}

fn completion_times(flow: &FlowRow) -> Option<String> {
    let (slowest, ideal) = (flow.slowest_us?, flow.ideal_us?);
    let mut shares = Vec::from_iter(&flow.finished_us);
    shares.sort_by(|a, b| a.1.total_cmp(b.1));
    let shares = shares
        .iter()
        .map(|(share, time)| format!("{} in {time:.1} µs, ", one_line(share)));
    let shares = String::from_iter(shares);
    Some(format!(
        "{shares}all in {slowest:.1} µs, {:.2} × ideal",
        slowest / ideal
    ))
}
