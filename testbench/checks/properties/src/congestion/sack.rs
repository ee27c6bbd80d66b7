//! A SACK's mark and delay choose between the increases and the decrease (MRC table 8-1).

use mrc_registers::{Code, CongestionAction};

use super::{Congestion, Outcome, RoundTrip, Sack};
use crate::span::Span;
use crate::violation::{Checked, require};

/// More bytes than any window: once fast increase has begun, it goes on until there is a delay.
const FAST_MODE: Span = Span::exactly(1 << 24);

impl Congestion {
    pub(super) fn check_sack(&mut self, sack: Sack, rtt: RoundTrip, outcome: Outcome) -> Checked {
        let action = outcome.action;
        self.growth.receive(sack.bytes);
        let cwnd = self.after_penalty(sack, outcome.now);
        self.learn(rtt);
        let (RoundTrip::Sure(ticks) | RoundTrip::Perhaps(ticks)) = rtt else {
            require!(
                Congestion,
                action == CongestionAction::Hold,
                "takes {} for a SACK with no round trip",
                action.name()
            );
            self.check_average(None, outcome)?;
            return self.check_window(cwnd, outcome);
        };
        let (delay, is_sure) = (
            Span::exactly(ticks).less(self.base_rtt),
            rtt == RoundTrip::Sure(ticks),
        );
        self.check_average(is_sure.then_some(delay), outcome)?;
        if action == CongestionAction::QuickAdapt {
            let is_late = delay.max > self.tuning.qa_threshold;
            return self.check_quick_adapt(cwnd, sack.is_marked, is_late, outcome);
        }
        let (mark, target) = (
            if sack.is_marked {
                "a marked"
            } else {
                "an unmarked"
            },
            self.tuning.target,
        );
        require!(
            Congestion,
            !is_sure || self.allows(sack, delay, cwnd, outcome),
            "takes {} for {mark} SACK with a delay of {} ticks, and a target of {target}",
            action.name(),
            delay.min
        );
        if sack.is_marked && delay.max >= target {
            self.undelayed.min = 0;
            self.undelayed.max *= u64::from(!is_sure || delay.min < target);
        }
        let cwnd = self.after_action(sack.bytes, delay, cwnd, outcome);
        let max_wnd = self.max_wnd();
        let due = self
            .growth
            .adjust(cwnd, max_wnd, is_sure, &self.tuning, outcome);
        self.check_window(due, outcome)
    }

    /// The window once the responder's penalty is taken, or is lifted (CC-17).
    fn after_penalty(&mut self, sack: Sack, now: Span) -> Span {
        if sack.penalty == 0 {
            let Some(saved) = self.saved.take_if(|_| sack.restores) else {
                return Span::exactly(self.cwnd);
            };
            self.growth.end_recovery();
            return Span::exactly(saved).at_most(self.max_wnd());
        }
        self.saved.get_or_insert(self.cwnd);
        // The first penalty also takes away the part of the window that is not in use.
        let in_use = self.cwnd.min(sack.inflight + sack.bytes + self.tuning.mtu);
        let window = |is_recovering| if is_recovering { self.cwnd } else { in_use };
        let cwnd = Span::new(
            window(self.growth.is_recovering(now, &self.tuning)),
            window(self.growth.may_be_recovering()),
        );
        self.growth.begin_recovery(now);
        self.cut(cwnd, Span::exactly(sack.penalty * sack.bytes / 128))
    }

    fn allows(&self, sack: Sack, delay: Span, cwnd: Span, outcome: Outcome) -> bool {
        use CongestionAction::*;
        let tuning = &self.tuning;
        let (may_be_short, may_be_long) = (delay.min < tuning.target, delay.max >= tuning.target);
        let is_congested = outcome.average > tuning.target << 8;
        let since_decrease = outcome.now.less(self.decreased_at);
        let undelayed = self.undelayed + Span::exactly(sack.bytes);
        match (sack.is_marked, outcome.action) {
            (true, Decrease) => {
                may_be_long && is_congested && since_decrease.max > self.base_rtt.min
            }
            (true, Hold) => {
                may_be_short || !is_congested || since_decrease.min <= self.base_rtt.max
            }
            (true, _) => false,
            (false, Hold) => self.growth.may_be_recovering(),
            _ if self.growth.is_recovering(outcome.now, tuning) => false,
            (false, FairIncrease) => may_be_long,
            (false, FastIncrease) => {
                may_be_short && delay.min < tuning.fast_delay && undelayed.max > cwnd.min
            }
            (false, ProportionalIncrease) => {
                may_be_short && (delay.max >= tuning.fast_delay || undelayed.min <= cwnd.max)
            }
            (false, _) => false,
        }
    }

    /// The window after what the action does at once. Most increases only accrue.
    fn after_action(&mut self, bytes: u64, delay: Span, cwnd: Span, outcome: Outcome) -> Span {
        use CongestionAction::*;
        let tuning = &self.tuning;
        match outcome.action {
            FairIncrease => self.growth.accrue(Span::exactly(tuning.fi * bytes)),
            ProportionalIncrease => {
                let headroom = Span::exactly(tuning.target).less(delay);
                (self.growth)
                    .accrue(headroom.map(|it| (tuning.alpha * bytes).saturating_mul(it) >> 8));
                let count = |before: u64, delay: u64| {
                    (before + bytes) * u64::from(delay < tuning.fast_delay)
                };
                let Span { min, max } = self.undelayed;
                self.undelayed = Span::new(count(min, delay.max), count(max, delay.min));
            }
            FastIncrease => {
                self.undelayed = FAST_MODE;
                self.growth.end_recovery();
                let gain = Span::exactly((tuning.fi_scale * bytes) >> 12);
                return (cwnd + gain).at_most(self.max_wnd());
            }
            Decrease => {
                (self.decreased_at, self.undelayed) = (outcome.now, Span::default());
                let excess = 1.0 - (tuning.target << 8) as f64 / outcome.average as f64;
                let share =
                    (excess * tuning.gamma as f64).min((256 - tuning.max_md_jump) as f64) / 256.0;
                // The NIC keeps 16 fraction bits, and rounds down twice.
                let rounding = Span::new(0, 1 + (cwnd.max >> 15));
                let cut = cwnd.map(|it| (it as f64 * share) as u64).less(rounding);
                return self.cut(cwnd, cut + Span::new(0, 1));
            }
            _ => {}
        }
        cwnd
    }
}
