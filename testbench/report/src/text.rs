//! Numbers and users' text, as the page shows them.

/// The most characters in a name, and in a message.
const MAX_LINE_CHARS: usize = 200;
const MAX_PASSAGE_CHARS: usize = 20_000;

/// A name or a value, cut to a length that a table can hold.
pub fn line(text: &str) -> String {
    clipped(text, MAX_LINE_CHARS)
}

/// A message or a file, cut to a length that a page can hold.
pub fn passage(text: &str) -> String {
    clipped(text, MAX_PASSAGE_CHARS)
}

/// At most `max` characters of `text`, with control and bidirectional characters escaped.
fn clipped(text: &str, max: usize) -> String {
    let (mut letters, mut shown) = (text.chars(), String::new());
    for letter in letters.by_ref().take(max) {
        let turns = matches!(letter, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
        match letter {
            '\n' | '\t' => shown.push(letter),
            _ if turns || letter.is_control() => shown.extend(letter.escape_unicode()),
            _ => shown.push(letter),
        }
    }
    match letters.count() {
        0 => shown,
        more => format!("{shown}… ({} more)", counted(more as u64, "character")),
    }
}

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

pub fn counted(count: u64, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", grouped(count))
}

/// A number with as many decimals as it needs, up to `places`.
pub fn decimal(number: f64, places: usize) -> String {
    let text = format!("{:.places$}", number.abs());
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let (whole, fraction) = (whole.parse().unwrap_or(0), fraction.trim_end_matches('0'));
    let is_negative = number < 0.0 && (whole > 0 || !fraction.is_empty());
    let sign = if is_negative { "−" } else { "" };
    let point = if fraction.is_empty() { "" } else { "." };
    format!("{sign}{}{point}{fraction}", grouped(whole))
}

/// The unit that suits a time, and the nanoseconds in it.
pub fn time_unit(ns: u64) -> (&'static str, f64) {
    match ns {
        ..2_000 => ("ns", 1.0),
        2_000..2_000_000 => ("µs", 1e3),
        2_000_000..2_000_000_000 => ("ms", 1e6),
        _ => ("s", 1e9),
    }
}

pub fn duration(ns: u64) -> String {
    let (unit, size) = time_unit(ns);
    format!("{} {unit}", decimal(ns as f64 / size, 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_have_no_needless_digits() {
        let numbers = [0.0, -1e-9, 0.1 + 0.2, -2.5, 1200.0, 999.9996];
        let expected = ["0", "0", "0.3", "−2.5", "1,200", "1,000"];
        assert_eq!(numbers.map(|it| decimal(it, 3)), expected);
    }

    #[test]
    fn long_text_says_how_much_is_missing() {
        let expected = format!("{}… (3 characters more)", "é".repeat(MAX_LINE_CHARS));
        assert_eq!(line(&"é".repeat(MAX_LINE_CHARS + 3)), expected);
    }

    #[test]
    fn hidden_characters_are_spelled_out() {
        assert_eq!(line("a\0\u{202E}b"), r"a\u{0}\u{202e}b");
    }
}
