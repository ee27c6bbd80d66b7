//! Matching what a user wrote against the names that are known.

use crate::Error;

/// The most names that a message lists. Longer lists of names are noise in a message.
const MAX_NAMES_LISTED: usize = 24;

/// The known name that `written` is most likely a typo of, if any is close.
pub fn nearest<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let written: String = written.to_lowercase().chars().take(100).collect();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let by_edits = strsim::normalized_damerau_levenshtein(&written, &name);
        let overlaps = written.len().min(name.len()) >= 3
            && (name.contains(&written) || written.contains(&name));
        if overlaps {
            0.5 + by_edits / 2.0
        } else {
            by_edits
        }
    };
    known
        .into_iter()
        .map(|name| (likeness(name), name))
        .filter(|(score, _)| *score >= 0.5)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, name)| name)
}

/// Advice for an unknown name: the nearest known one, or else the choices.
pub fn suggest<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    if let Some(name) = nearest(written, known.iter().copied()) {
        return format!("did you mean `{name}`?");
    }
    match known.len() {
        0 => "remove it".to_owned(),
        1..=MAX_NAMES_LISTED => format!("use one of: {}", known.join(", ")),
        _ => format!("use one of: {}, ...", known[..MAX_NAMES_LISTED].join(", ")),
    }
}

/// The known spelling of `written`. `kind` says what it names, such as "key".
pub(crate) fn resolve<'a>(kind: &str, written: &str, known: &[&'a str]) -> Result<&'a str, Error> {
    let exact = known.iter().find(|name| **name == written);
    exact
        .or_else(|| known.iter().find(|name| name.eq_ignore_ascii_case(written)))
        .copied()
        .ok_or_else(|| unknown(kind, written, known))
}

pub(crate) fn unknown(kind: &str, written: &str, known: &[&str]) -> Error {
    Error::new(format!("unknown {kind} `{}`", written.escape_debug()))
        .with_fix(suggest(written, known.iter().copied()))
}
