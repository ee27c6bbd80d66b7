//! Runs one vector on a fresh engine, and gathers its outcome, counters and coverage.

use mrc_checker::Level;
use mrc_coverage::{Coverage, Sampled};
use mrc_lockstep::{AnyEngine, BuildError, EngineKind, Origin, Report, WaveRecorder};
use mrc_model::Config;
use mrc_vectors::{Device, Outcome, Profile, Proof, Vector, Verdict};

use crate::{Adapter, Capture};

/// The NIC that vectors run on.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// The model, the RTL, or both in lockstep.
    pub engine: EngineKind,
    /// The NIC's sizes.
    pub config: Config,
    /// The seed for the vector's PSNs and payloads, and the RTL's first state.
    pub seed: u64,
}

/// The results of one vector on one engine.
#[derive(Clone, Debug)]
pub struct Run {
    /// The verdict, and the checks behind it.
    pub outcome: Outcome,
    /// Cycles run, set-up included.
    pub cycles: u64,
    /// The cycle in which the vector stopped, before the counters were read.
    pub ended: u64,
    /// The frames at the NIC's ports.
    pub capture: Capture,
    /// The NIC's counters at the end. None are read after a failed lockstep.
    pub counters: Vec<(&'static str, u32)>,
    /// The mismatch or assertion that cut the run short.
    pub report: Option<Report>,
    /// The coverage bins that the run hit, if they were sampled.
    pub coverage: Option<Coverage>,
}

/// Plays `vector` on a new engine. `origin` is for the report of a mismatch.
pub fn run(vector: &Vector, target: &Target, origin: &Origin<'_>) -> Result<Run, BuildError> {
    run_sampled(vector, target, None, origin, false)
}

/// Like [`run`], and samples functional coverage if `coverage` is set. With a `profile`, the
/// engine is judged as the other maker's NIC that it describes.
pub fn run_sampled(
    vector: &Vector,
    target: &Target,
    profile: Option<&Profile>,
    origin: &Origin<'_>,
    coverage: bool,
) -> Result<Run, BuildError> {
    let recorder = &mut WaveRecorder::default();
    run_recorded(vector, target, profile, origin, coverage, recorder)
}

/// Like [`run_sampled`], on an engine from `recorder`, which can then save its waveform.
pub fn run_recorded(
    vector: &Vector,
    target: &Target,
    profile: Option<&Profile>,
    origin: &Origin<'_>,
    coverage: bool,
    recorder: &mut WaveRecorder,
) -> Result<Run, BuildError> {
    let _span = tracing::error_span!("vector", name = %vector.name()).entered();
    let engine = recorder.engine(0, target.engine, &target.config, target.seed)?;
    let mut adapter =
        Adapter::new(Sampled::new(engine, coverage), target.seed).with_profile(profile);
    adapter.capture = Some(Capture::default());
    // Another maker's NIC would have no trace ports.
    if profile.is_none() {
        adapter.host.watch_properties();
    }
    let mut outcome = vector.run(&mut adapter, target.seed);
    let capture = adapter.capture.take().unwrap_or_default();
    let (profile, mut host) = (adapter.profile(), adapter.into_host());
    let violations = host.rules().map_or(Vec::new(), |report| report.violations);
    let (binding, reported): (Vec<_>, Vec<_>) =
        (violations.iter()).partition(|it| profile.ours || it.level == Level::Must);
    let binding = Vec::from_iter(binding.iter().map(|it| (it.rule.id(), it.to_string())));
    outcome.apply_checker_and_waivers(&binding, &profile);
    for finding in reported {
        let before = outcome
            .reason
            .map_or(String::new(), |reason| reason + "\n  ");
        outcome.reason = Some(format!("{before}rule checker, not binding: {finding}"));
    }
    let ended = host.cycle();
    let counters = host.counters().unwrap_or_else(|error| {
        if outcome.verdict != Verdict::Fail {
            outcome.verdict = Verdict::Fail;
            outcome.reason = Some(format!("after the last step: {error}"));
        }
        Vec::new()
    });
    Ok(Run {
        outcome,
        cycles: host.cycle(),
        ended,
        capture,
        counters,
        report: host.engine().inner().report(origin),
        coverage: host.engine().coverage(),
    })
}

/// Plays `vector` on the model, and again with the model's output mutated for each of its rules.
pub fn prove(vector: &Vector, config: &Config, seed: u64) -> Result<Proof, BuildError> {
    let new_model = || AnyEngine::new(EngineKind::Model, config, seed);
    new_model()?;
    let new_device = || Adapter::new(new_model().expect("the same sizes gave a model"), seed);
    Ok(vector.prove(new_device, seed))
}
