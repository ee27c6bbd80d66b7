//! Turns what Verilator printed as it stopped into one line.

use mrc_model::Halt;

/// Names each assertion that failed; if none did, gives Verilator's own words.
pub fn explain(printed: &str) -> Halt {
    let failures: Vec<_> = printed.lines().filter_map(assertion).collect();
    if failures.is_empty() {
        Halt(format!("the RTL stopped: {}", printed.trim()))
    } else {
        Halt(failures.join("; "))
    }
}

/// Reads `[0] %Error: FILE:LINE: Assertion failed in TOP.SCOPE.NAME: CAUSE`.
fn assertion(line: &str) -> Option<String> {
    let (before, after) = line.split_once(": Assertion failed in ")?;
    let place = before.rsplit(' ').next()?;
    let (name, cause) = after.split_once(": ").unwrap_or((after, ""));
    let name = name.trim_start_matches("TOP.");
    let mut text = format!("RTL assertion {name} failed at {place}");
    if !matches!(cause, "" | "'assert' failed.") {
        text += &format!(": {cause}");
    }
    Some(text)
}
