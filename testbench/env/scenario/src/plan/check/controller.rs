//! Checks the `[controller]` table, and that nothing else in the file competes with it.

use mrc_text::{Duration, Error, Probability};

use crate::file::action::ActionKind;
use crate::plan::Plan;
use crate::plan::bounds::TIMES;
use crate::plan::keys::KeyChecker;

const MIN_PERIOD: Duration = Duration::from_us(1);
pub(super) fn check(plan: &Plan, top: &KeyChecker<'_>) -> Result<(), Error> {
    let Some(table) = plan.controller() else {
        return Ok(());
    };
    let keys = top.under("controller");
    keys.within("every", table.every, MIN_PERIOD..=*TIMES.end())?;
    let cause = format_args!("must be less than `every` ({})", table.every);
    keys.require(table.delay < table.every, "delay", cause)?;
    let cause = "is 100%, which could leave a QP no EV";
    keys.require(
        table.most_denied < Probability::ALWAYS,
        "most_denied",
        cause,
    )?;

    for (index, flow) in plan.file.flow.iter().enumerate() {
        let is_plain = flow.qp.envelope.is_plain();
        let cause = "must be one with SRv6, so that the controller knows each EV's path";
        (top.under("flow").under(index)).require(!is_plain, "qp.envelope", cause)?;
    }
    for (index, action) in plan.file.action.iter().enumerate() {
        let is_rival = matches!(
            action.kind,
            ActionKind::DenyEvs(_) | ActionKind::AllowEvs(_)
        );
        let cause = "cannot deny or allow EVs, as the controller does";
        (top.under("action").under(index)).require(!is_rival, "do", cause)?;
    }
    Ok(())
}
