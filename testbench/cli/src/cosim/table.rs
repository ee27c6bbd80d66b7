//! The table that `mrc cosim` prints: a line for each scenario and combination of settings.

use std::io::{self, Write};

use mrc_bench::Latency;
use mrc_text::one_line;

use super::record::{Row, by_combination, spread};
use crate::output::{BAD, FAINT, GOOD, NOTABLE, Output, STRONG, grouped};
use crate::results::Job;

/// The heading and the width of each column of figures, for one seed.
const COLUMNS: [(&str, usize); 6] = [
    ("cycles", 10),
    ("Gb/s ", 8),
    ("resent", 6),
    ("p50 µs", 7),
    ("p99 µs", 7),
    ("max µs", 7),
];

/// The columns for several seeds.
const SPREAD_COLUMNS: [(&str, usize); 11] = [
    ("least", 6),
    ("mean", 6),
    ("greatest ", 9),
    ("least", 7),
    ("mean", 6),
    ("greatest", 8),
    ("mean", 7),
    ("least", 7),
    ("mean", 6),
    ("greatest", 8),
    ("greatest", 9),
];

/// The heading over each group of [`SPREAD_COLUMNS`], and how many columns it spans.
const SPREAD_GROUPS: [(&str, usize); 5] = [
    ("Gb/s ", 3),
    ("resent", 3),
    ("p50 µs", 1),
    ("p99 µs", 3),
    ("max µs", 1),
];

pub struct Table {
    /// The heading and the width of the column of names, and of that of each key.
    names: Vec<(String, usize)>,
    has_seeds: bool,
}

impl Table {
    /// A table that is wide enough for `lines`, each of which is a name and its settings.
    pub fn new<'a, S: Iterator<Item = (&'a str, &'a str)>>(
        lines: impl Iterator<Item = (String, S)>,
        job: &Job,
    ) -> Self {
        let mut names = Vec::new();
        for (name, settings) in lines {
            let settings = settings.map(|(key, value)| (key, value.to_owned()));
            let cells = [("scenario", name)].into_iter().chain(settings);
            for (column, (heading, text)) in cells.enumerate() {
                if names.len() == column {
                    names.push((one_line(heading), width(&one_line(heading))));
                }
                names[column].1 = width(&one_line(text)).max(names[column].1);
            }
        }
        let has_seeds = job.seeds.is_some();
        Self { names, has_seeds }
    }

    fn columns(&self) -> &'static [(&'static str, usize)] {
        match self.has_seeds {
            true => &SPREAD_COLUMNS,
            false => &COLUMNS,
        }
    }

    pub fn write_heading(&self, job: &Job, output: &mut Output) -> io::Result<()> {
        let seeds = match &job.seeds {
            Some(seeds) => format!("seeds {seeds}"),
            None => format!("seed {}", job.seed),
        };
        let target = one_line(format_args!("{}, {}, {seeds}", job.engine, job.config));
        writeln!(output, "{FAINT}{target}{FAINT:#}\n")?;
        if self.has_seeds {
            let mut widths = SPREAD_COLUMNS.iter().map(|(_, width)| width + 2);
            let groups = SPREAD_GROUPS.map(|(heading, span)| {
                let width = widths.by_ref().take(span).sum::<usize>() - 2;
                let rule = if span > 1 { "-" } else { " " };
                format!(
                    "  {} {heading}",
                    rule.repeat(width - self::width(heading) - 1)
                )
            });
            let indent = self.names.iter().map(|(_, width)| width + 2).sum::<usize>() - 2;
            writeln!(
                output,
                "{STRONG}{:indent$}{}{STRONG:#}",
                "",
                groups.concat()
            )?;
        }
        let names = self.names.iter().map(|(heading, _)| heading.clone());
        let figures = self
            .columns()
            .iter()
            .map(|&(heading, _)| heading.to_owned());
        writeln!(
            output,
            "{STRONG}{}verdict{STRONG:#}",
            self.line(names, figures)
        )?;
        output.flush()
    }

    /// Writes a line for each combination among `rows`.
    pub fn write_rows(&self, rows: &[Row], output: &mut Output) -> io::Result<()> {
        for rows in by_combination(rows) {
            let values = rows[0].settings().map(|(_, value)| value);
            let names = [&*rows[0].name].into_iter().chain(values).map(one_line);
            let figures = match self.has_seeds {
                true => spread_figures(&rows),
                false => figures(rows[0]),
            };
            let (failed, all) = (rows.iter().filter(|it| !it.passed).count(), rows.len());
            let verdict = match failed {
                0 => format!("{GOOD}pass{GOOD:#}"),
                _ if self.has_seeds => format!("{BAD}FAIL {failed} of {all}{BAD:#}"),
                _ => format!("{BAD}FAIL{BAD:#}"),
            };
            let waste = match rows.iter().all(|row| row.waste.is_empty()) {
                true => String::new(),
                false => format!(", {NOTABLE}wasteful{NOTABLE:#}"),
            };
            let line = self.line(names, figures.into_iter());
            writeln!(output, "{line}{verdict}{waste}")?;
        }
        output.flush()
    }

    fn line(
        &self,
        names: impl Iterator<Item = String>,
        figures: impl Iterator<Item = String>,
    ) -> String {
        let names = (names.zip(&self.names)).map(|(name, &(_, width))| format!("{name:width$}"));
        let figures =
            (figures.zip(self.columns())).map(|(it, &(_, width))| format!("{it:>width$}"));
        Vec::from_iter(names.chain(figures)).join("  ") + "   "
    }
}

fn width(text: &str) -> usize {
    text.chars().count()
}

fn tenths(figure: Option<f64>) -> String {
    figure.map_or("-".into(), |it| format!("{it:.1}"))
}

/// The mark after a rate that is not a stream's goodput.
fn mark(row: &Row) -> &'static str {
    if row.goodput_gbps.is_some() { " " } else { "*" }
}

/// The cells of [`COLUMNS`].
fn figures(row: &Row) -> Vec<String> {
    vec![
        grouped(row.cycles),
        tenths(Some(row.gbps())) + mark(row),
        grouped(row.retransmissions),
        tenths(row.latency.map(|it| it.p50_us)),
        tenths(row.latency.map(|it| it.p99_us)),
        tenths(row.latency.map(|it| it.greatest_us)),
    ]
}

/// The cells of [`SPREAD_COLUMNS`].
fn spread_figures(rows: &[&Row]) -> Vec<String> {
    let over_seeds = |figure: &dyn Fn(&Row) -> Option<f64>| {
        spread(rows.iter().filter_map(|row| figure(row))).map_or([None; 3], |it| it.map(Some))
    };
    let latency =
        |figure: fn(Latency) -> f64| over_seeds(&|row| row.latency.map(figure)).map(tenths);
    let mut gbps = over_seeds(&|row| Some(row.gbps())).map(tenths);
    gbps[2] += mark(rows[0]);
    let resent = over_seeds(&|row| Some(row.retransmissions as f64));
    let resent = resent.map(|count| grouped(count.unwrap_or(0.0).round() as u64));
    let ([_, p50, _], [.., greatest]) = (latency(|it| it.p50_us), latency(|it| it.greatest_us));
    [
        &gbps[..],
        &resent,
        &[p50],
        &latency(|it| it.p99_us),
        &[greatest],
    ]
    .concat()
}
