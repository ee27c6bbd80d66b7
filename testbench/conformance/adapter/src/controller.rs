//! Turns a vector's host actions into driver commands and link states.

use mrc_host::{Host, Qp, QpRtr};
use mrc_model::Engine;
use mrc_registers::Busy;
use mrc_vectors::{Fault, HostAction};
use mrc_wire::NackReason;

use crate::setup::EV_PROFILE;

/// The NIC's own port status updates use the ids below this.
const FIRST_PROBE_ID: u16 = 0x8000;

/// The settings that earlier host actions left in force.
#[derive(Default)]
pub(crate) struct Controller {
    pub rtr: QpRtr,
    /// The links that are down, as a bit for each plane.
    links_down: u8,
    denied_ports: u8,
    probes: u16,
}

impl Controller {
    pub fn act<E: Engine>(
        &mut self,
        host: &mut Host<E>,
        qp: Qp,
        action: HostAction,
    ) -> Result<(), Fault> {
        let (rtr, denied_ports) = (self.rtr, self.denied_ports);
        match action {
            HostAction::DenyEv(ev) => host.deny_ev(EV_PROFILE, ev),
            HostAction::AllowEv(ev) => host.allow_ev(EV_PROFILE, ev),
            HostAction::ProbeEv(ev) => {
                host.probe_ev(qp, ev, FIRST_PROBE_ID | self.probes);
                self.probes = self.probes.wrapping_add(1);
            }
            HostAction::DenyPort(plane) => self.denied_ports |= 1 << plane,
            HostAction::AllowPort(plane) => self.denied_ports &= !(1 << plane),
            HostAction::PortDown(plane) => self.links_down |= 1 << plane,
            HostAction::PortUp(plane) => self.links_down &= !(1 << plane),
            HostAction::SetMpr(mpr) => self.rtr.mpr_dest = mpr,
            HostAction::SetPenalty(penalty) => self.rtr.penalty = penalty,
            HostAction::Refuse(reason) => self.rtr.busy = busy(NackReason(reason))?,
            HostAction::Accept => self.rtr.busy = Busy::No,
        }
        host.set_ports_up(!self.links_down);
        if self.denied_ports != denied_ports {
            host.deny_ports(self.denied_ports);
        }
        if self.rtr != rtr {
            host.update_qp(qp, &self.rtr);
        }
        Ok(())
    }
}

fn busy(reason: NackReason) -> Result<Busy, Fault> {
    match reason {
        NackReason::NO_BITMAP => Ok(Busy::NoBitmap),
        NackReason::NO_RESOURCE => Ok(Busy::NoResource),
        NackReason(code) => Err(Fault(format!(
            "the NIC cannot refuse with reason {code:#x}"
        ))),
    }
}
