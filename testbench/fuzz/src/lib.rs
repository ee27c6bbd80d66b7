//! Coverage-guided fuzzing, in which every case is an ordinary scenario file.
//!
//! This crate is internal; users run `mrc fuzz`.
//!
//! A [`Campaign`] draws cases from proptest strategies, keeps and mutates those that reach new
//! coverage, and groups and shrinks those that fail.
//!
//! ```
//! use mrc_bench::{Preset, Scenario};
//! use mrc_fuzz::{Campaign, options};
//! use mrc_lockstep::EngineKind;
//!
//! let campaign = Campaign { cases: Some(3), ..Campaign::new(Preset::FPGA100, 1) };
//! let runner = |scenario: &Scenario| scenario.run(&options(EngineKind::Model));
//! let found = campaign.run::<mrc_lockstep::BuildError>(&runner, &false.into(), |_| Ok(()))?;
//! assert_eq!((found.cases, found.groups.len()), (3, 0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod campaign;
mod case;
mod draw;
mod findings;
mod mutate;
mod novelty;
mod parts;
mod seeds;
mod shard;
mod shrink;
mod signature;
mod trial;

pub use campaign::{Campaign, Step};
pub use case::Case;
pub use findings::{Findings, Group};
pub use seeds::Seeds;
pub use shard::Shard;
pub use signature::Signature;
pub use trial::{Runner, options};
