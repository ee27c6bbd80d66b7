//! Reads packet captures in their common forms, and writes pcapng. This crate is for users too.
//!
//! ```
//! use std::time::Duration;
//! use mrc_capture::{Direction, Note, Reader, Writer};
//!
//! let mut writer = Writer::new(Vec::new())?;
//! let port = writer.add_interface("nic0.plane3")?;
//! let note = Note { direction: Some(Direction::Out), comment: Some("cycle 1200") };
//! writer.write(port, Duration::from_nanos(1200), &[0xAB; 60], note)?;
//!
//! for record in Reader::new("example", writer.into_inner().as_slice())? {
//!     let record = record?;
//!     assert_eq!(record.interface.as_deref(), Some("nic0.plane3"));
//!     assert_eq!(record.ethernet?, [0xAB; 60]);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod clock;
mod compression;
mod erf;
mod error;
mod foreign;
mod gre;
mod layer;
mod link;
mod pcap;
mod pcapng;
mod reader;
mod record;
mod tags;
mod tunnel;
mod writer;

pub use error::{Cause, Error};
pub use reader::Reader;
pub use record::{Direction, NotEthernet, Record};
pub use writer::{Interface, Note, Writer};
