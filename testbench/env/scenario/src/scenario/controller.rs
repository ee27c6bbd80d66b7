//! The `[controller]` table.

use mrc_text::{Bytes, Duration, Error, Probability};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Scenario;
use super::actions::Deed;
use super::check::{Keys, TIMES};

const SHORTEST_PERIOD: Duration = Duration::from_us(1);

/// A central controller, which reads the switches' queues and has the drivers deny the EVs that
/// cross deep ones.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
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

impl Scenario {
    pub(crate) fn controller(&self) -> Option<ControllerTable> {
        (self.file.controller).filter(|table| table.every != Duration(0))
    }
}

pub(super) fn check(scenario: &Scenario, top: &Keys<'_>) -> Result<(), Error> {
    let Some(table) = scenario.controller() else {
        return Ok(());
    };
    let keys = top.under("controller");
    keys.within("every", table.every, SHORTEST_PERIOD..=*TIMES.end())?;
    let cause = format_args!("must be less than `every` ({})", table.every);
    keys.require(table.delay < table.every, "delay", cause)?;
    let cause = "is 100%, which could leave a QP no EV";
    keys.require(
        table.most_denied < Probability::ALWAYS,
        "most_denied",
        cause,
    )?;

    for (index, flow) in scenario.file.flow.iter().enumerate() {
        let is_plain = flow.qp.envelope.is_plain();
        let cause = "must be one with SRv6, so that the controller knows each EV's path";
        (top.under("flow").under(index)).require(!is_plain, "qp.envelope", cause)?;
    }
    for (index, action) in scenario.file.action.iter().enumerate() {
        let is_rival = matches!(action.deed, Deed::DenyEvs(_) | Deed::AllowEvs(_));
        let cause = "cannot deny or allow EVs, as the controller does";
        (top.under("action").under(index)).require(!is_rival, "do", cause)?;
    }
    Ok(())
}
