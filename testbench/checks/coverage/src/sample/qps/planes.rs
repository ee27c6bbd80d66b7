//! How one QP judges its planes.
//!
//! No event shows a loss score or a quarantine, so they are worked out from the events that change
//! them, as the sprayer's contract says. That leaves out the planes that the peer reports down.

use crate::bins::Bins;
use crate::plan::nic::Group;

const LOSS_WEIGHT: u8 = 32;
const LOSSY_SCORE: u8 = 64;
const QUARANTINE_SCORE: u8 = 192;
/// The answers that end a first quarantine, a second, and any later one.
const ANSWERS_NEEDED: [u16; 3] = [2, 32, 64];
const PROBATION_PACKETS: u16 = 1023;

#[derive(Clone, Copy, Default)]
struct Plane {
    is_used: bool,
    is_quarantined: bool,
    /// A probe has left since the last answer that counted.
    is_awaited: bool,
    loss_score: u8,
    /// The quarantines that are not yet forgotten.
    quarantines: usize,
    /// In quarantine, the answers still needed; otherwise the packets of probation still to send.
    countdown: u16,
}

impl Plane {
    fn sample(self, event: &str, bins: &mut Bins<Group>) {
        let point = (event, self.quarantines);
        bins.each(Group::Quarantine, [(point, self.is_quarantined)]);
    }
}

#[derive(Default)]
pub struct Planes([Plane; 8]);

impl Planes {
    pub fn is_quarantined(&self, plane: usize) -> bool {
        self.0[plane].is_quarantined
    }

    pub fn has_quarantine(&self) -> bool {
        self.0.iter().any(|plane| plane.is_quarantined)
    }

    pub fn is_lossy(&self, plane: usize) -> bool {
        self.0[plane].loss_score >= LOSSY_SCORE
    }

    pub fn send_data(&mut self, plane: usize, bins: &mut Bins<Group>) {
        let plane = &mut self.0[plane];
        plane.sample("last_resort", bins);
        (plane.is_used, plane.loss_score) = (true, plane.loss_score.saturating_sub(1));
        if !plane.is_quarantined {
            let point = ("forgotten", plane.quarantines);
            bins.each(Group::Quarantine, [(point, plane.countdown == 1)]);
            plane.countdown = plane.countdown.saturating_sub(1);
            if plane.countdown == 0 {
                plane.quarantines = 0;
            }
        }
    }

    pub fn probe(&mut self, plane: usize, bins: &mut Bins<Group>) {
        let plane = &mut self.0[plane];
        plane.sample("probed", bins);
        plane.is_awaited = plane.is_quarantined;
    }

    pub fn answer(&mut self, plane: usize, bins: &mut Bins<Group>) {
        let plane = &mut self.0[plane];
        if !std::mem::take(&mut plane.is_awaited) {
            return;
        }
        plane.countdown -= 1;
        if plane.countdown > 0 {
            return plane.sample("answered", bins);
        }
        plane.sample("released", bins);
        (plane.is_quarantined, plane.loss_score, plane.countdown) = (false, 0, PROBATION_PACKETS);
    }

    pub fn lose_port(&self, plane: usize, bins: &mut Bins<Group>) {
        self.0[plane].sample("port_down", bins);
    }

    /// Counts a loss against `blamed`. Bit n of `port_up` is set if plane n is up.
    pub fn blame(&mut self, blamed: usize, port_up: u8, bins: &mut Bins<Group>) {
        let plane = &mut self.0[blamed];
        plane.sample("blamed", bins);
        (plane.is_used, plane.loss_score) = (true, plane.loss_score.saturating_add(LOSS_WEIGHT));
        if plane.is_quarantined || plane.loss_score < QUARANTINE_SCORE {
            return;
        }
        let (mut others, mut clean) = (0, 0);
        for (index, other) in self.0.iter().enumerate() {
            if index != blamed && other.is_used && port_up >> index & 1 == 1 {
                others += 1;
                clean += usize::from(other.loss_score == 0 && !other.is_quarantined);
            }
        }
        let quarantines = self.0[blamed].quarantines;
        let verdict = if clean == 0 {
            for plane in &mut self.0 {
                plane.sample("lifted", bins);
                (plane.is_quarantined, plane.is_awaited) = (false, false);
            }
            "none_clean"
        } else if 2 * clean > others {
            let plane = &mut self.0[blamed];
            plane.countdown = ANSWERS_NEEDED[quarantines.min(2)];
            (plane.is_quarantined, plane.quarantines) = (true, quarantines + 1);
            "most_clean"
        } else {
            "some_clean"
        };
        bins.hit(Group::PlaneVerdict, (verdict, quarantines));
    }
}
