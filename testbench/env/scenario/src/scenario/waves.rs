//! The waveforms that a run leaves.

use std::path::PathBuf;

use mrc_lockstep::{EngineKind, FailurePoint, Report, WaveFiles};
use mrc_model::Engine;

use super::Scenario;
use super::options::Options;
use crate::results::outcome::{Failure, Run};
use crate::run::abort::{Abort, Check};
use crate::run::simulation::Simulation;

/// The cycles before a failure that its waveform has: several round trips, in any configuration.
const CYCLES_BEFORE: u64 = 16_000;
/// The cycles after it, if the run goes on.
const CYCLES_AFTER: u64 = 4_000;
/// A check may fail at one NIC for the fault of its peer, so this many get a waveform.
const MAX_SUSPECTS: usize = 2;

impl Scenario {
    /// The NICs that run on the engine of the options. The others run on the model.
    pub fn lockstep_nics(&self) -> impl Iterator<Item = usize> {
        self.nics().filter(|&nic| self.plan.is_in_lockstep(nic))
    }

    /// The path to which `.nicN.fst` is added.
    pub(super) fn wave_stem(&self, options: &Options) -> Option<PathBuf> {
        Some(options.out.as_ref()?.join(self.name()))
    }

    /// Where to look for the cause of a run that failed, with `halt` at one NIC or with `abort`.
    pub(super) fn failure_point<E: Engine>(
        &self,
        simulation: &Simulation<'_, E>,
        halt: Option<(usize, &Report)>,
        abort: Option<&Abort>,
        options: &Options,
    ) -> FailurePoint {
        let violations = self.nics().zip(&simulation.hosts);
        let violations = violations.filter_map(|(nic, it)| Some((it.first_violation()?, nic)));
        let (cycle, culprit) = match (halt, abort, violations.min()) {
            (Some((nic, report)), ..) => (report.cycle, Some(nic)),
            (_, Some(abort), _) if abort.check != Check::Watchdog => (abort.cycle, abort.nic),
            (.., Some((cycle, nic))) => (cycle, Some(nic)),
            // A hang is noticed long after its cause, and a missed limit has no cycle of its own.
            _ => (simulation.last_progress_cycle(), None),
        };
        let has_rtl = options.engine != EngineKind::Model;
        let mut nics = Vec::from_iter(self.lockstep_nics().filter(|_| has_rtl));
        nics.sort_by_key(|&nic| Some(nic) != culprit);
        nics.truncate(if halt.is_some() { 1 } else { MAX_SUSPECTS });
        FailurePoint {
            nics,
            cycle,
            cycles: cycle.saturating_sub(CYCLES_BEFORE)..cycle + CYCLES_AFTER,
            block: halt.and_then(|(_, report)| report.block()),
        }
    }
}

impl Run {
    /// Names the waveforms in the run and in its failure.
    pub(super) fn add_waves(&mut self, mut files: WaveFiles) {
        match &mut self.failure {
            Some(Failure::Engine(report)) => report.add_waves(&mut files),
            Some(Failure::Check { waveforms, .. }) => *waveforms = files.of_failure,
            None => {}
        }
        self.waveforms = files.requested;
        self.file_problems.cut_captures.extend(files.notes);
        self.file_problems.file_errors.extend(files.errors);
    }
}
