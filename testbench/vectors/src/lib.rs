//! The conformance vector format and its runner.

mod device;
mod profile;
mod setup;

pub use device::{
    Completion, Device, Event, Fault, Observation, QpEvent, Queue, Status, Work, Write,
};
pub use profile::{Dscps, Profile};
pub use setup::{Connection, Endpoint, Envelope, Path, QpSetup, Region};
