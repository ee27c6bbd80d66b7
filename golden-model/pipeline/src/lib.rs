//! The cycle-accurate golden model of the MRC NIC.
//!
//! It adds queues, latencies and arbiters to `mrc-protocol`, as `docs/microarchitecture.md` lays
//! them out. [`Engine`] is what it has in common with the RTL: inputs in, outputs out, a cycle at
//! a time.

#![forbid(unsafe_code)]

mod config;
mod engine;
pub mod ports;

pub use config::{Config, ConfigError};
pub use engine::{Engine, Halt};
pub use ports::{Inputs, Outputs};
