//! Fields by name.

use mrc_wire::*;
use proptest::prelude::*;

use crate::arbitrary::built;
use crate::samples::{Envelope, edited, write};

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn each_value_reads_back_from_its_text(built in built()) {
        for (field, value) in Frame::parse(&built.bytes)?.fields() {
            prop_assert_eq!(field.parse(&value.to_string())?, value);
        }
    }

    #[test]
    fn setting_a_field_changes_no_other(built in built(), donor in built()) {
        let frame = Frame::parse(&built.bytes)?;
        let layout = frame.layout();
        for (field, new) in Frame::parse(&donor.bytes)?.fields() {
            if field.width().is_none() || field.range(&layout).is_none() {
                continue;
            }
            let mut bytes = built.bytes.clone();
            field.set(&layout, &mut bytes, &new)?;
            for (other, old) in frame.fields() {
                let expected = if other == field { new.clone() } else { old };
                prop_assert_eq!(other.get(&layout, &bytes), Some(expected));
            }
        }
    }
}

#[test]
fn a_value_that_does_not_fit_is_refused_with_the_range() {
    let refusal = |name, text| Field::named(name).unwrap().parse(text).unwrap_err();
    assert_eq!(
        refusal("BTH.PSN", "0x100_0000").to_string(),
        "bth.psn takes a number from 0 to 16777215, not `0x100_0000`"
    );
    assert_eq!(
        refusal("seth.sack_offset", "32768").to_string(),
        "seth.sack_offset takes a number from -32768 to 32767, not `32768`"
    );
}

#[test]
fn an_edit_cannot_add_a_header_or_move_bytes() {
    let mut bytes = write(Envelope::IPV4, 8);
    let layout = Frame::parse(&bytes).unwrap().layout();
    let mut set = |name, value| Field::named(name).unwrap().set(&layout, &mut bytes, &value);
    let absent = set("aeth.msn", Value::Unsigned(1));
    assert_eq!(absent, Err(FieldError::Absent("aeth.msn")));
    let longer = set("payload.hex", Value::Bytes(vec![0; 9]));
    assert_eq!(longer, Err(FieldError::Resize("payload.hex")));
}

#[test]
fn a_difference_and_a_byte_are_named_by_field() {
    let bytes = write(Envelope::IPV4, 8);
    let other = edited(&edited(&bytes, "reth.va", "1"), "bth.rtx", "1");
    let frame = Frame::parse(&bytes).unwrap();
    let first = frame.first_difference(&Frame::parse(&other).unwrap());
    assert_eq!(first.map(Field::name), Some("bth.rtx"));
    let names: Vec<_> = frame.fields_at(15).map(Field::name).collect();
    assert_eq!(names, ["ipv4.dscp", "ipv4.ecn"]);
}
