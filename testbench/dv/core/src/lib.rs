//! Checks your own MRC design, from your own testbench. This crate is for users, and the C,
//! SystemVerilog and Python bindings all wrap it; `docs/guide/your-design.md` is the guide.
//!
//! Everything that passes in or out is a [`Record`]: a kind, and fields with names. A
//! [`Component`] is opened from one, is pushed what the design did, and is pulled for what comes
//! next. None has a clock or a thread of its own.
//!
//! ```
//! use mrc_dv_core::{Component, Error, Record};
//!
//! let mut buffer = Component::open(&Record::new("reorder_buffer").with("first_psn", 100_u32))?;
//! buffer.push(&Record::new("packet").with("psn", 101_u32))?;
//!
//! // PSN 100 is still missing, so a design may not acknowledge 101.
//! let judged = buffer.push(&Record::new("arrival").with("cack_psn", 101_u32));
//! assert!(matches!(judged, Err(Error::Violation { rule: "RSP-5", .. })));
//! # Ok::<(), Error>(())
//! ```

#![forbid(unsafe_code)]

mod behaviour;
mod bench;
mod blocks;
mod capture;
mod checker;
mod component;
mod coverage;
mod error;
mod fields;
pub mod frame;
pub mod json_lines;
mod network;
mod partner;
mod record;
mod shared_records;
mod vectors;

pub use component::Component;
pub use error::Error;
pub use record::{Record, Value};
