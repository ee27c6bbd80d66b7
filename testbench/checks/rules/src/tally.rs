//! What became of each frame, and whether enough of them were judged for a pass.

use std::collections::BTreeMap;

use crate::packet::{Body, Packet};
use crate::{FrameCounts, FrameId, PassedOver, Report};

/// A write that a tap cut tells only its PSN. A pass takes a whole frame for each so many of those.
const MAX_CUT_PER_WHOLE: u64 = 100;

/// Why a frame was not checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reason {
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

impl Reason {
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
pub(crate) struct Tally {
    pub checked: u64,
    pub counts: FrameCounts,
    passed_over: BTreeMap<Reason, PassedOver>,
    /// Frames that were checked, and that should have been, a bench's own apart.
    judged: u64,
    gaps: u64,
    cut_by_tap: u64,
    has_forgotten: bool,
    /// The longest that the capture left a frame whose headers it cut, and the most that one needs.
    cut: Option<(usize, usize)>,
}

impl Tally {
    pub fn count(&mut self, packet: &Packet, outcome: Result<(), Reason>) {
        let is_ours = !packet.subject.exempt;
        match outcome {
            Ok(()) if packet.is_snapped_in_headers() => {
                self.pass_over(packet.id(), Reason::Cut, is_ours)
            }
            Ok(()) => {
                self.checked += 1;
                self.judged += u64::from(is_ours);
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
            Err(reason) => self.pass_over(packet.id(), reason, is_ours),
        }
    }

    /// `is_ours` is false for a frame that a bench made, which would not have been judged anyway.
    pub fn pass_over(&mut self, frame: FrameId, reason: Reason, is_ours: bool) {
        match reason {
            Reason::BadFcs | Reason::BadIcrc => self.counts.damaged += 1,
            _ => self.counts.skipped += 1,
        }
        self.gaps += u64::from(is_ours && reason.is_a_gap());
        self.has_forgotten |= is_ours && reason == Reason::Forgotten;
        let new = || PassedOver {
            reason: reason.text().into(),
            frames: 0,
            first: frame,
            detail: None,
        };
        self.passed_over.entry(reason).or_insert_with(new).frames += 1;
    }

    /// Says more of the first frame that was passed over for `reason`.
    pub fn explain(&mut self, reason: Reason, detail: impl ToString) {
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

    /// Adds the counts to a report that has its findings, with what they say against a pass.
    pub fn report(self, report: &mut Report, is_complete: bool) {
        let (gaps, given) = (self.gaps, self.gaps + self.judged);
        let causes = self.passed_over.iter().filter(|it| it.0.is_a_gap());
        let chief = causes.map(|it| it.1).max_by_key(|it| it.frames);
        let mut say = |text: String| report.inconclusive.push(text);
        match chief {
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
        if self.passed_over.contains_key(&Reason::TooManyConnections) {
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
