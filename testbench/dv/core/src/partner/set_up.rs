//! Takes a partner's set-up records: enables the NIC, and makes its EVs, QPs and regions.

use mrc_host::{Ev, Region};
use mrc_model::Engine;
use mrc_registers::{Code, CommandStatus, Operation, map};
use mrc_wire::Qpn;

use super::settings::{RegisterValues, read_qp_operands, read_register, value_of};
use super::{Partner, host_error};
use crate::error::refuse;
use crate::{Error, Record};

const TICK_PS: u32 = 128_000;

impl Partner {
    pub(super) fn enable(&mut self, values: &RegisterValues) -> Result<(), Error> {
        self.qpn_base = value_of(values, map::QPN_BASE) as u32;
        let cycles_per_tick = TICK_PS.div_ceil(self.host.engine().config().cycle_ps);
        self.host.set(map::CYCLES_PER_TICK, cycles_per_tick.into());
        self.set_all(values);
        self.host.set(map::ENABLE, 1);
        self.host.settle().map_err(host_error)
    }

    pub(super) fn set_port_macs(&mut self, record: &Record) -> Result<(), Error> {
        let (plane, values) = record.read(|fields| {
            fields.require::<u8>("plane")?;
            let plane = fields.within("plane", 0..=self.planes - 1)?;
            let values = vec![
                read_register(fields, map::PORT_MAC, "mac")?,
                read_register(fields, map::PORT_NEXT_HOP, "next_hop")?,
            ];
            Ok((plane.unwrap_or(0), values))
        })?;
        self.set_all(&values);
        self.command(Operation::PortSet, plane.into())?;
        let mac = value_of(&values, map::PORT_MAC) as u64;
        self.drops.known.port_macs.insert(plane, mac);
        Ok(())
    }

    pub(super) fn add_path(&mut self, record: &Record) -> Result<(), Error> {
        let max = self.host.engine().config().evs;
        if self.paths.len() == max {
            refuse!("a QP of this partner has {max} EVs at most");
        }
        self.paths.push(record.read(|fields| {
            let ev = Ev {
                udp_port: fields.require("udp_sport")?,
                flow_label: fields.or("flow_label", 0)?,
                usid: fields.or("outer_dst", 0)?,
                segment: fields.or("segment", 0)?,
            };
            Ok((ev, fields.or("denied", false)?))
        })?);
        Ok(())
    }

    /// Takes the next QP to RTS, or an earlier one there again.
    pub(super) fn connect(&mut self, record: &Record) -> Result<(), Error> {
        let config = *self.host.engine().config();
        let (slot, domain, values) = record.read(|fields| {
            let last_slot = u32::from(self.slots).min(config.qps as u32 - 1);
            let slot = fields
                .require::<Qpn>("qpn")?
                .get()
                .wrapping_sub(self.qpn_base);
            if slot > last_slot {
                let (first, last) = (self.qpn_base, self.qpn_base + last_slot);
                let wanted = format!("from {first} to {last}: QPs count up from `qpn_base`");
                return Err(fields.mismatch("qpn", &wanted));
            }
            fields.within("profile", 0..=config.profiles as u32 - 1)?;
            Ok((
                slot as u16,
                fields.within("domain", 0..=u16::MAX)?,
                read_qp_operands(fields)?,
            ))
        })?;
        let profile = value_of(&values, map::QP_PROFILE) as u8;
        if !self.paths.is_empty() {
            let (evs, denied): (Vec<_>, Vec<_>) = self.paths.drain(..).unzip();
            self.host.set_profile(profile, &evs);
            for (ev, _) in (0..).zip(denied).filter(|&(_, is_denied)| is_denied) {
                self.host.deny_ev(profile, ev);
            }
        } else if !self.filled_profiles.contains(&profile) {
            (self.host).set_automatic_profile(profile, config.evs as u16, &Ev::default());
        }
        self.filled_profiles.insert(profile);
        self.set_all(&values);
        let peer = value_of(&values, map::QP_PEER_IP);
        self.domains.latest = domain.unwrap_or_else(|| self.domains.of_peer(peer));
        self.host.set(map::QP_DOMAIN, self.domains.latest.into());
        self.command(Operation::QpReset, slot)?;
        self.slots = self.slots.max(slot + 1);
        let steps = [Operation::QpInit, Operation::QpRtr, Operation::QpRts];
        self.drops.known.qps.remove(&slot);
        (steps.into_iter()).try_for_each(|operation| self.command(operation, slot))?;
        self.drops.known.connect(slot, &values, self.domains.latest);
        Ok(())
    }

    pub(super) fn register(&mut self, record: &Record) -> Result<(), Error> {
        let values = record.read(|fields| {
            fields.require::<u64>("length")?;
            Ok(vec![
                (map::REGION_BASE, fields.require::<u64>("address")?.into()),
                read_register(fields, map::REGION_LENGTH, "length")?,
                (map::REGION_KEY, fields.require::<u32>("key")?.into()),
                read_register(fields, map::REGION_REMOTE_WRITE, "remote_write")?,
                (
                    map::REGION_DOMAIN,
                    fields.or("domain", self.domains.latest)?.into(),
                ),
            ])
        })?;
        self.set_all(&values);
        self.command(Operation::RegionSet, 0)?;
        let value = |register| value_of(&values, register);
        let region = Region {
            key: value(map::REGION_KEY) as u32,
            base: value(map::REGION_BASE) as u64,
            length: value(map::REGION_LENGTH) as u64,
            remote_write: value(map::REGION_REMOTE_WRITE) != 0,
            domain: value(map::REGION_DOMAIN) as u16,
        };
        self.drops.known.regions.insert(region.key, region);
        Ok(())
    }

    pub(super) fn deregister(&mut self, record: &Record) -> Result<(), Error> {
        let key = record.read(|fields| fields.require("key"))?;
        self.host.deregister_region(key);
        self.drops.known.regions.remove(&key);
        self.host.settle().map_err(host_error)
    }

    fn set_all(&mut self, values: &RegisterValues) {
        for &(register, value) in values {
            self.host.set(register, value);
        }
    }

    /// Runs a command and reads its status. With `Host::command`, a refusal would end the host.
    fn command(&mut self, operation: Operation, index: u16) -> Result<(), Error> {
        let word = u32::from(index) << 16 | operation as u32;
        self.host.poke(map::COMMAND.at, word, 0xF);
        let status = self.host.read(map::COMMAND_STATUS).map_err(host_error)?;
        match CommandStatus::from_code(status as u8) {
            Some(CommandStatus::Ok) => Ok(()),
            status => refuse!(
                "the partner refused {} with {}; docs/design/blocks/control.md gives the limits",
                operation.name(),
                status.map_or("no status", Code::name)
            ),
        }
    }
}
