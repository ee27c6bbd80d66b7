//! Turns a test on a named field into a location, a mask and ranges of values.
//!
//! A range wraps at the field's width, so one form states `=`, `!=`, each order, and the short
//! way round a counter.

use std::cmp::Ordering;

use mrc_vectors::outline::{self, Condition, Obstacle, Operand};
use mrc_wire::{Field, Part, Psn, Value};

use super::options::unsupported;
use super::script::{Bytes, Code, Location, Predicate, Test, Wide, bits};

/// The parts of a frame, numbered from 0.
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
    let ones = place.mask.0 >> place.mask.0.trailing_zeros().min(127);
    let predicates = test.any_of.iter().map(|it| predicate(test, ones, it));
    match predicates.collect() {
        Some(any_of) => Ok(Test {
            field: test.field,
            place,
            any_of,
        }),
        None => unsupported(format_args!("this condition on `{}`", test.field)),
    }
}

fn place(test: &outline::Test) -> Option<Location> {
    let at = |source, offset, size, mask| Location {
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

/// `ones` is the field's value with all its bits set, or 0 for a run of bytes.
fn predicate(test: &outline::Test, ones: u128, condition: &Condition) -> Option<Predicate> {
    Some(match condition {
        Condition::Present => Predicate::Present,
        Condition::Absent => Predicate::Absent,
        Condition::Truthful if test.field == "payload.hex" => Predicate::PostedPayload,
        Condition::Truthful if test.field == "seth.sack_bitmap" => Predicate::TruthfulBitmap,
        Condition::Psns(psns) if test.field == "seth.sack_bitmap" => bitmap(psns)?,
        Condition::Holds(address, bytes) => Predicate::Stored {
            address: (*address).into(),
            hex: Bytes(bytes.clone()),
        },
        Condition::Compare([Ordering::Equal], operand) if ones == 0 => same_bytes(test, operand)?,
        Condition::Compare(orders, operand) if ones != 0 => compare(test, ones, orders, operand)?,
        Condition::Between(low, high) if ones != 0 => {
            let ((base, low), (other, high)) = (split(test, low)?, split(test, high)?);
            (base == other).then_some(())?;
            interval(test, ones, base, low, high)?
        }
        _ => return None,
    })
}

fn same_bytes(test: &outline::Test, operand: &Operand) -> Option<Predicate> {
    let bytes = match operand {
        Operand::Other(Value::Bytes(bytes)) => bytes.clone(),
        Operand::Other(Value::Segments(list)) => list.iter().flat_map(|it| it.octets()).collect(),
        _ => return (split(test, operand)?.0).map(|base| Predicate::SameBytes { base }),
    };
    Some(Predicate::Bytes { hex: Bytes(bytes) })
}

fn bitmap(psns: &[u32]) -> Option<Predicate> {
    let any = Psn::new(psns.first().copied().unwrap_or_default());
    let psns = || psns.iter().map(|&psn| Psn::new(psn));
    let first = psns().min_by_key(|psn| psn.offset_from(any)).unwrap_or(any);
    let add = |bits: u64, psn: Psn| Some(bits | 1u64.checked_shl(psn.since(first))?);
    Some(Predicate::Bitmap {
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
    ones: u128,
    orders: &[Ordering],
    operand: &Operand,
) -> Option<Predicate> {
    let (base, value) = split(test, operand)?;
    let admits = |order| orders.contains(&order);
    let (less, greater) = (admits(Ordering::Less), admits(Ordering::Greater));
    if less == greater {
        let fits = matches!(operand, Operand::Number(_)).then(|| test.range.contains(&value));
        if fits == Some(false) && !test.wraps {
            return less.then_some(Predicate::Present);
        }
        let step = i128::from(less);
        let (low, high) = (value.wrapping_add(step), value.wrapping_sub(step));
        return Some(range(ones, base, low, high));
    }
    let strict = i128::from(!admits(Ordering::Equal));
    let (min, max) = match is_circular(test, &base) {
        true => (
            value.checked_sub(half(ones))?,
            value.checked_add(half(ones) - 1)?,
        ),
        false => (*test.range.start(), *test.range.end()),
    };
    match less {
        true => interval(test, ones, base, min, value.checked_sub(strict)?),
        false => interval(test, ones, base, value.checked_add(strict)?, max),
    }
}

/// The values from `low` up to `high`. `None` if there are none, or no range states just those.
fn interval(
    test: &outline::Test,
    ones: u128,
    base: Option<String>,
    low: i128,
    high: i128,
) -> Option<Predicate> {
    if test.wraps {
        let span = high.wrapping_sub(low).cast_unsigned() & ones;
        return (span <= half(ones).cast_unsigned()).then(|| range(ones, base, low, high));
    }
    let (low, high) = match base {
        None => (low.max(*test.range.start()), high.min(*test.range.end())),
        Some(_) => is_circular(test, &base).then_some((low, high))?,
    };
    (low <= high).then(|| range(ones, base, low, high))
}

/// Whether the field compares modulo its width. Two times are never 2^63 apart.
fn is_circular(test: &outline::Test, base: &Option<String>) -> bool {
    test.wraps || (base.is_some() && test.field == "time")
}

fn half(ones: u128) -> i128 {
    (ones / 2).cast_signed().saturating_add(1)
}

fn range(ones: u128, base: Option<String>, low: i128, high: i128) -> Predicate {
    Predicate::InRange {
        low: Wide(low.cast_unsigned() & ones),
        high: Wide(high.cast_unsigned() & ones),
        base,
    }
}

#[cfg(test)]
mod tests {
    use Ordering::*;

    use super::*;

    /// The order that `docs/reference/vectors.md` defines, on four bits.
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
                let predicate = compare(&test, 15, orders, &Operand::Number(wanted));
                for seen in test.range.clone() {
                    let above = |low: &Wide, value: u128| value.wrapping_sub(low.0) & 15;
                    let passes = match &predicate {
                        Some(Predicate::InRange { low, high, .. }) => {
                            above(low, seen.cast_unsigned()) <= above(low, high.0)
                        }
                        other => *other == Some(Predicate::Present),
                    };
                    let should = orders.contains(&order(seen, wanted, wraps));
                    assert_eq!(passes, should, "{seen} {orders:?} {wanted}, {test:?}");
                }
            }
        }
    }
}
