//! Escapes the control characters in users' text, so that it cannot control the terminal. All
//! output goes through [`printable`].

use std::borrow::Cow;
use std::fmt::{self, Write};
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::sync::LazyLock;

/// A token that precedes each of our own escape sequences. It is random, so that no file can hold
/// it, and it is never printed.
static STYLE_TOKEN: LazyLock<String> =
    LazyLock::new(|| format!("\0{:016x}", RandomState::new().hash_one(0)));

/// A style whose escape sequences [`printable`] lets through. `{style}` starts it, and `{style:#}`
/// ends it.
#[derive(Clone, Copy)]
pub struct Style(pub anstyle::Style);

impl fmt::Display for Style {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let codes = match f.alternate() {
            true => format!("{:#}", self.0),
            false => self.0.to_string(),
        };
        // In one piece, so that no write parts the token from its sequence.
        f.write_str(&codes.replace('\x1b', &format!("{}\x1b", *STYLE_TOKEN)))
    }
}

/// Spells out each control character but a line feed or a tab, as in `\u001b`. JSON spells them
/// alike, so it keeps its meaning.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_terminal_control) {
        return text.into();
    }
    let (mut shown, mut rest) = (String::new(), text);
    while let Some((at, control)) = rest.char_indices().find(|&(_, it)| is_terminal_control(it)) {
        shown += &rest[..at];
        rest = match rest[at..].strip_prefix(STYLE_TOKEN.as_str()) {
            Some(ours) => {
                shown.push('\x1b');
                ours.strip_prefix('\x1b').unwrap_or(ours)
            }
            None => {
                _ = write!(shown, "\\u{:04x}", u32::from(control));
                &rest[at + control.len_utf8()..]
            }
        };
    }
    (shown + rest).into()
}

/// A path as a message shows it, on one line.
pub fn shown(path: &Path) -> String {
    mrc_text::one_line(path.display())
}

/// A user's prose with its lines joined by spaces, so that none can pass for a line of ours.
pub fn joined_lines(text: &str) -> String {
    text.trim_end().replace('\n', " ")
}

/// Whether a character could control the terminal. The ranges are Unicode's controls of direction,
/// which reorder the rest of a line.
fn is_terminal_control(letter: char) -> bool {
    matches!(letter, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
        || (letter.is_control() && !matches!(letter, '\n' | '\t'))
}

#[test]
fn only_our_own_styles_reach_the_terminal() {
    let bold = Style(anstyle::Style::new().bold());
    assert_eq!(
        printable(&format!("{bold}µ\x1b[1m\r\u{9b}\u{202e}\0{bold:#}\n")),
        "\x1b[1mµ\\u001b[1m\\u000d\\u009b\\u202e\\u0000\x1b[0m\n"
    );
}
