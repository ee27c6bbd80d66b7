//! Step 4: the figures of a finished run, and the verdict of `[expect]` on them.

pub(crate) mod expect;
pub(crate) mod flows;
mod foreign;
pub(crate) mod latency;
pub(crate) mod outcome;
mod properties;
mod rates;
mod waste;
