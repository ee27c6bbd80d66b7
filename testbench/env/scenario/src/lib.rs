//! NICs, their hosts and a network, driven by a scenario and checked end to end.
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

mod bench;
mod capture;
mod connection;
mod controller;
mod counters;
mod flows;
mod hostile;
mod observer;
mod outages;
mod preset;
mod profiles;
mod regions;
mod run;
mod run_files;
mod scenario;
mod scoreboard;
mod setup;
mod tap;
mod workload;

pub use counters::Counters;
pub use flows::{FlowReport, TransferReport};
pub use observer::{Observer, Sight, Stage, Stop, Survey};
pub use preset::{Preset, PresetError};
pub use run::{Check, Failure, Options, Run};
pub use run_files::FileProblems;
pub use scenario::{Scenario, schema};
