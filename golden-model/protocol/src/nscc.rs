//! NSCC, the sender's congestion control, in fixed point (CC-8 to CC-18).
//!
//! It reads two signals. An ECN mark says that some queue is long now; delay says that queues have
//! been long for a while. Only both together shrink the window, since a mark alone may be one hot
//! path, which the [path scorer](crate::path_scorer) steers around.

use mrc_registers::CongestionAction;

use crate::packet::RCVD_BYTES_UNIT;
use crate::{Bytes, Ticks, Time};

/// The fraction bits of [`State::average`].
const AVERAGE_BITS: u32 = 8;
const MOST_COUNTED: u32 = (1 << 25) - 1;
const MOST_INC_BYTES: u64 = (1 << 48) - 1;

/// The tuning of one QP. Each field is the `CC_` operand of that name, and no wider than it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parameters {
    /// The unloaded round trip of the longest path.
    pub base_rtt: Ticks,
    /// The queueing delay to aim for.
    pub target: Ticks,
    /// The greatest window for each tick of round trip.
    pub window_per_tick: Bytes,
    /// The proportional increase, in 1/256 bytes a tick.
    pub alpha: u32,
    /// The fair increase.
    pub fi: Bytes,
    /// The fast increase, in 1/4096.
    pub fi_scale: u16,
    /// A delay below this counts as none.
    pub fast_delay: Ticks,
    /// Added each adjustment period.
    pub eta: Bytes,
    /// The strength of a decrease, in 1/256.
    pub gamma: u8,
    /// The least share of the window that a decrease leaves, in 1/256.
    pub max_md_jump: u8,
    /// A delay enters the average with weight 2 to the minus this.
    pub average_shift: u8,
    /// Bytes acknowledged between adjustments.
    pub adjust_bytes: Bytes,
    /// The time between adjustments, at most.
    pub adjust_period: Ticks,
    /// Quick adapt is on.
    pub qa_enable: bool,
    /// It fires only if less than the greatest window, shifted down by this, got through.
    pub qa_gate: u8,
    /// A delay above this triggers it.
    pub qa_threshold: Ticks,
}

/// What the requester has learnt from one piece of feedback, or from its absence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    /// What happened.
    pub signal: Signal,
    /// The round trip, if it is sure which try was answered (CC-6). It is below 2^15.
    pub rtt: Option<Ticks>,
    /// The bytes in flight afterwards.
    pub inflight: Bytes,
}

/// The kinds of sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// Bytes have arrived.
    Sack(Sack),
    /// A packet of this size was trimmed.
    Trim(Bytes),
    /// A packet was refused for another reason.
    Nack,
    /// A packet of this size was lost.
    Loss(Bytes),
}

/// What a SACK says of congestion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sack {
    /// Newly received, in units of 256 bytes (CC-3).
    pub units: u16,
    /// Its trigger had an ECN mark.
    pub marked: bool,
    /// The receiver's penalty, in 1/128.
    pub penalty: u8,
    /// The window from before the penalty is to come back.
    pub restore: bool,
}

/// What a sample did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Update {
    /// The rule that applied.
    pub action: CongestionAction,
    /// The increases that had built up were then applied (CC-13).
    pub adjusted: bool,
}

/// The variables of the algorithm. Sizes are in bytes, and counts saturate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct State {
    /// The congestion window.
    pub cwnd: u32,
    /// Its greatest value.
    pub max_wnd: u32,
    /// Its value before a receiver's penalty.
    pub saved_cwnd: Option<u32>,
    /// The least round trip seen.
    pub base_rtt: Ticks,
    /// The average delay, in 1/256 ticks.
    pub average: u32,
    /// The increase that is owed, times the window.
    pub inc_bytes: u64,
    /// Acknowledged since the last adjustment.
    pub received: u32,
    /// When `eta` was last added.
    pub last_adjust: Time,
    /// When the window was last decreased.
    pub last_decrease: Time,
    /// Acknowledged in a row with no delay.
    pub fi_count: u32,
    /// Fast increase is on.
    pub fast: bool,
    /// Acknowledged in this period of quick adapt.
    pub achieved: u32,
    /// When that period ends.
    pub qa_end: Option<Time>,
    /// A trim calls for quick adapt.
    pub trigger_qa: bool,
    /// In flight when quick adapt last fired. Marks on these bytes are old news.
    pub to_ignore: u32,
    /// Accounted for since then.
    pub ignored: u32,
}

/// The controller of one QP.
#[derive(Clone, Debug, Default)]
pub struct Nscc {
    parameters: Parameters,
    mtu: u32,
    state: State,
}

impl Nscc {
    /// Starts at its greatest window, `cwnd`. `mtu` is the nominal size of a full packet (CC-1).
    pub fn new(parameters: Parameters, cwnd: Bytes, mtu: Bytes, now: Time) -> Self {
        let cwnd = cwnd.max(mtu).0;
        Self {
            parameters,
            mtu: mtu.0,
            state: State {
                cwnd,
                max_wnd: cwnd,
                base_rtt: parameters.base_rtt,
                last_adjust: now,
                last_decrease: now,
                ..State::default()
            },
        }
    }

    /// Its variables.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Moves the window by one sample.
    pub fn handle(&mut self, sample: Sample, now: Time) -> Update {
        let action = match sample.signal {
            Signal::Sack(sack) => return self.handle_sack(sack, sample, now),
            Signal::Trim(size) => self.handle_trim(size, sample, now),
            Signal::Nack => {
                self.learn(sample.rtt);
                CongestionAction::Nack
            }
            // CC-16.
            Signal::Loss(size) => {
                count(&mut self.state.ignored, size.0);
                self.cut(size.0);
                CongestionAction::Loss
            }
        };
        unadjusted(action)
    }

    /// CC-8.
    fn handle_sack(&mut self, sack: Sack, sample: Sample, now: Time) -> Update {
        let acked = RCVD_BYTES_UNIT * u32::from(sack.units);
        count(&mut self.state.ignored, acked);
        count(&mut self.state.received, acked);
        count(&mut self.state.achieved, acked);
        self.apply_penalty(sack, acked, sample.inflight);

        let Some(delay) = self.learn(sample.rtt) else {
            return unadjusted(CongestionAction::Hold);
        };
        self.add_to_average(delay);
        let is_severe = delay > self.parameters.qa_threshold;
        if self.quick_adapt(sack.marked, is_severe, sample.inflight, now) {
            return unadjusted(CongestionAction::QuickAdapt);
        }

        let action = match (sack.marked, delay >= self.parameters.target) {
            (true, true) => self.decrease(now),
            (true, false) => CongestionAction::Hold,
            _ if sack.penalty > 0 => CongestionAction::Hold,
            (false, true) => self.fair_increase(acked),
            (false, false) => self
                .fast_increase(acked, delay)
                .unwrap_or_else(|| self.proportional_increase(acked, delay)),
        };
        let adjusted = self.adjust(now);
        Update { action, adjusted }
    }

    /// CC-9.
    fn fair_increase(&mut self, acked: u32) -> CongestionAction {
        self.owe(u64::from(self.parameters.fi.0) * u64::from(acked));
        CongestionAction::FairIncrease
    }

    /// CC-10.
    fn proportional_increase(&mut self, acked: u32, delay: Ticks) -> CongestionAction {
        let Parameters { alpha, target, .. } = self.parameters;
        let headroom = u64::from(target.0 - delay.0);
        self.owe((u64::from(alpha) * u64::from(acked)).saturating_mul(headroom) >> 8);
        CongestionAction::ProportionalIncrease
    }

    /// CC-11: once a whole window has come through with no delay, the path is idle.
    fn fast_increase(&mut self, acked: u32, delay: Ticks) -> Option<CongestionAction> {
        let state = &mut self.state;
        if delay >= self.parameters.fast_delay {
            (state.fast, state.fi_count) = (false, 0);
            return None;
        }
        count(&mut state.fi_count, acked);
        state.fast |= state.fi_count > state.cwnd;
        self.state.fast.then(|| {
            self.grow((u64::from(self.parameters.fi_scale) * u64::from(acked)) >> 12);
            CongestionAction::FastIncrease
        })
    }

    /// CC-12: at most once a round trip, by the share of the average delay that is over the target.
    fn decrease(&mut self, now: Time) -> CongestionAction {
        let (parameters, state) = (&self.parameters, &mut self.state);
        (state.fast, state.fi_count) = (false, 0);
        let average = u64::from(state.average);
        let target = u64::from(parameters.target.0) << AVERAGE_BITS;
        if average <= target || now.since(state.last_decrease) <= state.base_rtt {
            return CongestionAction::Hold;
        }
        state.last_decrease = now;
        // These three have 16 fraction bits.
        let excess = ((average - target) << 16) / average;
        let most = (256 - u64::from(parameters.max_md_jump)) << 8;
        let share = ((excess * u64::from(parameters.gamma)) >> 8).min(most);
        self.cut(((u64::from(self.state.cwnd) * share) >> 16) as u32);
        CongestionAction::Decrease
    }

    /// CC-13. Says whether it was due.
    fn adjust(&mut self, now: Time) -> bool {
        let (parameters, state) = (&self.parameters, &mut self.state);
        let period_is_over = now.since(state.last_adjust) >= parameters.adjust_period;
        if !period_is_over && state.received <= parameters.adjust_bytes.0 {
            return false;
        }
        let mut increase = state.inc_bytes / u64::from(state.cwnd.max(1));
        if period_is_over {
            increase += u64::from(parameters.eta.0);
            state.last_adjust = now;
        }
        (state.inc_bytes, state.received) = (0, 0);
        self.grow(increase);
        true
    }

    /// CC-14: under heavy congestion the window drops straight to what got through in the last
    /// round trip. Says whether that has dealt with the sample.
    fn quick_adapt(&mut self, marked: bool, is_severe: bool, inflight: Bytes, now: Time) -> bool {
        let (parameters, state) = (&self.parameters, &mut self.state);
        if !parameters.qa_enable {
            return false;
        }
        let mut handled = marked && state.ignored < state.to_ignore;
        if !handled && !state.qa_end.is_some_and(|end| end.is_after(now)) {
            let is_starved = state.achieved < state.max_wnd >> parameters.qa_gate;
            if state.qa_end.is_some() && (state.trigger_qa || is_severe) && is_starved {
                state.cwnd = state.achieved.max(self.mtu);
                (state.to_ignore, state.ignored) = (inflight.0, 0);
                state.trigger_qa = false;
                handled = true;
            }
            state.achieved = 0;
            state.qa_end = Some(now + state.base_rtt + parameters.target);
        }
        if handled {
            (state.inc_bytes, state.received) = (0, 0);
        }
        handled
    }

    /// CC-15.
    fn handle_trim(&mut self, size: Bytes, sample: Sample, now: Time) -> CongestionAction {
        self.learn(sample.rtt);
        self.add_to_average(self.parameters.base_rtt);
        count(&mut self.state.ignored, size.0);
        self.state.trigger_qa = true;
        if self.quick_adapt(true, true, sample.inflight, now) {
            return CongestionAction::QuickAdapt;
        }
        self.cut(size.0);
        CongestionAction::Trim
    }

    /// CC-17.
    fn apply_penalty(&mut self, sack: Sack, acked: u32, inflight: Bytes) {
        let state = &mut self.state;
        if sack.penalty > 0 {
            state.saved_cwnd.get_or_insert(state.cwnd);
            state.cwnd = state.cwnd.min(inflight.0);
            self.cut((u32::from(sack.penalty) * acked) >> 7);
        } else if let Some(saved) = state.saved_cwnd.take_if(|_| sack.restore) {
            state.cwnd = saved.min(state.max_wnd);
        }
    }

    /// CC-18. Returns the part of the round trip that was spent in queues.
    fn learn(&mut self, rtt: Option<Ticks>) -> Option<Ticks> {
        let (rtt, state) = (rtt?, &mut self.state);
        if rtt < state.base_rtt {
            state.base_rtt = rtt;
            let max_wnd = rtt.0.saturating_mul(self.parameters.window_per_tick.0);
            state.max_wnd = max_wnd.min(state.max_wnd).max(self.mtu);
        }
        Some(Ticks(rtt.0 - state.base_rtt.0))
    }

    fn add_to_average(&mut self, delay: Ticks) {
        let average = i64::from(self.state.average);
        let error = (i64::from(delay.0) << AVERAGE_BITS) - average;
        self.state.average = (average + (error >> self.parameters.average_shift)) as u32;
    }

    fn owe(&mut self, increase: u64) {
        self.state.inc_bytes = (self.state.inc_bytes + increase).min(MOST_INC_BYTES);
    }

    fn grow(&mut self, bytes: u64) {
        let state = &mut self.state;
        state.cwnd = (u64::from(state.cwnd) + bytes).min(state.max_wnd.into()) as u32;
    }

    fn cut(&mut self, bytes: u32) {
        self.state.cwnd = self.state.cwnd.saturating_sub(bytes).max(self.mtu);
    }
}

fn count(counter: &mut u32, bytes: u32) {
    *counter = counter.saturating_add(bytes).min(MOST_COUNTED);
}

fn unadjusted(action: CongestionAction) -> Update {
    Update {
        action,
        adjusted: false,
    }
}
