//! Reads fields, works out expressions, and decides conditions.

use std::cmp::Ordering;
use std::time::Duration;

use mrc_wire::{Entropy, EntropyOrder, Psn, Value};

use super::record::{Body, Packet, Record};
use super::world::World;
use super::{Stop, plan};
use crate::format::condition::{Condition, PsnSet, Relation};
use crate::format::expr::{Expr, Operator};
use crate::format::field::{Derived, Field};
use crate::format::names::{Class, Setting};
use crate::{Path, Queue};

/// The longest message (MRC 6.2.2.2), and so the largest size or offset.
const MAX_SIZE: i128 = 1 << 31;
/// The most PSNs in a set: the widest window.
const MAX_PSNS: usize = 255 * 128;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Datum {
    Number(i128),
    Other(Value),
    /// Its header is not there.
    Absent,
    /// The runner cannot tell, as when it comes from an event that was excused.
    Unknown,
}

impl From<Value> for Datum {
    fn from(value: Value) -> Self {
        value.as_integer().map_or(Self::Other(value), Self::Number)
    }
}

fn datum(number: Option<impl Into<i128>>) -> Datum {
    number.map_or(Datum::Absent, |number| Datum::Number(number.into()))
}

impl World {
    pub fn evaluate(&self, expr: &Expr) -> Datum {
        match expr {
            Expr::Number(number) => Datum::Number(*number),
            Expr::Literal(value) => value.clone().into(),
            Expr::Origin => Datum::Number(self.origin.get().into()),
            Expr::Setting(setting) => self.setting(*setting),
            Expr::Class(class) => Datum::Number(self.dscp(*class).into()),
            Expr::Captured(name, field) => match self.captures.get(name) {
                Some(record) => self.read(*field, record),
                None => Datum::Unknown,
            },
            Expr::Binary(left, operator, right) => {
                combine(self.evaluate(left), *operator, self.evaluate(right))
            }
        }
    }

    /// A value that the script cannot go on without.
    pub fn definite(&self, expr: &Expr) -> Result<Datum, Stop> {
        match self.evaluate(expr) {
            Datum::Unknown => Err(Stop::Inconclusive(
                "it uses an event that never came".into(),
            )),
            Datum::Absent => Err(Stop::Fault(
                "it uses a field that is absent; give a fallback with `??`".into(),
            )),
            known => Ok(known),
        }
    }

    pub fn number(&self, expr: &Expr) -> Result<i128, Stop> {
        match self.definite(expr)? {
            Datum::Number(number) => Ok(number),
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

    pub fn dscp(&self, class: Class) -> u8 {
        let dscp = self.profile.dscp;
        match class {
            Class::NoTrim => dscp.no_trim,
            Class::Trimmable => dscp.trimmable,
            Class::TrimmableRetx => dscp.trimmable_retx,
            Class::Trimmed => dscp.trimmed,
            Class::TrimmedLasthop => dscp.trimmed_lasthop,
            Class::Control => dscp.control,
        }
    }

    fn setting(&self, setting: Setting) -> Datum {
        let (qp, target) = (&self.qp, self.memory.target.region);
        Datum::Number(match setting {
            Setting::ResponseTime => self.profile.response_time.as_nanos() as i128,
            Setting::Timeout => plan::ack_timeout(qp.timeout).as_nanos() as i128,
            Setting::Qpn => self.connection.qpn.into(),
            Setting::Pkey => qp.pkey.into(),
            Setting::Pmtu => qp.pmtu.into(),
            Setting::Evs => qp.ev_count.into(),
            Setting::UdpPort => self.profile.udp_port.into(),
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

    pub fn read(&self, field: Field, record: &Record) -> Datum {
        use Derived::*;
        let derived = match field {
            Field::Derived(derived) => derived,
            Field::Wire(field) => {
                let value = record
                    .packet()
                    .and_then(|it| field.get(&it.layout, &it.bytes));
                return value.map_or(Datum::Absent, Datum::from);
            }
        };
        Datum::Number(match (&record.body, derived) {
            (_, Time) => record.at.as_nanos() as i128,
            (Body::Packet(packet), _) => return self.derive(derived, packet),
            (Body::Completion(done), Queue) => (done.queue == self::Queue::Receive).into(),
            (Body::Completion(done), WrId) => done.wr_id.into(),
            (Body::Completion(done), Status) => done.status.0.into(),
            (Body::Completion(done), ByteLen) => done.byte_len.into(),
            (Body::Completion(done), Immediate) => return datum(done.immediate),
            (Body::Qp(event), Event) => *event as i128,
            (Body::MemoryWrite { address, .. }, Address) => (*address).into(),
            (Body::MemoryWrite { length, .. }, Length) => (*length).into(),
            _ => return Datum::Absent,
        })
    }

    fn derive(&self, field: Derived, packet: &Packet) -> Datum {
        match field {
            Derived::Plane => datum(Some(packet.plane)),
            Derived::Entropy => datum(Some(self.entropy(packet).get())),
            Derived::Dscp | Derived::Ecn => datum(packet.find(&packet.outermost(field.name()))),
            Derived::IcrcOk => datum(Some(packet.icrc_ok())),
            Derived::AckPsn => datum(packet.ack_psn().map(Psn::get)),
            Derived::Ev if self.connection.paths.is_empty() => Datum::Unknown,
            Derived::Ev => {
                let mut paths = self.connection.paths.iter();
                datum(
                    paths
                        .position(|path| follows(packet, path))
                        .map(|ev| ev as u32),
                )
            }
            Derived::EvsUsed => datum(Some(packet.evs_used)),
            Derived::Transmission => datum(Some(packet.transmission)),
            _ => Datum::Absent,
        }
    }

    pub fn entropy_order(&self) -> EntropyOrder {
        match self.profile.port_in_upper_half {
            true => EntropyOrder::PortHigh,
            false => EntropyOrder::PortLow,
        }
    }

    pub fn entropy(&self, packet: &Packet) -> Entropy {
        let (port, label) = packet.port_and_label();
        Entropy::from_parts(port, label.into(), self.entropy_order())
    }

    /// Whether `seen` meets a condition on its value alone. `None` if that cannot be told.
    pub fn meets(&self, field: Field, condition: &Condition, seen: &Datum) -> Option<bool> {
        let compare = |expr| compare(field, seen, &self.evaluate(expr));
        match condition {
            _ if *seen == Datum::Unknown => None,
            Condition::Compare(Relation::EQUAL, expr) if *seen == Datum::Absent => {
                compare(expr).map(|_| self.evaluate(expr) == Datum::Absent)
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
            Condition::Present => Some(*seen != Datum::Absent),
            Condition::Absent => Some(*seen == Datum::Absent),
            Condition::Truthful | Condition::Psns(_) => Some(false),
        }
    }
}

fn combine(left: Datum, operator: Operator, right: Datum) -> Datum {
    use Datum::*;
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

/// `None` if the runner cannot tell, and `Some(None)` if either side is absent.
/// Counters that wrap are compared the short way round.
fn compare(field: Field, seen: &Datum, wanted: &Datum) -> Option<Option<Ordering>> {
    Some(match (seen, wanted, field.modulus()) {
        (_, Datum::Unknown, _) => return None,
        (Datum::Absent, ..) | (_, Datum::Absent, _) => None,
        (Datum::Number(a), Datum::Number(b), None) => Some(a.cmp(b)),
        (Datum::Number(a), Datum::Number(b), Some(modulus)) => {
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

fn follows(packet: &Packet, path: &Path) -> bool {
    let (port, label) = packet.port_and_label();
    (packet.plane, port) == (path.plane, path.udp_sport)
        && (label == path.flow_label || packet.value("ipv4.src").is_some())
        && packet.value("outer.dst") == path.outer_dst.map(Value::Ipv6)
        && packet.value("srh.segments") == path.segment.map(|it| Value::Segments(vec![it]))
}
