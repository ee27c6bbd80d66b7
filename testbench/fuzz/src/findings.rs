//! What a campaign has found: its totals, its coverage, and its failures by cause.

use mrc_coverage::Coverage;
use mrc_text::Duration;

use crate::trial::Trial;
use crate::{Case, Signature};

/// What a campaign has found so far.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Findings {
    /// Cases run, those of the corpus included.
    pub cases: u64,
    /// The cases' cycles, summed over NICs. Runs made in shrinking do not count.
    pub cycles: u64,
    /// New cases that passed and reached new coverage.
    pub kept: u64,
    /// The bins that the cases hit.
    pub coverage: Coverage,
    /// The failures, in the order in which each kind was first seen.
    pub groups: Vec<Group>,
}

/// Failures with one signature.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Group {
    /// What the failures have in common.
    pub signature: Signature,
    /// How many cases failed with this signature.
    pub count: u64,
    /// The smallest case that fails with this signature.
    pub case: Case,
    /// The cycles that `case` runs for.
    pub cycles: u64,
    /// The failure's message in `case`.
    pub message: String,
    /// Shrinking ended before its time limit.
    pub is_minimal: bool,
    /// The time from the start of work to the failure in `case`, if that cut its run short.
    pub(crate) stopped_at: Option<Duration>,
}

impl Findings {
    pub(crate) fn take(&mut self, case: &Case, trial: &Trial, is_kept: bool) {
        self.cases += 1;
        self.cycles += trial.cycles();
        self.kept += u64::from(is_kept);
        if let Some(coverage) = trial.run.as_ref().and_then(|run| run.coverage.as_ref()) {
            self.coverage.add(coverage);
        }
        let Some((signature, message)) = trial.failure.clone() else {
            return;
        };
        let found = Group {
            signature,
            count: 1,
            case: case.clone(),
            cycles: trial.cycles(),
            message,
            is_minimal: false,
            stopped_at: trial.stopped_at(),
        };
        match self
            .groups
            .iter_mut()
            .find(|it| it.signature == found.signature)
        {
            Some(group) if group.cycles <= found.cycles => group.count += 1,
            Some(group) => {
                *group = Group {
                    count: group.count + 1,
                    ..found
                }
            }
            None => self.groups.push(found),
        }
    }
}
