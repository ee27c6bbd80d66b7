//! NSCC in floating point, straight from its formulas. Sizes are in bytes and times in ns.

/// What the tuning is derived from.
#[derive(Clone, Copy, Debug)]
pub struct Network {
    pub gbps: f64,
    pub base_rtt: f64,
    /// The nominal size of a full packet.
    pub mtu: f64,
    pub trimming: bool,
}

/// The recommended tuning.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    pub network: Network,
    pub bytes_per_ns: f64,
    pub bdp: f64,
    pub max_wnd: f64,
    pub target: f64,
    pub alpha: f64,
    pub fi: f64,
    pub fi_scale: f64,
    pub eta: f64,
    pub adjust_bytes: f64,
    pub qa_threshold: f64,
}

pub const GAMMA: f64 = 0.8;
pub const MAX_MD_JUMP: f64 = 0.5;
pub const QA_GATE: u8 = 3;
/// The next two are left to the implementation.
pub const ABOUT_ZERO: f64 = 1000.0;
pub const AVERAGE_WEIGHT: f64 = 1.0 / 64.0;

impl Tuning {
    pub fn new(network: Network) -> Self {
        let Network {
            base_rtt,
            mtu,
            trimming,
            ..
        } = network;
        let bytes_per_ns = network.gbps / 8.0;
        let bdp = bytes_per_ns * base_rtt;
        let target = base_rtt * if trimming { 0.75 } else { 1.0 };
        let (a, b) = (bdp / 150_000.0, target / 12_000.0);
        Self {
            network,
            bytes_per_ns,
            bdp,
            max_wnd: 1.5 * bdp,
            target,
            alpha: 4.0 * a * b * mtu / target,
            fi: 5.0 * a * mtu,
            fi_scale: 0.25 * a,
            eta: 0.15 * a * mtu,
            adjust_bytes: 8.0 * mtu,
            qa_threshold: if trimming {
                f64::INFINITY
            } else {
                4.0 * target
            },
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Feedback {
    Sack {
        bytes: f64,
        marked: bool,
        rcv_cwnd_pen: f64,
        restore_cwnd: bool,
    },
    Trim {
        size: f64,
    },
    OtherNack,
    Loss {
        size: f64,
    },
}

#[derive(Clone, Debug)]
pub struct Reference {
    pub tuning: Tuning,
    pub cwnd: f64,
    pub max_wnd: f64,
    pub saved_cwnd: Option<f64>,
    /// The periods of slow growth that are left after a penalty.
    pub recovery: u8,
    pub base_rtt: f64,
    pub avg: f64,
    pub inc_bytes: f64,
    pub received_bytes: f64,
    pub last_adjust: f64,
    pub last_decrease: f64,
    pub fi_count: f64,
    pub fast_mode: bool,
    pub achieved_bytes: f64,
    pub qa_end: f64,
    pub trigger_qa: bool,
    pub bytes_to_ignore: f64,
    pub bytes_ignored: f64,
    /// How far each rule moved the window for the last feedback.
    pub moves: Vec<f64>,
}

impl Reference {
    /// CC-18, at time 0.
    pub fn new(tuning: Tuning) -> Self {
        Self {
            tuning,
            cwnd: tuning.max_wnd,
            max_wnd: tuning.max_wnd,
            saved_cwnd: None,
            recovery: 0,
            base_rtt: tuning.network.base_rtt,
            avg: 0.0,
            inc_bytes: 0.0,
            received_bytes: 0.0,
            last_adjust: 0.0,
            last_decrease: 0.0,
            fi_count: 0.0,
            fast_mode: false,
            achieved_bytes: 0.0,
            qa_end: 0.0,
            trigger_qa: false,
            bytes_to_ignore: 0.0,
            bytes_ignored: 0.0,
            moves: Vec::new(),
        }
    }

    pub fn take(&mut self, feedback: Feedback, rtt: Option<f64>, inflight: f64, now: f64) {
        self.moves.clear();
        match feedback {
            // CC-8.
            Feedback::Sack {
                bytes,
                marked,
                rcv_cwnd_pen,
                restore_cwnd,
            } => {
                self.bytes_ignored += bytes;
                self.received_bytes += bytes;
                self.achieved_bytes += bytes;
                self.penalise(rcv_cwnd_pen, restore_cwnd, bytes, inflight);
                let Some(rtt) = rtt else { return };
                self.lower_base_rtt(rtt);
                let delay = rtt - self.base_rtt;
                self.avg += AVERAGE_WEIGHT * (delay - self.avg);
                if self.quick_adapt(marked, delay > self.tuning.qa_threshold, inflight, now) {
                    return;
                }
                if marked && delay >= self.tuning.target {
                    self.decrease(now);
                } else if !marked && self.recovery == 0 {
                    self.increase(bytes, delay);
                }
                let packet = bytes.min(self.tuning.network.mtu);
                self.adjust(if rcv_cwnd_pen == 0.0 { packet } else { 0.0 }, now);
            }
            // CC-15.
            Feedback::OtherNack => self.lower_base_rtt(rtt.unwrap_or(f64::INFINITY)),
            Feedback::Trim { size } => {
                self.lower_base_rtt(rtt.unwrap_or(f64::INFINITY));
                self.avg += AVERAGE_WEIGHT * (self.tuning.network.base_rtt - self.avg);
                self.bytes_ignored += size;
                self.trigger_qa = true;
                if !self.quick_adapt(true, true, inflight, now) {
                    self.set_cwnd(self.cwnd - size);
                }
            }
            // CC-16.
            Feedback::Loss { size } => {
                self.lower_base_rtt(rtt.unwrap_or(f64::INFINITY));
                self.set_cwnd(self.cwnd - size);
                self.bytes_ignored += size;
            }
        }
    }

    /// CC-9 to CC-11.
    fn increase(&mut self, bytes: f64, delay: f64) {
        let Tuning {
            target,
            fi,
            fi_scale,
            alpha,
            ..
        } = self.tuning;
        if delay >= target {
            self.inc_bytes += fi * bytes;
            return;
        }
        let is_about_zero = delay < ABOUT_ZERO;
        self.fi_count = if is_about_zero {
            self.fi_count + bytes
        } else {
            0.0
        };
        self.fast_mode = is_about_zero && (self.fi_count > self.cwnd || self.fast_mode);
        if self.fast_mode {
            self.set_cwnd(self.max_wnd.min(self.cwnd + fi_scale * bytes));
        } else {
            self.inc_bytes += alpha * bytes * (target - delay);
        }
    }

    /// CC-12.
    fn decrease(&mut self, now: f64) {
        self.fast_mode = false;
        self.fi_count = 0.0;
        if self.avg > self.tuning.target && now - self.last_decrease > self.base_rtt {
            let factor = 1.0 - GAMMA * (self.avg - self.tuning.target) / self.avg;
            self.set_cwnd(self.cwnd * factor.max(MAX_MD_JUMP));
            self.last_decrease = now;
        }
    }

    /// CC-13.
    fn adjust(&mut self, packet: f64, now: f64) {
        let period_has_passed = now - self.last_adjust >= self.tuning.network.base_rtt;
        if period_has_passed || self.received_bytes > self.tuning.adjust_bytes {
            let mut cwnd = self.cwnd + self.inc_bytes / self.cwnd;
            if period_has_passed {
                cwnd += match self.recovery {
                    0 => self.tuning.eta,
                    1..=4 => packet + self.cwnd / 2.0,
                    5..=8 => packet + self.cwnd / 4.0,
                    9..=12 => packet + self.cwnd / 8.0,
                    _ => packet + self.cwnd / 16.0,
                };
                self.recovery = self.recovery.saturating_sub(1);
                self.last_adjust = now;
            }
            self.set_cwnd(cwnd.min(self.max_wnd));
            self.inc_bytes = 0.0;
            self.received_bytes = 0.0;
        }
    }

    /// CC-14.
    fn quick_adapt(&mut self, marked: bool, has_cause: bool, inflight: f64, now: f64) -> bool {
        let handled = if marked && self.bytes_ignored < self.bytes_to_ignore {
            true
        } else if now < self.qa_end {
            false
        } else {
            let fires = self.qa_end != 0.0
                && (self.trigger_qa || has_cause)
                && self.achieved_bytes < self.qa_gate();
            if fires {
                self.set_cwnd(self.achieved_bytes);
                self.bytes_to_ignore = inflight;
                self.bytes_ignored = 0.0;
                self.trigger_qa = false;
            }
            self.achieved_bytes = 0.0;
            self.qa_end = now + self.base_rtt + self.tuning.target;
            fires
        };
        if handled {
            self.inc_bytes = 0.0;
            self.received_bytes = 0.0;
        }
        handled
    }

    pub fn qa_gate(&self) -> f64 {
        self.max_wnd / 2f64.powi(QA_GATE.into())
    }

    /// CC-17.
    fn penalise(&mut self, rcv_cwnd_pen: f64, restore_cwnd: bool, bytes: f64, inflight: f64) {
        if rcv_cwnd_pen > 0.0 {
            self.saved_cwnd = self.saved_cwnd.or(Some(self.cwnd));
            let cwnd = match self.recovery {
                0 => self.cwnd.min(inflight + bytes + self.tuning.network.mtu),
                _ => self.cwnd,
            };
            self.set_cwnd(cwnd - (rcv_cwnd_pen * bytes / 128.0).floor());
            self.recovery = 15;
        } else if restore_cwnd && let Some(saved) = self.saved_cwnd.take() {
            self.set_cwnd(saved);
            self.recovery = 0;
        }
    }

    /// CC-18.
    fn lower_base_rtt(&mut self, rtt: f64) {
        if rtt < self.base_rtt {
            self.base_rtt = rtt;
            self.max_wnd = (1.5 * self.tuning.bytes_per_ns * rtt).max(self.tuning.network.mtu);
        }
    }

    fn set_cwnd(&mut self, cwnd: f64) {
        let cwnd = cwnd.max(self.tuning.network.mtu);
        self.moves.push((cwnd - self.cwnd).abs());
        self.cwnd = cwnd;
    }
}
