//! MRC 1.0 as state machines, with no I/O and no clock of their own. Read this crate to learn the
//! protocol. Its API is internal: to run a NIC, use `mrc-model`, which adds the cycles.
//!
//! Variables have the specification's names. A citation such as (MRC 6.3.1, RSP-3) gives a section
//! of the specification, and a rule of `vectors/requirements.toml`.
//!
//! # One write, from post to completion
//!
//! ```
//! # use mrc_protocol::packet::Reply;
//! # use mrc_protocol::regions::{Domain, Region, Regions};
//! # use mrc_protocol::requester::{self, Requester, Retry, WorkRequest};
//! # use mrc_protocol::responder::{self, Responder};
//! # use mrc_protocol::{Bytes, Ev, Time};
//! # use mrc_registers::{CompletionStatus, Pmtu, RequestVerdict};
//! # use mrc_wire::{NackReason, Psn};
//! # let (key, now) = (7, Time(0));
//! # let mut memory = Regions::new(1);
//! # let region = Region { key, base: 0, length: 4096, remote_write: true, domain: Domain(0) };
//! # memory.set(region).unwrap();
//! // The two ends agree on the first PSN, the partition, the MTU and a window of 128 packets.
//! let (first_psn, pkey, mtu, mpr) = (Psn::new(100), 0xFFFF, Pmtu::Bytes1024.into(), 1);
//! let mut requester = Requester::new(128, 1);
//! requester.start(requester::Settings {
//!     first_psn, pkey, mtu, mpr,
//!     cwnd: Bytes(65536),
//!     retry: Retry { linear: 7, ..Retry::default() },
//!     ..Default::default()
//! });
//! let mut responder = Responder::new(128, 1);
//! responder.start(responder::Settings {
//!     first_psn, pkey, mtu, mpr,
//!     sack_gen_threshold: Bytes(16384),
//!     trim_nack: true,
//!     ..Default::default()
//! });
//!
//! // WRITE. 3 KiB make three packets, and each takes another path (MRC 9.3.1).
//! let write = WorkRequest { length: Bytes(3072), lkey: key, rkey: key, ..Default::default() };
//! requester.post(write, &memory);
//! let [first, middle, last] = [0, 1, 2].map(|ev| requester.transmit(Ev(ev), now).unwrap());
//! assert_eq!([first, middle, last].map(|packet| packet.bth.psn.get()), [100, 101, 102]);
//!
//! // PSN 100 arrives. It is too little to be worth a SACK (MRC 7.5.2).
//! let response = responder.handle_request(&first, &memory);
//! assert_eq!((response.verdict, response.sack), (RequestVerdict::InOrder, None));
//!
//! // TRIM and NACK. A congested switch cuts 101 down to its headers, which is enough for the
//! // responder to say at once what was lost (MRC 7.5.3).
//! let nack = responder.handle_request(&middle.trimmed(), &memory).nack.unwrap();
//! assert_eq!((nack.reason, nack.psn.get()), (NackReason::TRIMMED, 101));
//!
//! // 102 names its own address, so it is placed out of order (MRC 6.3.2). It ends the message, so
//! // it asks for a SACK, whose bitmap starts at `cack_psn` and shows the hole.
//! let response = responder.handle_request(&last, &memory);
//! let Some(Reply::Sack(seth, ..)) = response.sack else { panic!() };
//! assert_eq!(response.verdict, RequestVerdict::OutOfOrder);
//! assert_eq!((seth.cack_psn.get(), seth.sack_bitmap), (100, 0b101));
//! assert_eq!(response.ack, None);
//!
//! // RESEND. The NACK costs one packet, and needs no timeout (MRC 7.4.4).
//! requester.handle_reply(Reply::Nack(nack), now);
//! let resent = requester.transmit(Ev(3), now).unwrap();
//! assert_eq!((resent.bth.psn.get(), resent.bth.rtx()), (101, true));
//! assert_eq!(requester.transmit(Ev(4), now), None);
//!
//! // SACK. The hole is filled. But a SACK proves arrival, not success (MRC 7.2.1).
//! let response = responder.handle_request(&resent, &memory);
//! requester.handle_reply(response.sack.unwrap(), now);
//! assert_eq!(requester.cack_psn().get(), 102);
//! assert_eq!(requester.retire(), None);
//!
//! // ACK. Only the transport ACK completes the write.
//! requester.handle_reply(response.ack.unwrap(), now);
//! assert_eq!(requester.retire().unwrap().status, CompletionStatus::Success);
//! ```
//!
//! # Where to read on
//!
//! | Module | What it decides | MRC |
//! |---|---|---|
//! | [`requester`] | What to send and resend, and when a write is complete | 6.2, 7.4 |
//! | [`responder`], [`regions`] | Whether a packet may be placed, and what to reply | 6.3, 7.5 |
//! | [`reorder_buffer`] | What has arrived, and what a SACK reports | 6.3.1, 7.5.2 |
//! | [`trim_nack`] | The NACK for a trimmed packet, and what a NACK calls for | 7.4.4, 7.5.3 |
//! | [`nscc`] | How much may be in flight | 8 |
//! | [`sprayer`] | Which entropy value (EV), and so which path, a packet takes | 9.3 |
//! | [`path_scorer`], [`reverse_paths`] | Which paths are congested, bad or known to work | 9.3.1 |
//! | [`profile`], [`generator`] | Which paths exist | 9.4 |
//! | [`endpoint`] | What nodes tell each other about their ports | 7.3 |
//!
//! A NIC cannot do unbounded work in a cycle, so most methods are one step of the contracts in
//! `docs/design/blocks/`. The story's `transmit`, `handle_request` and `handle_reply` chain them.

#![forbid(unsafe_code)]

pub mod endpoint;
pub mod generator;
pub mod nscc;
pub mod packet;
pub mod path_scorer;
mod plane_health;
pub mod profile;
mod psn;
pub mod random;
pub mod regions;
pub mod reorder_buffer;
pub mod requester;
pub mod responder;
pub mod reverse_paths;
mod set;
pub mod signal;
pub mod sprayer;
pub mod state_trace;
pub mod trim_nack;
mod units;

pub use set::Set;
pub use units::{Bytes, Ev, Mtu, Plane, Ticks, Time};
