//! Works out a `host` step for this device and QP.

use super::Stop;
use super::world::World;
use crate::HostAction;
use crate::format::host::{Deed, HostStep};

impl World {
    pub fn host_action(&self, step: &HostStep) -> Result<HostAction, Stop> {
        let within = |least: u16, most: u16| {
            let Some((key, expr)) = &step.operand else {
                return Ok(least);
            };
            let number = self.number(expr)?;
            let fitting = u16::try_from(number).ok();
            let refusal = || Stop::Fault(format!("`{key}` takes {least} to {most}, not {number}"));
            (fitting.filter(|it| (least..=most).contains(it))).ok_or_else(refusal)
        };
        let byte = |least: u8, most: u8| within(least.into(), most.into()).map(|it| it as u8);
        let ev = || within(0, self.qp.ev_count - 1);
        let plane = || byte(0, self.profile.planes.saturating_sub(1));
        Ok(match step.deed {
            Deed::DenyEv => HostAction::DenyEv(ev()?),
            Deed::AllowEv => HostAction::AllowEv(ev()?),
            Deed::ProbeEv => HostAction::ProbeEv(ev()?),
            Deed::DenyPort => HostAction::DenyPort(plane()?),
            Deed::AllowPort => HostAction::AllowPort(plane()?),
            Deed::PortDown => HostAction::PortDown(plane()?),
            Deed::PortUp => HostAction::PortUp(plane()?),
            Deed::SetMpr => HostAction::SetMpr(byte(1, self.profile.max_mpr)?),
            Deed::SetPenalty => HostAction::SetPenalty(byte(0, 127)?),
            Deed::Refuse => HostAction::Refuse(byte(0, u8::MAX)?),
            Deed::Accept => HostAction::Accept,
        })
    }
}
