//! One run of one case.

use std::panic::{AssertUnwindSafe, catch_unwind};

use mrc_bench::{Failure, Options, Run, Scenario};
use mrc_lockstep::{BuildError, EngineKind};

use crate::Signature;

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
                }
            }
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text
                    .or(panic.downcast_ref().copied())
                    .unwrap_or("no message");
                Self {
                    run: None,
                    failure: Some((
                        Signature::new("panic", None, text),
                        format!("panic: {text}"),
                    )),
                }
            }
        })
    }

    pub fn stopped_at(&self) -> Option<mrc_text::Duration> {
        self.run.as_ref()?.stopped_at
    }

    pub fn cycles(&self) -> u64 {
        self.run.as_ref().map_or(0, |run| run.cycles)
    }
}
