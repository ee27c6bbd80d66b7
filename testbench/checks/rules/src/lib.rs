//! For users: checks MRC traffic against the rules of the specification, whatever NIC sent it.
//!
//! A [`Checker`] takes frames in the order in which they were seen, and host events where there
//! are any. It knows no NIC's timing, and its memory is bounded.
//!
//! A finding rests on frames that are there. What rests on a frame's absence is only a doubt,
//! unless the trace is [complete](Trace::complete): a capture may have missed the frame.
//!
//! ```
//! use mrc_checker::{Checker, Profile, Rule, CapturedFrame, Trace};
//! use mrc_wire::*;
//!
//! let headers = Headers {
//!     eth: Eth::default(),
//!     srv6: None,
//!     ip: Ip::new([10, 0, 0, 2].into(), [10, 0, 0, 1].into()).unwrap(),
//!     udp: Udp::new(0xC000, ROCE_PORT),
//!     bth: Bth::new(Opcode::ACK, Qpn::new(7), Psn::new(41)),
//!     transport: Transport::Ack(Aeth::new(Syndrome::NAK_PSN_SEQUENCE, 1)),
//! };
//! let mut checker = Checker::new(Profile::default(), Trace::default());
//! checker.frame(&CapturedFrame::new(1, &headers.builder().to_vec()?))?;
//! assert_eq!(checker.report().violations[0].rule, Rule::Rsp11);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod admission;
mod checker;
mod connections;
mod diagnosis;
mod echo;
mod endpoint;
mod flow;
mod frame_stats;
mod icrc;
mod input;
mod packet;
mod report;
mod rule;
mod scoreboard;
mod single_frame;
mod stall;
mod tap;

pub use checker::Checker;
pub use input::{
    CapturedFrame, Direction, FrameId, HostEvent, MAX_CONNECTIONS, Qp, TooManyConnections, Trace,
    Vantage,
};
pub use mrc_profile::{EntropyHalves, Profile, QpSettings, Waiver};
pub use mrc_verbs::{Completion, Queue, Status, Work, Write};
pub use packet::is_plain_roce;
pub use report::{Connection, Finding, FrameCounts, PassedOver, Report};
pub use rule::{Level, Rule};
pub use stall::{Cause, LikelyCause, Stall};
pub use tap::snap_length_needed;

/// The code points that a profile gives. Checks that need an absent one are not made.
pub type Dscps = mrc_verbs::Dscps<Option<u8>>;
