//! The fuzz check of the options that a replay command or a results file writes out again.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use mrc_bench::Preset;
use mrc_fuzz::{Seeds, Shard};

/// Checks the text as the value of `--seed`, `--shard` and `--config`. Returns whether any takes it.
pub fn option(bytes: &[u8]) -> bool {
    let text = &String::from_utf8_lossy(bytes);
    reads_back::<Seeds>(text) | reads_back::<Shard>(text) | reads_back::<Preset>(text)
}

fn reads_back<T: FromStr + Display + Debug + PartialEq>(text: &str) -> bool {
    let Ok(value) = text.parse::<T>() else {
        return false;
    };
    assert_eq!(value.to_string().parse().ok(), Some(value));
    true
}

pub fn seeds() -> Vec<Vec<u8>> {
    let values = [
        "1..10, 42,17",
        "18446744073709551614..=18446744073709551615,0",
        "2/8",
        "fpga100,QPS=1024,planes=2",
    ];
    values.map(Vec::from).into()
}
