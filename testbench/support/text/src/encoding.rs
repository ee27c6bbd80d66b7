//! Turns a file's bytes into text, whichever way an editor saved it.

use crate::{Error, Place};

/// Decodes UTF-8, or UTF-16 that starts with a byte-order mark, and makes each line end an LF.
pub(crate) fn decode(name: &str, bytes: &[u8]) -> Result<String, Error> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let text = text.trim_start_matches('\u{FEFF}');
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (offset, cause) = match (text.find('\0'), text.find(char::REPLACEMENT_CHARACTER)) {
        (Some(offset), _) => (
            offset,
            "the file holds a NUL, as UTF-16 with no byte-order mark does, and UTF-32",
        ),
        (None, Some(offset)) if is_malformed => (offset, "this is not UTF-8 or UTF-16 text"),
        _ => return Ok(text),
    };
    let place = Place::start_of(name, &text[..offset]).moved_to(offset);
    Err(place.error(cause).with_fix("save the file as UTF-8"))
}
