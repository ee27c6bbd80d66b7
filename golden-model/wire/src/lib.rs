//! Parses and builds MRC 1.0 frames: headers, the iCRC and PSN arithmetic. Users may call this
//! crate directly, and it needs no simulator.
//!
//! [`Frame::parse`] borrows a frame and [`Builder`] writes into the caller's buffer; neither
//! allocates. [`Field`] reaches the same bits by name, for tools and reports.
//!
//! ```
//! use mrc_wire::*;
//!
//! let headers = Headers {
//!     eth: Eth::default(),
//!     srv6: None,
//!     ip: Ip::new([10, 0, 0, 1].into(), [10, 0, 0, 2].into()).unwrap(),
//!     udp: Udp::new(0xC000, ROCE_PORT),
//!     bth: Bth::new(Opcode::ACK, Qpn::new(7), Psn::new(41)),
//!     transport: Transport::Ack(Aeth::new(Syndrome::ACK, 1)),
//! };
//! let bytes = headers.builder().to_vec().unwrap();
//!
//! let frame = Frame::parse(&bytes).unwrap();
//! assert_eq!(frame.icrc(), Icrc::Good);
//! assert_eq!(frame.headers.bth.psn + 1, Psn::new(42));
//! assert_eq!(frame.get("bth.dqp"), Some(Value::Unsigned(7)));
//! ```

#![forbid(unsafe_code)]

mod build;
mod checksum;
mod codec;
mod codes;
mod field;
mod frame;
mod headers;
mod ids;
mod layout;
mod parse;
mod psn;
mod stack;
mod summary;
mod value;

pub use build::{BuildError, Builder};
pub use codec::Header;
pub use codes::{Dscp, Ecn, NackReason, Opcode, PathMark, Syndrome};
pub use field::{Field, FieldError};
pub use frame::{Frame, Icrc};
pub use headers::*;
pub use ids::{Entropy, EntropyOrder, Mac, Qpn};
pub use layout::{Layout, Part};
pub use parse::NotMrc;
pub use psn::{Distance, Psn};
pub use stack::{Headers, Ip, SegmentRouting, Srv6, Transport, WriteHeaders};
pub use value::{Kind, Value};

/// The RoCE UDP port, which MRC uses unless it is configured otherwise (MRC 7.5.5.2).
pub const ROCE_PORT: u16 = 4791;

/// The port that the text of MRC 7.5.5.2 spells out, and that some endpoints therefore use.
pub const ALTERNATE_PORT: u16 = 4971;

/// Bytes in the iCRC that ends each packet.
pub const ICRC_LEN: usize = 4;
