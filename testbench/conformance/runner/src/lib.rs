//! For users: reads conformance vectors, and runs them on any NIC that implements [`Device`].
//! `docs/reference/vectors.md` describes the format.
//!
//! Load a [`Suite`], and [`run`](Vector::run) each of its vectors on a fresh [`Device`]:
//!
//! ```
//! use mrc_vectors::{Device, Outcome, Suite};
//!
//! let suite = Suite::select(&["trim"]);
//! assert!(suite.vectors.iter().any(|vector| vector.name() == "trim/trimmed-twice"));
//!
//! // `mrc-conformance` has this project's device, and its front page runs a vector on it.
//! fn conforms<D: Device>(suite: &Suite, new_device: impl Fn() -> D) -> bool {
//!     let run = |vector: &mrc_vectors::Vector| vector.run(&mut new_device(), 1);
//!     let outcomes: Vec<Outcome> = suite.vectors.iter().map(run).collect();
//!     outcomes.iter().for_each(|outcome| println!("{outcome}"));
//!     suite.passed(&outcomes)
//! }
//! ```
//!
//! A bench that must keep control, such as one in a simulator, calls [`Vector::start`] instead.

mod coverage;
mod device;
mod format;
mod outcome;
pub mod outline;
mod profile;
mod request;
mod requirement_list;
mod requirements;
mod rule;
mod run;
mod setup;
mod suite;
mod vector;

pub use coverage::{ClauseCoverage, Coverage};
pub use device::{Device, Event, Fault, HostAction, Observation};
pub use format::{Role, schema};
pub use mrc_profile::{Capability, EntropyHalves, Profile, Waiver};
pub use mrc_verbs::{Completion, Dscps, Envelope, QpEvent, Queue, Region, Status, Work, Write};
pub use outcome::{Finding, Outcome, RelatedEvent, RuleCounts, Verdict};
pub use profile::{load_profile, load_profile_for_vectors};
pub use request::{Reply, Request};
pub use requirements::{Clause, Requirement, Strength};
pub use rule::{Level, Rule};
pub use run::{PausedRun, Progress, Proof};
pub use setup::{Connection, Endpoint, Nscc, Path, QpSetup};
pub use suite::Suite;
pub use vector::Vector;
