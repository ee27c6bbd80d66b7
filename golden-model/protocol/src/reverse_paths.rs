//! Paths for replies that are known to work (EV-20).
//!
//! Nothing acknowledges a SACK, so a QP that only receives would never notice that its replies are
//! lost. It therefore *scouts*: it probes one plane at a time, and keeps the EV that is answered.

use crate::profile::MAX_PLANES;
use crate::{Plane, Set, Ticks, Time};

/// The proven path in each plane of one QP, and the search for more.
#[derive(Clone, Debug, Default)]
pub struct ReversePaths {
    period: Ticks,
    /// The planes whose entry in `rows` is proven.
    proven: Set,
    rows: [u8; MAX_PLANES],
    /// The planes whose last scout has had no answer.
    scouting: Set,
    replied: bool,
    due: Time,
    next_plane: Plane,
}

impl ReversePaths {
    /// A `period` of 0 never scouts.
    pub(crate) fn new(period: Ticks) -> Self {
        Self {
            period,
            ..Self::default()
        }
    }

    /// The QP may send from `now` on.
    pub fn start(&mut self, now: Time) {
        self.due = now;
    }

    /// The QP has sent a reply, and so has a use for these paths.
    pub fn note_reply(&mut self) {
        self.replied = true;
    }

    /// The time after which a scout is due, if one is wanted.
    pub fn alarm(&self) -> Option<Time> {
        (self.period > Ticks(0) && self.replied).then_some(self.due)
    }

    /// The next of `planes` to scout, if it is time to.
    pub fn start_scouting(&mut self, planes: u8, now: Time) -> Option<Plane> {
        if !now.is_after(self.alarm()?) {
            return None;
        }
        self.replied = false;
        self.put_off(now);
        let plane = self.next_plane;
        self.next_plane = Plane((plane.0 + 1) % planes);
        Some(plane)
    }

    /// The QP's own data proves paths at no cost, so while that flows there is no need to scout.
    pub(crate) fn put_off(&mut self, now: Time) {
        self.due = now + self.period;
    }

    /// A scout leaves on `plane`. If the last was not answered, what is known there is in doubt.
    pub(crate) fn scout(&mut self, plane: Plane) {
        if self.scouting.has(plane.0) {
            self.proven.set(plane.0, false);
        }
        self.scouting.set(plane.0, true);
    }

    pub(crate) fn prove(&mut self, plane: Plane, row: u8) {
        self.rows[usize::from(plane.0)] = row;
        self.proven.set(plane.0, true);
        self.scouting.set(plane.0, false);
    }

    pub(crate) fn planes(&self) -> Set {
        self.proven
    }

    pub(crate) fn row(&self, plane: Plane) -> Option<u8> {
        (self.proven.has(plane.0)).then(|| self.rows[usize::from(plane.0)])
    }
}
