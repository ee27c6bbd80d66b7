//! The settings of a run that do not come from the scenario's file.

use std::path::PathBuf;

use mrc_lockstep::{EngineKind, Waves};

/// How to run a scenario.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The engine of the NICs that the scenario's `lockstep` names. The others run on the model.
    pub engine: EngineKind,
    /// Decides every random choice.
    pub seed: u64,
    /// The folder for waveforms and captures. Without one, no file is written.
    pub out: Option<PathBuf>,
    /// Write each NIC's frames to `out` even if the run passes.
    pub capture: bool,
    /// The waveforms to write to `out`. Engines of your own get none.
    pub waves: Waves,
    /// Sample functional coverage.
    pub coverage: bool,
}
