//! The cycle-accurate golden model of the MRC NIC, for users to run beside their own design.
//!
//! It adds queues, latencies and arbiters to `mrc-protocol`, as `docs/design/microarchitecture.md`
//! lays them out. [`Engine`] is what it has in common with the RTL: inputs in, outputs out, a cycle
//! at a time.
//!
//! Two things make it fast, and no pin shows either: a block sleeps until another wakes it, and an
//! idle NIC can [skip](Engine::skip) to its next deadline.
//!
//! ```
//! use mrc_model::ports::RegisterAddress;
//! use mrc_model::{Config, Inputs, Nic};
//!
//! let mut nic = Nic::new(&Config::ASIC800)?;
//! let ar = Some(RegisterAddress { address: mrc_registers::map::PLANES.at });
//! nic.step(&Inputs { ar, ..Inputs::default() });
//! let outputs = nic.step(&Inputs::default());
//! assert_eq!(outputs.r.map(|read| read.data), Some(8));
//! # Ok::<(), mrc_model::ConfigError>(())
//! ```

#![forbid(unsafe_code)]

mod blocks;
mod config;
mod engine;
mod event_queue;
mod messages;
mod nic;
mod parts;
pub mod ports;
mod queues;

pub use config::{Config, ConfigError};
pub use engine::{Engine, Halt};
pub use nic::Nic;
pub use ports::{Inputs, Outputs};
