//! Why the RTL could not be started.

use mrc_model::{ConfigError, Halt};

/// Why there is no RTL to run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No NIC can have the sizes asked for.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// No build has the sizes asked for. The string is the `MRC_RTL_SIZES` that would make one.
    #[error(
        "no RTL was built with these sizes, or its size registers read wrong; \
         build again with MRC_RTL_SIZES=\"{0}\""
    )]
    NotBuilt(String),
    /// The RTL could not be built on demand. The string has the tool's own words.
    #[error("cannot build the RTL: {0}")]
    Build(String),
    /// A port of `mrc_nic` is missing, or of the wrong width.
    #[error("mrc_nic does not have the model's ports: {0}")]
    Port(String),
    /// The RTL failed in reset, or while its sizes were read.
    #[error(transparent)]
    Halt(#[from] Halt),
}
