//! Coverage-guided fuzzing, in which every case is an ordinary scenario file.
//!
//! A [`Campaign`] draws cases from proptest strategies, keeps and varies those that reach new
//! coverage, and groups and shrinks those that fail.
//!
//! ```
//! use mrc_bench::{Preset, Scenario};
//! use mrc_fuzz::{Campaign, options};
//! use mrc_lockstep::EngineKind;
//!
//! let campaign = Campaign { cases: Some(3), ..Campaign::new(Preset::FPGA100, 1) };
//! let play = |scenario: &Scenario| scenario.run(&options(EngineKind::Model));
//! let found = campaign.run::<mrc_lockstep::BuildError>(&play, &false.into(), |_| Ok(()))?;
//! assert_eq!((found.cases, found.groups.len()), (3, 0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod campaign;
mod case;
mod draw;
mod novelty;
mod parts;
mod shard;
mod shrink;
mod signature;
mod trial;
mod vary;

pub use campaign::{Campaign, Findings, Group, Step};
pub use case::Case;
pub use shard::Shard;
pub use signature::Signature;
pub use trial::{Play, options};
