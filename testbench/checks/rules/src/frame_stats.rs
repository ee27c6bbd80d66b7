//! What became of each frame, and whether enough of them were judged for a pass.

use std::collections::BTreeMap;

use crate::packet::{Body, Packet};
use crate::{FrameCounts, FrameId, PassedOver, Report};

/// The most writes cut by a tap that a pass allows for each whole frame. Such a write shows only
/// its PSN.
const MAX_CUT_PER_WHOLE: u64 = 100;

/// Why a frame was not checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SkipReason {
    NotMrc,
    OtherPort,
    PlainRoce,
    OtherQp,
    NotAdmitted,
    Cut,
    BadFcs,
    BadIcrc,
    Stray,
    Undeclared,
    Forgotten,
    TooManyConnections,
}

impl SkipReason {
    fn text(self) -> &'static str {
        match self {
            Self::NotMrc => "not MRC",
            Self::OtherPort => "for another UDP port",
            Self::PlainRoce => "plain RoCE",
            Self::OtherQp => "for a QP that was not asked for",
            Self::NotAdmitted => "that the device must drop",
            Self::Cut => "cut short by the capture",
            Self::BadFcs => "with a bad FCS",
            Self::BadIcrc => "with a bad iCRC",
            Self::Stray => "with a PSN that fits no connection",
            Self::Undeclared => "for a QP that was not declared",
            Self::Forgotten => "with a PSN too old to be remembered",
            Self::TooManyConnections => "of a connection beyond the limit",
        }
    }

    /// Whether the frame is, or may be, one that the checker was asked to judge.
    fn is_a_gap(self) -> bool {
        self >= Self::Cut
    }
}

#[derive(Clone, Default)]
pub(crate) struct FrameStats {
    pub checked: u64,
    pub counts: FrameCounts,
    passed_over: BTreeMap<SkipReason, PassedOver>,
    /// The frames that were checked, less those that a bench made.
    judged: u64,
    /// The frames that should have been checked and were not, less those that a bench made.
    gaps: u64,
    cut_by_tap: u64,
    has_forgotten: bool,
    /// The longest that the capture left a frame whose headers it cut, and the most that one needs.
    cut: Option<(usize, usize)>,
}

impl FrameStats {
    pub fn count(&mut self, packet: &Packet, outcome: Result<(), SkipReason>) {
        let is_under_test = !packet.origin.is_stimulus;
        match outcome {
            Ok(()) if packet.is_snapped_in_headers() => {
                self.skip(packet.id(), SkipReason::Cut, is_under_test)
            }
            Ok(()) => {
                self.checked += 1;
                self.judged += u64::from(is_under_test);
                match packet.body {
                    Body::Whole => self.counts.not_captured_whole += u64::from(!packet.is_verified),
                    Body::Short if packet.is_cut_by_tap => {
                        self.counts.not_captured_whole += 1;
                        self.cut_by_tap += 1;
                    }
                    Body::Short | Body::Stub => self.counts.trimmed += 1,
                    Body::Damaged => {}
                }
            }
            Err(reason) => self.skip(packet.id(), reason, is_under_test),
        }
    }

    /// Counts a skipped frame. `is_under_test` is false for a frame that a bench made, which would not
    /// have been judged anyway.
    pub fn skip(&mut self, frame: FrameId, reason: SkipReason, is_under_test: bool) {
        match reason {
            SkipReason::BadFcs | SkipReason::BadIcrc => self.counts.damaged += 1,
            _ => self.counts.skipped += 1,
        }
        self.gaps += u64::from(is_under_test && reason.is_a_gap());
        self.has_forgotten |= is_under_test && reason == SkipReason::Forgotten;
        let new = || PassedOver {
            reason: reason.text().into(),
            frames: 0,
            first: frame,
            detail: None,
        };
        self.passed_over.entry(reason).or_insert_with(new).frames += 1;
    }

    /// Adds details of the first frame that was skipped for `reason`.
    pub fn explain(&mut self, reason: SkipReason, detail: impl ToString) {
        if let Some(entry) = self.passed_over.get_mut(&reason) {
            entry.detail.get_or_insert_with(|| detail.to_string());
        }
    }

    /// Notes that the capture left just these bytes of a frame, too few to judge it.
    pub fn note_cut(&mut self, bytes: &[u8]) {
        let (kept, needed) = self.cut.unwrap_or_default();
        let needs = crate::snap_length_needed(bytes);
        self.cut = Some((kept.max(bytes.len()), needed.max(needs)));
    }

    /// Adds the counts to a report that has its findings, with any reason that they give why the
    /// trace cannot pass.
    pub fn report(self, report: &mut Report, is_complete: bool) {
        let (gaps, given) = (self.gaps, self.gaps + self.judged);
        let causes = self.passed_over.iter().filter(|it| it.0.is_a_gap());
        let main_cause = causes.map(|it| it.1).max_by_key(|it| it.frames);
        let mut say = |text: String| report.inconclusive.push(text);
        match main_cause {
            Some(PassedOver { reason, frames, .. }) if gaps > self.judged => say(format!(
                "{gaps} of {given} frames could not be judged, {frames} of them {reason}"
            )),
            _ if self.checked == 0 => say("there was no MRC frame to check".into()),
            _ if report.exercised.is_empty() => say("no rule could be decided".into()),
            _ if self.cut_by_tap > MAX_CUT_PER_WHOLE * (self.checked - self.cut_by_tap) => {
                say(format!(
                    "{} of {given} frames were cut too short to judge more than their PSNs",
                    self.cut_by_tap
                ))
            }
            _ => {}
        }
        if self.has_forgotten && is_complete {
            say(
                "a packet was sent again after its PSN was forgotten; pick fewer QPs with --qp"
                    .into(),
            );
        }
        if self
            .passed_over
            .contains_key(&SkipReason::TooManyConnections)
        {
            say(crate::TooManyConnections.to_string());
        }
        if let Some((kept, needed)) = self.cut {
            let needed = match needed > kept {
                true => format!("at least {needed} bytes"),
                false => format!("at least {needed} bytes before any trailer"),
            };
            report.hints.push(format!(
                "a snap length, mirror or tap cuts frames to {kept} bytes; \
                 capture {needed}, not counting VLAN tags and mirror headers"
            ));
        }
        (report.frames_checked, report.frames) = (self.checked, self.counts);
        report.passed_over = self.passed_over.into_values().collect();
    }
}
