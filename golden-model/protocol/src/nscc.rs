//! NSCC, the sender's congestion control, in fixed point (MRC 8.2, CC-8 to CC-18). MRC takes the
//! algorithm from Ultra Ethernet.
//!
//! NSCC reads two signals. An ECN mark says that some queue is long now; delay says that queues
//! have been long for a while. Only both together shrink the window, since a mark alone may be one
//! hot path, which the [path scorer](crate::path_scorer) steers around.

use mrc_registers::CongestionAction;

use crate::packet::RCVD_BYTES_UNIT;
use crate::state_trace::CongestionStateTrace;
use crate::{Bytes, Ticks, Time};

/// The fraction bits of [`State::avg_delay`].
const AVERAGE_BITS: u32 = 8;
const MAX_COUNTED: u32 = (1 << 25) - 1;
const MAX_INC_BYTES: u64 = (1 << 48) - 1;
/// The adjustment periods of slow growth that follow a penalty.
const RECOVERY_PERIODS: u8 = 15;

/// The tuning of one QP. Each field comes from a `CC_` operand, and is no wider than that register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parameters {
    /// The unloaded round trip of the longest path.
    pub base_rtt: Ticks,
    /// The queueing delay to aim for.
    pub target_qdelay: Ticks,
    /// The upper limit of the window, unless its first value is greater.
    pub max_wnd: Bytes,
    /// `max_wnd` for each tick of `base_rtt`.
    pub window_per_tick: Bytes,
    /// The proportional increase, in 1/256 bytes a tick.
    pub alpha: u32,
    /// The fair increase.
    pub fi: Bytes,
    /// The fast increase, in 1/4096.
    pub fi_scale: u16,
    /// The delay below which fast increase takes the path for idle.
    pub fast_delay: Ticks,
    /// The increase that is added in each `adjust_period`.
    pub eta: Bytes,
    /// The strength of a decrease, in 1/256.
    pub gamma: u8,
    /// The least share of the window that a decrease leaves, in 1/256.
    pub max_md_jump: u8,
    /// A delay enters the average with weight 2 to the minus this.
    pub average_shift: u8,
    /// Bytes acknowledged between adjustments.
    pub adjust_bytes: Bytes,
    /// The longest time between adjustments.
    pub adjust_period: Ticks,
    /// Quick adapt is on.
    pub qa_enable: bool,
    /// Quick adapt fires only if less than `max_wnd >> qa_gate` got through.
    pub qa_gate: u8,
    /// The delay above which quick adapt is triggered.
    pub qa_threshold: Ticks,
}

/// What the requester has learnt from one piece of feedback, or from its absence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    /// The kind of feedback: a SACK, a trim, another NACK or a loss.
    pub signal: Signal,
    /// The round trip, below 2^15 ticks; `None` unless it is sure which transmission was answered
    /// (MRC 8.4, CC-6).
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
    /// The bytes newly received, in units of 256 (MRC 8.3.1, 8.4, CC-3).
    pub units: u16,
    /// The packet that triggered the SACK had an ECN mark.
    pub marked: bool,
    /// The responder's window penalty, in 1/128.
    pub rcv_cwnd_pen: u8,
    /// The window from before the penalty is to come back.
    pub restore_cwnd: bool,
}

/// What NSCC did with a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Update {
    /// The rule that applied.
    pub action: CongestionAction,
    /// The accrued increase was then added to the window (MRC 8.2, CC-13).
    pub adjusted: bool,
}

/// The variables of the algorithm. Sizes are in bytes, and counts saturate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct State {
    /// The congestion window.
    pub cwnd: u32,
    /// The upper limit of `cwnd`.
    pub max_wnd: u32,
    /// `cwnd` as it was before a responder's penalty began.
    pub saved_cwnd: Option<u32>,
    /// The adjustment periods of slow growth that are left after a penalty.
    pub recovery: u8,
    /// The least round trip seen.
    pub base_rtt: Ticks,
    /// The average delay, in 1/256 ticks.
    pub avg_delay: u32,
    /// The increase accrued since the last adjustment, times `cwnd`.
    pub inc_bytes: u64,
    /// The bytes acknowledged since the last adjustment.
    pub received_bytes: u32,
    /// When `eta` was last added.
    pub last_adjust_time: Time,
    /// When the window was last decreased.
    pub last_dec_time: Time,
    /// The bytes acknowledged in a row with no delay.
    pub fi_count: u32,
    /// Fast increase is on.
    pub fast_mode: bool,
    /// The bytes acknowledged in this period of quick adapt.
    pub achieved_bytes: u32,
    /// When this period of quick adapt ends.
    pub qa_endtime: Option<Time>,
    /// A trim calls for quick adapt.
    pub trigger_qa: bool,
    /// The bytes in flight when quick adapt last fired. Their ECN marks are out of date.
    pub bytes_to_ignore: u32,
    /// The bytes acknowledged, trimmed or lost since quick adapt last fired.
    pub bytes_ignored: u32,
}

impl State {
    /// Counts off an adjustment period, and returns what the window gains for it.
    ///
    /// A responder buffers far less than the target delay, so NSCC's increases would overrun it.
    /// After a penalty the window gains only 1/16, a share that doubles every four periods, and
    /// `packet` bytes: one packet if the responder has room, which draws unequal windows together.
    fn end_period(&mut self, eta: Bytes, packet: u32) -> u32 {
        if self.recovery == 0 {
            return eta.0;
        }
        self.recovery -= 1;
        packet + (self.cwnd >> (1 + self.recovery / 4))
    }
}

/// The controller of one QP.
#[derive(Clone, Debug, Default)]
pub struct Nscc {
    parameters: Parameters,
    mtu: u32,
    state: State,
}

impl Nscc {
    /// A controller whose window starts at `cwnd`. `mtu` is the `nominal_pktsize` of a full packet
    /// (MRC 8.3.1, CC-1).
    pub fn new(parameters: Parameters, cwnd: Bytes, mtu: Bytes, now: Time) -> Self {
        let cwnd = cwnd.max(mtu).0;
        Self {
            parameters,
            mtu: mtu.0,
            state: State {
                cwnd,
                max_wnd: cwnd.max(parameters.max_wnd.0),
                base_rtt: parameters.base_rtt,
                last_adjust_time: now,
                last_dec_time: now,
                ..State::default()
            },
        }
    }

    /// The algorithm's variables.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The variables, as the state trace shows them.
    pub fn state_trace(&self) -> CongestionStateTrace {
        let state = &self.state;
        CongestionStateTrace {
            qp: 0,
            cwnd: state.cwnd,
            max_wnd: state.max_wnd,
            recovery: state.recovery,
            base_rtt: state.base_rtt.0 as u16,
            avg_delay: state.avg_delay,
            inc_bytes: state.inc_bytes,
            received_bytes: state.received_bytes,
            achieved_bytes: state.achieved_bytes,
            bytes_ignored: state.bytes_ignored,
            bytes_to_ignore: state.bytes_to_ignore,
            fi_count: state.fi_count,
            last_adjust_time: state.last_adjust_time.0,
            last_dec_time: state.last_dec_time.0,
            has_qa_endtime: state.qa_endtime.is_some(),
            qa_endtime: state.qa_endtime.unwrap_or_default().0,
            has_saved_cwnd: state.saved_cwnd.is_some(),
            saved_cwnd: state.saved_cwnd.unwrap_or_default(),
            fast_mode: state.fast_mode,
            trigger_qa: state.trigger_qa,
        }
    }

    /// Moves the window by one sample.
    pub fn handle(&mut self, sample: Sample, now: Time) -> Update {
        let action = match sample.signal {
            Signal::Sack(sack) => return self.on_ack(sack, sample, now),
            Signal::Trim(size) => self.on_trim(size, sample, now),
            Signal::Nack => {
                self.update_base_rtt(sample.rtt);
                CongestionAction::Nack
            }
            // `OnInferredLoss()` (MRC 8.2, table 8-2, CC-16).
            Signal::Loss(size) => {
                self.update_base_rtt(sample.rtt);
                add_saturating(&mut self.state.bytes_ignored, size.0);
                self.decrease_cwnd(size.0);
                CongestionAction::Loss
            }
        };
        unadjusted(action)
    }

    /// `OnACK()`: the ECN mark and the delay together select the rule (MRC 8.2, table 8-1, CC-8).
    fn on_ack(&mut self, sack: Sack, sample: Sample, now: Time) -> Update {
        let newly_rcvd_bytes = RCVD_BYTES_UNIT * u32::from(sack.units);
        add_saturating(&mut self.state.bytes_ignored, newly_rcvd_bytes);
        add_saturating(&mut self.state.received_bytes, newly_rcvd_bytes);
        add_saturating(&mut self.state.achieved_bytes, newly_rcvd_bytes);
        self.apply_penalty(sack, newly_rcvd_bytes, sample.inflight);

        let Some(delay) = self.update_base_rtt(sample.rtt) else {
            return unadjusted(CongestionAction::Hold);
        };
        self.update_avg_delay(delay);
        let is_severe = delay > self.parameters.qa_threshold;
        if self.quick_adapt(sack.marked, is_severe, sample.inflight, now) {
            return unadjusted(CongestionAction::QuickAdapt);
        }

        let action = match (sack.marked, delay >= self.parameters.target_qdelay) {
            (true, true) => self.multiplicative_decrease(now),
            (true, false) => CongestionAction::Hold,
            _ if self.state.recovery > 0 => CongestionAction::Hold,
            (false, true) => self.fair_increase(newly_rcvd_bytes),
            (false, false) => self
                .fast_increase(newly_rcvd_bytes, delay)
                .unwrap_or_else(|| self.proportional_increase(newly_rcvd_bytes, delay)),
        };
        let packet = match sack.rcv_cwnd_pen {
            0 => newly_rcvd_bytes.min(self.mtu),
            _ => 0,
        };
        let adjusted = self.fulfill_adjustment(packet, now);
        Update { action, adjusted }
    }

    /// Delay with no mark: every flow grows by the same amount (MRC 8.2, CC-9).
    fn fair_increase(&mut self, newly_rcvd_bytes: u32) -> CongestionAction {
        self.accrue_increase(u64::from(self.parameters.fi.0) * u64::from(newly_rcvd_bytes));
        CongestionAction::FairIncrease
    }

    /// Delay below the target: the window grows in proportion to the headroom (MRC 8.2, CC-10).
    fn proportional_increase(&mut self, newly_rcvd_bytes: u32, delay: Ticks) -> CongestionAction {
        let Parameters {
            alpha,
            target_qdelay,
            ..
        } = self.parameters;
        let headroom = u64::from(target_qdelay.0 - delay.0);
        self.accrue_increase(
            (u64::from(alpha) * u64::from(newly_rcvd_bytes)).saturating_mul(headroom) >> 8,
        );
        CongestionAction::ProportionalIncrease
    }

    /// Once a whole window has come through with no delay, the path is idle (MRC 8.2, CC-11).
    fn fast_increase(&mut self, newly_rcvd_bytes: u32, delay: Ticks) -> Option<CongestionAction> {
        let state = &mut self.state;
        if delay >= self.parameters.fast_delay {
            (state.fast_mode, state.fi_count) = (false, 0);
            return None;
        }
        add_saturating(&mut state.fi_count, newly_rcvd_bytes);
        state.fast_mode |= state.fi_count > state.cwnd;
        self.state.fast_mode.then(|| {
            self.increase_cwnd(
                (u64::from(self.parameters.fi_scale) * u64::from(newly_rcvd_bytes)) >> 12,
            );
            CongestionAction::FastIncrease
        })
    }

    /// Cuts the window at most once a round trip, by the share of the average delay that is over
    /// the target (MRC 8.2, CC-12).
    fn multiplicative_decrease(&mut self, now: Time) -> CongestionAction {
        let (parameters, state) = (&self.parameters, &mut self.state);
        (state.fast_mode, state.fi_count) = (false, 0);
        let avg_delay = u64::from(state.avg_delay);
        let target_qdelay = u64::from(parameters.target_qdelay.0) << AVERAGE_BITS;
        if avg_delay <= target_qdelay || now.since(state.last_dec_time) <= state.base_rtt {
            return CongestionAction::Hold;
        }
        state.last_dec_time = now;
        // These three have 16 fraction bits.
        let excess = ((avg_delay - target_qdelay) << 16) / avg_delay;
        let max_share = (256 - u64::from(parameters.max_md_jump)) << 8;
        let share = ((excess * u64::from(parameters.gamma)) >> 8).min(max_share);
        self.decrease_cwnd(((u64::from(self.state.cwnd) * share) >> 16) as u32);
        CongestionAction::Decrease
    }

    /// Adds the accrued increase to the window if that is due, and says whether it was (MRC 8.2,
    /// CC-13).
    fn fulfill_adjustment(&mut self, packet: u32, now: Time) -> bool {
        let (parameters, state) = (&self.parameters, &mut self.state);
        let period_is_over = now.since(state.last_adjust_time) >= parameters.adjust_period;
        if !period_is_over && state.received_bytes <= parameters.adjust_bytes.0 {
            return false;
        }
        let mut increase = state.inc_bytes / u64::from(state.cwnd.max(1));
        if period_is_over {
            increase += u64::from(state.end_period(parameters.eta, packet));
            state.last_adjust_time = now;
        }
        (state.inc_bytes, state.received_bytes) = (0, 0);
        self.increase_cwnd(increase);
        true
    }

    /// Under heavy congestion, drops the window straight to what got through in the last round trip
    /// (MRC 8.2, CC-14). Says whether that has dealt with the sample.
    fn quick_adapt(&mut self, marked: bool, is_severe: bool, inflight: Bytes, now: Time) -> bool {
        let (parameters, state) = (&self.parameters, &mut self.state);
        if !parameters.qa_enable {
            return false;
        }
        let mut handled = marked && state.bytes_ignored < state.bytes_to_ignore;
        if !handled && !state.qa_endtime.is_some_and(|end| end.is_after(now)) {
            let is_starved = state.achieved_bytes < state.max_wnd >> parameters.qa_gate;
            if state.qa_endtime.is_some() && (state.trigger_qa || is_severe) && is_starved {
                state.cwnd = state.achieved_bytes.max(self.mtu);
                (state.bytes_to_ignore, state.bytes_ignored) = (inflight.0, 0);
                state.trigger_qa = false;
                handled = true;
            }
            state.achieved_bytes = 0;
            state.qa_endtime = Some(now + state.base_rtt + parameters.target_qdelay);
        }
        if handled {
            (state.inc_bytes, state.received_bytes) = (0, 0);
        }
        handled
    }

    /// `OnNACK()` for a trimmed packet (MRC 8.2, 8.5, CC-15).
    fn on_trim(&mut self, size: Bytes, sample: Sample, now: Time) -> CongestionAction {
        self.update_base_rtt(sample.rtt);
        self.update_avg_delay(self.parameters.base_rtt);
        add_saturating(&mut self.state.bytes_ignored, size.0);
        self.state.trigger_qa = true;
        if self.quick_adapt(true, true, sample.inflight, now) {
            return CongestionAction::QuickAdapt;
        }
        self.decrease_cwnd(size.0);
        CongestionAction::Trim
    }

    /// Slows down for a congested responder, or restores the window afterwards (MRC 7.5.1, CC-17).
    fn apply_penalty(&mut self, sack: Sack, newly_rcvd_bytes: u32, inflight: Bytes) {
        let state = &mut self.state;
        if sack.rcv_cwnd_pen > 0 {
            state.saved_cwnd.get_or_insert(state.cwnd);
            if state.recovery == 0 {
                // To cut a window that is not in use would slow nothing.
                state.cwnd = state.cwnd.min(inflight.0 + newly_rcvd_bytes + self.mtu);
            }
            state.recovery = RECOVERY_PERIODS;
            self.decrease_cwnd((u32::from(sack.rcv_cwnd_pen) * newly_rcvd_bytes) >> 7);
        } else if let Some(saved) = state.saved_cwnd.take_if(|_| sack.restore_cwnd) {
            state.cwnd = saved.min(state.max_wnd);
            state.recovery = 0;
        }
    }

    /// Tracks the least round trip (MRC 8.2, CC-18), and returns the part of `rtt` that was spent
    /// in queues.
    fn update_base_rtt(&mut self, rtt: Option<Ticks>) -> Option<Ticks> {
        let (rtt, state) = (rtt?, &mut self.state);
        if rtt < state.base_rtt {
            state.base_rtt = rtt;
            let max_wnd = rtt.0.saturating_mul(self.parameters.window_per_tick.0);
            state.max_wnd = max_wnd.min(state.max_wnd).max(self.mtu);
        }
        Some(Ticks(rtt.0 - state.base_rtt.0))
    }

    fn update_avg_delay(&mut self, delay: Ticks) {
        let avg_delay = i64::from(self.state.avg_delay);
        let error = (i64::from(delay.0) << AVERAGE_BITS) - avg_delay;
        self.state.avg_delay = (avg_delay + (error >> self.parameters.average_shift)) as u32;
    }

    fn accrue_increase(&mut self, increase: u64) {
        self.state.inc_bytes = (self.state.inc_bytes + increase).min(MAX_INC_BYTES);
    }

    fn increase_cwnd(&mut self, bytes: u64) {
        let state = &mut self.state;
        state.cwnd = (u64::from(state.cwnd) + bytes).min(state.max_wnd.into()) as u32;
    }

    fn decrease_cwnd(&mut self, bytes: u32) {
        self.state.cwnd = self.state.cwnd.saturating_sub(bytes).max(self.mtu);
    }
}

fn add_saturating(counter: &mut u32, bytes: u32) {
    *counter = counter.saturating_add(bytes).min(MAX_COUNTED);
}

fn unadjusted(action: CongestionAction) -> Update {
    Update {
        action,
        adjusted: false,
    }
}
