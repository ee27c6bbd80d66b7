//! The increases that accrue, and the adjustments that add them to the window (CC-13).

use super::tuning::{Outcome, Tuning};
use crate::span::Span;

const MAX_ACCRUED: Span = Span::exactly((1 << 48) - 1);
/// The adjustment periods of slow growth that follow a penalty.
const RECOVERY_PERIODS: u64 = 15;

pub(super) struct Growth {
    /// The increase since the last adjustment, times the window.
    accrued: Span,
    /// The bytes received since the last adjustment.
    received: Span,
    pub period_began: Span,
    /// While the QP may be recovering: the earliest tick of its last penalty, and the periods that
    /// have surely ended since.
    recovery: Option<(u64, u64)>,
}

impl Growth {
    pub fn new(start: Span) -> Self {
        Self {
            accrued: Span::default(),
            received: Span::default(),
            period_began: start,
            recovery: None,
        }
    }

    pub fn receive(&mut self, bytes: u64) {
        self.received = self.received + Span::exactly(bytes);
    }

    /// Adds an increase, which shows that no recovery is going on.
    pub fn accrue(&mut self, increase: Span) {
        self.accrued = (self.accrued + increase).at_most(MAX_ACCRUED);
        self.end_recovery();
    }

    pub fn clear(&mut self) {
        (self.accrued, self.received) = Default::default();
    }

    pub fn begin_recovery(&mut self, now: Span) {
        self.recovery = Some((now.min, 0));
    }

    pub fn end_recovery(&mut self) {
        self.recovery = None;
    }

    pub fn may_be_recovering(&self) -> bool {
        self.recovery.is_some()
    }

    pub fn is_recovering(&self, now: Span, tuning: &Tuning) -> bool {
        let shortest = (RECOVERY_PERIODS - 1) * tuning.adjust_period;
        self.recovery
            .is_some_and(|(since, _)| now.max < since + shortest)
    }

    /// The bounds on the window after a SACK that has brought it to `cwnd`. Where the NIC may have
    /// adjusted or not, they are those that fit what it did. Unless `is_sure`, the SACK may have had
    /// no round trip.
    pub fn adjust(
        &mut self,
        cwnd: Span,
        max_wnd: Span,
        is_sure: bool,
        tuning: &Tuning,
        outcome: Outcome,
    ) -> Span {
        let elapsed = outcome.now.less(self.period_began);
        let ends_period = elapsed.map(|it| (it >= tuning.adjust_period).into());
        let has_received = self.received.map(|it| (it > tuning.adjust_bytes).into());
        let is_due = ends_period + has_received;
        if is_due.max == 0 {
            return cwnd;
        }
        let per_period = match self.recovery {
            None => Span::exactly(tuning.eta),
            Some(_) => Span::new(
                tuning.eta.min(cwnd.min / 16),
                tuning.eta.max(cwnd.max / 2 + tuning.mtu),
            ),
        };
        let grown = cwnd + Span::new(self.accrued.min / cwnd.max, self.accrued.max / cwnd.min);
        let gain = Span::new(
            ends_period.min * per_period.min,
            ends_period.max * per_period.max,
        );
        let adjusted = (grown + gain).at_most(max_wnd);
        let may_have_kept = (is_due.min == 0 || !is_sure) && cwnd.contains(outcome.cwnd);
        if !adjusted.contains(outcome.cwnd) {
            return if may_have_kept { cwnd } else { adjusted };
        }

        (self.accrued.min, self.received.min) = (0, 0);
        if ends_period.max > 0 {
            self.period_began.max = outcome.now.max;
        }
        if !may_have_kept {
            self.clear();
            if ends_period.min > 0 || has_received.max == 0 || outcome.cwnd > grown.max {
                self.period_began.min = outcome.now.min;
                let counted = self.recovery.map(|(since, periods)| (since, periods + 1));
                self.recovery = counted.filter(|it| it.1 < RECOVERY_PERIODS);
            }
        }
        adjusted
    }
}
