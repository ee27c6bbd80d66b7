//! Runs the model and the RTL side by side, and explains their first difference.
//!
//! [`AnyEngine::new`] makes the engine that `--engine` names. When its `step` fails,
//! [`AnyEngine::report`] says what went wrong and leaves a waveform and a capture.
//!
//! ```no_run
//! use mrc_lockstep::{AnyEngine, EngineKind, Origin};
//! use mrc_model::{Config, Engine, Inputs};
//!
//! let mut nic = AnyEngine::new(EngineKind::Lockstep, &Config::ASIC800, 1)?;
//! if nic.step(&Inputs::default()).is_err() {
//!     let origin = Origin {
//!         nic: "nic0",
//!         replay: "mrc cosim idle --seed 1",
//!         files: Some("mrc-out/idle.nic0".as_ref()),
//!     };
//!     if let Some(report) = nic.report(&origin) {
//!         println!("{report}");
//!     }
//! }
//! # Ok::<(), mrc_lockstep::BuildError>(())
//! ```

#![forbid(unsafe_code)]

mod capture;
mod engines;
mod failure;
mod history;
mod lockstep;
mod mismatch;
mod pins;
mod report;
mod waveform;

pub use engines::{AnyEngine, BuildError, EngineKind, UnknownEngine};
pub use lockstep::Lockstep;
pub use mismatch::Mismatch;
pub use report::{Cause, Event, Origin, Report, Side};
