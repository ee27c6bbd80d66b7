//! Parses TOML. For a syntax error, names the likely cause, such as a curly quote or another
//! format's syntax.

use toml::de::{DeTable, Error as SyntaxError};

use crate::{Error, Place};

/// The file's top-level table, or its first fault.
pub(crate) fn parse<'a>(start: &Place, text: &'a str) -> Result<DeTable<'a>, Error> {
    let fault = match DeTable::parse(text) {
        Ok(table) => return Ok(table.into_inner()),
        Err(fault) => earliest(text, fault),
    };
    let place = start.moved_to(offset_of(&fault));
    let mut error = place.error(format!("bad TOML: {}", fault.message()));

    let (before, after) = text.split_at(place.offset());
    let line_start = before.rfind('\n').map_or(0, |at| at + 1);
    let line = text[line_start..].lines().next().unwrap_or("");
    let is_open = |quotes| text[..line_start].matches(quotes).count() % 2 == 1;
    if is_open("\"\"\"") || is_open("'''") {
        return Err(error);
    }
    if let Some((at, character)) = stray_character(line) {
        return Err(explain(&start.moved_to(line_start + at), character));
    }
    error.fix = other_format_advice(line).map(str::to_owned).or_else(|| {
        let word = bare_quantity(before, after)?;
        Some(format!("a value with a unit needs quotes: \"{word}\""))
    });
    Err(error)
}

fn offset_of(fault: &SyntaxError) -> usize {
    fault.span().map_or(0, |span| span.start)
}

/// The parser works in passes, so the fault that it `found` may lie far below the first.
fn earliest(text: &str, found: SyntaxError) -> SyntaxError {
    // A large file that is not TOML has millions of faults, so stop at the end of that line.
    let rest = text.get(offset_of(&found)..).unwrap_or("");
    let end = text.len() - rest.find('\n').map_or(0, |at| rest.len() - at);
    let (_, faults) = DeTable::parse_recoverable(&text[..end]);
    let earlier = faults.into_iter().min_by_key(offset_of);
    earlier
        .filter(|fault| offset_of(fault) < offset_of(&found))
        .unwrap_or(found)
}

fn is_curly_quote(character: char) -> bool {
    ('‘'..='‟').contains(&character)
}

/// The first character that only a string may hold, or a curly quote that fails to close one.
fn stray_character(line: &str) -> Option<(usize, char)> {
    let (mut quote, mut curly) = (None, None);
    let mut characters = line.char_indices();
    while let Some((at, character)) = characters.next() {
        match (quote, character) {
            (None, '#') => break,
            (None, '"' | '\'') => quote = Some(character),
            (None, '\t' | ' '..='~') => {}
            (None, _) => return Some((at, character)),
            (Some('"'), '\\') => _ = characters.next(),
            (Some(open), _) if open == character => quote = None,
            (Some(_), _) if is_curly_quote(character) => curly = Some((at, character)),
            (Some(_), _) => {}
        }
    }
    quote.and(curly)
}

fn explain(place: &Place, character: char) -> Error {
    let (what, fix) = match character {
        _ if is_curly_quote(character) => ("a curly quote", "use straight quotes, \" or '"),
        '‐'..='―' | '−' => ("a typographic dash", "use the plain `-`"),
        _ if character.is_whitespace() => ("a special space", "type a plain space in its place"),
        '\0'..='\u{9F}' | '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}' => (
            "an invisible character",
            "delete it, or type the line again",
        ),
        _ => ("not ASCII", "retype it, or put the text in quotes"),
    };
    place
        .error(format!("U+{:04X} here is {what}", u32::from(character)))
        .with_fix(fix)
}

/// Advice for a line that is written as another format would have it.
fn other_format_advice(line: &str) -> Option<&'static str> {
    let code = line.split('#').next().unwrap_or("").trim();
    let (key, value) = code.split_once('=').unwrap_or((code, ""));
    let is_number = |text: &str| text.trim().parse::<f64>().is_ok();
    Some(if code.starts_with("```") {
        "this line is Markdown's code fence; delete it"
    } else if code.starts_with("{\\rtf") {
        "this is rich text; save the file as plain text"
    } else if code.starts_with("//") || code.starts_with(';') {
        "a comment starts with `#`"
    } else if key.contains(':') {
        "write `key = value`, not `key: value`"
    } else if code.ends_with(';') {
        "delete the `;`"
    } else if value.contains(',') && value.split(',').all(is_number) {
        "decimals take a point, thousands no comma, and a list square brackets"
    } else {
        return None;
    })
}

/// The word between `before` and `after`, if it looks like `2us` or `1%` with no quotes.
fn bare_quantity(before: &str, after: &str) -> Option<String> {
    let in_word = |c: char| c.is_ascii_alphanumeric() || ".%".contains(c);
    let head = &before[before.trim_end_matches(in_word).len()..];
    let word = format!("{head}{}", after.split(|c| !in_word(c)).next()?);
    let unit = word.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let is_unit = !unit.is_empty() && unit.chars().all(|c| c.is_ascii_alphabetic() || c == '%');
    (is_unit && unit.len() < word.len() && !word.starts_with("0x")).then_some(word)
}
