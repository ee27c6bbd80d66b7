//! Quantities are read exactly or not at all.

use mrc_text::{Bytes, Duration, Probability, Rate};

#[test]
fn units_scale_exactly() {
    assert_eq!("1.5 kib".parse(), Ok(Bytes(1536)));
    assert_eq!("2MB".parse(), Ok(Bytes(2_000_000)));
    assert_eq!("4096".parse(), Ok(Bytes(4096)));
    assert_eq!("0.001NS".parse(), Ok(Duration(1)));
    assert_eq!("1_000µs".parse(), Ok(Duration::from_us(1000)));
    assert_eq!("100Gb/s".parse(), Ok(Rate::from_gbps(100)));
    assert_eq!("0.7%".parse::<Probability>().ok(), Probability::new(0.007));
}

#[test]
fn doubtful_text_is_refused() {
    for text in [
        "",
        "5",
        "us",
        "-1us",
        "1.2.3us",
        "0.5ps",
        "1e3us",
        "1,5us",
        "99999999s",
        "1KiB",
    ] {
        assert!(text.parse::<Duration>().is_err(), "{text}");
    }
    for text in ["101%", "-1%", "2", "NaN", "%", "1%%"] {
        assert!(text.parse::<Probability>().is_err(), "{text}");
    }
}

#[test]
fn bytes_a_second_are_not_misread_as_bits() {
    assert!(
        "10GB/s"
            .parse::<Rate>()
            .unwrap_err()
            .contains("counts bytes")
    );
    assert!("10GBps".parse::<Rate>().is_err());
    assert_eq!("10GBPS".parse(), Ok(Rate::from_gbps(10)));
}

#[test]
fn printing_picks_a_handy_unit_and_loses_nothing() {
    assert_eq!(Bytes(32_768).to_string(), "32KiB");
    assert_eq!(Duration(2_500_000).to_string(), "2.5us");
    assert_eq!(Rate::from_gbps(100).to_string(), "100Gbps");
    assert_eq!(Probability::new(0.07).unwrap().to_string(), "7%");
    for count in [0, 1, 999, 1000, 1025, 1_000_001, u64::MAX] {
        assert_eq!(Bytes(count).to_string().parse(), Ok(Bytes(count)));
        assert_eq!(Duration(count).to_string().parse(), Ok(Duration(count)));
        let chance = Probability::new(1.0 / (count as f64 + 3.0)).unwrap();
        assert_eq!(chance.to_string().parse(), Ok(chance));
    }
}

#[test]
fn only_zero_and_sizes_may_go_without_a_unit() {
    let root = mrc_text::parse("q.toml", b"format = 1\nzero = 0\nfive = 5\nhalf = 0.5").unwrap();
    let value = |key| root.require(key).unwrap();
    assert_eq!(value("zero").read(), Ok(Duration(0)));
    assert_eq!(value("five").read(), Ok(Bytes(5)));
    assert_eq!(value("half").read().ok(), Probability::new(0.5));
    assert!(
        value("five")
            .read::<Duration>()
            .unwrap_err()
            .cause
            .contains("\"2us\"")
    );
    assert!(value("five").read::<Probability>().is_err());
}

#[test]
fn sending_time_rounds_up() {
    assert_eq!(Rate::from_gbps(100).time_for(84), Duration(6720));
    assert_eq!(Rate::from_gbps(3).time_for(1), Duration(2667));
}

#[test]
fn counts_and_wall_clock_times_take_units_in_any_letter_case() {
    let count = |text: &str| text.parse().ok().map(|mrc_text::Count(count)| count);
    let counts = ["7", "1_000", "2.5M", "1g"].map(count);
    assert_eq!(counts, [7, 1000, 2_500_000, 1_000_000_000].map(Some));
    assert_eq!(["1.5", "1.0001k", "-3", "3x", ""].map(count), [None; 5]);
    let seconds = |text: &str| text.parse::<Duration>().map(|it| it.ps() / 10_u64.pow(12));
    let times = ["15 MIN", "2m", "1.5h", "1d"].map(seconds);
    assert_eq!(times, [900, 120, 5400, 86_400].map(Ok));
}
