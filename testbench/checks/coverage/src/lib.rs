//! Functional coverage: which situations a run has put the NIC in. Internal to the project.
//!
//! Bins are sampled from pins, trace ports and frames, so the model, the RTL and the two in lockstep
//! give the same counts, and no special build is needed. `plan.rs` lists the bins.
//!
//! ```
//! use mrc_coverage::Sampled;
//! use mrc_model::{Config, Engine, Inputs, Nic};
//!
//! let mut nic = Sampled::new(Nic::new(&Config::FPGA100)?, true);
//! nic.step(&Inputs::default())?;
//! let coverage = nic.coverage().expect("sampling is on");
//! assert_eq!(coverage.count("ports.all_down"), Some(1));
//! assert!(coverage.missed().any(|bin| bin == "nack_sent.trimmed"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod bins;
mod coverage;
mod plan;
mod sample;

pub use coverage::Coverage;
pub use sample::Sampled;
