//! Turns a test on a named field into a place, a mask and ranges of values.
//!
//! A range wraps at the field's width, so one form states `=`, `!=`, each order, and the short
//! way round a counter.

use std::cmp::Ordering;

use mrc_vectors::outline::{self, Condition, Obstacle, Operand};
use mrc_wire::{Field, Part, Psn, Value};

use super::script::{Bytes, Code, Demand, Place, Test, Wide, bits};
use super::unsupported;

/// The stretches of a frame, numbered from 0.
const PARTS: &str = "eth outer srh segments ipv4 ipv6 udp bth meth tseth reth immdt aeth seth \
    cc_state neth peth erth eeth payload";
/// The values that a testbench works out, numbered from [`FIRST_DERIVED`].
const DERIVED: &str = "time plane entropy dscp ecn icrc_ok ack_psn ev evs_used transmission \
    payload.len queue wr_id status byte_len immediate event address length placed changed_bytes";
const FIRST_DERIVED: u8 = 0x20;

pub(super) fn test(test: &outline::Test) -> Result<Test, Obstacle> {
    let Some(place) = place(test) else {
        return unsupported(format_args!("the field `{}`", test.field));
    };
    let top = place.mask.0 >> place.mask.0.trailing_zeros().min(127);
    let demands = test.any_of.iter().map(|it| demand(test, top, it));
    match demands.collect() {
        Some(any_of) => Ok(Test {
            field: test.field,
            place,
            any_of,
        }),
        None => unsupported(format_args!("this condition on `{}`", test.field)),
    }
}

fn place(test: &outline::Test) -> Option<Place> {
    let at = |source, offset, size, mask| Place {
        source,
        offset,
        size,
        mask: Wide(mask),
    };
    if let Some(source) = Code::among(DERIVED, FIRST_DERIVED, test.field) {
        return Some(at(source, 0, 0, test.range.end().cast_unsigned()));
    }
    let field = Field::named(test.field)?;
    let source = |name| Code::among(PARTS, 0, name);
    match field.part() {
        Part::Segments => Some(at(source("segments")?, 0, 0, 0)),
        Part::Payload => Some(at(source("payload")?, 0, 0, 0)),
        part => {
            let (first, width) = (field.bit_offset()?, field.width()?);
            let end = (first + width).div_ceil(8);
            let mask = (u128::MAX >> (128 - width)) << (end * 8 - first - width);
            Some(at(source(part.name())?, first / 8, end - first / 8, mask))
        }
    }
}

/// `top` is the field with all its bits set, or 0 for a run of bytes.
fn demand(test: &outline::Test, top: u128, condition: &Condition) -> Option<Demand> {
    Some(match condition {
        Condition::Present => Demand::Present,
        Condition::Absent => Demand::Absent,
        Condition::Truthful if test.field == "payload.hex" => Demand::PostedPayload,
        Condition::Truthful if test.field == "seth.sack_bitmap" => Demand::TruthfulBitmap,
        Condition::Psns(psns) if test.field == "seth.sack_bitmap" => bitmap(psns)?,
        Condition::Holds(address, bytes) => Demand::Stored {
            address: (*address).into(),
            hex: Bytes(bytes.clone()),
        },
        Condition::Compare([Ordering::Equal], operand) if top == 0 => same_bytes(test, operand)?,
        Condition::Compare(orders, operand) if top != 0 => compare(test, top, orders, operand)?,
        Condition::Between(low, high) if top != 0 => {
            let ((base, low), (other, high)) = (split(test, low)?, split(test, high)?);
            (base == other).then_some(())?;
            interval(test, top, base, low, high)?
        }
        _ => return None,
    })
}

fn same_bytes(test: &outline::Test, operand: &Operand) -> Option<Demand> {
    let bytes = match operand {
        Operand::Other(Value::Bytes(bytes)) => bytes.clone(),
        Operand::Other(Value::Segments(list)) => list.iter().flat_map(|it| it.octets()).collect(),
        _ => {
            return split(test, operand)?
                .0
                .map(|base| Demand::SameBytes { base });
        }
    };
    Some(Demand::Bytes { hex: Bytes(bytes) })
}

fn bitmap(psns: &[u32]) -> Option<Demand> {
    let any = Psn::new(psns.first().copied().unwrap_or_default());
    let psns = || psns.iter().map(|&psn| Psn::new(psn));
    let first = psns().min_by_key(|psn| psn.offset_from(any)).unwrap_or(any);
    let add = |bits: u64, psn: Psn| Some(bits | 1u64.checked_shl(psn.since(first))?);
    Some(Demand::Bitmap {
        first_psn: first.get(),
        bits: psns().try_fold(0, add)?.into(),
    })
}

/// The capture that an operand counts from, if any, and its number.
fn split(test: &outline::Test, operand: &Operand) -> Option<(Option<String>, i128)> {
    match operand {
        Operand::Number(number) => Some((None, *number)),
        Operand::Other(value) => Some((None, bits(value)?.cast_signed())),
        Operand::Captured(name, field, more) => {
            (*field == test.field).then(|| (Some(name.clone()), *more))
        }
    }
}

fn compare(
    test: &outline::Test,
    top: u128,
    orders: &[Ordering],
    operand: &Operand,
) -> Option<Demand> {
    let (base, value) = split(test, operand)?;
    let admits = |order| orders.contains(&order);
    let (less, greater) = (admits(Ordering::Less), admits(Ordering::Greater));
    if less == greater {
        let fits = matches!(operand, Operand::Number(_)).then(|| test.range.contains(&value));
        if fits == Some(false) && !test.wraps {
            return less.then_some(Demand::Present);
        }
        let step = i128::from(less);
        return Some(range(
            top,
            base,
            value.wrapping_add(step),
            value.wrapping_sub(step),
        ));
    }
    let strict = i128::from(!admits(Ordering::Equal));
    let (least, most) = match is_circular(test, &base) {
        true => (
            value.checked_sub(half(top))?,
            value.checked_add(half(top) - 1)?,
        ),
        false => (*test.range.start(), *test.range.end()),
    };
    match less {
        true => interval(test, top, base, least, value.checked_sub(strict)?),
        false => interval(test, top, base, value.checked_add(strict)?, most),
    }
}

/// The values from `low` up to `high`. `None` if there are none, or no range states just those.
fn interval(
    test: &outline::Test,
    top: u128,
    base: Option<String>,
    low: i128,
    high: i128,
) -> Option<Demand> {
    if test.wraps {
        let span = high.wrapping_sub(low).cast_unsigned() & top;
        return (span <= half(top).cast_unsigned()).then(|| range(top, base, low, high));
    }
    let (low, high) = match base {
        None => (low.max(*test.range.start()), high.min(*test.range.end())),
        Some(_) => is_circular(test, &base).then_some((low, high))?,
    };
    (low <= high).then(|| range(top, base, low, high))
}

/// Whether order is the short way round. Two times are never half of 64 bits apart.
fn is_circular(test: &outline::Test, base: &Option<String>) -> bool {
    test.wraps || (base.is_some() && test.field == "time")
}

fn half(top: u128) -> i128 {
    (top / 2).cast_signed().saturating_add(1)
}

fn range(top: u128, base: Option<String>, low: i128, high: i128) -> Demand {
    Demand::InRange {
        low: Wide(low.cast_unsigned() & top),
        high: Wide(high.cast_unsigned() & top),
        base,
    }
}

#[cfg(test)]
mod tests {
    use Ordering::*;

    use super::*;

    /// The order that `docs/vectors.md` defines, on four bits.
    fn order(seen: i128, wanted: i128, wraps: bool) -> Ordering {
        match (wraps, (seen - wanted).rem_euclid(16)) {
            (false, _) => seen.cmp(&wanted),
            (true, 0) => Equal,
            (true, 1..8) => Greater,
            (true, _) => Less,
        }
    }

    #[test]
    fn a_range_admits_just_the_values_that_its_comparison_does() {
        let relations: [&'static [Ordering]; 6] = [
            &[Equal],
            &[Less, Greater],
            &[Less],
            &[Less, Equal],
            &[Greater],
            &[Greater, Equal],
        ];
        for (range, wraps) in [(0..=15, true), (0..=15, false), (-8..=7, false)] {
            let test = outline::Test {
                field: "any",
                range,
                wraps,
                any_of: Vec::new(),
            };
            let cases = relations
                .iter()
                .flat_map(|it| (-20..40).map(move |n| (it, n)));
            for (orders, wanted) in cases {
                let demand = compare(&test, 15, orders, &Operand::Number(wanted));
                for seen in test.range.clone() {
                    let above = |low: &Wide, value: u128| value.wrapping_sub(low.0) & 15;
                    let passes = match &demand {
                        Some(Demand::InRange { low, high, .. }) => {
                            above(low, seen.cast_unsigned()) <= above(low, high.0)
                        }
                        other => *other == Some(Demand::Present),
                    };
                    let should = orders.contains(&order(seen, wanted, wraps));
                    assert_eq!(passes, should, "{seen} {orders:?} {wanted}, {test:?}");
                }
            }
        }
    }
}
