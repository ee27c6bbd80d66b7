//! Runs scenarios: NICs, their hosts and a network, checked end to end.
//!
//! This crate is for users: [`Scenario::parse`] reads a file and [`Scenario::run`] runs it.
//!
//! Inside, a scenario goes one way through four modules, each of which imports only those before
//! it: `file` (the keys), `plan` (addresses, QPs and EV profiles), `run` (the cycles) and `results`
//! (figures and `[expect]`). `scenario` takes it through them.
//!
//! ```
//! use mrc_bench::{Options, Preset, Scenario};
//! use mrc_lockstep::EngineKind;
//!
//! let text = r#"
//!     format = 1
//!     network.path = [{ trim = "10%" }]
//!     flow = [{ size = "1..64KiB", count = 20 }]
//!     expect.nic.requester_resend = "== network.trimmed"
//! "#;
//! let scenario = Scenario::parse("trims.toml", text.as_bytes(), Preset::ASIC800)?;
//! let run = scenario.run(&Options { engine: EngineKind::Model, ..Options::default() })?;
//! assert_eq!(run.failure, None);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod counters;
mod file;
mod plan;
mod preset;
mod results;
mod run;
mod scenario;

pub use counters::Counters;
pub use file::root::schema;
pub use preset::{Preset, PresetError};
pub use results::flows::{FlowReport, TransferReport};
pub use results::latency::Latency;
pub use results::outcome::{Failure, FileProblems, Observer, Run, StopPoint};
pub use run::abort::Check;
pub use run::monitor::{Monitor, NicEvent, RunSetup, Snapshot};
pub use scenario::Scenario;
pub use scenario::options::Options;

/// What `mrc-dv-core` builds on. It is internal to this project's crates, and may change freely.
#[doc(hidden)]
pub mod internal {
    pub use crate::run::abort::Stopped;
    pub use crate::run::capture::{Capture, FrameInfo};
    pub use crate::run::foreign::{DesignQp, ForeignRun, Granted, Nscc, Observed, Step};
    pub use crate::scenario::foreign::ForeignOptions;
}
