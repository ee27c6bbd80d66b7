//! `--csv`: a row for each run of a scenario, for a spreadsheet or a plotting script.

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::record::is_scenario;
use crate::destination;
use crate::terminal::printable;

/// The members of a run's JSON that become columns, and those of each of its flows.
const RUN_FIGURES: [&str; 9] = [
    "seed",
    "passed",
    "cycles",
    "goodput_gbps",
    "mean_gbps",
    "messages_per_s",
    "retransmissions",
    "path_left_us",
    "path_back_us",
];
const FLOW_FIGURES: [&str; 6] = [
    "least_gbps",
    "greatest_gbps",
    "total_gbps",
    "fairness",
    "slowest_us",
    "ideal_us",
];
const LATENCY_FIGURES: [&str; 3] = ["p50_us", "p99_us", "greatest_us"];

#[derive(clap::Args)]
pub struct CsvArgs {
    /// Also write the settings, figures and counters of each scenario's runs to this file, a row
    /// for each run
    #[arg(long, value_name = "FILE.csv")]
    csv: Option<PathBuf>,
}

impl CsvArgs {
    pub fn is_wanted(&self) -> bool {
        self.csv.is_some()
    }

    /// Before a run, refuses a path that cannot take the file, and removes an earlier file.
    pub fn begin(&self, inputs: &[impl AsRef<Path>]) -> Result<(), Box<dyn Error>> {
        let prepare = |path: &PathBuf| destination::prepare("--csv", path, &[".csv"], inputs);
        self.csv.iter().try_for_each(prepare)
    }

    /// Writes the scenarios among `runs`.
    pub fn write(&self, runs: &[Value]) -> io::Result<()> {
        let write = |path| mrc_text::write_whole_with(path, |file| write_table(runs, file));
        self.csv.iter().try_for_each(write)
    }
}

fn write_table(runs: &[Value], file: &mut dyn Write) -> io::Result<()> {
    let runs = || runs.iter().filter(|run| is_scenario(run));
    // Runs differ in their flows and counters, so the columns are those that any run has.
    let mut places = HashMap::new();
    let blank = Value::Null;
    for (section, cells) in runs()
        .chain([&blank])
        .flat_map(|run| (0..).zip(sections(run)))
    {
        for (column, _) in cells {
            let place: (u8, usize) = (section, places.len());
            places.entry(column).or_insert(place);
        }
    }
    let columns = BTreeMap::from_iter(places.iter().map(|(column, place)| (place, column)));
    let headings = columns.values().map(|column| text(column));
    writeln!(file, "{}", Vec::from_iter(headings).join(","))?;
    runs().try_for_each(|run| {
        let mut cells: HashMap<_, _> = sections(run).into_iter().flatten().collect();
        let row = columns
            .values()
            .map(|&column| cells.remove(column).unwrap_or_default());
        writeln!(file, "{}", Vec::from_iter(row).join(","))
    })
}

/// A run's cells, each after its column's name: its own, its flows', and its counters.
fn sections(run: &Value) -> [Vec<(String, String)>; 3] {
    let members = |key: &str| {
        let members = run[key].as_object().into_iter().flatten();
        members.map(|(key, value)| (key.clone(), cell(value)))
    };
    let items = |key: &str| run[key].as_array().into_iter().flatten();
    let mut own = vec![("scenario".to_owned(), cell(&run["name"]))];
    own.extend(members("settings").chain(figures("", run, &RUN_FIGURES)));
    let waste = Vec::from_iter(items("waste").filter_map(Value::as_str));
    own.push(("waste".to_owned(), text(&waste.join("; "))));
    let flows = items("flows").flat_map(|flow| {
        let prefix = format!("flow.{}.", flow["name"].as_str().unwrap_or_default());
        figures(&prefix, flow, &FLOW_FIGURES)
    });
    [own, flows.collect(), members("counters").collect()]
}

/// The cells of some members of a run or a flow, and of its latency.
fn figures(prefix: &str, source: &Value, keys: &[&str]) -> Vec<(String, String)> {
    let own = keys
        .iter()
        .map(|key| (format!("{prefix}{key}"), cell(&source[key])));
    let latency = |key: &str| {
        (
            format!("{prefix}latency.{key}"),
            cell(&source["latency"][key]),
        )
    };
    own.chain(LATENCY_FIGURES.map(latency)).collect()
}

fn cell(value: &Value) -> String {
    match value {
        Value::String(words) => text(words),
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        _ => String::new(),
    }
}

/// Text as a field on one line. An apostrophe goes before what a spreadsheet would take for a
/// formula.
fn text(words: &str) -> String {
    let words = mrc_text::one_line(printable(words));
    let is_formula = words.trim_start().starts_with(['=', '+', '-', '@']);
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "._-%".contains(letter);
    match (is_formula, words.chars().all(is_plain)) {
        (false, true) => words,
        (false, false) => format!("\"{}\"", words.replace('"', "\"\"")),
        (true, _) => format!("\"'{}\"", words.replace('"', "\"\"")),
    }
}
