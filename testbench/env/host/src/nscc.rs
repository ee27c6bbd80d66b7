//! NSCC's parameters for a path, by the recommended formulas (CC-8 to CC-18).

use std::time::Duration;

use mrc_registers::{Register, map};

use crate::QpCongestion;

pub(crate) const TICK_SECONDS: f64 = 128e-9;

/// The network for which the gains were chosen: 100 Gb/s, with a round trip of 12 µs.
const REFERENCE_BDP_BYTES: f64 = 150_000.0;
const REFERENCE_TICKS: f64 = 12e-6 / TICK_SECONDS;

/// An adjustment takes 30 cycles, so one for every 8 small packets would fall behind their SACKs.
const MIN_ADJUST_BYTES: f64 = 32768.0;

/// What NSCC has to know of a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NsccPath {
    /// The slower end's rate, over all its ports.
    pub bits_per_second: u64,
    /// The unloaded round trip of the longest path.
    pub round_trip: Duration,
    /// The nominal size of a full packet: the PMTU plus 84, and 4 more with timestamps (CC-1).
    pub mtu: u32,
    /// Whether full queues trim this connection's packets, rather than drop them.
    pub trimming: bool,
}

impl NsccPath {
    /// The longest round trip that `CC_BASE_RTT` holds.
    pub const MAX_ROUND_TRIP: Duration =
        Duration::from_nanos(128 * ((1 << map::CC_BASE_RTT.bits) - 1));

    /// Operands that turn NSCC on. Each saturates at the maximum of its register.
    pub fn operands(&self) -> QpCongestion {
        let base_rtt = saturate(
            map::CC_BASE_RTT,
            self.round_trip.as_secs_f64() / TICK_SECONDS,
        )
        .max(1);
        let ticks = f64::from(base_rtt);
        let bytes_per_tick = self.bits_per_second as f64 / 8.0 * TICK_SECONDS;
        let scale = bytes_per_tick * ticks / REFERENCE_BDP_BYTES;
        let mtu = f64::from(self.mtu);
        let (target, qa_threshold) = match self.trimming {
            true => (0.75 * ticks, f64::INFINITY),
            false => (ticks, 4.0 * ticks),
        };
        QpCongestion {
            nscc: true,
            base_rtt,
            target: saturate(map::CC_TARGET, target),
            window_per_tick: saturate(map::CC_WINDOW_PER_TICK, 1.5 * bytes_per_tick),
            alpha: saturate(map::CC_ALPHA, 256.0 * 4.0 * scale * mtu / REFERENCE_TICKS),
            fi: saturate(map::CC_FI, 5.0 * scale * mtu),
            fi_scale: saturate(map::CC_FI_SCALE, 4096.0 * 0.25 * scale),
            eta: saturate(map::CC_ETA, 0.15 * scale * mtu),
            adjust_bytes: saturate(map::CC_ADJUST_BYTES, (8.0 * mtu).max(MIN_ADJUST_BYTES)),
            adjust_period: base_rtt,
            qa_threshold: saturate(map::CC_QA_THRESHOLD, qa_threshold),
            ..QpCongestion::default()
        }
    }
}

/// The nearest value that the register can hold.
pub(crate) fn saturate(register: Register, value: f64) -> u32 {
    (value.round() as u32).min((1 << register.bits) - 1)
}
