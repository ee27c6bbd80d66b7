//! The device profile: what an MRC NIC can do, and how it is set. `docs/reference/profile.md`
//! describes the file.
//!
//! This crate is internal: users reach its types through `mrc-vectors` and `mrc-checker`. It knows
//! no NIC and no rule, which is why those two may share it.
//!
//! ```
//! use mrc_profile::Profile;
//!
//! let profile = Profile::parse("nic.toml", b"format = 1\nplanes = 4\ndscp.control = 40")?;
//! assert_eq!((profile.planes, profile.code_points().control), (4, 40));
//! # Ok::<(), mrc_text::Error>(())
//! ```

#![forbid(unsafe_code)]

mod capability;
mod entropy;
mod file;
mod profile;
mod qp;

pub use capability::Capability;
pub use entropy::EntropyHalves;
pub use profile::{Profile, Waiver};
pub use qp::{PMTUS, QpSettings};
