//! Applies an `inject` step's field values, corruption and trimming to the legal frame that it
//! starts from.

use mrc_wire::{Eth, Header, Ipv6, Part, Psn, Value};

use super::evaluate::FieldValue;
use super::record::Packet;
use super::state::RunState;
use super::stop::Stop;
use crate::format::expr::Expr;
use crate::format::field::{Derived, Field};
use crate::format::step::Inject;

/// The shortest Ethernet frame, without its FCS.
const MIN_FRAME_BYTES: usize = 60;

/// The fields that a step sets, with their values worked out.
pub(super) struct Overrides(Vec<(Field, Value)>);

impl Overrides {
    pub fn new(state: &RunState, fields: &[(Field, Expr)]) -> Result<Self, Stop> {
        let value = |(field, expr): &(Field, Expr)| {
            let number = match state.evaluate_or_stop(expr)? {
                FieldValue::Other(value) => return Ok((*field, value)),
                _ => state.number(expr)?,
            };
            let number = field
                .modulus()
                .map_or(number, |modulus| number.rem_euclid(modulus));
            match u64::try_from(number) {
                _ if !field.range().contains(&number) => Err(Stop::Fault(format!(
                    "{number} does not fit in `{}`",
                    field.name()
                ))),
                Ok(unsigned) => Ok((*field, Value::Unsigned(unsigned))),
                Err(_) => Ok((*field, Value::Signed(number as i64))),
            }
        };
        fields.iter().map(value).collect::<Result<_, _>>().map(Self)
    }

    pub fn has_any(&self, prefix: &str) -> bool {
        self.0
            .iter()
            .any(|(field, _)| field.name().starts_with(prefix))
    }

    pub fn value(&self, name: &str) -> Option<&Value> {
        let found = self.0.iter().find(|(field, _)| field.name() == name);
        found.map(|(_, value)| value)
    }

    pub fn number(&self, name: &str) -> Option<i128> {
        self.value(name)?.as_integer()
    }

    /// The low 32 bits, in two's complement.
    pub fn word(&self, name: &str) -> Option<u32> {
        self.number(name).map(|number| number as u32)
    }

    pub fn psn(&self, name: &str) -> Option<Psn> {
        self.word(name).map(Psn::new)
    }

    /// Writes the values into the headers. The builder has already used all the others.
    fn apply(&self, packet: &mut Packet) -> Result<(), Stop> {
        self.0.iter().try_for_each(|(field, value)| match field {
            Field::Wire(field) if field.part() != Part::Payload => set(packet, field.name(), value),
            Field::Derived(field @ (Derived::Dscp | Derived::Ecn)) => {
                set(packet, &packet.outermost(field.name()), value)
            }
            _ => Ok(()),
        })
    }
}

impl RunState {
    pub fn apply_overrides(
        &self,
        inject: &Inject,
        overrides: &Overrides,
        mut packet: Packet,
    ) -> Result<(Packet, Vec<u8>), Stop> {
        let layout = packet.layout;
        overrides.apply(&mut packet)?;
        if !overrides.has_any("icrc.") {
            layout.refresh_icrc(&mut packet.bytes);
        }
        if overrides.word("icrc_ok") == Some(0) {
            packet.bytes[layout.end() - 1] ^= 1;
        }
        let in_flight = Overrides::new(self, &inject.in_flight)?;
        in_flight.apply(&mut packet)?;
        let keeps_checksum =
            overrides.has_any("ipv4.checksum") || in_flight.has_any("ipv4.checksum");
        let refresh_checksums = |bytes: &mut [u8]| {
            if !keeps_checksum {
                layout.refresh_ipv4_checksum(bytes);
            }
        };
        refresh_checksums(&mut packet.bytes);
        let mut sent = match &inject.trim_to {
            Some(length) => trimmed(&packet, self.size("trim_to", length)?)?,
            None => packet.bytes.clone(),
        };
        refresh_checksums(&mut sent);
        sent.resize(sent.len().max(MIN_FRAME_BYTES), 0);
        Ok((packet, sent))
    }
}

/// Cuts a frame as a switch does: it corrects the outermost IP length, and no other (TRIM-3).
fn trimmed(packet: &Packet, udp_bytes: usize) -> Result<Vec<u8>, Stop> {
    let (layout, end) = (packet.layout, packet.layout.udp() + udp_bytes);
    if end > layout.end() {
        let has = layout.end() - layout.udp();
        return Err(Stop::Fault(format!(
            "a packet of {has} bytes cannot be trimmed to {udp_bytes}"
        )));
    }
    let (member, uncounted) = match layout.range(Part::Ipv4) {
        Some(_) => ("total_len", Eth::LEN),
        None => ("payload_len", Eth::LEN + Ipv6::LEN),
    };
    let mut stub = Packet::new(packet.plane, packet.bytes.clone(), layout);
    set(
        &mut stub,
        &packet.outermost(member),
        &Value::Unsigned((end - uncounted) as u64),
    )?;
    stub.bytes.truncate(end);
    Ok(stub.bytes)
}

fn set(packet: &mut Packet, name: &str, value: &Value) -> Result<(), Stop> {
    let field = mrc_wire::Field::named(name);
    let field = field.ok_or_else(|| Stop::Fault(format!("no frame has a field `{name}`")))?;
    let result = field.set(&packet.layout, &mut packet.bytes, value);
    result.map_err(|error| Stop::Fault(error.to_string()))
}
