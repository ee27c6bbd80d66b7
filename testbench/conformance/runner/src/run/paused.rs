//! A run that the caller drives, for a bench that cannot be called and must do the calling.

use std::ops::ControlFlow;
use std::time::Duration;

use super::proxy::Coroutine;
use super::scoreboard::Scoreboard;
use crate::{Fault, Outcome, Profile, Reply, Request, Vector};

/// How far a run has got.
pub enum Progress {
    /// The run needs this request carried out, and then to be [resumed](PausedRun::resume).
    Paused(Request, PausedRun),
    /// The run has ended.
    Finished(Outcome),
}

/// A run that waits for the reply to a request.
pub struct PausedRun(Coroutine<'static, Outcome>);

impl Vector {
    /// Begins what [`run`](Self::run) does, on a device that has this profile and whose clock reads
    /// `now`. A vector that is skipped finishes without a request.
    ///
    /// ```
    /// use mrc_vectors::{Device, Outcome, Progress, Vector};
    ///
    /// fn run(vector: &Vector, device: &mut dyn Device) -> Outcome {
    ///     let mut progress = vector.start(device.profile(), 1, device.now());
    ///     loop {
    ///         match progress {
    ///             Progress::Finished(outcome) => return outcome,
    ///             Progress::Paused(request, run) => {
    ///                 let reply = request.ask(device);
    ///                 progress = run.resume(device.now(), reply);
    ///             }
    ///         }
    ///     }
    /// }
    /// ```
    pub fn start(&self, profile: Profile, seed: u64, now: Duration) -> Progress {
        let vector = self.parsed();
        let script = Coroutine::new(now, async move |device| {
            let scoreboard = Scoreboard::new(&vector, profile.ours);
            vector
                .play_scored(device, profile, seed, scoreboard)
                .await
                .0
        });
        PausedRun(script).proceed()
    }
}

impl PausedRun {
    /// Goes on, now that the device has given this reply and its clock reads `now`.
    pub fn resume(mut self, now: Duration, reply: Result<Reply, Fault>) -> Progress {
        self.0.answer(now, reply);
        self.proceed()
    }

    fn proceed(mut self) -> Progress {
        match self.0.proceed() {
            ControlFlow::Continue(request) => Progress::Paused(request, self),
            ControlFlow::Break(outcome) => Progress::Finished(outcome),
        }
    }
}
