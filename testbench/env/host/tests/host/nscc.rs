//! NSCC's parameters for a path.

use std::time::Duration;

use mrc_host::{NsccPath, QpCongestion};

const REFERENCE: NsccPath = NsccPath {
    bits_per_second: 100_000_000_000,
    round_trip: Duration::from_micros(12),
    mtu: 4180,
    trimming: true,
};

#[test]
fn the_reference_network_gives_the_published_parameters() {
    let cc = REFERENCE.operands();
    let pairs = [
        (f64::from(cc.window_per_tick * cc.base_rtt), 225_000.0),
        (f64::from(cc.target) * 0.128, 9.0),
        (f64::from(cc.alpha) / 256.0 / 0.128, 1393.3),
        (f64::from(cc.fi), 20_900.0),
        (f64::from(cc.fi_scale) / 4096.0, 0.25),
        (f64::from(cc.eta), 627.0),
        (f64::from(cc.adjust_bytes), 33_440.0),
    ];
    for (found, wanted) in pairs {
        // Rounding to ticks moves them a little.
        assert!((found / wanted - 1.0).abs() < 0.01, "{found}, {wanted}");
    }
}

#[test]
fn the_reset_values_are_those_of_800_gbps_and_9_1_us() {
    let path = NsccPath {
        bits_per_second: 800_000_000_000,
        round_trip: Duration::from_nanos(9100),
        ..REFERENCE
    };
    let (derived, reset) = (path.operands(), QpCongestion::default());
    // The reset value of `CC_ALPHA` was rounded on the way.
    assert!(derived.alpha.abs_diff(reset.alpha) < 4);
    assert_eq!(
        derived,
        QpCongestion {
            nscc: true,
            alpha: derived.alpha,
            ..reset
        }
    );
}

#[test]
fn without_trimming_delay_can_trigger_quick_adapt() {
    let cc = NsccPath {
        trimming: false,
        ..REFERENCE
    }
    .operands();
    assert_eq!((cc.base_rtt, cc.target, cc.qa_threshold), (94, 94, 376));
}

#[test]
fn an_operand_too_large_for_its_register_saturates() {
    let path = NsccPath {
        bits_per_second: u64::MAX,
        round_trip: Duration::MAX,
        ..REFERENCE
    };
    let cc = path.operands();
    assert_eq!((cc.base_rtt, cc.fi, cc.eta), (0xfff, 0xf_ffff, 0xffff));
}
