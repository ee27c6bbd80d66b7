//! What each block implements: its inputs, the outputs that they call for, and their checks.

use super::findings::Mismatches;
use crate::fields::Fields;
use crate::{Error, Record};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Checker,
    Predictor,
}

/// An output that an input calls for.
pub(crate) struct Expected<C> {
    /// The output as this project's NIC would give it.
    pub predicted: Record,
    /// The state that is needed to judge another design's output.
    pub context: C,
}

pub(crate) trait Block: Sized + Send {
    const INPUTS: &[&str];
    /// The kinds of output, each with the rule that a missing or unexpected one breaks.
    const OUTPUTS: &[(&str, &str)];
    type Context: Send;

    fn new(settings: &mut Fields<'_>, role: Role) -> Result<Self, Error>;

    fn handle_input(&mut self, input: &Record) -> Result<Vec<Expected<Self::Context>>, Error>;

    fn judge(
        &mut self,
        output: &Record,
        expected: &Expected<Self::Context>,
    ) -> Result<Mismatches, Error>;

    /// Whether `output`, which is of the right kind, can be `expected`. The oldest match is taken.
    fn matches(_output: &Record, _expected: &Expected<Self::Context>) -> Result<bool, Error> {
        Ok(true)
    }

    /// Whether a design may leave the `expected` output out.
    fn is_optional(&self, _expected: &Expected<Self::Context>) -> bool {
        false
    }
}
