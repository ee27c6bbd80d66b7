//! Plays a vector against a device.

mod acknowledge;
mod check;
mod evaluate;
mod expect;
mod history;
mod host;
mod inject;
mod memory;
mod mutation;
mod outline;
mod overrides;
mod paused;
mod peer;
mod plan_mutations;
mod proof;
mod proxy;
mod qp_setup;
mod qps;
mod record;
mod scoreboard;
mod session;
mod show;
mod state;
mod stop;

use fastrand::Rng;

use crate::format::ParsedVector;
use crate::{Device, Outcome, Profile, Vector};
use mutation::Mutations;
pub use paused::{PausedRun, Progress};
pub use proof::Proof;
use proxy::{Coroutine, DeviceProxy};
use scoreboard::Scoreboard;
use session::Session;
use state::RunState;
use stop::Stop;

impl Vector {
    /// Plays the vector against a device that is fresh from reset. The seed picks the PSN origin
    /// and the payloads; the same seed gives the same run.
    pub fn run(&self, device: &mut dyn Device, seed: u64) -> Outcome {
        self.parsed().run(device, seed)
    }
}

impl ParsedVector {
    fn run(&self, device: &mut dyn Device, seed: u64) -> Outcome {
        let scoreboard = Scoreboard::new(self, device.profile().ours);
        self.run_scored(device, seed, scoreboard).0
    }

    fn run_scored(
        &self,
        device: &mut dyn Device,
        seed: u64,
        scoreboard: Scoreboard<'_>,
    ) -> (Outcome, Mutations) {
        let profile = device.profile();
        Coroutine::new(device.now(), |device| {
            self.play_scored(device, profile, seed, scoreboard)
        })
        .play_on(device)
    }

    async fn play_scored(
        &self,
        device: DeviceProxy,
        profile: Profile,
        seed: u64,
        mut scoreboard: Scoreboard<'_>,
    ) -> (Outcome, Mutations) {
        let began = device.now();
        let stop = self
            .play(&device, profile, seed, &mut scoreboard)
            .await
            .err();
        let (mutations, took) = (
            scoreboard.take_mutations(),
            device.now().saturating_sub(began),
        );
        let origin = self.psn_origin(&mut self.rng(seed));
        (scoreboard.into_outcome(stop, seed, origin, took), mutations)
    }

    /// The run's random numbers. Mixing the name into the seed gives each vector its own PSN
    /// origin.
    fn rng(&self, seed: u64) -> Rng {
        let mix = |state: u64, byte: u8| state.wrapping_mul(31).wrapping_add(byte.into());
        Rng::with_seed(self.name().bytes().fold(seed, mix))
    }

    async fn play(
        &self,
        device: &DeviceProxy,
        profile: Profile,
        seed: u64,
        scoreboard: &mut Scoreboard<'_>,
    ) -> Result<(), Stop> {
        let state = RunState::set_up(self, device, profile, self.rng(seed)).await;
        let state = state.map_err(|stop| stop.at(&format!("{}: set-up", self.file())))?;
        let mut session = Session::new(self, device, state);
        for step in &self.steps {
            session.step(step, scoreboard).await.map_err(|stop| {
                let (file, line) = (self.file(), step.place.line());
                stop.at(&format!("{file}:{line}: step {}", step.number))
            })?;
        }
        Ok(())
    }
}
