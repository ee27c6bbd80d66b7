//! Fits the profile of another maker's NIC to one of this project's engines.

use mrc_vectors::Profile;

/// One less than the greatest `QP_FAST_LOSS_GAP`.
const MAX_REORDER_TOLERANCE: u16 = 4094;

/// `given`, within the limits of the engine that `ours` describes.
pub(crate) fn fit(given: &Profile, ours: &Profile) -> Profile {
    let mut capabilities = given.capabilities.clone();
    capabilities.retain(|&capability| ours.has(capability));
    Profile {
        ours: false,
        response_time: given.response_time.max(ours.response_time),
        // The NIC spreads a QP's EVs over all of its planes, so it cannot pretend to have fewer.
        planes: ours.planes,
        max_qps: given.max_qps.min(ours.max_qps),
        max_evs: given.max_evs.min(ours.max_evs),
        max_mpr: given.max_mpr.min(ours.max_mpr),
        max_wimm: given.max_wimm.min(ours.max_wimm),
        send_queue: given.send_queue.min(ours.send_queue),
        reorder_tolerance: given.reorder_tolerance.min(MAX_REORDER_TOLERANCE),
        capabilities,
        ..given.clone()
    }
}
