//! MRC 1.0 as state machines, with no I/O, no queues and no clock of their own.
//!
//! Follow one write through the modules, in this order:
//!
//! 1. The [`requester`] cuts it into packets, each of which says where its payload goes.
//! 2. The [`sprayer`] sends each packet on another path, named by an entropy value (EV) of the
//!    QP's [`profile`]. So packets arrive in any order.
//! 3. The [`responder`] checks each against its [`regions`] and places it at once. Its
//!    [`reorder_buffer`] notes only what has arrived, and SACKs tell the requester.
//! 4. A congested switch trims a packet instead of dropping it, and [`trim_nack`] turns the stub
//!    into one retransmission. Timers catch what is lost outright.
//! 5. The [`path_scorer`] learns from marks, trims and losses which paths to spare, and [`nscc`]
//!    how much to send. Replies keep to [`reverse_paths`] that are known to work, and a peer's
//!    [`endpoint`] says which of its ports are down.
//! 6. A transport ACK, and nothing else, completes the write.
//!
//! Each method does a bounded piece of work, one step of the contracts in `docs/design/blocks/`. Ids such
//! as RSP-3 name requirements of MRC 1.0.
//!
//! ```
//! use mrc_protocol::reorder_buffer::{Arrival, ReorderBuffer};
//! use mrc_wire::{Bth, Opcode, Psn, Qpn};
//!
//! let write = |psn| Bth::new(Opcode::WRITE_ONLY, Qpn::new(7), Psn::new(psn));
//! let mut buffer = ReorderBuffer::new(128);
//! buffer.start(Psn::new(100), 1, 128);
//!
//! // PSN 101 overtakes 100. It is noted, but the cumulative PSN waits at the hole.
//! buffer.receive(&write(101), None);
//! buffer.advance();
//! assert_eq!(buffer.cack(), Psn::new(99));
//! assert_eq!(buffer.classify(Psn::new(101)), Arrival::Duplicate);
//!
//! buffer.receive(&write(100), None);
//! buffer.advance();
//! assert_eq!(buffer.cack(), Psn::new(101));
//! ```

#![forbid(unsafe_code)]

pub mod endpoint;
pub mod generator;
pub mod nscc;
pub mod packet;
pub mod path_scorer;
pub mod profile;
mod psn;
pub mod regions;
pub mod reorder_buffer;
pub mod requester;
pub mod responder;
pub mod reverse_paths;
mod set;
pub mod sprayer;
pub mod trim_nack;
mod units;

pub use set::Set;
pub use units::{Bytes, Ev, Mtu, Plane, Ticks, Time};
