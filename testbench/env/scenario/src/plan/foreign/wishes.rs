//! What the user asks for, beside the scenario.

use mrc_profile::Profile;
use mrc_text::Duration;

/// What the user asks of the design's part in a scenario.
pub(crate) struct Wishes<'a> {
    pub profile: &'a Profile,
    pub nic: Option<usize>,
    /// No write is posted later than this.
    pub duration: Option<Duration>,
    /// The scenario's `watchdog` is the user's own choice for the design.
    pub sets_watchdog: bool,
}
