//! Functional coverage: which situations a run has put a NIC in. Internal to the project.
//!
//! `plan/` lists the bins. A [`ProtocolSampler`] hits those of the protocol, from the frames and
//! host events of any design. [`Sampled`] adds those of this project's NIC, from its pins and trace
//! ports, so the model, the RTL and the two in lockstep give the same counts with no special build.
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
mod covergroups;
mod features;
mod file;
mod layout;
mod plan;
mod protocol;
mod sample;

pub use coverage::Coverage;
pub use covergroups::covergroups;
pub use features::{BinCoverage, FeatureCoverage, GroupCoverage, Score};
pub use protocol::{Connection, Hits, PortFrame, ProtocolSampler};
pub use sample::Sampled;
