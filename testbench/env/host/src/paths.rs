//! The driver's calls for EV profiles, ports and EV probes.

use std::collections::BTreeSet;

use mrc_model::Engine;
use mrc_registers::{Code, EvState, Operation, map};

use crate::{Error, Ev, GeneratedField, Host, PortMacs, Qp};

impl<E: Engine> Host<E> {
    /// Fills an explicit profile, with no EV denied.
    pub fn set_profile(&mut self, profile: u8, evs: &[Ev]) {
        self.size_profile(profile, evs.len());
        for (index, ev) in evs.iter().enumerate() {
            self.set(map::EV_INDEX, index as u128);
            self.set_all(ev.values());
            self.command(Operation::EvSet, profile.into());
        }
        if BTreeSet::from_iter(evs.iter().map(|ev| ev.udp_port)).len() == evs.len() {
            self.note_distinct_evs(profile, evs.len() as u16);
        }
    }

    /// Fills a generated profile: each of its `evs` EVs is `base`, but for `fields`.
    pub fn set_generated_profile(
        &mut self,
        profile: u8,
        evs: u16,
        base: &Ev,
        fields: &[GeneratedField],
    ) {
        self.size_profile(profile, evs.into());
        self.set_all(base.values());
        self.command(Operation::ProfileFill, profile.into());
        for field in fields {
            self.set_all(field.values());
            self.command(Operation::ProfileField, profile.into());
        }
    }

    /// Fills an automatic profile. The NIC picks flow labels, and UDP ports that start from that
    /// of `base`. The SRv6 bits of every EV are those of `base`.
    pub fn set_automatic_profile(&mut self, profile: u8, evs: u16, base: &Ev) {
        self.size_profile(profile, evs.into());
        self.set_all(base.values());
        self.command(Operation::ProfileAuto, profile.into());
        self.note_distinct_evs(profile, evs);
    }

    /// Takes an EV of a profile out of use.
    pub fn deny_ev(&mut self, profile: u8, ev: u16) {
        self.set(map::EV_INDEX, ev.into());
        self.command(Operation::EvDeny, profile.into());
        self.driver.denied.insert((profile, ev));
    }

    /// Undoes [`Host::deny_ev`].
    pub fn allow_ev(&mut self, profile: u8, ev: u16) {
        self.set(map::EV_INDEX, ev.into());
        self.command(Operation::EvAllow, profile.into());
        self.driver.denied.remove(&(profile, ev));
    }

    /// The EVs that [`Host::deny_ev`] has taken out of a profile. The NIC is not asked.
    pub fn denied_evs(&self, profile: u8) -> impl Iterator<Item = u16> {
        let evs = (profile, 0)..=(profile, u16::MAX);
        self.driver.denied.range(evs).map(|&(_, ev)| ev)
    }

    /// Gives a plane its Ethernet addresses. QPs may be running.
    pub fn set_port_macs(&mut self, plane: u8, macs: &PortMacs) {
        self.set_all(macs.values());
        self.command(Operation::PortSet, plane.into());
    }

    /// Takes the planes whose bits are set out of use, and all others back.
    pub fn deny_ports(&mut self, planes: u8) {
        self.set(map::DENIED_PORTS, planes.into());
        self.command(Operation::PortDeny, 0);
    }

    /// Sends an EV probe to a QP's peer. An `ENDPOINT_RESPONSE` event brings back `id`, which
    /// should have its top bit set, as port status updates use the other ids.
    pub fn probe_ev(&mut self, qp: Qp, ev: u16, id: u16) {
        self.set(map::EV_INDEX, ev.into());
        self.set(map::ENDPOINT_ID, id.into());
        self.command(Operation::EvProbe, qp.slot);
    }

    /// Asks for the state and the score of a QP's EV. This runs the clock.
    pub fn ev_state(&mut self, qp: Qp, ev: u16) -> Result<(EvState, u8), Error> {
        self.set(map::EV_INDEX, ev.into());
        self.command(Operation::EvQuery, qp.slot);
        let code = self.read(map::EV_STATE)?;
        let state = EvState::from_code(code as u8)
            .ok_or_else(|| Error::port("r", format!("EV_STATE reads {code}, which is no state")))?;
        Ok((state, self.read(map::EV_SCORE)? as u8))
    }

    fn note_distinct_evs(&mut self, profile: u8, evs: u16) {
        let evs_per_plane = evs / self.engine().config().planes as u16;
        self.with_monitor(|monitor, _| monitor.profile_filled(profile, evs_per_plane));
    }

    fn size_profile(&mut self, profile: u8, evs: usize) {
        self.driver.profiles.insert(profile);
        self.set(map::PROFILE_EVS, evs as u128);
        self.command(Operation::ProfileSet, profile.into());
        self.driver.denied.retain(|&(other, _)| other != profile);
    }
}
