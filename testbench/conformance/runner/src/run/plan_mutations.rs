//! For a check that has just held, plans the mutations of the device's output that should make it
//! fail.

use std::time::Duration;

use mrc_wire::{
    Aeth, Bth, CcState, Eeth, Entropy, Erth, Eth, Headers, Ip, Ipv6, Mac, NackReason, Neth, Opcode,
    Peth, Qpn, Seth, Syndrome, Transport, Udp, Value, WriteHeaders,
};

use super::evaluate::FieldValue;
use super::mutation::{Mutation, MutationKind};
use super::record::{EventBody, Packet, TimedEvent};
use super::session::Session;
use super::state::RunState;
use crate::format::condition::Condition;
use crate::format::field::{Derived, Field, Subject};
use crate::format::step::{Check, Expectation};
use crate::{Completion, Event, Observation, Path, QpEvent, Queue, Status};

/// How many wrong values are tried for one check. Some make the frame another kind of frame.
const WRONG_VALUES: usize = 3;
/// The most copies of an added write, for a check on `transmission` or `inflight`.
const MAX_COPIES: i128 = 4096;

impl Session<'_> {
    /// Drops `record`, and all events of its kind that come after it.
    pub(super) fn plan_loss(&self, record: &TimedEvent) -> Vec<Mutation> {
        let subject = record.subject();
        let keep = move |event: Event| {
            (EventBody::of(event.clone()).subject() != subject).then_some(event)
        };
        vec![Mutation {
            call: record.call,
            kind: MutationKind::Filter(Box::new(keep)),
        }]
    }

    /// Gives the checked field of `record` values that the check should refuse.
    pub(super) fn plan_change(&self, check: &Check, record: &TimedEvent) -> Vec<Mutation> {
        let (state, field, condition) = (&self.state, check.field, &check.condition);
        if field == Field::Derived(Derived::EvsUsed) {
            return state.plan_one_path().into_iter().collect();
        }
        let change = |value: i128| {
            if field == Field::Derived(Derived::Inflight) {
                let write = record.packet()?;
                let copies = copies_for(value - i128::from(write.inflight), write)?;
                let events = vec![record.body.clone().into_event()?; copies as usize];
                return Some(Mutation {
                    call: record.call,
                    kind: MutationKind::Add(events),
                });
            }
            let (mut at, mut body) = (record.at, record.body.clone());
            match field {
                Field::Derived(Derived::Time) => at = Duration::from_nanos(value.try_into().ok()?),
                _ => state.overwrite(&mut body, field, value)?,
            }
            let (at, event) = (self.start + at, body.into_event()?);
            Some(Mutation {
                call: record.call,
                kind: MutationKind::Replace(Observation { at, event }),
            })
        };
        let values = match (state.read(field, record), condition) {
            (FieldValue::Number(bits), Condition::Truthful | Condition::Psns(_)) => {
                vec![(!(bits as u64)).into()]
            }
            (FieldValue::Number(seen), _) => state.values(field, condition, seen, false),
            _ => vec![0],
        };
        let changes = values.into_iter().filter_map(change);
        changes.take(WRONG_VALUES).collect()
    }

    /// Adds an event of the kind that `watch` forbids, at the next call of `Device::advance`.
    pub(super) fn plan_addition(&self, expectation: &Expectation) -> Option<Mutation> {
        let (mut body, mut copies) = (self.state.sample_event(expectation.subject)?, 1);
        for (field, condition) in &expectation.matches {
            let value = *self.state.values(*field, condition, 0, true).first()?;
            match field {
                Field::Derived(Derived::Transmission) => copies = value.clamp(1, MAX_COPIES),
                Field::Derived(Derived::Inflight) => match &body {
                    EventBody::Packet(write) => copies = copies_for(value, write)?,
                    _ => return None,
                },
                _ => self.state.overwrite(&mut body, *field, value)?,
            }
        }
        Some(Mutation {
            call: self.calls + 1,
            kind: MutationKind::Add(vec![body.into_event()?; copies as usize]),
        })
    }

    /// Corrupts a byte of memory that the check should look at.
    pub(super) fn plan_memory_corruption(&self, check: &Check) -> Option<Mutation> {
        let state = &self.state;
        let address = match &check.condition {
            Condition::Psns(set) => state.psns(set).ok()?.into_iter().find_map(|psn| {
                let (message, mut bytes, _) = state.peer_packet(psn).ok()?;
                Some(state.memory.buffer(message.region).region.address + bytes.next_back()? as u64)
            })?,
            _ => state.memory.source.region.address,
        };
        Some(Mutation {
            call: self.calls,
            kind: MutationKind::CorruptMemory(address),
        })
    }
}

impl RunState {
    /// Values of `field`, near `seen` or near a bound, for which `condition` gives `holds`.
    fn values(&self, field: Field, condition: &Condition, seen: i128, holds: bool) -> Vec<i128> {
        let mut anchors = Vec::new();
        self.bounds(condition, &mut anchors);
        anchors.push(seen);
        let near = anchors.into_iter().flat_map(|it| [it, it + 1, it - 1]);
        let wrapped = near.map(|it| field.modulus().map_or(it, |modulus| it.rem_euclid(modulus)));
        let suits = |value: &i128| {
            field.range().contains(value)
                && self.meets(field, condition, &FieldValue::Number(*value)) == Some(holds)
        };
        let mut values: Vec<i128> = wrapped.filter(suits).collect();
        // No EV has this number, so it stands for "none of them".
        if field == Field::Derived(Derived::Ev) && !holds {
            values.push(self.qp.ev_count.into());
        }
        values
    }

    fn bounds(&self, condition: &Condition, bounds: &mut Vec<i128>) {
        let number = |expr| self.number(expr).ok();
        match condition {
            Condition::Compare(_, expr) => bounds.extend(number(expr)),
            Condition::Between(low, high) => {
                bounds.extend([low, high].map(number).iter().flatten())
            }
            Condition::AnyOf(choices) => choices.iter().for_each(|it| self.bounds(it, bounds)),
            _ => {}
        }
    }

    /// Makes `field` read as `value`. An address or a payload has its last bit flipped instead.
    fn overwrite(&self, body: &mut EventBody, field: Field, value: i128) -> Option<()> {
        use Derived::{Address, ByteLen, Immediate, Length, WrId};
        match (body, field) {
            (EventBody::Packet(packet), _) => return self.overwrite_packet(packet, field, value),
            (_, Field::Wire(_)) => return None,
            (EventBody::Completion(done), Field::Derived(field)) => match field {
                Derived::Queue => done.queue = [Queue::Send, Queue::Receive][value as usize],
                Derived::Status => done.status = Status(value as u8),
                WrId => done.wr_id = value as u64,
                ByteLen => done.byte_len = value as u32,
                Immediate => done.immediate = Some(value as u32),
                _ => return None,
            },
            (EventBody::Qp(event), _) => {
                let events = [
                    QpEvent::Fatal,
                    QpEvent::InvalidRequest,
                    QpEvent::AccessError,
                ];
                *event = events.into_iter().find(|it| *it as i128 == value)?;
            }
            (EventBody::MemoryWrite { address, .. }, Field::Derived(Address)) => {
                *address = value as u64
            }
            (EventBody::MemoryWrite { length, .. }, Field::Derived(Length)) => {
                *length = value as u32
            }
            _ => return None,
        }
        Some(())
    }

    fn overwrite_packet(&self, packet: &mut Packet, field: Field, value: i128) -> Option<()> {
        match field {
            Field::Wire(_) if field.name() == "payload.len" => {
                set(packet, "bth.pad", (packet.word("bth.pad") ^ 1).into())?;
            }
            Field::Wire(wire) if packet.find(wire.name()).is_none() => {
                packet.bytes[wire.range(&packet.layout)?.next_back()?] ^= 1;
            }
            Field::Wire(wire) => set(packet, wire.name(), value)?,
            Field::Derived(Derived::Plane) => packet.plane = value as u8,
            Field::Derived(Derived::Dscp | Derived::Ecn) => {
                set(packet, &packet.outermost(field.name()), value)?;
            }
            Field::Derived(Derived::AckPsn) => {
                let offset = mrc_wire::Psn::new(value as u32).offset_from(packet.cack());
                set(packet, "seth.ack_psn_offset", offset.into())?;
            }
            Field::Derived(Derived::Entropy) => {
                let (entropy, order) = (Entropy::new(value as u32), self.entropy_order());
                set(packet, "udp.sport", entropy.port(order).into())?;
                _ = set(packet, "ipv6.flow_label", entropy.flow_label(order).into());
            }
            Field::Derived(Derived::Ev) => match self.connection.paths.get(value as usize) {
                Some(path) => reroute(packet, path),
                None => set(packet, "udp.sport", 0)?,
            },
            Field::Derived(Derived::IcrcOk) => {
                packet.bytes[packet.layout.end() - 1] ^= u8::from(value == 0);
                return Some(());
            }
            Field::Derived(_) => return None,
        }
        refresh_checksums(packet);
        Some(())
    }

    /// Sends every write by the QP's first EV.
    fn plan_one_path(&self) -> Option<Mutation> {
        let path = *self.connection.paths.first()?;
        let filter = move |event: Event| match EventBody::of(event.clone()) {
            EventBody::Packet(mut write) if write.subject() == Subject::Write => {
                reroute(&mut write, &path);
                refresh_checksums(&mut write);
                EventBody::Packet(write).into_event()
            }
            _ => Some(event),
        };
        Some(Mutation {
            call: 1,
            kind: MutationKind::Filter(Box::new(filter)),
        })
    }

    /// An arbitrary event of this kind.
    fn sample_event(&self, subject: Subject) -> Option<EventBody> {
        let ack = |syndrome| (Opcode::ACK, Transport::Ack(Aeth::new(syndrome, 0)));
        let (opcode, transport) = match subject {
            Subject::Write => (
                Opcode::WRITE_ONLY,
                Transport::Write(WriteHeaders::default()),
            ),
            Subject::Ack | Subject::Frame => ack(Syndrome::ACK),
            Subject::Nak => ack(Syndrome::NAK_INVALID_REQUEST),
            Subject::Sack => (
                Opcode::SACK,
                Transport::Sack(Seth::default(), CcState::default()),
            ),
            Subject::Nack => (
                Opcode::NACK,
                Transport::Nack(Neth::new(NackReason::TRIMMED, self.origin)),
            ),
            Subject::Probe => (Opcode::PROBE, Transport::Probe(Peth::default())),
            Subject::EndpointRequest => (
                Opcode::ENDPOINT_REQUEST,
                Transport::EndpointRequest(Erth::default()),
            ),
            Subject::EndpointResponse => (
                Opcode::ENDPOINT_RESPONSE,
                Transport::EndpointResponse(Eeth::default()),
            ),
            Subject::Completion => return Some(EventBody::Completion(SOME_COMPLETION)),
            Subject::QpEvent => return Some(EventBody::Qp(QpEvent::Fatal)),
            Subject::MemoryWrite => {
                let address = self.memory.target.region.address;
                return Some(EventBody::MemoryWrite { address, length: 1 });
            }
            Subject::Memory => return None,
        };
        let headers = Headers {
            eth: Eth::new(Mac::new(1), Mac::new(2)),
            srv6: None,
            ip: Ip::V6(Ipv6::new(self.qp.local.ipv6, self.qp.peer.ipv6)),
            udp: Udp::new(0xC000, self.profile.udp_port()),
            bth: Bth::new(opcode, Qpn::new(self.qp.peer.qpn), self.origin),
            transport,
        };
        let mut bytes = Vec::new();
        headers.builder().write_vec(&mut bytes).ok()?;
        Some(EventBody::of(Event::Frame { plane: 0, bytes }))
    }
}

/// How many copies of `write` put more than `bytes` in flight. `None` if `bytes` is not a rise.
fn copies_for(bytes: i128, write: &Packet) -> Option<i128> {
    (bytes > 0).then(|| (bytes / i128::from(write.nominal_size()) + 1).min(MAX_COPIES))
}

const SOME_COMPLETION: Completion = Completion {
    queue: Queue::Send,
    wr_id: 0,
    status: Status(0),
    byte_len: 0,
    immediate: None,
};

fn set(packet: &mut Packet, name: &str, number: i128) -> Option<()> {
    let value = u64::try_from(number).map_or(Value::Signed(number as i64), Value::Unsigned);
    put(packet, name, &value)
}

fn put(packet: &mut Packet, name: &str, value: &Value) -> Option<()> {
    let field = mrc_wire::Field::named(name)?;
    field.set(&packet.layout, &mut packet.bytes, value).ok()
}

/// Moves a packet to another EV, in each header that it has.
fn reroute(packet: &mut Packet, path: &Path) {
    packet.plane = path.plane;
    _ = set(packet, "udp.sport", path.udp_sport.into());
    _ = set(packet, "ipv6.flow_label", path.flow_label.into());
    _ = (path.outer_dst).and_then(|it| put(packet, "outer.dst", &Value::Ipv6(it)));
    _ = (path.segment).and_then(|it| put(packet, "srh.segments", &Value::Segments(vec![it])));
}

/// Recomputes the checksums, so that only the changed field is wrong.
fn refresh_checksums(packet: &mut Packet) {
    packet.layout.refresh_ipv4_checksum(&mut packet.bytes);
    packet.layout.refresh_icrc(&mut packet.bytes);
}
