//! Checks the `[[action]]` and `[[during]]` tables against the flows that they act on.

use mrc_registers::map;
use mrc_text::Error;

use crate::file::action::{Action, ActionKind, register};
use crate::file::flow::Pattern;
use crate::plan::Plan;
use crate::plan::bounds::TIMES;
use crate::plan::keys::KeyChecker;

pub(super) fn check(plan: &Plan, top: &KeyChecker<'_>) -> Result<(), Error> {
    for (index, action) in plan.file.action.iter().enumerate() {
        check_action(plan, action, &top.under("action").under(index))?;
    }
    for (index, span) in plan.file.during.iter().enumerate() {
        let keys = top.under("during").under(index);
        keys.within("until", span.until, TIMES)?;
        keys.require(span.until > span.at, "until", "must be later than `at`")?;
        span.expect.check_for_span(&keys)?;
    }
    Ok(())
}

fn check_action(plan: &Plan, action: &Action, keys: &KeyChecker<'_>) -> Result<(), Error> {
    let (config, flows) = (plan.config(), &plan.file.flow);
    keys.within("at", action.at, TIMES)?;
    keys.nic("nic", action.nic, plan)?;
    keys.within("until", action.until, TIMES)?;
    let in_order = action.until.is_none_or(|until| until > action.at);
    keys.require(in_order, "until", "must be later than `at`")?;
    let cause = "can undo only `deny_evs`, `deny_ports`, `penalty` and `busy`";
    keys.require(
        action.until.is_none() || action.inverse().is_some(),
        "until",
        cause,
    )?;
    let is_for_the_nic = matches!(
        action.kind,
        ActionKind::DenyPorts(_) | ActionKind::Write(_) | ActionKind::Read(_)
    );
    let cause = "has no meaning for ports or registers";
    keys.require(!is_for_the_nic || action.flow.is_none(), "flow", cause)?;
    keys.require(
        is_for_the_nic || !flows.is_empty(),
        "do",
        "needs a flow to act on",
    )?;
    keys.within("flow", action.flow, 0..=flows.len().saturating_sub(1))?;
    let placement = &plan.placement;
    let meant =
        (placement.connections.iter()).filter(|it| action.flow.is_none_or(|only| only == it.flow));
    let ends = meant
        .flat_map(|it| &it.ends)
        .filter(|end| action.nic.is_none_or(|only| only == end.nic));
    let has_qps = is_for_the_nic || ends.clone().next().is_some();
    keys.require(has_qps, "nic", "names a NIC that has no QP of this `flow`")?;
    let mut flows = action
        .flow
        .map_or(&flows[..], |only| &flows[only..=only])
        .iter();
    let needs_a_connected_qp = matches!(
        action.kind,
        ActionKind::ProbeEvs(_)
            | ActionKind::Window(_)
            | ActionKind::Penalty(_)
            | ActionKind::Busy(_)
    );
    let may_be_refused = needs_a_connected_qp && flows.clone().any(|flow| flow.fault.is_some());
    let cause = "needs a connected QP, so `flow` must name one with no `fault`";
    keys.require(!may_be_refused, "do", cause)?;
    let loses_work = matches!(action.kind, ActionKind::Error | ActionKind::Reset);
    let cause = "would break a ring for good, so `flow` must name another";
    keys.require(
        !loses_work
            || flows
                .clone()
                .all(|flow| flow.pattern != Pattern::RingAllReduce),
        "do",
        cause,
    )?;

    match &action.kind {
        ActionKind::DenyEvs(evs) | ActionKind::AllowEvs(evs) | ActionKind::ProbeEvs(evs) => {
            keys.require(!evs.is_empty(), "do", "names no EV")?;
            let lengths = ends.map(|end| placement.profile_of(end).length(plan));
            let length = lengths.min().unwrap_or(0);
            let exists = |ev: usize| ev < length && ev % config.planes < plan.file.network.planes;
            let missing = evs.iter().find(|&&ev| !exists(ev.into()));
            missing.map_or(Ok(()), |ev| {
                keys.require(
                    false,
                    "do",
                    format_args!("names EV {ev}, which the profile lacks"),
                )
            })
        }
        ActionKind::DenyPorts(planes) => {
            let highest = planes.iter().copied().max();
            keys.within("do.deny_ports", highest, 0..=plan.file.network.planes - 1)
        }
        &ActionKind::Window(window) => {
            keys.window("do.window", Some(window), config.window)?;
            let is_heard = flows.all(|flow| flow.qp.dynamic_mpr);
            keys.require(is_heard, "do.window", "needs `qp.dynamic_mpr`")
        }
        &ActionKind::Penalty(penalty) => keys.within("do.penalty", penalty, 0..=127),
        ActionKind::Reset => keys.require(
            action.nic.is_none(),
            "nic",
            "cannot limit a reset to one end",
        ),
        ActionKind::Write(words) => {
            check_registers(words.keys(), "do.write", keys)?;
            let is_command = |name: &String| register(name) == Some(map::COMMAND);
            let cause = "cannot give a command, which a [[hostile]] table's driver does";
            keys.require(!words.keys().any(is_command), "do.write", cause)
        }
        ActionKind::Read(names) => check_registers(names.iter(), "do.read", keys),
        ActionKind::Busy(_) | ActionKind::Error => Ok(()),
    }
}

fn check_registers<'a>(
    mut names: impl ExactSizeIterator<Item = &'a String>,
    key: &str,
    keys: &KeyChecker<'_>,
) -> Result<(), Error> {
    keys.require(names.len() > 0, key, "names no register")?;
    let Some(unknown) = names.find(|name| register(name).is_none()) else {
        return Ok(());
    };
    let advice = mrc_text::suggest(unknown, map::ALL.iter().map(|register| register.name));
    let cause = format_args!(
        "names an unknown register `{}`; {advice}",
        unknown.escape_debug()
    );
    keys.require(false, key, cause)
}
