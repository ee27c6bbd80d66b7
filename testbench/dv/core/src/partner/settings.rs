//! Sets a partner up. Fields are named after its registers, so all of them are within reach.

use mrc_host::Ev;
use mrc_model::Engine;
use mrc_registers::{Code, CommandStatus, Envelope, Kind, Operation, Register, map};
use mrc_wire::Qpn;

use super::{Partner, broken};
use crate::checker::read_pmtu;
use crate::error::refuse;
use crate::fields::Fields;
use crate::{Error, Record};

const TICK_PS: u32 = 128_000;
/// A PMTU is this times 2 to the power of its code, as in verbs.
const PMTU_UNIT: u32 = 128;

const ENVELOPES: [(&str, Envelope); 5] = [
    ("ipv4", Envelope::Ipv4),
    ("ipv6", Envelope::Ipv6),
    ("srv6", Envelope::Srv6),
    ("srv6-srh", Envelope::Srv6Srh),
    ("srv6-srh-copy", Envelope::Srv6SrhCopy),
];

type Values = Vec<(Register, u128)>;

/// The setting registers, by their names in lower case.
pub(super) fn of_nic(fields: &mut Fields<'_>) -> Result<Values, Error> {
    let is_free = |it: &&Register| ![map::ENABLE, map::CYCLES_PER_TICK].contains(it);
    let settings = map::ALL.iter().filter(|it| it.kind == Kind::Setting);
    (settings
        .filter(is_free)
        .map(|&it| value(fields, it, it.name)))
    .collect()
}

/// The operands of a QP, likewise, but without `QP_`.
fn of_qp(fields: &mut Fields<'_>) -> Result<Values, Error> {
    let pmtu = read_pmtu(fields)?.unwrap_or(4096);
    let envelope = fields.choice("envelope", &ENVELOPES)?;
    let mut values = vec![
        (map::QP_PMTU, (pmtu / PMTU_UNIT).ilog2().into()),
        (map::QP_ENVELOPE, envelope.unwrap_or(Envelope::Ipv6) as u128),
    ];
    for &register in map::ALL.iter().filter(|it| it.kind == Kind::Operand) {
        let congestion = register.name.starts_with("CC_").then_some(register.name);
        if let Some(name) = register.name.strip_prefix("QP_").or(congestion)
            && ![map::QP_PMTU, map::QP_ENVELOPE, map::QP_DOMAIN].contains(&register)
        {
            values.push(value(fields, register, name)?);
        }
    }
    Ok(values)
}

fn value(fields: &mut Fields<'_>, it: Register, name: &str) -> Result<(Register, u128), Error> {
    let most = u128::MAX >> (128 - it.bits);
    let given = fields.within(&name.to_ascii_lowercase(), 0..=most)?;
    Ok((it, given.unwrap_or(it.reset.into())))
}

fn value_of(values: &Values, register: Register) -> u128 {
    let found = values.iter().find(|(other, _)| *other == register);
    found.map_or(0, |(_, value)| *value)
}

impl Partner {
    pub(super) fn enable(&mut self, values: &Values) -> Result<(), Error> {
        self.qpn_base = value_of(values, map::QPN_BASE) as u32;
        let cycles_per_tick = TICK_PS.div_ceil(self.host.engine().config().cycle_ps);
        self.host.set(map::CYCLES_PER_TICK, cycles_per_tick.into());
        self.set_all(values);
        self.host.set(map::ENABLE, 1);
        self.host.settle().map_err(broken)
    }

    pub(super) fn add_path(&mut self, record: &Record) -> Result<(), Error> {
        let most = self.host.engine().config().evs;
        if self.paths.len() == most {
            refuse!("a QP of this partner has {most} EVs at most");
        }
        self.paths.push(record.read(|fields| {
            let ev = Ev {
                udp_port: fields.need("udp_sport")?,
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
            let slot = fields.need::<Qpn>("qpn")?.get().wrapping_sub(self.qpn_base);
            if slot > last_slot {
                let (first, last) = (self.qpn_base, self.qpn_base + last_slot);
                let wanted = format!("from {first} to {last}: QPs count up from `qpn_base`");
                return Err(fields.mismatch("qpn", &wanted));
            }
            fields.within("profile", 0..=config.profiles as u32 - 1)?;
            Ok((
                slot as u16,
                fields.within("domain", 0..=u16::MAX)?,
                of_qp(fields)?,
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
        (steps.into_iter()).try_for_each(|operation| self.command(operation, slot))
    }

    pub(super) fn register(&mut self, record: &Record) -> Result<(), Error> {
        let values = record.read(|fields| {
            fields.need::<u64>("length")?;
            Ok(vec![
                (map::REGION_BASE, fields.need::<u64>("address")?.into()),
                value(fields, map::REGION_LENGTH, "length")?,
                (map::REGION_KEY, fields.need::<u32>("key")?.into()),
                value(fields, map::REGION_REMOTE_WRITE, "remote_write")?,
                (
                    map::REGION_DOMAIN,
                    fields.or("domain", self.domains.latest)?.into(),
                ),
            ])
        })?;
        self.set_all(&values);
        self.command(Operation::RegionSet, 0)
    }

    pub(super) fn deregister(&mut self, record: &Record) -> Result<(), Error> {
        let key = record.read(|fields| fields.need("key"))?;
        self.host.deregister_region(key);
        self.host.settle().map_err(broken)
    }

    fn set_all(&mut self, values: &Values) {
        for &(register, value) in values {
            self.host.set(register, value);
        }
    }

    /// A refusal of the driver's own commands would end the host, so this one asks how it went.
    fn command(&mut self, operation: Operation, index: u16) -> Result<(), Error> {
        let word = u32::from(index) << 16 | operation as u32;
        self.host.poke(map::COMMAND.at, word, 0xF);
        let status = self.host.read(map::COMMAND_STATUS).map_err(broken)?;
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
