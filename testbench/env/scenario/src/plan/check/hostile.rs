//! Checks that each `[[hostile]]` table fits in what the flows leave of its NIC.

use mrc_text::{Duration, Error};

use crate::plan::Plan;
use crate::plan::bounds::TIMES;
use crate::plan::keys::KeyChecker;

pub(super) fn check(plan: &Plan, top: &KeyChecker<'_>) -> Result<(), Error> {
    let (config, tables) = (plan.config(), &plan.file.hostile);
    let fits = tables.is_empty() || plan.file.network.is_pair();
    top.require(
        fits,
        "hostile",
        "needs a pair; leave out `network.topology`",
    )?;
    let left = config.qps - plan.flow_qps();
    for (index, table) in tables.iter().enumerate() {
        let keys = top.under("hostile").under(index);
        keys.nic("nic", Some(table.nic), plan)?;
        let is_first = tables[..index].iter().all(|other| other.nic != table.nic);
        keys.require(is_first, "nic", "has a hostile peer already")?;
        let cause = format_args!("must be from 1 to the {left} QPs that the flows leave");
        keys.require((1..=left).contains(&table.qps), "qps", cause)?;
        let has_room =
            plan.flow_profiles() < config.profiles && plan.flow_regions() < config.regions;
        let cause = "need an EV profile and a region, and the flows leave none";
        keys.require(has_room, "qps", cause)?;

        let cause = "is missing; add a [[hostile.phase]] table";
        keys.require(!table.phase.is_empty(), "phase", cause)?;
        for (index, phase) in table.phase.iter().enumerate() {
            let keys = keys.under("phase").under(index);
            keys.within("lasts", phase.lasts, Duration::from_ns(1)..=*TIMES.end())?;
            keys.within("delay", phase.delay, TIMES)?;
        }
    }
    Ok(())
}
