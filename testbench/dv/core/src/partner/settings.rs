//! Reads a partner's settings. Fields are named after registers, so every register can be set.

use mrc_registers::{Envelope, Kind, Register, map};

use crate::Error;
use crate::fields::Fields;
use crate::shared_records::read_pmtu;

/// A PMTU is this times 2 to the power of its code, as in verbs.
pub(super) const PMTU_UNIT: u32 = 128;

const ENVELOPES: [(&str, Envelope); 5] = [
    ("ipv4", Envelope::Ipv4),
    ("ipv6", Envelope::Ipv6),
    ("srv6", Envelope::Srv6),
    ("srv6-srh", Envelope::Srv6Srh),
    ("srv6-srh-copy", Envelope::Srv6SrhCopy),
];

pub(super) type RegisterValues = Vec<(Register, u128)>;

/// The setting registers, by their names in lower case.
pub(super) fn read_nic_settings(fields: &mut Fields<'_>) -> Result<RegisterValues, Error> {
    let is_settable = |it: &&Register| ![map::ENABLE, map::CYCLES_PER_TICK].contains(it);
    let settings = map::ALL.iter().filter(|it| it.kind == Kind::Setting);
    (settings
        .filter(is_settable)
        .map(|&it| read_register(fields, it, it.name)))
    .collect()
}

/// A QP's operand registers, by their names in lower case and without `QP_`.
pub(super) fn read_qp_operands(fields: &mut Fields<'_>) -> Result<RegisterValues, Error> {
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
            values.push(read_register(fields, register, name)?);
        }
    }
    Ok(values)
}

pub(super) fn read_register(
    fields: &mut Fields<'_>,
    it: Register,
    name: &str,
) -> Result<(Register, u128), Error> {
    let max = u128::MAX >> (128 - it.bits);
    let given = fields.within(&name.to_ascii_lowercase(), 0..=max)?;
    Ok((it, given.unwrap_or(it.reset.into())))
}

pub(super) fn value_of(values: &RegisterValues, register: Register) -> u128 {
    let found = values.iter().find(|(other, _)| *other == register);
    found.map_or(0, |(_, value)| *value)
}
