//! One run of one case.

use std::panic::{AssertUnwindSafe, catch_unwind};

use mrc_bench::{Failure, Options, Run, Scenario};
use mrc_lockstep::{BuildError, EngineKind};

use crate::Signature;

/// The limit on a new case, summed over NICs. Drawn settings can make a correct NIC crawl for hours.
const MAX_CASE_CYCLES: u64 = 5_000_000;

/// A function that runs a scenario, with [`options`].
pub type Runner<'a> = dyn Fn(&Scenario) -> Result<Run, BuildError> + Sync + 'a;

/// The options for a case. Its own `seed` key sets it apart, so `mrc cosim` repeats it by default.
pub fn options(engine: EngineKind) -> Options {
    Options {
        engine,
        seed: 1,
        coverage: true,
        ..Options::default()
    }
}

pub(crate) struct Trial {
    /// The run; `None` after a panic.
    pub run: Option<Run>,
    /// The failure's signature and message.
    pub failure: Option<(Signature, String)>,
    /// The case met [`MAX_CASE_CYCLES`] while it still made progress.
    pub is_unfinished: bool,
}

impl Trial {
    /// Runs a case. A panic in it is one more failure, and must not lose a night's results.
    pub fn of(scenario: &Scenario, runner: &Runner<'_>) -> Result<Self, BuildError> {
        Ok(match catch_unwind(AssertUnwindSafe(|| runner(scenario))) {
            Ok(run) => {
                let run = run?;
                let message = run.failure.as_ref().map(|failure| match failure {
                    Failure::Engine(report) => report.message.clone(),
                    Failure::Check { message, .. } => message.clone(),
                });
                Self {
                    failure: Signature::of(&run).zip(message),
                    run: Some(run),
                    is_unfinished: false,
                }
            }
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text
                    .or(panic.downcast_ref().copied())
                    .unwrap_or("no message");
                Self {
                    run: None,
                    is_unfinished: false,
                    failure: Some((
                        Signature::new("panic", None, text),
                        format!("panic: {text}"),
                    )),
                }
            }
        })
    }

    /// Runs a case that the campaign has made, for [`MAX_CASE_CYCLES`] and one watchdog time, so
    /// that a hang still fails.
    pub fn limited(scenario: Scenario, runner: &Runner<'_>) -> Result<Self, BuildError> {
        let limit = MAX_CASE_CYCLES.saturating_add(scenario.watchdog_cycles());
        let mut trial = Self::of(&scenario.with_cycle_limit(limit), runner)?;
        trial.is_unfinished = trial.failure.take_if(|it| it.0.is_cycle_limit()).is_some();
        Ok(trial)
    }

    pub fn stopped_at(&self) -> Option<mrc_text::Duration> {
        self.run.as_ref()?.stopped_at
    }

    pub fn cycles(&self) -> u64 {
        self.run.as_ref().map_or(0, |run| run.cycles)
    }
}

#[test]
fn a_case_that_crawls_ends_unfinished() {
    let text = include_bytes!("../tests/collapse.toml");
    let scenario = Scenario::parse("collapse.toml", text, mrc_bench::Preset::FPGA100).unwrap();
    let trial = Trial::limited(scenario, &|it| it.run(&options(EngineKind::Model))).unwrap();
    assert!(trial.is_unfinished && trial.failure.is_none());
    assert!(trial.cycles() < 2 * MAX_CASE_CYCLES);
}

#[test]
fn a_hang_fails_though_its_watchdog_is_longer_than_the_limit() {
    let text = b"format = 1
        watchdog = '30ms'
        qp.timeout = 12
        flow = [{ size = 1, count = 1 }]
        network.path = [{ loss = '100%' }]";
    let scenario = Scenario::parse("hang.toml", text, mrc_bench::Preset::FPGA100).unwrap();
    let trial = Trial::limited(scenario, &|it| it.run(&options(EngineKind::Model))).unwrap();
    assert!(!trial.is_unfinished);
    assert!(trial.failure.unwrap().1.contains("no progress"));
}
