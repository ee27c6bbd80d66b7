//! How a subcommand ends, which decides the exit status.

/// A subcommand's result: a verdict, or an error in its input, which gives exit status 2.
pub type Outcome = Result<Verdict, Box<dyn std::error::Error>>;

/// Whether the checks of a subcommand passed, which gives exit status 0, or else 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub passed: bool,
}

/// The verdict `passed` if there are no `errors`, and otherwise all of them as one error.
pub fn unless_errors(passed: bool, errors: &[String]) -> Outcome {
    match errors.is_empty() {
        true => Ok(Verdict { passed }),
        false => Err(errors.join("\n").into()),
    }
}
