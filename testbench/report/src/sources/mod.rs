//! The recorders that feed the views: of a scenario, a capture, or a vector's device.

mod capture;
mod nic;
mod qps;
mod scenario;
mod vector;

pub use capture::Traffic;
pub use scenario::Recorder;
pub use vector::retrace_vector;

use crate::text::grouped;

/// How many QPs of a run have their packets recorded, and how many of those their window drawn.
const QPS_FOLLOWED: usize = 32;
const WINDOWS_SHOWN: usize = 8;

/// Says how the QP in a plot was picked from those that sent.
fn choice(senders: usize) -> String {
    let all = grouped(senders as u64);
    match senders {
        ..=1 => String::new(),
        2..=QPS_FOLLOWED => format!("The most troubled of the {all} QPs that sent."),
        _ => format!("The most troubled of the first {QPS_FOLLOWED} of {all} QPs that sent."),
    }
}

/// Says so if some QPs' windows are not drawn.
fn window_thinning(senders: usize) -> String {
    match senders > WINDOWS_SHOWN {
        true => format!("{WINDOWS_SHOWN} of {} QPs.", grouped(senders as u64)),
        false => String::new(),
    }
}
