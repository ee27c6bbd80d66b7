//! One QP's congestion window moves as each sample calls for, and by as much (CC-8 to CC-18).
//!
//! The trace shows neither the time of a sample nor what NSCC has accrued, so these are kept as
//! bounds. Each sample is judged from the window that the last one really left.

mod growth;
mod sack;
mod tuning;

use std::collections::VecDeque;

use mrc_model::ports::CongestionTrace;
use mrc_registers::{Code, CongestionAction, map};

use crate::registers::{Clock, Registers};
use crate::span::Span;
use crate::violation::{Checked, broken, require};
use growth::Growth;
use tuning::{Outcome, Tuning};

/// The shortest and the longest that a sample takes, in cycles.
const SAMPLE_CYCLES: Span = Span::new(8, 68);
/// Twice as many samples as can wait.
const MAX_WAITING: usize = 32;
/// A new window waits while its QP takes other steps back to back. It has been adopted once so many
/// more have been queued, and long before so many cycles have passed.
const QUEUED_WINDOWS: usize = 4;
const ADOPTION_CYCLES: u64 = 4096;

/// The round trip of a sample, in ticks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RoundTrip {
    None,
    Sure(u64),
    /// The NIC has it only if it still holds the packet's record.
    Perhaps(u64),
}

#[derive(Clone, Copy)]
pub(crate) struct Sack {
    /// The bytes newly received, and those then in flight.
    pub bytes: u64,
    pub inflight: u64,
    pub is_marked: bool,
    pub penalty: u64,
    pub restores: bool,
}

/// A trim and a loss have the nominal size of their packet.
#[derive(Clone, Copy)]
pub(crate) enum Signal {
    Sack(Sack),
    Trim(u64),
    Loss(u64),
    Nack,
}

#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub signal: Signal,
    pub rtt: RoundTrip,
}

pub(crate) struct Congestion {
    tuning: Tuning,
    waiting: VecDeque<Sample>,
    /// `QP_RTS` has been answered. Until then a trace may be for an earlier connection.
    is_started: bool,
    /// It could not be told which sample a trace was for, so only the window's limit is left.
    is_confused: bool,
    cwnd: u64,
    /// The windows before it, each with the cycle in which it was replaced, oldest first.
    former: VecDeque<(u64, u64)>,
    average: u64,
    base_rtt: Span,
    decreased_at: Span,
    /// The bytes received in a row with next to no delay.
    undelayed: Span,
    /// The window from before a penalty.
    saved: Option<u64>,
    /// Quick adapt may have fired; a trim may have come since it last did.
    has_adapted: bool,
    has_trim: bool,
    growth: Growth,
}

impl Congestion {
    pub fn new(registers: &Registers, mtu: u32, now: u64) -> Self {
        let get = |register| u64::from(registers.get(register));
        let (cwnd, start) = (get(map::QP_CWND).max(mtu.into()), Span::new(now, u64::MAX));
        Self {
            tuning: Tuning {
                mtu: mtu.into(),
                max_wnd: get(map::CC_MAX_WND).max(cwnd),
                base_rtt: get(map::CC_BASE_RTT),
                target: get(map::CC_TARGET),
                window_per_tick: get(map::CC_WINDOW_PER_TICK),
                alpha: get(map::CC_ALPHA),
                fi: get(map::CC_FI),
                fi_scale: get(map::CC_FI_SCALE),
                fast_delay: get(map::CC_FAST_DELAY),
                eta: get(map::CC_ETA),
                gamma: get(map::CC_GAMMA),
                max_md_jump: get(map::CC_MAX_MD_JUMP),
                average_shift: get(map::CC_AVERAGE_SHIFT),
                adjust_bytes: get(map::CC_ADJUST_BYTES),
                adjust_period: get(map::CC_ADJUST_PERIOD),
                qa_enable: registers.is_set(map::CC_QA_ENABLE),
                qa_gate: get(map::CC_QA_GATE),
                qa_threshold: get(map::CC_QA_THRESHOLD),
            },
            waiting: VecDeque::new(),
            is_started: false,
            is_confused: false,
            cwnd,
            former: VecDeque::new(),
            average: 0,
            base_rtt: Span::exactly(get(map::CC_BASE_RTT)),
            decreased_at: start,
            undelayed: Span::default(),
            saved: None,
            has_adapted: false,
            has_trim: false,
            growth: Growth::new(start),
        }
    }

    /// Notes that `QP_RTS` has been answered, in this tick.
    pub fn start(&mut self, now: u64) {
        self.is_started = true;
        self.decreased_at.max = now;
        self.growth.period_began.max = now;
    }

    /// The greatest window that the requester may hold in this cycle.
    pub fn max_in_force(&self, cycle: u64) -> u32 {
        let recent = (self.former.iter()).filter(|it| it.1 + ADOPTION_CYCLES >= cycle);
        match self.is_confused {
            true => self.tuning.max_wnd as u32,
            false => recent.fold(self.cwnd, |max, it| it.0.max(max)) as u32,
        }
    }

    pub fn push(&mut self, sample: Sample) -> Checked {
        self.waiting.extend((!self.is_confused).then_some(sample));
        require!(
            Congestion,
            self.waiting.len() <= MAX_WAITING,
            "takes no samples of its feedback"
        );
        Ok(())
    }

    pub fn sampled(&mut self, trace: &CongestionTrace, cycle: u64, clock: Clock) -> Checked {
        self.is_confused |= !self.is_started && !self.waiting.is_empty();
        if self.is_confused || !self.is_started {
            return Ok(());
        }
        let (Some(sample), Some(action)) = (
            self.waiting.pop_front(),
            CongestionAction::from_code(trace.action),
        ) else {
            broken!(
                Congestion,
                "takes a sample with no feedback or loss of its own"
            );
        };
        let outcome = Outcome {
            action,
            cwnd: trace.cwnd.into(),
            average: trace.average.into(),
            now: Span::exactly(cycle)
                .less(SAMPLE_CYCLES)
                .map(|it| clock.tick_of(it)),
        };
        self.check(sample, outcome)?;
        if outcome.cwnd != self.cwnd {
            if self.former.len() == QUEUED_WINDOWS {
                self.former.pop_front();
            }
            self.former.push_back((self.cwnd, cycle));
        }
        (self.cwnd, self.average) = (outcome.cwnd, outcome.average);
        Ok(())
    }

    fn check(&mut self, Sample { signal, mut rtt }: Sample, outcome: Outcome) -> Checked {
        use CongestionAction::*;
        let has_used_rtt = outcome.action != Hold || outcome.average != self.average;
        if let (Signal::Sack(_), RoundTrip::Perhaps(ticks), true) = (signal, rtt, has_used_rtt) {
            rtt = RoundTrip::Sure(ticks);
        }
        let cwnd = Span::exactly(self.cwnd);
        let (action, size, delay) = match signal {
            Signal::Sack(sack) => return self.check_sack(sack, rtt, outcome),
            Signal::Trim(size) => (Trim, size, Some(Span::exactly(self.tuning.base_rtt))),
            Signal::Loss(size) => (Loss, size, None),
            Signal::Nack => (Nack, 0, None),
        };
        self.learn(rtt);
        self.check_average(delay, outcome)?;
        self.has_trim |= action == Trim;
        if (action, outcome.action) == (Trim, QuickAdapt) {
            return self.check_quick_adapt(cwnd, true, false, outcome);
        }
        require!(
            Congestion,
            outcome.action == action,
            "takes a {} sample for {}",
            action.name(),
            outcome.action.name()
        );
        self.check_window(self.cut(cwnd, Span::exactly(size)), outcome)
    }

    fn learn(&mut self, rtt: RoundTrip) {
        self.base_rtt = match rtt {
            RoundTrip::None => self.base_rtt,
            RoundTrip::Sure(ticks) => self.base_rtt.at_most(Span::exactly(ticks)),
            RoundTrip::Perhaps(ticks) => self.base_rtt.at_most(Span::new(ticks, u64::MAX)),
        };
    }

    fn cut(&self, cwnd: Span, bytes: Span) -> Span {
        cwnd.less(bytes).map(|it| it.max(self.tuning.mtu))
    }

    /// The greatest window falls with the shortest round trip (CC-18).
    fn max_wnd(&self) -> Span {
        let Tuning {
            mtu,
            max_wnd,
            base_rtt,
            window_per_tick,
            ..
        } = self.tuning;
        self.base_rtt.map(|rtt| match rtt < base_rtt {
            true => (rtt * window_per_tick).clamp(mtu, max_wnd),
            false => max_wnd,
        })
    }

    fn check_window(&self, due: Span, Outcome { action, cwnd, .. }: Outcome) -> Checked {
        require!(
            Congestion,
            due.contains(cwnd),
            "moves its window from {} to {cwnd} on {}, and the feedback calls for {due}",
            self.cwnd,
            action.name()
        );
        Ok(())
    }

    fn check_average(&self, delay: Option<Span>, outcome: Outcome) -> Checked {
        let (old, new) = (self.average, outcome.average);
        let toward = |delay: u64| {
            let error = (delay << 8).cast_signed() - old.cast_signed();
            old.saturating_add_signed(error >> self.tuning.average_shift)
        };
        let due = delay.map_or(Span::exactly(old), |it| it.map(toward));
        require!(
            Congestion,
            due.contains(new),
            "moves its average delay from {old} to {new}, and the feedback calls for {due}"
        );
        Ok(())
    }

    /// Quick adapt drops the window to the little that got through, after a trim or a long delay.
    /// It then passes over marks for a while (CC-14).
    fn check_quick_adapt(
        &mut self,
        cwnd: Span,
        is_marked: bool,
        is_late: bool,
        outcome: Outcome,
    ) -> Checked {
        let (tuning, new) = (&self.tuning, outcome.cwnd);
        let may_pass_over = is_marked && self.has_adapted && cwnd.contains(new);
        let is_starved =
            new == tuning.mtu || (tuning.mtu..self.max_wnd().max >> tuning.qa_gate).contains(&new);
        let may_fire = (self.has_trim || is_late) && is_starved;
        require!(
            Congestion,
            tuning.qa_enable && (may_pass_over || may_fire),
            "adapts its window from {} to {new} at once, with no cause",
            self.cwnd
        );
        self.has_adapted = true;
        self.has_trim &= may_pass_over;
        self.growth.clear();
        Ok(())
    }
}
