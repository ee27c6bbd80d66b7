//! The results of `mrc cosim` as its JSON holds them. Tables, CSV, JUnit and plots are all made
//! from these, so that `mrc merge` gives what one machine would.

use std::collections::{BTreeMap, HashMap};

use mrc_bench::{Latency, Run};
use mrc_text::one_line;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use super::sweep::Trial;
use crate::vectors::record::Record;

/// The figures of one run of a scenario or of a variant.
#[derive(Deserialize)]
pub struct Row {
    pub name: String,
    /// The name, with the settings and the seed if they tell this run from others.
    pub label: String,
    pub seed: u64,
    #[serde(default)]
    settings: Map<String, Value>,
    pub passed: bool,
    pub cycles: u64,
    pub nics: u64,
    pub goodput_gbps: Option<f64>,
    mean_gbps: f64,
    pub retransmissions: u64,
    pub latency: Option<Latency>,
    #[serde(default)]
    pub waste: Vec<String>,
    #[serde(default)]
    pub flows: Vec<FlowRow>,
    #[serde(default)]
    pub captures: Vec<String>,
    #[serde(default)]
    pub waveforms: Vec<WaveformRow>,
    /// What went wrong, with the replay command.
    #[serde(skip)]
    pub failure: Option<String>,
}

#[derive(Deserialize)]
pub struct FlowRow {
    pub name: String,
    pub least_gbps: f64,
    pub greatest_gbps: f64,
    pub fairness: f64,
    pub slowest_us: Option<f64>,
    pub ideal_us: Option<f64>,
    #[serde(default)]
    pub finished_us: BTreeMap<String, f64>,
    pub transfers: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
pub struct WaveformRow {
    pub path: String,
    pub view: String,
}

impl Row {
    /// A stream's goodput, or else the mean rate.
    pub fn gbps(&self) -> f64 {
        self.goodput_gbps.unwrap_or(self.mean_gbps)
    }

    /// Each key that was set, and its value.
    pub fn settings(&self) -> impl Iterator<Item = (&str, &str)> {
        (self.settings.iter())
            .map(|(key, value)| (key.as_str(), value.as_str().unwrap_or_default()))
    }

    /// The name and the settings, which the runs of all seeds share.
    pub fn combination(&self) -> String {
        one_line(label(&self.name, self.settings(), None))
    }
}

fn label<'a>(
    name: &str,
    settings: impl Iterator<Item = (&'a str, &'a str)>,
    seed: Option<u64>,
) -> String {
    let settings = settings.map(|(key, value)| format!(" {key}={value}"));
    let seed = seed.map(|seed| format!(" seed={seed}"));
    format!("{name}{}", String::from_iter(settings.chain(seed)))
}

/// A run's entry in `runs`, and its entry in `failures` if it failed.
pub fn entries(trial: &Trial<'_>, run: &Run, has_seeds: bool) -> (Value, Option<Value>) {
    let settings = || (trial.combination.settings.iter()).map(|(key, value)| (&**key, &**value));
    let mut identity = json!({
        "name": run.name,
        "label": label(&run.name, settings(), has_seeds.then_some(trial.seed)),
        "number": trial.number,
        "seed": trial.seed,
    });
    if settings().next().is_some() {
        identity["settings"] = settings().collect();
    }
    let identified = |body: Value| {
        let parts = [identity.clone(), body].into_iter();
        let members = parts.filter_map(|part| match part {
            Value::Object(members) => Some(members),
            _ => None,
        });
        Value::Object(members.flatten().collect())
    };
    let failure = run.failure.as_ref().map(|failure| {
        let mut entry = identified(json!(failure));
        entry["text"] = failure.to_string().into();
        entry
    });
    let mut entry = identified(json!(run));
    round(&mut entry);
    (entry, failure)
}

/// Keeps 12 significant digits of each fraction. With more, a reader of JSON may change the last,
/// and merged shards would differ from the whole job.
fn round(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(round),
        Value::Object(members) => members.values_mut().for_each(round),
        Value::Number(number) if number.is_f64() => {
            let digits = number.as_f64().map(|it| format!("{it:.11e}"));
            *value = json!(digits.and_then(|it| it.parse::<f64>().ok()));
        }
        _ => {}
    }
}

/// Whether an entry of `runs` or `failures` is a scenario's, and not a vector's.
pub fn is_scenario(entry: &Value) -> bool {
    entry.get("number").is_some()
}

/// The rows of the scenarios among a record's runs, each with its failure.
pub fn rows(record: &Record) -> serde_json::Result<Vec<Row>> {
    let key = |entry: &Value| (entry["number"].to_string(), entry["name"].to_string());
    let failures: HashMap<_, _> = (record.failures.iter())
        .map(|it| (key(it), &it["text"]))
        .collect();
    let row = |run: &Value| {
        let failure = failures.get(&key(run)).and_then(|text| text.as_str());
        Ok(Row {
            failure: failure.map(str::to_owned),
            ..Row::deserialize(run)?
        })
    };
    record
        .runs
        .iter()
        .filter(|it| is_scenario(it))
        .map(row)
        .collect()
}

/// The vectors' part of a record, if it has any.
pub fn vectors(record: &Record) -> Option<Record> {
    let own =
        |entries: &[Value]| Vec::from_iter(entries.iter().filter(|it| !is_scenario(it)).cloned());
    let vectors = Record {
        job: record.job.clone(),
        runs: own(&record.runs),
        failures: own(&record.failures),
        unreadable: record.unreadable.clone(),
        coverage: None,
        ..*record
    };
    (vectors.runs.len() + vectors.unreadable.len() > 0).then_some(vectors)
}

/// The rows of each combination, which differ only in their seeds, in order of first appearance.
pub fn by_combination(rows: &[Row]) -> Vec<Vec<&Row>> {
    let (mut groups, mut places) = (Vec::<Vec<&Row>>::new(), HashMap::new());
    for row in rows {
        let place = *places.entry(row.combination()).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(row);
    }
    groups
}

/// The least, the mean and the greatest of some figures. `None` if there are none.
pub fn spread(figures: impl Iterator<Item = f64>) -> Option<[f64; 3]> {
    let figures = Vec::from_iter(figures);
    let extreme = |pick: fn(f64, f64) -> f64| figures.iter().copied().reduce(pick);
    let mean = figures.iter().sum::<f64>() / figures.len() as f64;
    Some([extreme(f64::min)?, mean, extreme(f64::max)?])
}
