//! How often a QP probes the paths that it has left (MRC 9.3.1, EV-9).

use std::time::Duration;

use mrc_registers::map;

use crate::nscc::{TICK_SECONDS, saturate};

/// A probe's time on the line, in bytes, with room for a segment routing header.
const PROBE_BYTES: f64 = 200.0;
/// The share of the line that probes would take if every EV of every QP were bad.
const MAX_SHARE: f64 = 1.0 / 8.0;

/// A `QP_PROBE_PERIOD`, in ticks, for a NIC whose QPs have `evs` EVs between them. It is two round
/// trips, so that an answer is in before the next probe leaves, unless probes would then crowd
/// the line.
pub fn probe_period(round_trip: Duration, bits_per_second: u64, evs: usize) -> u32 {
    let probing_all = evs as f64 * PROBE_BYTES * 8.0 / bits_per_second as f64;
    let seconds = (2.0 * round_trip.as_secs_f64()).max(probing_all / MAX_SHARE);
    saturate(map::QP_PROBE_PERIOD, seconds / TICK_SECONDS).max(1)
}
