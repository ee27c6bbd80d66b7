//! `--seed` and `--set`: the runs that they ask for, and the options of each.

use std::collections::HashSet;
use std::error::Error;
use std::path::PathBuf;

use mrc_bench::Scenario;
use mrc_fuzz::Seeds;
use mrc_text::{Setting, one_line};

use crate::output::grouped;
use crate::target::SeedOption;

/// The most runs in a job. The results of all are held in memory.
const MAX_RUNS: u64 = Seeds::MAX as u64;
/// The most characters of a combination's values in the name of its folder.
const MAX_FOLDER_CHARS: usize = 60;

impl SeedOption for Seeds {
    const HELP: &'static str = "The seed of every random choice, or several, as in 1..10 or \
                                3,7; the same seed gives the same run";

    fn parse(text: &str) -> Result<Self, String> {
        text.parse()
    }
}

/// Every combination of the settings' values, with every seed.
pub struct Sweep<'a> {
    seeds: &'a Seeds,
    /// The settings of each `--set`.
    axes: Vec<Vec<Setting>>,
}

/// A scenario with one value for each key.
pub struct Combination {
    pub scenario: Scenario,
    /// The combination's place among those of its scenario, from 0.
    pub index: usize,
    /// Each key and its value, as typed.
    pub settings: Vec<(String, String)>,
}

/// One run of a scenario and its variants.
pub struct Trial<'a> {
    /// The trial's place in the whole job, from 0.
    pub number: u64,
    pub combination: &'a Combination,
    pub seed: u64,
    /// The folder under `--out` that keeps its files apart from those of other trials.
    pub folder: Option<PathBuf>,
}

impl<'a> Sweep<'a> {
    /// Reads the argument of each `--set`.
    pub fn new(seeds: &'a Seeds, arguments: &[String]) -> Result<Self, Box<dyn Error>> {
        let (mut axes, mut keys) = (Vec::new(), HashSet::new());
        for argument in arguments {
            let settings = Setting::parse_each("--set", argument)?;
            let steps = &settings[0].steps;
            let key = Vec::from_iter(steps.iter().map(|(step, _)| step.to_ascii_lowercase()));
            let error = |cause, fix| Err(steps[0].1.error(cause).with_fix(fix).into());
            if key == ["seed"] {
                return error(
                    "seeds have an option of their own",
                    "use --seed, as in --seed 1..10",
                );
            }
            if !keys.insert(key) {
                return error(
                    "this key is set twice",
                    "give all its values once, with commas between",
                );
            }
            axes.push(settings);
        }
        Ok(Self { seeds, axes })
    }

    /// Whether the scenarios run as they are written, with one seed.
    pub fn is_plain(&self) -> bool {
        self.axes.is_empty() && !self.seeds.are_several()
    }

    /// Whether each scenario runs more than once.
    pub fn repeats(&self) -> bool {
        self.runs_of_each() > 1
    }

    fn runs_of_each(&self) -> u64 {
        let counts = self.axes.iter().map(|axis| axis.len() as u64);
        counts.fold(self.seeds.all().len() as u64, u64::saturating_mul)
    }

    /// Reads every combination of each scenario, so that a bad one is refused before any runs.
    pub fn combinations(&self, scenarios: &[Scenario]) -> Result<Vec<Combination>, Box<dyn Error>> {
        let runs: usize = scenarios.iter().map(|it| it.run_names().count()).sum();
        if self.repeats() && self.runs_of_each().saturating_mul(runs as u64) > MAX_RUNS {
            let values = self
                .axes
                .iter()
                .map(|axis| format!(" × {} values", axis.len()));
            let (values, seeds, max) = (
                String::from_iter(values),
                self.seeds.all().len(),
                grouped(MAX_RUNS),
            );
            return Err(format!(
                "a job has at most {max} runs, and this is {runs} (scenarios and variants){values} \
                 × {seeds} (seeds)\n  fix: give fewer, and run the rest as another job"
            )
            .into());
        }
        let count = self.axes.iter().map(Vec::len).product();
        let all = scenarios
            .iter()
            .flat_map(|it| (0..count).map(move |index| (it, index)));
        Ok(all
            .map(|(it, index)| self.combination(it, index))
            .collect::<Result<_, _>>()?)
    }

    /// The last key's value changes fastest with `index`.
    fn combination(&self, scenario: &Scenario, index: usize) -> Result<Combination, String> {
        let (mut rest, mut chosen) = (index, Vec::new());
        for axis in self.axes.iter().rev() {
            chosen.insert(0, axis[rest % axis.len()].clone());
            rest /= axis.len();
        }
        let settings = Vec::from_iter(chosen.iter().map(|it| (it.key.clone(), it.text.clone())));
        let scenario = match chosen.is_empty() {
            true => scenario.clone(),
            false => scenario.with_settings(&chosen).map_err(|error| {
                let words = settings
                    .iter()
                    .map(|(key, value)| format!(" {key}={value}"));
                let combination = format!("{} with{}", scenario.name(), String::from_iter(words));
                format!("{error}\n  in: {}", one_line(combination))
            })?,
        };
        Ok(Combination {
            scenario,
            index,
            settings,
        })
    }

    pub fn trials<'c>(&self, combinations: &'c [Combination]) -> Vec<Trial<'c>> {
        let pairs = (combinations.iter())
            .flat_map(|it| self.seeds.all().iter().map(move |&seed| (it, seed)));
        let trial = |(number, (combination, seed))| Trial {
            number,
            combination,
            seed,
            folder: self.repeats().then(|| folder(combination, seed)),
        };
        (0..).zip(pairs).map(trial).collect()
    }
}

/// A name such as `2-blind-8us.seed-3`. The number keeps apart values that are alike once they are
/// made safe for a file's name.
fn folder(combination: &Combination, seed: u64) -> PathBuf {
    let values =
        (combination.settings.iter()).flat_map(|(_, value)| "-".chars().chain(value.chars()));
    let is_safe = |letter: &char| letter.is_ascii_alphanumeric() || "-.".contains(*letter);
    match String::from_iter(values.filter(is_safe).take(MAX_FOLDER_CHARS)) {
        values if values.is_empty() => format!("seed-{seed}").into(),
        values => format!("{}{values}.seed-{seed}", combination.index + 1).into(),
    }
}
