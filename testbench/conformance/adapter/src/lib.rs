//! For users: runs the conformance vectors on this project's NIC.
//!
//! [`Adapter`] is the [`mrc_vectors::Device`] for any engine, and an example for another NIC's.
//! [`run`] plays one vector on a fresh engine and gathers all that a report needs.
//!
//! ```
//! use mrc_conformance::Adapter;
//! use mrc_model::{Config, Nic};
//! use mrc_vectors::Suite;
//!
//! let suite = Suite::select(&["trim/stub-draws-a-nack"]);
//! let mut device = Adapter::new(Nic::new(&Config::FPGA100)?, 1);
//! assert!(suite.vectors[0].run(&mut device, 1).passed());
//! # Ok::<(), mrc_model::ConfigError>(())
//! ```

#![forbid(unsafe_code)]

mod adapter;
mod capture;
mod choices;
mod controller;
mod foreign;
mod run;
mod setup;

pub use adapter::Adapter;
pub use capture::Capture;
pub use choices::Choices;
pub use run::{Run, Target, prove, run, run_recorded, run_sampled};
