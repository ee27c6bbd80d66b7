//! Which waveforms a run is to leave.

use std::ops::Range;

/// Which waveforms a run leaves.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Waves {
    /// None.
    Never,
    /// Those of a failure, for which the run is made again.
    #[default]
    OnFailure,
    /// These, and also those of a failure that lies outside them.
    Always(WaveRequest),
}

/// The waveforms to write, whether or not a run passes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WaveRequest {
    /// The NICs; if it is empty, all that run on the RTL.
    pub nics: Vec<usize>,
    /// The cycles, counted from reset; without them, the first [`Self::DEFAULT_CYCLES`].
    pub cycles: Option<Range<u64>>,
    /// Instances that [`find_wave_scopes`](crate::find_wave_scopes) gave; if it is empty, all.
    pub scopes: Vec<String>,
}

impl WaveRequest {
    /// The most cycles that a waveform has, unless more are asked for.
    pub const DEFAULT_CYCLES: u64 = 100_000;
}

/// Where a run failed, and so what its waveforms must show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FailurePoint {
    /// The NICs that may be at fault, among those that ran on the RTL.
    pub nics: Vec<usize>,
    /// The cycle at which a viewer opens.
    pub cycle: u64,
    /// The cycles in which the cause is likely to lie.
    pub cycles: Range<u64>,
    /// The block on which a viewer opens.
    pub block: Option<&'static str>,
}
