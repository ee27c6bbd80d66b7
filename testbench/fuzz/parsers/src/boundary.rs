//! TOML seeds with one value replaced by a boundary value. Changing bytes at random seldom gets
//! there: it breaks the syntax first.

use std::collections::BTreeSet;

const BOUNDARY_VALUES: [&str; 20] = [
    "0",
    "-1",
    "4294967296",
    "9223372036854775807",
    "1e308",
    "nan",
    "[]",
    "[9223372036854775807]",
    r#""""#,
    r#""é\u001b""#,
    r#""18446744073709551615""#,
    r#""18446744s""#,
    r#""1ps""#,
    r#""16777215TiB""#,
    r#""18446744Tbps""#,
    r#""1bps""#,
    r#""0..18446744073709551615""#,
    r#"">= 1e308%""#,
    r#""1/0""#,
    r#""9223372036854775807*9223372036854775807*4""#,
];

/// Each boundary value as the value of each key, in the shortest seed that has that key.
pub fn inputs(mut seeds: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    seeds.sort_by_key(Vec::len);
    let mut keys = BTreeSet::new();
    let mut inputs = Vec::new();
    for text in seeds.iter().filter_map(|seed| str::from_utf8(seed).ok()) {
        for (at, sign) in text.match_indices(" = ") {
            let (before, rest) = text.split_at(at + sign.len());
            let key = text[..at].rsplit([' ', '\n', '.']).next();
            if let Some(after) = after_plain_value(rest)
                && keys.insert(key)
            {
                inputs.extend(
                    BOUNDARY_VALUES.map(|value| format!("{before}{value}{after}").into_bytes()),
                );
            }
        }
    }
    inputs
}

/// What follows a string, number or Boolean. A list or a table gives `None`.
fn after_plain_value(text: &str) -> Option<&str> {
    match text.strip_prefix('"') {
        Some(rest) => Some(rest.split_once('"')?.1),
        None if text.starts_with(['[', '{']) => None,
        None => Some(&text[text.find([' ', ',', '\n'])?..]),
    }
}
