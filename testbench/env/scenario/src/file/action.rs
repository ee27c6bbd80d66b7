//! The `[[action]]` and `[[during]]` tables: what the drivers do on the way, and what must follow.

use std::collections::BTreeMap;

use mrc_registers::{Register, map};
use mrc_text::Duration;
use schemars::JsonSchema;
use serde::Deserialize;

use super::expect::Expect;

/// Something that the drivers do while the work runs.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Action {
    /// When the action is taken.
    #[serde(default)]
    pub at: Duration,
    /// When the action is undone, for `deny_evs`, `deny_ports`, `penalty` and `busy`. Never if
    /// absent.
    pub until: Option<Duration>,
    /// Only this NIC's driver. All if absent.
    pub nic: Option<usize>,
    /// Only the QPs of this flow, counted from 0. All if absent.
    pub flow: Option<usize>,
    /// What the drivers do.
    #[serde(rename = "do")]
    pub kind: ActionKind,
}

impl Action {
    /// The action that undoes this one, if it has an `until`.
    pub fn inverse(&self) -> Option<Self> {
        let kind = match &self.kind {
            ActionKind::DenyEvs(evs) => ActionKind::AllowEvs(evs.clone()),
            ActionKind::DenyPorts(_) => ActionKind::DenyPorts(Vec::new()),
            ActionKind::Penalty(_) => ActionKind::Penalty(0),
            ActionKind::Busy(_) => ActionKind::Busy(Busy::No),
            _ => return None,
        };
        Some(Self {
            at: self.until?,
            until: None,
            kind,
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
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ActionKind {
    /// Takes these EVs out of use, for every QP that shares the profile.
    DenyEvs(Vec<u16>),
    /// Puts these EVs back in use.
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
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Busy {
    /// The responder takes new packets.
    No,
    /// The responder answers with a NO_BITMAP NACK.
    NoBitmap,
    /// The responder answers with a NO_RESOURCE NACK.
    NoResource,
}

/// Limits on how far counters rise in a span of time.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct During {
    /// When the span begins.
    #[serde(default)]
    pub at: Duration,
    /// When the span ends.
    pub until: Duration,
    /// Limits on `host`, `network` and `wire` counters.
    pub expect: Expect,
}
