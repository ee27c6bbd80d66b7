//! Quotes users' text for one line of output, where a line feed could forge another line.

use std::fmt::Display;

/// `text` with each line feed written as `\n`. Every file name in a message goes through this.
pub fn one_line(text: impl Display) -> String {
    text.to_string().replace('\n', "\\n")
}

/// `word` as it must be typed in a shell, on one line.
pub fn shell_word(word: &str) -> String {
    // Only a NUL cannot be quoted, and no argument or file name has one.
    let quote = |line| shlex::try_quote(line).unwrap_or(line.into());
    Vec::from_iter(word.split('\n').map(quote)).join(r"$'\n'")
}

#[test]
fn a_line_feed_is_quoted_on_one_line() {
    assert_eq!(one_line("a\nb"), r"a\nb");
    assert_eq!(shell_word("a b\nc"), r"'a b'$'\n'c");
}
