//! Runs the model and the RTL side by side, and explains their first difference. Users may call
//! this crate directly: see `docs/reference/lockstep.md`.
//!
//! [`AnyEngine::new`] makes the engine that `--engine` names. When its `step` fails,
//! [`AnyEngine::report`] says what went wrong and leaves a capture. A [`WaveRecorder`] makes
//! engines that write waveforms.
//!
//! ```
//! use mrc_lockstep::{AnyEngine, EngineKind, Origin};
//! use mrc_model::{Config, Engine, Inputs};
//!
//! let kind = if cfg!(feature = "rtl") { EngineKind::Lockstep } else { EngineKind::Model };
//! let mut nic = AnyEngine::new(kind, &Config::FPGA100, 1)?;
//! let all_is_well = (0..100).all(|_| nic.step(&Inputs::default()).is_ok());
//!
//! let origin = Origin { nic: "nic0", replay: "my-bench --seed 1", files: None };
//! assert!(all_is_well, "{}", nic.report(&origin).unwrap());
//! # Ok::<(), mrc_lockstep::BuildError>(())
//! ```

#![forbid(unsafe_code)]

mod capture;
mod engines;
mod error;
mod failure;
mod history;
mod lockstep;
mod mismatch;
mod pins;
mod qp_history;
mod report;
mod waves;

pub use engines::{AnyEngine, EngineKind, UnknownEngine};
pub use error::BuildError;
pub use failure::Side;
pub use lockstep::Lockstep;
pub use mismatch::Mismatch;
pub use report::{Cause, Event, Origin, Report};
pub use waves::{
    FailurePoint, WaveFiles, WaveRecorder, WaveRequest, Waveform, Waves, find_wave_scopes,
};
