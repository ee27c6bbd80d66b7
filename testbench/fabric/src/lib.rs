//! The network between NICs: ports, paths and faults.
//!
//! Each plane is a two-tier network. A frame crosses three links, each with a queue:
//!
//! ```text
//! NIC ─ MAC ─ leaf ─ one of the plane's paths ─ leaf ─ last hop ─ NIC
//! ```
//!
//! [`Network`] describes it, [`AddressPlan`] tells a driver how to reach each path, and
//! [`Fabric`] moves the frames.
//!
//! ```
//! use mrc_fabric::{Fabric, Network};
//! use mrc_text::Duration;
//! use mrc_wire::*;
//!
//! let network = Network::default();
//! let plan = network.plan();
//! let entropy = plan.entropy(2, 5, 0).unwrap();
//! let headers = Headers {
//!     eth: Eth::new(plan.mac(0), plan.mac(1)),
//!     srv6: None,
//!     ip: Ip::V4(Ipv4::new(plan.ipv4(0), plan.ipv4(1))),
//!     udp: Udp::new(entropy.port(EntropyOrder::PortHigh), ROCE_PORT),
//!     bth: Bth::new(Opcode::ACK, Qpn::new(7), Psn::new(41)),
//!     transport: Transport::Ack(Aeth::new(Syndrome::ACK, 1)),
//! };
//!
//! let mut fabric = Fabric::new(&network, 1)?;
//! fabric.send(0, 2, &headers.builder().to_vec().unwrap(), Duration(0));
//! fabric.advance(Duration::from_us(5));
//!
//! let mut frame = Vec::new();
//! let arrival = fabric.receive(1, &mut frame).unwrap();
//! assert_eq!((arrival.plane, arrival.path), (2, 5));
//! assert_eq!(fabric.take_credits(0), 1 << 2);
//! # Ok::<(), mrc_fabric::ConfigError>(())
//! ```

mod agenda;
mod config;
mod counters;
mod fabric;
mod link;
mod packet;
mod plan;
mod port;
mod route;
mod settings;
mod validate;

pub use config::{CodePoints, Forwarding, LinkRule, Network, PortOutage};
pub use counters::Counters;
pub use fabric::Fabric;
pub use plan::{AddressPlan, SrhUse, Template};
pub use port::{Arrival, wire_bytes};
pub use validate::ConfigError;

/// How many NICs the network joins. They are numbered from 0.
pub const NICS: usize = 2;
