//! Work requests, completions, regions, envelopes and code points, as plain data.
//!
//! This crate is internal: users reach its types through `mrc-vectors` and `mrc-checker`. It knows
//! no NIC, which is why those two may share it with the host and the verification library.
//!
//! ```
//! use mrc_verbs::Envelope;
//!
//! assert_eq!(Envelope::Srv6Srh.name(), "srv6-srh");
//! assert!(Envelope::Srv6Srh.is_srv6());
//! ```

#![forbid(unsafe_code)]

mod completion;
mod dscp;
mod envelope;
mod work;

pub use completion::{Completion, QpEvent, Queue, Status};
pub use dscp::Dscps;
pub use envelope::Envelope;
pub use work::{Region, Work, Write};
