//! One NIC's surroundings: host memory, MACs, a register bus and a verbs-like driver. This crate is
//! for users who drive a NIC from Rust.
//!
//! A [`Host`] reaches its [`Engine`](mrc_model::Engine) through the ports alone, so it serves the
//! model, the RTL and the two in lockstep alike.
//!
//! Calls that give the NIC something, such as [`Host::connect`], [`Host::post`] and
//! [`Host::deliver`], only queue it. Time passes in [`Host::step`], [`Host::skip`] and
//! [`Host::settle`], and in the calls that read a register. What the NIC does is kept for
//! [`Host::poll`].
//!
//! ```
//! use mrc_host::{Host, HostConfig, QpAttributes, Settings};
//! use mrc_model::{Config, Nic};
//! use mrc_registers::QpState;
//!
//! let mut host = Host::new(Nic::new(&Config::ASIC800)?, &HostConfig::default(), 1);
//! host.check_sizes()?;
//! host.enable(&Settings::default());
//! let qp = host.create_qp();
//! host.connect(qp, &QpAttributes::default());
//! assert_eq!(host.qp_state(qp)?, QpState::Rts);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod attributes;
mod bus;
mod channel;
mod config;
mod dma;
mod driver;
mod driver_state;
mod error;
mod host;
mod log;
mod mac;
mod memory;
mod nscc;
mod observation;
mod outage;
mod paths;
mod probing;
mod protection;
mod refusals;
mod rules;
mod self_test;
mod spare_buffers;
mod srv6_format;
mod verbs;

pub use attributes::{
    Ev, GeneratedField, PortMacs, QpAttributes, QpCongestion, QpInit, QpRtr, QpRts, Region,
    Settings,
};
pub use config::{HostConfig, Stall, Stalls};
pub use driver::{Qp, counter_registers};
pub use error::Error;
pub use host::Host;
pub use mac::Frame;
pub use memory::Memory;
pub use nscc::NsccPath;
pub use observation::{Activity, Observation};
pub use probing::probe_period;
pub use srv6_format::{FormatError, FormatField, Srv6Format};
pub use verbs::{decode_completion, decode_work, encode_work};
