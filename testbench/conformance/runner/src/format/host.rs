//! `host` steps: what the controller, the driver or the cabling does in mid-run.

use mrc_text::{Error, Node};

use super::expr::{Expr, Scope};
use super::field::{Field, Subject, named_enum};
use super::row::{Key, Row};
use crate::Capability;

named_enum! {
    /// What a `host` step does.
    ActionKind {
        DenyEv "deny_ev",
        AllowEv "allow_ev",
        ProbeEv "probe_ev",
        DenyPort "deny_port",
        AllowPort "allow_port",
        PortDown "port_down",
        PortUp "port_up",
        SetMpr "set_mpr",
        SetPenalty "set_penalty",
        Refuse "refuse",
        Accept "accept",
    }
}

const EV: Key = ("ev", "The EV, counted from 0.");
const PLANE: Key = ("plane", "The port, counted from 0.");
const MPR: Key = ("mpr", "The window to advertise, in units of 128 packets.");
const PENALTY: Key = ("penalty", "The receiver's penalty, from 0 to 127.");
const REASON: Key = ("reason", "\"NO_BITMAP\" or \"NO_RESOURCE\".");

impl ActionKind {
    pub fn needs(self) -> Capability {
        match self {
            Self::DenyEv | Self::AllowEv => Capability::EvDenial,
            Self::ProbeEv => Capability::EndpointRequests,
            Self::DenyPort | Self::AllowPort => Capability::PortDenial,
            Self::PortDown | Self::PortUp => Capability::LinkControl,
            Self::SetMpr => Capability::MprControl,
            Self::SetPenalty => Capability::Penalty,
            Self::Refuse | Self::Accept => Capability::Refusal,
        }
    }

    fn operand(self) -> Option<Key> {
        Some(match self {
            Self::DenyEv | Self::AllowEv | Self::ProbeEv => EV,
            Self::DenyPort | Self::AllowPort | Self::PortDown | Self::PortUp => PLANE,
            Self::SetMpr => MPR,
            Self::SetPenalty => PENALTY,
            Self::Refuse => REASON,
            Self::Accept => return None,
        })
    }
}

/// A `host` step.
#[derive(Clone, Debug)]
pub(crate) struct HostStep {
    pub kind: ActionKind,
    /// The key and value of the action's operand; `None` for `accept`.
    pub operand: Option<(&'static str, Expr)>,
}

impl HostStep {
    pub(super) const KEYS: &[Key] = &[EV, PLANE, MPR, PENALTY, REASON];

    pub(super) fn read(what: &Node, row: &mut Row, scope: &Scope) -> Result<Self, Error> {
        let names: Vec<&str> = ActionKind::ALL.iter().map(|kind| kind.name()).collect();
        let name = what.one_of(&names)?;
        let kind = ActionKind::ALL[names.iter().take_while(|other| **other != name).count()];
        row.allow(kind.operand().as_slice())?;
        let read = |(key, _): Key| {
            if key != REASON.0 {
                let node = row.take(key).ok_or_else(|| row.missing(key, "1"))?;
                return Ok((key, scope.number(&node)?));
            }
            let node = (row.take(key)).ok_or_else(|| row.missing(key, "\"NO_BITMAP\""))?;
            node.one_of(&["NO_BITMAP", "NO_RESOURCE"])?;
            let reason = Field::of(Subject::Nack, "neth.nack_reason", &node.place)?;
            Ok((key, scope.value(reason, &node)?))
        };
        let operand = kind.operand().map(read).transpose()?;
        Ok(Self { kind, operand })
    }
}
