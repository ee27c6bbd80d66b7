//! Properties of this project's NIC that need no model. This crate is internal.
//!
//! The rule checker judges any NIC, so it must allow for frames that a NIC has not read yet, or had
//! no room for. This NIC's trace ports say when it takes each frame and what it decides. So
//! [`Properties`] holds each decision against the frames taken before it, and against the settings
//! seen on the register bus. That holds whatever the peer sends.
//!
//! Only a QP's own frames and timers count as causes, so no QP may change another's fate.
//!
//! ```
//! use mrc_properties::{Properties, Property};
//! use mrc_wire::*;
//!
//! let headers = Headers {
//!     eth: Eth::default(),
//!     srv6: None,
//!     ip: Ip::V4(Ipv4::new([10, 0, 0, 1].into(), [10, 0, 0, 2].into())),
//!     udp: Udp::new(49152, ROCE_PORT),
//!     bth: Bth::new(Opcode::WRITE_ONLY, Qpn::new(7), Psn::new(0)),
//!     transport: Transport::Write(Default::default()),
//! };
//!
//! // A write leaves, though the sprayer has chosen no EV.
//! let mut properties = Properties::new(&mrc_model::Config::FPGA100);
//! let checked = properties.sent(0, &headers.builder().to_vec().unwrap());
//! assert_eq!(checked.unwrap_err().property, Property::Frames);
//! ```

#![forbid(unsafe_code)]

mod accesses;
mod arrivals;
mod commands;
mod congestion;
mod departures;
mod headers;
mod monitor;
mod parsing;
mod paths;
mod profiles;
mod registers;
mod requester;
mod responder;
mod routes;
mod span;
mod violation;
mod work;

pub use monitor::Properties;
pub use violation::{Property, Violation};
