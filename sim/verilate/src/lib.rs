//! Turns `mrc_nic` into machine code, with Verilator and a C++ compiler. Internal to the project.
//!
//! `mrc-sim` uses it in one of two ways. Its build script links the [objects](Recipe::objects) of
//! each configuration into the program. Or the program keeps the [`Recipe`], and makes a
//! [library](Recipe::library) of a configuration when that is first run, so that an edit of the RTL
//! costs no Rust. Both ways share one cache.
//!
//! ```
//! let build = mrc_verilate::Build::new(vec!["PRESET=1".into()]);
//! assert_eq!(build.description(), "fpga100");
//! ```

#![forbid(unsafe_code)]

mod adapter;
mod build;
mod cache;
mod compiler;
mod probe;
mod process;
mod recipe;
mod sources;
mod tuning;
mod unit;
mod verilator;

pub use build::{Build, PRESETS};
pub use compiler::Compiler;
pub use probe::Probe;
pub use process::run;
pub use recipe::Recipe;
pub use sources::{FILE_LISTS, Sources};
pub use verilator::Verilator;

/// A result whose error is for people to read.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
