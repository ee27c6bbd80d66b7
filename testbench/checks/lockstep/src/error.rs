//! Why an engine could not be made.

use mrc_model::{Config, ConfigError};

/// Why an engine could not be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BuildError {
    /// The cargo feature `rtl` is off.
    #[error(
        "this build has no RTL: use `--engine model`, or install Verilator and build without `--no-default-features`"
    )]
    NoRtl,
    /// No NIC has these sizes.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// The RTL would not start.
    #[error("{0}")]
    Rtl(String),
    /// The two sides of a lockstep have different sizes.
    #[error("the model and the RTL have different sizes:\n  model  {model:?}\n  RTL    {rtl:?}")]
    Sizes {
        /// The model's sizes.
        model: Box<Config>,
        /// The RTL's sizes.
        rtl: Box<Config>,
    },
}
