//! Counts and wall-clock times on the command line.

use std::time::Duration;

const MULTIPLES: [(&str, f64); 4] = [("", 1.0), ("k", 1e3), ("m", 1e6), ("g", 1e9)];
const SECONDS: [(&str, f64); 6] = [
    ("ms", 1e-3),
    ("s", 1.0),
    ("m", 60.0),
    ("min", 60.0),
    ("h", 3600.0),
    ("d", 86_400.0),
];

/// Such as `500`, `1_000_000` or `2.5M`.
pub fn count(text: &str) -> Result<u64, &'static str> {
    let count = scaled(text, &MULTIPLES).filter(|count| (1.0..1e18).contains(count));
    let whole = count.filter(|count| (count - count.round()).abs() < 1e-6);
    whole
        .map(|count| count.round() as u64)
        .ok_or("use a whole number from 1, such as 500, 20k or 100M")
}

/// Such as `90s` or `1.5h`.
pub fn time(text: &str) -> Result<Duration, &'static str> {
    let time = scaled(text, &SECONDS).and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.ok_or("use a number and a unit, such as 60s, 15min or 8h")
}

fn scaled(text: &str, units: &[(&str, f64)]) -> Option<f64> {
    let number = text.trim().trim_end_matches(char::is_alphabetic);
    let unit = &text.trim()[number.len()..];
    let (_, factor) = units
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
    Some(number.trim().replace('_', "").parse::<f64>().ok()? * factor)
}

#[test]
fn amounts_take_units_in_any_letter_case() {
    let counts = [
        "7", "1_000", "2.5M", "1g", "0", "1.5", "-3", "3x", "1e30", "",
    ];
    let expected = [7, 1000, 2_500_000, 1_000_000_000, 0, 0, 0, 0, 0, 0];
    assert_eq!(counts.map(|text| count(text).unwrap_or(0)), expected);
    let times = ["60s", "15 MIN", "1.5h", "60", "-1s", "1e30d"];
    let expected = [Some(60), Some(900), Some(5400), None, None, None];
    assert_eq!(times.map(|text| Some(time(text).ok()?.as_secs())), expected);
}
