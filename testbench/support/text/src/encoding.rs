//! Turns a file's bytes into text, whichever way an editor saved it.

use crate::{Error, Place};

/// Decodes UTF-8 or UTF-16, drops a byte-order mark, and makes each line end an LF.
pub(crate) fn decode(name: &str, bytes: &[u8]) -> Result<String, Error> {
    // With no mark, UTF-16 shows in the zero half of the first character, which is ASCII.
    let decoded = match bytes {
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => utf16(bytes, u16::from_be_bytes),
        _ => utf8(bytes),
    };
    decoded.map(|text| tidy(&text)).map_err(|readable| {
        let readable = tidy(&readable);
        Place::start_of(name, &readable)
            .moved_to(readable.len())
            .error("this is not UTF-8 or UTF-16 text")
            .with_fix("save the file as UTF-8")
    })
}

fn tidy(text: &str) -> String {
    let text = text.trim_start_matches('\u{FEFF}');
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The text, or as the error the part of it before the fault.
fn utf8(bytes: &[u8]) -> Result<String, String> {
    match bytes.utf8_chunks().next() {
        Some(chunk) if chunk.invalid().is_empty() => Ok(chunk.valid().to_owned()),
        Some(chunk) => Err(chunk.valid().to_owned()),
        None => Ok(String::new()),
    }
}

/// The text, or as the error the part of it before the fault.
fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let mut text = String::new();
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        match character {
            // UTF-32 starts as UTF-16 does, and goes on with a NUL.
            Ok('\0') | Err(_) => return Err(text),
            Ok(character) => text.push(character),
        }
    }
    if odd_byte.is_empty() {
        Ok(text)
    } else {
        Err(text)
    }
}
