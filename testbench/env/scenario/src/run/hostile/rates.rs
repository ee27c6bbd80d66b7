//! A hostile phase's chances, and the random draws that use them.

use fastrand::Rng;

use crate::file::hostile::Phase;
use crate::plan::Plan;

/// The phase in force, with its chances as fractions and its times in cycles.
#[derive(Clone, Copy, Default)]
pub struct PhaseRates {
    pub ends: u64,
    pub writes: f64,
    pub strays: f64,
    pub stale: f64,
    pub forgeries: f64,
    pub posts: f64,
    pub commands: f64,
    pub profiles: f64,
    pub flaps: f64,
    pub malformed: f64,
    pub lies: f64,
    pub bad_posts: f64,
    pub loss: f64,
    pub nacks: f64,
    pub marks: f64,
    pub delay: u64,
    pub holds_credits: bool,
}

impl PhaseRates {
    pub fn new(plan: &Plan, phase: &Phase, ends: u64) -> Self {
        Self {
            ends,
            writes: phase.writes.fraction(),
            strays: phase.strays.fraction(),
            stale: phase.stale.fraction(),
            forgeries: phase.forgeries.fraction(),
            posts: phase.posts.fraction(),
            commands: phase.commands.fraction(),
            profiles: phase.profiles.fraction(),
            flaps: phase.flaps.fraction(),
            malformed: phase.malformed.fraction(),
            lies: phase.lies.fraction(),
            bad_posts: phase.bad_posts.fraction(),
            loss: phase.loss.fraction(),
            nacks: phase.nacks.fraction(),
            marks: phase.marks.fraction(),
            delay: plan.cycles(phase.delay),
            holds_credits: phase.holds_credits,
        }
    }
}

pub fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

pub fn happens(random: &mut Rng, chance: f64) -> bool {
    chance > 0.0 && random.f64() < chance
}
