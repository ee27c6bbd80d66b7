//! Times the model, the RTL and the two in lockstep on one recorded stimulus, for `mrc bench`.
//! Internal to the project.
//!
//! `docs/design/performance.md` gives the method.
//!
//! ```
//! use mrc_bench::Preset;
//! use mrc_speed::{TimedEngine, Workload, Benchmark, Stimulus};
//!
//! let workload = Workload { preset: Preset::FPGA100, qps: 2, cycles: 1000 };
//! let stimulus = Stimulus::record(&workload)?;
//! let cycles_per_second = Benchmark::new(&stimulus).measure(TimedEngine::Model)?;
//! println!("{cycles_per_second:.0} cycles/s at {:.0} Gb/s", stimulus.traffic().tx_gbps);
//! # Ok::<(), mrc_speed::Error>(())
//! ```

#![forbid(unsafe_code)]

mod benchmark;
mod closed_loop;
mod cocotb;
mod open_loop;
mod quartiles;
mod stimulus;

pub use benchmark::{Benchmark, TimedEngine};
pub use quartiles::Quartiles;
pub use stimulus::{Stimulus, Traffic, Workload};

/// Why a speed could not be measured.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// What was asked for cannot run here.
    #[error("{0}")]
    Unable(String),
    /// A run failed, or did not do the work that was recorded.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    fn unable(cause: impl ToString) -> Self {
        Self::Unable(cause.to_string())
    }

    fn failed(cause: impl ToString) -> Self {
        Self::Failed(cause.to_string())
    }
}
