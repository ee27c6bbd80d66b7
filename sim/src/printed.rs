//! What the RTL prints: `$display` goes to the log, and the words of a stop become one line.

use mrc_model::Halt;
use tracing::Span;

/// Logs each line that the RTL printed in `cycle`, but for those that [`explain`] gives.
pub fn log(nic: &Span, cycle: u64, printed: &str) {
    let _span = tracing::error_span!(parent: nic, "cycle", n = cycle).entered();
    let is_stop = |line: &&str| assertion(line).is_some() || line.ends_with(": $stop");
    for line in printed.lines().filter(|line| !is_stop(line)) {
        // The log shows warnings by default.
        tracing::warn!(target: "rtl", "{line}");
    }
}

/// Names each assertion that failed; if none did, gives Verilator's own words.
pub fn explain(printed: &str) -> Halt {
    let failures: Vec<_> = printed.lines().filter_map(assertion).collect();
    if failures.is_empty() {
        Halt(format!("the RTL stopped: {}", printed.trim()))
    } else {
        Halt(failures.join("; "))
    }
}

/// Reads `[TIME] %Error: FILE:LINE: Assertion failed in TOP.SCOPE.NAME: CAUSE`.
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
