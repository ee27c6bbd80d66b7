//! Why a host cannot go on.

use mrc_model::Halt;
use mrc_properties::Violation;

/// Why a host cannot go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The engine stopped, as on a lockstep mismatch or a failed assertion.
    #[error(transparent)]
    Halt(#[from] Halt),
    /// The NIC broke the rules of one of its ports.
    #[error("port {port}: {fault}")]
    Port {
        /// The port's name.
        port: &'static str,
        /// What the NIC did wrong.
        fault: String,
    },
    /// The NIC broke a property: see [`Host::watch_properties`](crate::Host::watch_properties).
    #[error("{0}")]
    Property(String),
    /// The NIC refused a register access or a command.
    #[error("the NIC refused {0}")]
    Refused(String),
    /// A size register disagrees with the engine's `Config`.
    #[error("the NIC's {name} register reads {found}, but its configuration says {expected}")]
    Size {
        /// The register's name.
        name: &'static str,
        /// The value that was read.
        found: u32,
        /// The value that the `Config` calls for.
        expected: usize,
    },
}

impl From<Box<Violation>> for Error {
    fn from(violation: Box<Violation>) -> Self {
        Self::Property(violation.to_string())
    }
}

impl Error {
    #[inline(always)]
    pub(crate) fn port(port: &'static str, fault: impl Into<String>) -> Self {
        let fault = fault.into();
        Self::Port { port, fault }
    }
}
