//! Reads fields, works out expressions, and decides conditions.

use std::cmp::Ordering;
use std::time::Duration;

use mrc_wire::{Entropy, EntropyOrder, Psn, Value};

use super::qp_setup;
use super::record::{EventBody, Packet, TimedEvent};
use super::state::RunState;
use super::stop::Stop;
use crate::format::condition::{Condition, PsnSet, Relation};
use crate::format::expr::{Expr, Operator};
use crate::format::field::{Derived, Field};
use crate::format::names::{DscpClass, Setting};
use crate::{Path, Queue};

/// The longest message (MRC 6.2.2.2), and so the largest size or offset.
const MAX_SIZE: i128 = 1 << 31;
/// The greatest `count`: twice the widest window, rounded up.
const MAX_COUNT: i128 = 1 << 16;
/// The most PSNs in a set: the widest window.
const MAX_PSNS: usize = 255 * 128;

/// The value of a field or expression in a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum FieldValue {
    Number(i128),
    Other(Value),
    /// The field's header is not there.
    Absent,
    /// The runner cannot tell, as when the value is of an optional event that never came.
    Unknown,
}

impl From<Value> for FieldValue {
    fn from(value: Value) -> Self {
        value.as_integer().map_or(Self::Other(value), Self::Number)
    }
}

fn field_value(number: Option<impl Into<i128>>) -> FieldValue {
    number.map_or(FieldValue::Absent, |number| {
        FieldValue::Number(number.into())
    })
}

impl RunState {
    pub fn evaluate(&self, expr: &Expr) -> FieldValue {
        match expr {
            Expr::Number(number) => FieldValue::Number(*number),
            Expr::Literal(value) => value.clone().into(),
            Expr::Origin => FieldValue::Number(self.origin.get().into()),
            Expr::Setting(setting) => self.setting(*setting),
            Expr::DscpClass(class) => FieldValue::Number(self.dscp(*class).into()),
            Expr::Captured(name, field) => match self.captures.get(name) {
                Some(record) => self.read(*field, record),
                None => FieldValue::Unknown,
            },
            Expr::Binary(left, operator, right) => {
                combine(self.evaluate(left), *operator, self.evaluate(right))
            }
        }
    }

    /// Evaluates `expr`, and stops the script if the value is absent or unknown.
    pub fn evaluate_or_stop(&self, expr: &Expr) -> Result<FieldValue, Stop> {
        match self.evaluate(expr) {
            FieldValue::Unknown => Err(Stop::Inconclusive(
                "it uses an event that never came".into(),
            )),
            FieldValue::Absent => Err(Stop::Fault(
                "it uses a field that is absent; give a fallback with `??`".into(),
            )),
            known => Ok(known),
        }
    }

    pub fn number(&self, expr: &Expr) -> Result<i128, Stop> {
        match self.evaluate_or_stop(expr)? {
            FieldValue::Number(number) => Ok(number),
            _ => Err(Stop::Fault("it needs a number".into())),
        }
    }

    pub fn size(&self, key: &str, expr: &Expr) -> Result<usize, Stop> {
        match self.number(expr)? {
            size @ 0..=MAX_SIZE => Ok(size as usize),
            size => Err(Stop::Fault(format!(
                "`{key}` takes 0 to {MAX_SIZE}, not {size}"
            ))),
        }
    }

    /// How often a table with this `count` is repeated.
    pub fn count(&self, count: Option<&Expr>) -> Result<u32, Stop> {
        match count.map_or(Ok(1), |it| self.number(it))? {
            count @ 1..=MAX_COUNT => Ok(count as u32),
            count => Err(Stop::Fault(format!(
                "`count` takes 1 to {MAX_COUNT}, not {count}"
            ))),
        }
    }

    pub fn duration(&self, expr: &Expr) -> Result<Duration, Stop> {
        match self.number(expr)? {
            ns @ 0.. => Ok(Duration::from_nanos(ns.try_into().unwrap_or(u64::MAX))),
            ns => Err(Stop::Fault(format!("a length of time cannot be {ns}ns"))),
        }
    }

    pub fn psns(&self, set: &PsnSet) -> Result<Vec<Psn>, Stop> {
        let mut psns = Vec::new();
        for (low, high) in set {
            let low = Psn::new(self.number(low)? as u32);
            let count = Psn::new(self.number(high)? as u32).since(low) + 1;
            if psns.len() + count as usize > MAX_PSNS {
                let cause = format!("a set of PSNs must run upward, and hold {MAX_PSNS} at most");
                return Err(Stop::Fault(cause));
            }
            psns.extend((0..count).map(|step| low + step));
        }
        Ok(psns)
    }

    pub fn dscp(&self, class: DscpClass) -> u8 {
        let dscp = self.profile.code_points();
        match class {
            DscpClass::NoTrim => dscp.no_trim,
            DscpClass::Trimmable => dscp.trimmable,
            DscpClass::TrimmableRetx => dscp.trimmable_retx,
            DscpClass::Trimmed => dscp.trimmed,
            DscpClass::TrimmedLasthop => dscp.trimmed_lasthop,
            DscpClass::Control => dscp.control,
        }
    }

    fn setting(&self, setting: Setting) -> FieldValue {
        let (qp, target) = (&self.qp, self.memory.target.region);
        FieldValue::Number(match setting {
            Setting::ResponseTime => self.profile.vector_response_time().as_nanos() as i128,
            Setting::Timeout => qp_setup::ack_timeout(qp.timeout).as_nanos() as i128,
            Setting::BaseRtt => qp_setup::base_rtt(&self.profile).as_nanos() as i128,
            Setting::Index => self.index.into(),
            Setting::Window => 128 * i128::from(qp.mpr),
            Setting::Qpn => self.connection.qpn.into(),
            Setting::Pkey => qp.pkey.into(),
            Setting::Pmtu => qp.pmtu.into(),
            Setting::Evs => qp.ev_count.into(),
            Setting::UdpPort => self.profile.udp_port().into(),
            Setting::FirstMsn => qp.first_msn.into(),
            Setting::FirstRqmsn => qp.first_rqmsn.into(),
            Setting::AllPlanes => self.profile.port_mask(self.profile.planes).into(),
            Setting::FirstPlane => self.profile.port_mask(1).into(),
            Setting::PeerQpn => qp.peer.qpn.into(),
            Setting::QpId => (self.connection.qpn as u16).into(),
            Setting::PeerId => (qp.peer.qpn as u16).into(),
            Setting::TargetAddress => target.address.into(),
            Setting::TargetLength => target.length.into(),
            Setting::UnknownKey => self.memory.unknown_key().into(),
            Setting::Ipv4 => return Value::Ipv4(qp.local.ipv4).into(),
            Setting::Ipv6 => return Value::Ipv6(qp.local.ipv6).into(),
            Setting::PeerIpv4 => return Value::Ipv4(qp.peer.ipv4).into(),
            Setting::PeerIpv6 => return Value::Ipv6(qp.peer.ipv6).into(),
        })
    }

    pub fn read(&self, field: Field, record: &TimedEvent) -> FieldValue {
        use Derived::*;
        let derived = match field {
            Field::Derived(derived) => derived,
            Field::Wire(field) => {
                let value = record
                    .packet()
                    .and_then(|it| field.get(&it.layout, &it.bytes));
                return value.map_or(FieldValue::Absent, FieldValue::from);
            }
        };
        FieldValue::Number(match (&record.body, derived) {
            (_, Time) => record.at.as_nanos() as i128,
            (EventBody::Packet(packet), _) => return self.derive(derived, packet),
            (EventBody::Completion(done), Queue) => (done.queue == self::Queue::Receive).into(),
            (EventBody::Completion(done), WrId) => done.wr_id.into(),
            (EventBody::Completion(done), Status) => done.status.0.into(),
            (EventBody::Completion(done), ByteLen) => done.byte_len.into(),
            (EventBody::Completion(done), Immediate) => return field_value(done.immediate),
            (EventBody::Qp(event), Event) => *event as i128,
            (EventBody::MemoryWrite { address, .. }, Address) => (*address).into(),
            (EventBody::MemoryWrite { length, .. }, Length) => (*length).into(),
            _ => return FieldValue::Absent,
        })
    }

    fn derive(&self, field: Derived, packet: &Packet) -> FieldValue {
        match field {
            Derived::Plane => field_value(Some(packet.plane)),
            Derived::Entropy => field_value(Some(self.entropy(packet).get())),
            Derived::Dscp | Derived::Ecn => {
                field_value(packet.find(&packet.outermost(field.name())))
            }
            Derived::IcrcOk => field_value(Some(packet.icrc_ok())),
            Derived::AckPsn => field_value(packet.ack_psn().map(Psn::get)),
            Derived::Ev if self.connection.paths.is_empty() => FieldValue::Unknown,
            Derived::Ev => {
                let (mut paths, port) = (self.connection.paths.iter(), packet.port_and_label().0);
                field_value(
                    paths
                        .position(|path| path.udp_sport == port && is_on_path(packet, path))
                        .map(|ev| ev as u32),
                )
            }
            Derived::EvsUsed => field_value(Some(packet.evs_used)),
            Derived::Inflight => field_value(Some(packet.inflight)),
            Derived::Transmission => field_value(Some(packet.transmission)),
            _ => FieldValue::Absent,
        }
    }

    pub fn entropy_order(&self) -> EntropyOrder {
        self.profile.entropy_order()
    }

    pub fn entropy(&self, packet: &Packet) -> Entropy {
        let (port, label) = packet.port_and_label();
        Entropy::from_parts(port, label.into(), self.entropy_order())
    }

    /// Whether `seen` meets a condition on its value alone. `None` if that cannot be told.
    pub fn meets(&self, field: Field, condition: &Condition, seen: &FieldValue) -> Option<bool> {
        let compare = |expr| compare(field, seen, &self.evaluate(expr));
        match condition {
            _ if *seen == FieldValue::Unknown => None,
            Condition::Compare(Relation::EQUAL, expr) if *seen == FieldValue::Absent => {
                compare(expr).map(|_| self.evaluate(expr) == FieldValue::Absent)
            }
            Condition::Compare(relation, expr) => {
                Some(compare(expr)?.is_some_and(|order| relation.admits(order)))
            }
            Condition::Between(low, high) => {
                let orders = compare(low)?.zip(compare(high)?);
                Some(orders.is_some_and(|(low, high)| low.is_ge() && high.is_le()))
            }
            Condition::AnyOf(choices) => {
                let answers = || choices.iter().map(|choice| self.meets(field, choice, seen));
                let any = answers().any(|answer| answer == Some(true));
                (any || answers().all(|answer| answer.is_some())).then_some(any)
            }
            Condition::Present => Some(*seen != FieldValue::Absent),
            Condition::Absent => Some(*seen == FieldValue::Absent),
            Condition::Truthful | Condition::Psns(_) => Some(false),
        }
    }
}

fn combine(left: FieldValue, operator: Operator, right: FieldValue) -> FieldValue {
    use FieldValue::*;
    match (left, operator, right) {
        (Absent, Operator::Otherwise, right) => right,
        (left, Operator::Otherwise, _) => left,
        (Number(a), Operator::Add, Number(b)) => Number(a.saturating_add(b)),
        (Number(a), Operator::Subtract, Number(b)) => Number(a.saturating_sub(b)),
        (Number(a), Operator::Multiply, Number(b)) => Number(a.saturating_mul(b)),
        (Number(a), Operator::Divide, Number(b)) => Number(a / b),
        (Unknown, ..) | (.., Unknown) => Unknown,
        _ => Absent,
    }
}

/// Compares two values of `field`, in serial number arithmetic if it wraps. `None` if the runner
/// cannot tell, and `Some(None)` if either side is absent.
fn compare(field: Field, seen: &FieldValue, wanted: &FieldValue) -> Option<Option<Ordering>> {
    Some(match (seen, wanted, field.modulus()) {
        (_, FieldValue::Unknown, _) => return None,
        (FieldValue::Absent, ..) | (_, FieldValue::Absent, _) => None,
        (FieldValue::Number(a), FieldValue::Number(b), None) => Some(a.cmp(b)),
        (FieldValue::Number(a), FieldValue::Number(b), Some(modulus)) => {
            Some(match a.wrapping_sub(*b).rem_euclid(modulus) {
                0 => Ordering::Equal,
                ahead if ahead < modulus / 2 => Ordering::Greater,
                _ => Ordering::Less,
            })
        }
        // The reader lets addresses and bytes be compared for equality only.
        (a, b, _) => Some(if a == b {
            Ordering::Equal
        } else {
            Ordering::Less
        }),
    })
}

fn is_on_path(packet: &Packet, path: &Path) -> bool {
    let (port, label) = packet.port_and_label();
    // An SRH that is not reduced also lists the first container, as its last entry (RFC 8754).
    let unreduced = Vec::from_iter(path.segment.into_iter().chain(path.outer_dst));
    let has_its_segments = match packet.value("srh.segments") {
        Some(Value::Segments(list)) => path
            .segment
            .is_some_and(|it| list == [it] || list == unreduced),
        _ => path.segment.is_none(),
    };
    (packet.plane, port) == (path.plane, path.udp_sport)
        && (label == path.flow_label || packet.value("ipv4.src").is_some())
        && packet.value("outer.dst") == path.outer_dst.map(Value::Ipv6)
        && has_its_segments
}
