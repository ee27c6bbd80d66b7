//! Places in a file, and errors that point at them.

use std::fmt;
use std::sync::Arc;

use crate::one_line;

/// How many characters of the faulty line are quoted on each side of the fault.
const EXCERPT_CHARACTERS: usize = 60;

/// A position in a file. Cheap to clone; line and column are worked out on demand.
#[derive(Clone, PartialEq, Eq)]
pub struct Place {
    file: Arc<str>,
    text: Arc<str>,
    offset: usize,
}

impl Place {
    pub(crate) fn start_of(file: &str, text: &str) -> Self {
        Self {
            file: file.into(),
            text: text.into(),
            offset: 0,
        }
    }

    /// Another position in the same file.
    pub(crate) fn moved_to(&self, offset: usize) -> Self {
        let offset = (0..=offset.min(self.text.len()))
            .rfind(|&at| self.text.is_char_boundary(at))
            .unwrap_or(0);
        Self {
            offset,
            ..self.clone()
        }
    }

    pub(crate) fn offset(&self) -> usize {
        self.offset
    }

    /// The name under which the file was loaded.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.text[..self.offset].matches('\n').count() + 1
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> usize {
        self.line_before().chars().count() + 1
    }

    /// An error at this place.
    pub fn error(&self, cause: impl fmt::Display) -> Error {
        Error::new(cause).or_at(self)
    }

    fn line_before(&self) -> &str {
        self.text[..self.offset].rsplit('\n').next().unwrap_or("")
    }

    fn write_excerpt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let printable = |c: char| if c.is_control() { ' ' } else { c };
        let hidden = (self.column() - 1).saturating_sub(EXCERPT_CHARACTERS);
        let before: String = self
            .line_before()
            .chars()
            .skip(hidden)
            .map(printable)
            .collect();
        let rest = self.text[self.offset..].lines().next().unwrap_or("");
        let after: String = rest
            .chars()
            .take(EXCERPT_CHARACTERS)
            .map(printable)
            .collect();
        if before.trim().is_empty() && after.trim().is_empty() {
            return Ok(());
        }
        let indent = " ".repeat(before.chars().count());
        write!(f, "\n  | {before}{after}\n  | {indent}^")
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}:{}:{}",
            one_line(&self.file),
            self.line(),
            self.column()
        )
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// What is wrong with a file, where, and how to fix it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// Where the fault is; `None` when it is in the file as a whole, which the cause then names.
    pub place: Option<Place>,
    /// What is wrong.
    pub cause: String,
    /// What to do, when the cause does not already say.
    pub fix: Option<String>,
}

impl Error {
    /// An error with no place yet.
    pub fn new(cause: impl fmt::Display) -> Self {
        Self {
            place: None,
            cause: cause.to_string(),
            fix: None,
        }
    }

    /// Adds advice.
    #[must_use]
    pub fn with_fix(self, fix: impl fmt::Display) -> Self {
        Self {
            fix: Some(fix.to_string()),
            ..self
        }
    }

    /// Sets the place, unless a more exact one is already known.
    #[must_use]
    pub fn or_at(mut self, place: &Place) -> Self {
        self.place.get_or_insert_with(|| place.clone());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some(place) => {
                write!(f, "{place}: {}", Escaped(&self.cause))?;
                place.write_excerpt(f)?;
            }
            None => write!(f, "{}", Escaped(&self.cause))?,
        }
        self.fix
            .iter()
            .try_for_each(|fix| write!(f, "\n  fix: {}", Escaped(fix)))
    }
}

impl std::error::Error for Error {}

/// Text that may quote a file, and so must not control the terminal or start a line.
struct Escaped<'a>(&'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c.is_control() {
            true => write!(f, "{}", c.escape_debug()),
            false => write!(f, "{c}"),
        })
    }
}
