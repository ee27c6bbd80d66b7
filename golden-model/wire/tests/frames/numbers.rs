//! PSN arithmetic, the entropy word and opcodes.

use mrc_wire::*;
use proptest::prelude::*;

const HALF: i32 = 1 << 23;

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn an_offset_can_be_recovered_anywhere_on_the_circle(origin: u32, offset in -HALF..HALF) {
        let origin = Psn::new(origin);
        prop_assert_eq!(origin.offset(offset).offset_from(origin), offset);
    }
}

#[test]
fn psns_wrap_and_half_way_round_is_behind() {
    let zero = Psn::new(0);
    assert_eq!((Psn::MAX + 1, zero - 1), (zero, Psn::MAX));
    assert_eq!(zero.distance_from(zero), Distance::Ahead(0));
    assert_eq!(zero.distance_from(Psn::MAX), Distance::Ahead(1));
    assert_eq!(Psn::MAX.distance_from(zero), Distance::Behind(1));
    let distance = |psn| Psn::new(psn).distance_from(zero);
    assert_eq!(distance(0x7F_FFFF), Distance::Ahead(0x7F_FFFF));
    assert_eq!(distance(0x80_0000), Distance::Behind(0x80_0000));
}

#[test]
fn entropy_holds_the_port_in_either_half() {
    use EntropyOrder::{PortHigh, PortLow};
    for (order, word) in [(PortHigh, 0xC001_2345), (PortLow, 0x2345_C001)] {
        let entropy = Entropy::from_parts(0xC001, 0xF_2345, order);
        assert_eq!(entropy.get(), word);
        assert_eq!(entropy.port(order), 0xC001);
        assert_eq!(entropy.flow_label(order), 0x2345);
    }
}

#[test]
fn a_write_opcode_tells_its_place_in_the_message() {
    for bits in 0..8 {
        let [first, last, immediate] = [1, 2, 4].map(|bit| bits & bit != 0);
        let opcode = Opcode::write(first, last, immediate);
        assert!(opcode.is_write());
        assert_eq!((opcode.is_first(), opcode.is_last()), (first, last));
        assert_eq!(opcode.has_immediate(), last && immediate);
    }
}
