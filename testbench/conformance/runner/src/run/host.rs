//! Works out a `host` step for this device and QP.

use super::state::RunState;
use super::stop::Stop;
use crate::HostAction;
use crate::format::host::{ActionKind, HostStep};

impl RunState {
    pub fn host_action(&self, step: &HostStep) -> Result<HostAction, Stop> {
        let within = |min: u16, max: u16| {
            let Some((key, expr)) = &step.operand else {
                return Ok(min);
            };
            let number = self.number(expr)?;
            let fitting = u16::try_from(number).ok();
            let refusal = || Stop::Fault(format!("`{key}` takes {min} to {max}, not {number}"));
            (fitting.filter(|it| (min..=max).contains(it))).ok_or_else(refusal)
        };
        let byte = |min: u8, max: u8| within(min.into(), max.into()).map(|it| it as u8);
        let ev = || within(0, self.qp.ev_count - 1);
        let plane = || match (byte(0, u8::MAX)?, self.profile.planes) {
            (plane, planes) if plane < planes => Ok(plane),
            (plane, planes) => Err(Stop::Skipped(format!(
                "it needs {} planes, and the device has {planes}",
                u16::from(plane) + 1
            ))),
        };
        Ok(match step.kind {
            ActionKind::DenyEv => HostAction::DenyEv(ev()?),
            ActionKind::AllowEv => HostAction::AllowEv(ev()?),
            ActionKind::ProbeEv => HostAction::ProbeEv(ev()?),
            ActionKind::DenyPort => HostAction::DenyPort(plane()?),
            ActionKind::AllowPort => HostAction::AllowPort(plane()?),
            ActionKind::PortDown => HostAction::PortDown(plane()?),
            ActionKind::PortUp => HostAction::PortUp(plane()?),
            ActionKind::SetMpr => HostAction::SetMpr(byte(1, self.profile.max_mpr)?),
            ActionKind::SetPenalty => HostAction::SetPenalty(byte(0, 127)?),
            ActionKind::Refuse => HostAction::Refuse(byte(0, u8::MAX)?),
            ActionKind::Accept => HostAction::Accept,
        })
    }
}
