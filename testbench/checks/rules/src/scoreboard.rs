//! Collects the outcome of each check, and groups those that fail.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::panic::Location;
use std::time::Duration;

use crate::frame_stats::FrameStats;
use crate::packet::FrameOrigin;
use crate::{Finding, FrameId, Level, Profile, Report, Rule, Trace, Vantage};

/// Beyond this many groups, senders are no longer told apart.
const MAX_GROUPS: usize = 1000;
const FRAMES_LISTED: usize = 5;

/// Records a check as held or broken: `require!(scoreboard, check => condition, [related frames];
/// "message if it is false")`.
macro_rules! require {
    ($scoreboard:expr, $check:expr => $holds:expr $(, [$($related:expr),+])?; $($message:tt)+) => {{
        let check = $crate::scoreboard::Check::from($check);
        if $holds {
            $scoreboard.held(check);
        } else {
            $scoreboard.broken(check, &[$($($related),+)?], || format!($($message)+));
        }
    }};
}
pub(crate) use require;

/// One check of a rule: its level, and whether it needs a complete trace.
#[derive(Clone, Copy)]
pub(crate) struct Check {
    rule: Rule,
    level: Level,
    needs_complete: bool,
}

impl From<Rule> for Check {
    fn from(rule: Rule) -> Self {
        Self {
            rule,
            level: rule.level(),
            needs_complete: false,
        }
    }
}

impl Rule {
    /// A check that rests on this project's reading of the rule.
    pub(crate) fn ours(self) -> Check {
        Check {
            level: Level::Ours,
            ..self.into()
        }
    }

    /// A check that binds as the rule does if the specification `demands` it, and is otherwise this
    /// project's reading.
    pub(crate) fn must_if(self, demands: bool) -> Check {
        if demands { self.into() } else { self.ours() }
    }

    /// A check that a frame missing from the trace could break.
    pub(crate) fn if_complete(self) -> Check {
        Check::from(self).if_complete_or(false)
    }
}

impl Check {
    /// Makes the check need a complete trace, unless it is `certain` without one.
    pub fn if_complete_or(self, certain: bool) -> Self {
        Self {
            needs_complete: !certain,
            ..self
        }
    }
}

/// What the failures of one group share: rule, level, being a doubt, source line and sender.
type GroupKey = (
    Rule,
    Level,
    bool,
    &'static Location<'static>,
    Option<IpAddr>,
);

/// The settings of a check, and all that it has found so far.
#[derive(Clone)]
pub(crate) struct Scoreboard {
    pub profile: Profile,
    pub trace: Trace,
    /// The frame that is being checked.
    pub origin: FrameOrigin,
    /// How long the device's port may have kept the current frame waiting.
    pub held_back: Duration,
    pub frame_stats: FrameStats,
    /// The capture cut off a frame that a check of a complete trace would need.
    pub has_gaps: bool,
    /// See [`Checker::paths_changed`](crate::Checker::paths_changed).
    pub have_paths_changed: bool,
    /// Some frame has failed a check, be it a bench's, or was set aside as none of MRC's.
    pub has_faulty_frames: bool,
    /// When the latest endpoint request or response was seen. It may have told a NIC of its paths.
    pub latest_endpoint_frame: Option<Duration>,
    exercised: [bool; Rule::ALL.len()],
    /// Each group of failures, and whether it is only a doubt.
    findings: Vec<(Finding, bool)>,
    /// The number of findings that are not doubts.
    pub certain: usize,
    groups: BTreeMap<GroupKey, usize>,
    hints: BTreeMap<&'static Location<'static>, String>,
}

impl Scoreboard {
    pub fn new(profile: Profile, trace: Trace) -> Self {
        Self {
            profile,
            trace,
            origin: FrameOrigin::default(),
            held_back: Duration::ZERO,
            frame_stats: FrameStats::default(),
            has_gaps: false,
            have_paths_changed: false,
            has_faulty_frames: false,
            latest_endpoint_frame: None,
            exercised: [false; Rule::ALL.len()],
            findings: Vec::new(),
            certain: 0,
            groups: BTreeMap::new(),
            hints: BTreeMap::new(),
        }
    }

    /// Whether a NIC has had time to act on what it received at `then`.
    pub fn has_had_time(&self, then: Duration, now: Duration) -> bool {
        now.saturating_sub(then) > self.profile.checker_response_time()
    }

    pub fn is_complete(&self) -> bool {
        self.trace.complete && !self.has_gaps
    }

    /// Whether the device is this project's NIC.
    pub fn is_ours(&self) -> bool {
        self.trace.vantage == Vantage::Device { ours: true }
    }

    fn decides(&self, check: Check) -> bool {
        self.is_complete() || !check.needs_complete
    }

    pub fn held(&mut self, check: Check) {
        self.exercised[check.rule as usize] |= self.decides(check) && !self.origin.is_stimulus;
    }

    /// Records a failed check. Failures are grouped by sender and by the place that calls this.
    #[cold]
    #[track_caller]
    pub fn broken(&mut self, check: Check, related: &[FrameId], message: impl FnOnce() -> String) {
        let FrameOrigin {
            frame,
            sender,
            is_stimulus,
        } = self.origin;
        self.has_faulty_frames = true;
        if is_stimulus {
            return;
        }
        self.held(check);
        let doubt = !self.decides(check);
        let mut key = (check.rule, check.level, doubt, Location::caller(), sender);
        if self.groups.len() >= MAX_GROUPS && !self.groups.contains_key(&key) {
            key.4 = None;
        }
        if let Some(&index) = self.groups.get(&key) {
            let finding = &mut self.findings[index].0;
            finding.count += 1;
            if finding.also.len() < FRAMES_LISTED {
                finding.also.push(frame);
            }
            return;
        }
        self.groups.insert(key, self.findings.len());
        let finding = Finding {
            rule: check.rule,
            level: check.level,
            section: check.rule.section(),
            at: frame,
            message: message(),
            related: Vec::from_iter(related.iter().copied().filter(|&it| it != frame)),
            sender: key.4,
            count: 1,
            also: Vec::new(),
        };
        self.certain += usize::from(!doubt);
        self.findings.push((finding, doubt));
    }

    /// Keeps the first hint from each place that calls this.
    #[track_caller]
    pub fn hint(&mut self, text: impl FnOnce() -> String) {
        self.hints.entry(Location::caller()).or_insert_with(text);
    }

    fn is_waived(&self, finding: &Finding) -> bool {
        self.profile.waiver_of(finding.rule.id()).is_some()
    }

    fn binds(&self, finding: &Finding) -> bool {
        finding.level == Level::Must || (finding.level == Level::Ours && self.is_ours())
    }

    /// The violations among the findings from number `*next` on, which then moves past them.
    pub fn violations_from(&self, next: &mut usize) -> impl Iterator<Item = &Finding> + use<'_> {
        let from = std::mem::replace(next, self.findings.len());
        let is_violation =
            |(it, doubt): &&(Finding, bool)| !doubt && self.binds(it) && !self.is_waived(it);
        self.findings[from..]
            .iter()
            .filter(is_violation)
            .map(|(finding, _)| finding)
    }

    pub fn into_report(mut self) -> Report {
        let mut report = Report::default();
        for (finding, doubt) in std::mem::take(&mut self.findings) {
            match doubt {
                true => &mut report.doubts,
                _ if self.is_waived(&finding) => &mut report.waived,
                _ if self.binds(&finding) => &mut report.violations,
                _ => &mut report.warnings,
            }
            .push(finding);
        }
        let rules = Rule::ALL.iter();
        (report.exercised, report.undecided) =
            rules.partition(|&&rule| self.exercised[rule as usize]);
        report.hints = self.hints.into_values().collect();
        self.frame_stats.report(&mut report, self.trace.complete);
        report
    }
}
