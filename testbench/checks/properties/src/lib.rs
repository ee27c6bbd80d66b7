//! Properties of this project's NIC that need no model. This crate is internal.
//!
//! The rule checker judges any NIC, so it must allow for frames that a NIC has not read yet, or had
//! no room for. This NIC's trace ports say when it takes each frame and what it decides. So
//! [`Properties`] holds each decision against the frames taken before it, and against the settings
//! seen on the register bus. That holds whatever the peer sends.
//!
//! Only a QP's own frames and timers count as causes, so no QP may change another's fate.

#![forbid(unsafe_code)]

mod arrivals;
mod congestion;
mod departures;
mod monitor;
mod paths;
mod profiles;
mod registers;
mod requester;
mod responder;
mod span;
mod violation;

pub use monitor::Properties;
pub use violation::{Property, Violation};
