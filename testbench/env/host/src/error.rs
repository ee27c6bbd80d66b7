//! Why a host cannot go on.

use mrc_model::Halt;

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
        /// The port.
        port: &'static str,
        /// What it did.
        fault: String,
    },
    /// The NIC refused a register access or a command.
    #[error("the NIC refused {0}")]
    Refused(String),
    /// A size register disagrees with the engine's `Config`.
    #[error("the NIC's {name} register reads {found}, but its configuration says {expected}")]
    Size {
        /// The register.
        name: &'static str,
        /// What it reads.
        found: u32,
        /// What it should read.
        expected: usize,
    },
}

impl Error {
    pub(crate) fn port(port: &'static str, fault: impl Into<String>) -> Self {
        let fault = fault.into();
        Self::Port { port, fault }
    }
}
