//! Keeps the work and the actions that need no more of a NIC than the steps of a vector.

use mrc_profile::{Capability, Profile};
use mrc_text::{Bytes, Duration, Error, Probability};

use super::notes::Notes;
use super::qps::widest_window;
use super::wishes::Wishes;
use crate::file::action::ActionKind;
use crate::file::expect::Expect;
use crate::file::flow::{Flow, FlowFault};
use crate::file::qp::QpTable;
use crate::file::root::ScenarioFile;
use crate::file::values::{NicRange, OneOrMany, QpCount, Scalar, SizeRange};
use crate::plan::Plan;

/// The writes of random work in each direction, over all its QPs.
const RANDOM_WRITES: u64 = 96;
const MAX_RANDOM_QPS: u16 = 4;
/// So many of the longest messages fit in a region.
const MESSAGES_PER_REGION: u64 = 4;

/// Gives a file with no flow random writes, both ways, between the design and a far NIC.
pub(super) fn add_if_none(file: &mut ScenarioFile, wishes: &Wishes<'_>) -> Result<(), Error> {
    // A network that cannot be planned is refused later, at the key that is wrong.
    let Some(addresses) = file.network.plan().ok().filter(|_| file.flow.is_empty()) else {
        return Ok(());
    };
    let (nic, last) = (wishes.nic.unwrap_or(0), addresses.size().nics() - 1);
    if nic > last {
        return Err(Error::new(format!("`nic` is {nic}; use 0 to {last}")));
    }
    let only = |first| {
        let last = Some(first);
        OneOrMany(vec![NicRange { first, last }])
    };
    let (qps, pmtu) = (
        wishes.profile.max_qps.min(MAX_RANDOM_QPS),
        file.qp.pmtu.0.min(4096) as u32,
    );
    let sizes = [
        (0, 8 * pmtu),
        (0, 4),
        (pmtu.saturating_sub(1), pmtu + 1),
        (0, 8 * pmtu),
    ];
    file.flow.push(Flow {
        name: Some("random".into()),
        from: only(nic),
        to: only(if 2 * nic > last { 0 } else { last }),
        both_ways: true,
        qps: Scalar(QpCount::Exactly(qps.into())),
        size: OneOrMany(sizes.map(|(min, max)| SizeRange { min, max }).into()),
        align: Bytes(1),
        write_imm: Probability::new(0.5).unwrap_or(Probability::NEVER),
        count: Some(RANDOM_WRITES / u64::from(qps)),
        depth: Some(
            (32 / usize::from(qps))
                .min(wishes.profile.send_queue as usize)
                .max(1),
        ),
        qp: file.qp.clone(),
        ..Flow::default()
    });
    Ok(())
}

/// Takes out what only this project's NIC can be held to, or made to do.
pub(super) fn keep_portable(
    file: &mut ScenarioFile,
    wishes: &Wishes<'_>,
    notes: &mut Notes,
) -> Result<(), Error> {
    let mut leave_out = |is_there: bool, what: &str| {
        if is_there {
            notes.add(what);
        }
    };
    let has_limits = std::mem::take(&mut file.expect) != Expect::default();
    leave_out(
        has_limits | !std::mem::take(&mut file.during).is_empty(),
        "`expect` and `during` are not judged: their limits are for this project's NIC",
    );
    leave_out(!file.variant.is_empty(), "variants are not run");
    leave_out(
        !std::mem::take(&mut file.hostile).is_empty(),
        "hostile peers are left out: they need this project's registers",
    );
    leave_out(
        file.controller.take().is_some(),
        "the controller is left out: it needs this project's registers",
    );
    leave_out(
        std::mem::take(&mut file.nic.test_registers) | file.nic.cycles_per_tick.take().is_some(),
        "`test_registers` and `cycles_per_tick` are left out: they need this project's registers",
    );
    leave_out(
        file.host != Default::default(),
        "`host` is for the models alone: the bench is the design's host",
    );
    file.lockstep.0.clear();

    let must_fail = |flow: &Flow| flow.fault == Some(FlowFault::Retries);
    if !file.flow.is_empty() && file.flow.iter().all(must_fail) {
        let cause = "every flow is meant to run out of retries, so no write need succeed";
        return Err(Error::new(cause).with_fix("choose another scenario"));
    }
    while let Some(index) = file.flow.iter().rposition(must_fail) {
        notes.add("flows with `fault = \"retries\"` are left out: no step reconnects a QP");
        file.flow.remove(index);
        file.action.retain(|action| action.flow != Some(index));
        let later = file.action.iter_mut().filter_map(|it| it.flow.as_mut());
        later.for_each(|flow| *flow -= usize::from(*flow > index));
    }
    for flow in &mut file.flow {
        let why = "no step reconnects a QP that has failed";
        notes.set("fault", &mut flow.fault, None, why);
        flow.fault_at = 0;
        let for_ever = QpTable::default().exponential_retries;
        notes.set(
            "exponential_retries",
            &mut flow.qp.exponential_retries,
            for_ever,
            why,
        );
    }
    file.action.retain(|action| {
        use ActionKind::{Busy, Penalty, Window};
        let is_kept = matches!(action.kind, Window(_) | Penalty(_) | Busy(_));
        if !is_kept {
            notes.add("actions other than `window`, `penalty` and `busy` are left out");
        }
        is_kept
    });
    if !file.flow.iter().any(Flow::is_stream) {
        (file.warm_up, file.measure) = (Duration(0), Duration(0));
    }
    add_if_none(file, wishes)
}

pub(super) fn keep_actions_of_models(
    file: &mut ScenarioFile,
    nic: usize,
    profile: &Profile,
    notes: &mut Notes,
) {
    file.action.retain_mut(|action| {
        if action.nic.is_none_or(|only| only == nic) {
            notes.add("the design takes no action: only the models do");
        }
        if let ActionKind::Window(window) = &mut action.kind {
            if !profile.dynamic_mpr {
                notes.add("`window` actions are left out: the design lacks `dynamic_mpr`");
                return false;
            }
            let fitting = widest_window(profile).min(*window);
            notes.set("window", window, fitting, "the profile does not allow it");
        }
        action.nic != Some(nic)
    });
}

/// Fits the messages of a flow of the design to its queues and regions.
pub(super) fn fit(
    plan: &mut Plan,
    index: usize,
    region: Bytes,
    profile: &Profile,
    notes: &mut Notes,
) -> Result<(), Error> {
    let depth = plan.depth(&plan.file.flow[index], plan.placement.qps[index]);
    let window = plan.cwnd(&plan.file.flow[index].qp);
    let (flow, longest) = (&mut plan.file.flow[index], region.0 / MESSAGES_PER_REGION);
    let why = "a `post_write` step is always signalled";
    notes.set("signal_every", &mut flow.signal_every, 1, why);
    let depth = depth.min(profile.send_queue as usize).max(1);
    let given = flow.depth.get_or_insert(depth);
    notes.set("depth", given, depth, "the profile's `send_queue` is less");
    let why = format!(
        "a message has {} at most, to fit the design's regions",
        Bytes(longest)
    );
    for size in &mut flow.size.0 {
        let [min, max] = [size.min, size.max].map(|it| it.min(longest as u32));
        notes.set("size", size, SizeRange { min, max }, &why);
    }
    if !profile.has(Capability::FixedWindow) && !profile.has(Capability::Nscc) {
        let fitting = depth.min((window / flow.mean_message()).max(1) as usize);
        let why = "the design has no congestion window to keep it from flooding its ports";
        notes.set("depth", &mut flow.depth, Some(fitting), why);
    }
    if profile.max_wimm == 0 {
        if plan.rings[index].is_some() {
            return Err(Error::new(
                "a ring needs WriteIMMs, and the profile's `max_wimm` is 0",
            ));
        }
        let why = "the profile's `max_wimm` is 0";
        notes.set("write_imm", &mut flow.write_imm, Probability::NEVER, why);
    }
    Ok(())
}

/// Has every flow stop posting by `end`. A stream that is cut short is no longer measured.
pub(super) fn end_by(plan: &mut Plan, end: Option<Duration>, notes: &mut Notes) {
    let Some(end) = end else { return };
    let measured = plan.measured_cycles().unwrap_or_default();
    let cuts_streams = measured.end > plan.cycles(end);
    for flow in (plan.file.flow.iter_mut()).filter(|flow| cuts_streams || !flow.is_stream()) {
        flow.at = flow.at.min(end);
        flow.until = Some(flow.until.map_or(end, |until| until.min(end)));
    }
    plan.file.action.retain(|action| action.at <= end);
    notes.add(format!("no write is posted after {end}"));
}
