//! The `[[action]]` and `[[during]]` tables: what the drivers do on the way, and what must follow.

use std::collections::BTreeMap;

use mrc_registers::{Register, map};
use mrc_text::{Duration, Error};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Scenario;
use super::check::{Keys, TIMES};
use super::expect::Expect;

/// Something that the drivers do while the work runs.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Action {
    /// When.
    #[serde(default)]
    pub at: Duration,
    /// When it is undone, for `deny_evs`, `deny_ports`, `penalty` and `busy`. Never if absent.
    pub until: Option<Duration>,
    /// Only this NIC's driver. All if absent.
    pub nic: Option<usize>,
    /// Only the QPs of this flow, counted from 0. All if absent.
    pub flow: Option<usize>,
    /// What.
    #[serde(rename = "do")]
    pub deed: Deed,
}

impl Action {
    /// The action that undoes it, if it has an end.
    pub fn undoing(&self) -> Option<Self> {
        let deed = match &self.deed {
            Deed::DenyEvs(evs) => Deed::AllowEvs(evs.clone()),
            Deed::DenyPorts(_) => Deed::DenyPorts(Vec::new()),
            Deed::Penalty(_) => Deed::Penalty(0),
            Deed::Busy(_) => Deed::Busy(Busy::No),
            _ => return None,
        };
        Some(Self {
            at: self.until?,
            until: None,
            deed,
            ..*self
        })
    }
}

/// The register of that name, in any letter case.
pub(crate) fn register(name: &str) -> Option<Register> {
    let mut all = map::ALL.iter().copied();
    all.find(|register| register.name.eq_ignore_ascii_case(name))
}

/// What an action does.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Deed {
    /// Takes these EVs out of use, for every QP that shares the profile.
    DenyEvs(Vec<u16>),
    /// Puts them back.
    AllowEvs(Vec<u16>),
    /// Takes these planes out of use, and all others back.
    DenyPorts(Vec<usize>),
    /// Sends an EV probe on each of these EVs.
    ProbeEvs(Vec<u16>),
    /// Advertises this PSN window.
    Window(usize),
    /// Puts this penalty, from 0 to 127, in every SACK.
    Penalty(u8),
    /// Turns new packets away with a NACK, or stops doing so.
    Busy(Busy),
    /// Moves the QPs to ERROR.
    Error,
    /// Resets the QPs at both ends, whatever is in flight, and connects them again.
    Reset,
    /// Writes the low word of each of these registers, whether or not the NIC allows it.
    Write(BTreeMap<String, u32>),
    /// Reads the low word of each of these registers.
    Read(Vec<String>),
}

/// Whether a responder turns new packets away.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Busy {
    /// It takes them.
    No,
    /// It answers with that NACK.
    NoBitmap,
    /// It answers with that NACK.
    NoResource,
}

/// Limits on how far counters rise in a span of time.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct During {
    /// When the span begins.
    #[serde(default)]
    pub at: Duration,
    /// When it ends.
    pub until: Duration,
    /// Limits on `host`, `network` and `wire` counters.
    pub expect: Expect,
}

pub(super) fn check(scenario: &Scenario, top: &Keys<'_>) -> Result<(), Error> {
    for (index, action) in scenario.file.action.iter().enumerate() {
        check_action(scenario, action, &top.under("action").under(index))?;
    }
    for (index, span) in scenario.file.during.iter().enumerate() {
        let keys = top.under("during").under(index);
        keys.within("until", span.until, TIMES)?;
        keys.require(span.until > span.at, "until", "must be later than `at`")?;
        span.expect.check_for_span(&keys)?;
    }
    Ok(())
}

fn check_action(scenario: &Scenario, action: &Action, keys: &Keys<'_>) -> Result<(), Error> {
    let (config, flows) = (scenario.config(), &scenario.file.flow);
    keys.within("at", action.at, TIMES)?;
    keys.nic("nic", action.nic, scenario)?;
    keys.within("until", action.until, TIMES)?;
    let in_order = action.until.is_none_or(|until| until > action.at);
    keys.require(in_order, "until", "must be later than `at`")?;
    let cause = "can undo only `deny_evs`, `deny_ports`, `penalty` and `busy`";
    keys.require(
        action.until.is_none() || action.undoing().is_some(),
        "until",
        cause,
    )?;
    let is_for_the_nic = matches!(
        action.deed,
        Deed::DenyPorts(_) | Deed::Write(_) | Deed::Read(_)
    );
    let cause = "has no meaning for ports or registers";
    keys.require(!is_for_the_nic || action.flow.is_none(), "flow", cause)?;
    keys.require(
        is_for_the_nic || !flows.is_empty(),
        "do",
        "needs a flow to act on",
    )?;
    keys.within("flow", action.flow, 0..=flows.len().saturating_sub(1))?;
    let roster = &scenario.roster;
    let meant =
        (roster.connections.iter()).filter(|it| action.flow.is_none_or(|only| only == it.flow));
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
        action.deed,
        Deed::ProbeEvs(_) | Deed::Window(_) | Deed::Penalty(_) | Deed::Busy(_)
    );
    let may_be_refused = needs_a_connected_qp && flows.clone().any(|flow| flow.fault.is_some());
    let cause = "needs a connected QP, so `flow` must name one with no `fault`";
    keys.require(!may_be_refused, "do", cause)?;
    let loses_work = matches!(action.deed, Deed::Error | Deed::Reset);
    let cause = "would break a ring for good, so `flow` must name another";
    keys.require(
        !loses_work || flows.clone().all(|flow| flow.ring.is_none()),
        "do",
        cause,
    )?;

    match &action.deed {
        Deed::DenyEvs(evs) | Deed::AllowEvs(evs) | Deed::ProbeEvs(evs) => {
            keys.require(!evs.is_empty(), "do", "names no EV")?;
            let lengths = ends.map(|end| roster.profile_of(end).length(scenario));
            let length = lengths.min().unwrap_or(0);
            let exists =
                |ev: usize| ev < length && ev % config.planes < scenario.file.network.planes;
            let missing = evs.iter().find(|&&ev| !exists(ev.into()));
            missing.map_or(Ok(()), |ev| {
                keys.require(
                    false,
                    "do",
                    format_args!("names EV {ev}, which the profile lacks"),
                )
            })
        }
        Deed::DenyPorts(planes) => {
            let highest = planes.iter().copied().max();
            keys.within(
                "do.deny_ports",
                highest,
                0..=scenario.file.network.planes - 1,
            )
        }
        &Deed::Window(window) => {
            keys.window("do.window", Some(window), config.window)?;
            let is_heard = flows.all(|flow| flow.qp.dynamic_mpr);
            keys.require(is_heard, "do.window", "needs `qp.dynamic_mpr`")
        }
        &Deed::Penalty(penalty) => keys.within("do.penalty", penalty, 0..=127),
        Deed::Reset => keys.require(
            action.nic.is_none(),
            "nic",
            "cannot limit a reset to one end",
        ),
        Deed::Write(words) => {
            check_registers(words.keys(), "do.write", keys)?;
            let is_command = |name: &String| register(name) == Some(map::COMMAND);
            let cause = "cannot give a command, which a [[hostile]] table's driver does";
            keys.require(!words.keys().any(is_command), "do.write", cause)
        }
        Deed::Read(names) => check_registers(names.iter(), "do.read", keys),
        Deed::Busy(_) | Deed::Error => Ok(()),
    }
}

fn check_registers<'a>(
    mut names: impl ExactSizeIterator<Item = &'a String>,
    key: &str,
    keys: &Keys<'_>,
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
