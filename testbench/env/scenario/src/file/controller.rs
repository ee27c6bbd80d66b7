//! The `[controller]` table.

use mrc_text::{Bytes, Duration, Probability};
use schemars::JsonSchema;
use serde::Deserialize;

/// A central controller, which reads the switches' queues and has the drivers deny the EVs that
/// cross deep ones.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ControllerTable {
    /// The time between readings: 1us to 1s, or 0 for no controller.
    pub every: Duration,
    /// From a reading to the drivers' hearing of it. Less than `every`.
    pub delay: Duration,
    /// An EV is denied while more data than this waits at some link between switches on its way.
    pub deny_above: Bytes,
    /// The greatest share of a profile's EVs that is denied at once. Less than 100%.
    pub most_denied: Probability,
}

impl Default for ControllerTable {
    fn default() -> Self {
        Self {
            every: Duration::from_us(10),
            delay: Duration(0),
            // Where a link starts to mark, unless a rule changes that.
            deny_above: Bytes::from_kib(20),
            most_denied: Probability::new(0.5).expect("it is between 0 and 1"),
        }
    }
}
