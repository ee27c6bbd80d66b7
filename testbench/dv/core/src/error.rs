//! The two ways in which a call can go wrong.

/// Why a call did not succeed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The bench asked for something that cannot be done. Nothing has changed.
    #[error("{0}")]
    Usage(String),
    /// The record was taken, and shows that the design broke a rule.
    #[error("{rule}: {message}")]
    Violation {
        /// The rule's id, such as `RSP-5`.
        rule: &'static str,
        /// What was expected, and what was seen.
        message: String,
    },
}

impl Error {
    /// The error for a `name` that is not among the `known`. `what` says what it should name.
    pub(crate) fn unknown<'a>(
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let (shown, advice) = (name.escape_debug(), mrc_text::suggest(name, known));
        Self::Usage(format!("`{shown}` is not {what}; {advice}"))
    }
}

impl From<mrc_text::Error> for Error {
    fn from(error: mrc_text::Error) -> Self {
        Self::Usage(error.to_string())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Usage(error.to_string())
    }
}

/// Returns an [`Error::Usage`] with this message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Error::Usage(format!($($message)*)))
    };
}
pub(crate) use refuse;
