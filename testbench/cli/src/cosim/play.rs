//! Runs the trials of a job on all cores, and takes their results in order.

use std::error::Error;

use mrc_bench::{FileProblems, Options};
use mrc_coverage::Coverage;
use mrc_lockstep::{EngineKind, Waves};
use mrc_report::Page;
use mrc_text::one_line;
use serde::Deserialize;
use serde_json::Value;

use super::record::{self, Row};
use super::sweep::Trial;
use super::table::Table;
use crate::output::Output;
use crate::page;
use crate::pool::{self, Jobs};
use crate::waves::MAX_REPLAYS;

/// How to run each trial.
pub struct Player {
    /// The options of every trial, but for its seed and its folder.
    pub options: Options,
    pub jobs: Jobs,
    /// Whether the job has several seeds.
    pub has_seeds: bool,
}

/// The results of the trials.
#[derive(Default)]
pub struct Played {
    pub runs: Vec<Value>,
    pub failures: Vec<Value>,
    pub coverage: Option<Coverage>,
    pub file_problems: Vec<FileProblems>,
}

impl Player {
    fn options(&self, trial: &Trial<'_>) -> Options {
        let mut options = self.options.clone();
        options.seed = trial.seed;
        if let Some(out) = &mut options.out {
            out.extend(&trial.folder);
        }
        options
    }

    /// Whether a trial runs with no waveform, and again with one if it is among the first to fail.
    /// A sweep may have thousands of failures.
    fn defers_waves(&self, trial: &Trial<'_>) -> bool {
        let has_rtl = self.options.engine != EngineKind::Model;
        trial.folder.is_some() && has_rtl && self.options.waves == Waves::OnFailure
    }

    /// Removes the files of an earlier job that these trials will write.
    pub fn clear_files(&self, trials: &[Trial<'_>]) -> std::io::Result<()> {
        let paths = |trial: &Trial<'_>| {
            trial
                .combination
                .scenario
                .capture_paths(&self.options(trial))
        };
        (trials.iter().flat_map(paths)).try_for_each(|path| mrc_text::clear_output(&path))
    }

    /// Runs the trials. A combination gets its lines of the `table` once its last seed has run.
    pub fn play(
        &self,
        trials: &[Trial<'_>],
        table: Option<&Table>,
        mut page: Option<&mut Page>,
        output: &mut Output,
    ) -> Result<Played, Box<dyn Error>> {
        let has_report = page.is_some();
        let run = |trial: &Trial<'_>| {
            let scenario = &trial.combination.scenario;
            tracing::info!("running {}", one_line(scenario.name()));
            let mut options = self.options(trial);
            if self.defers_waves(trial) {
                options.waves = Waves::Never;
            }
            page::run_scenario(scenario, &options, has_report)
        };
        let length = |trial: &Trial<'_>| trial.combination.scenario.expected_cycles();
        let (mut played, mut unshown, mut done) = (Played::default(), Vec::new(), 0);
        pool::longest_first(trials, self.jobs, length, run, |ran| {
            let ((mut run, drawn), trial) = (ran?, &trials[done]);
            let has_failed = !run.passed || run.variants.iter().any(|it| !it.passed);
            if has_failed && self.defers_waves(trial) && played.failures.len() < MAX_REPLAYS {
                run = trial.combination.scenario.run(&self.options(trial))?;
            }
            let (variants, mut drawn) = (std::mem::take(&mut run.variants), drawn.into_iter());
            for run in std::iter::once(run).chain(variants) {
                let (entry, failure) = record::entries(trial, &run, self.has_seeds);
                let row = Row::deserialize(&entry)?;
                if let Some((page, drawn)) = page.as_deref_mut().zip(drawn.next()) {
                    let drawn = drawn.with_name(&row.label);
                    if trial.folder.is_some() {
                        page.overlay(&row.name, trial.combination.index, &drawn);
                    }
                    page.add("Scenarios", drawn);
                    run.rules.iter().for_each(|it| page.count_rules(it));
                }
                unshown.push(row);
                played.runs.push(entry);
                played.failures.extend(failure);
                played.file_problems.push(run.file_problems);
                let coverage = played.coverage.take().into_iter().chain(run.coverage);
                played.coverage = coverage.reduce(Coverage::joined);
            }
            done += 1;
            let goes_on = |next: &Trial<'_>| std::ptr::eq(next.combination, trial.combination);
            if !trials.get(done).is_some_and(goes_on) {
                let rows = std::mem::take(&mut unshown);
                table
                    .iter()
                    .try_for_each(|table| table.write_rows(&rows, output))?;
            }
            Ok::<(), Box<dyn Error>>(())
        })?;
        Ok(played)
    }
}
