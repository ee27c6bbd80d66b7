//! The simulated network between NICs: switches, links and their faults. Users may drive it from
//! Rust, as `docs/reference/network.md` shows.
//!
//! Each plane is a graph of switches. A frame leaves a NIC's MAC, and each switch on its way reads
//! its bytes and puts it in the queue of one link:
//!
//! <!-- test: diagram -->
//! ```text
//! NIC ─ MAC ─ leaf ─ spine ─ leaf ─ last hop ─ NIC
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
//! let plan = Network::default().plan()?;
//! let entropy = plan.route(0, 1, 16).entropies(2).nth(5).unwrap();
//! let headers = Headers {
//!     eth: Eth::new(plan.port_mac(0, 2), plan.next_hop(0, 2)),
//!     srv6: None,
//!     ip: Ip::V4(Ipv4::new(plan.ipv4(0), plan.ipv4(1))),
//!     udp: Udp::new(entropy.port(EntropyOrder::PortHigh), ROCE_PORT),
//!     bth: Bth::new(Opcode::ACK, Qpn::new(7), Psn::new(41)),
//!     transport: Transport::Ack(Aeth::new(Syndrome::ACK, 1)),
//! };
//!
//! let mut fabric = Fabric::new(&plan, 1);
//! fabric.send(0, 2, headers.builder().to_vec().unwrap(), Duration(0));
//! fabric.advance(Duration::from_us(5));
//!
//! let (_frame, arrival) = fabric.receive(1).unwrap();
//! assert_eq!((arrival.plane, arrival.path), (2, 5));
//! assert_eq!(fabric.take_credits(0), 1 << 2);
//! # Ok::<(), mrc_fabric::ConfigError>(())
//! ```

mod config;
mod counters;
mod delay;
mod envelope;
mod error;
mod event_queue;
mod fabric;
mod framing;
mod link;
mod nic_ports;
mod node;
mod packet;
mod plan;
mod port;
mod port_table;
mod route;
mod rules;
mod settings;
mod size;
mod switch;
mod switch_set;
mod time_window;
mod topology;
mod usid;
mod validate;

pub use config::{CodePoints, Forwarding, Network};
pub use counters::Counters;
pub use delay::Load;
pub use error::ConfigError;
pub use fabric::Fabric;
pub use framing::{Arrival, wire_bytes};
pub use link::LinkState;
pub use nic_ports::{NicPorts, Reservation};
pub use node::{LinkId, Node};
pub use plan::AddressPlan;
pub use route::{Encoding, PathTooLong, Route, SrhUse, Usids};
pub use rules::{LinkRule, PortOutage};
pub use size::Size;
pub use switch_set::Switches;
pub use topology::{
    Clos, DragonflyPlus, Graph, Inventory, OpticalCircuits, RailOptimised, RandomGraph, Topology,
};
