//! Paths for replies that are known to work (MRC 7.5.2.1, EV-20).
//!
//! Nothing acknowledges a SACK, so a QP that only receives would never notice that its replies are
//! lost. It therefore sends reverse-path probes, on one plane at a time, and keeps the EV that is
//! answered.

use crate::profile::MAX_PLANES;
use crate::state_trace::SprayerStateTrace;
use crate::{Plane, Set, Ticks, Time};

/// The proven path in each plane of one QP, and the search for more.
#[derive(Clone, Debug, Default)]
pub struct ReversePaths {
    period: Ticks,
    /// The planes whose entry in `rows` is proven.
    proven: Set,
    rows: [u8; MAX_PLANES],
    /// The planes whose last probe has had no answer.
    unanswered: Set,
    /// The QP has sent a reply since its last probe.
    replied: bool,
    due: Time,
    next_plane: Plane,
}

impl ReversePaths {
    /// No path is proven yet. A `period` of 0 never probes.
    pub(crate) fn new(period: Ticks) -> Self {
        Self {
            period,
            ..Self::default()
        }
    }

    /// Lets the QP probe from `now` on.
    pub fn start(&mut self, now: Time) {
        self.due = now;
    }

    /// Notes that the QP has sent a reply, and so has a use for these paths.
    pub fn note_reply(&mut self) {
        self.replied = true;
    }

    /// The time after which a probe is due, if one is wanted.
    pub fn next_probe_time(&self) -> Option<Time> {
        (self.period > Ticks(0) && self.replied).then_some(self.due)
    }

    /// The next of `planes` to probe, if it is time to.
    pub fn start_probe(&mut self, planes: u8, now: Time) -> Option<Plane> {
        if !now.is_after(self.next_probe_time()?) {
            return None;
        }
        self.replied = false;
        self.postpone_probe(now);
        let plane = self.next_plane;
        self.next_plane = Plane((plane.0 + 1) % planes);
        Some(plane)
    }

    /// Restarts the period. The QP's own data proves paths at no cost, so while that flows there is
    /// no need to probe.
    pub(crate) fn postpone_probe(&mut self, now: Time) {
        self.due = now + self.period;
    }

    /// Notes a probe on `plane`. If the last one there was not answered, its path is no longer
    /// proven.
    pub(crate) fn note_probe(&mut self, plane: Plane) {
        if self.unanswered.has(plane.0) {
            self.proven.set(plane.0, false);
        }
        self.unanswered.set(plane.0, true);
    }

    pub(crate) fn prove(&mut self, plane: Plane, row: u8) {
        self.rows[usize::from(plane.0)] = row;
        self.proven.set(plane.0, true);
        self.unanswered.set(plane.0, false);
    }

    /// The part of the state trace that is about reverse paths.
    pub(crate) fn state_trace(&self) -> SprayerStateTrace {
        SprayerStateTrace {
            reverse_planes: self.proven.0 as u8,
            reverse_probe_pending: self.unanswered.0 as u8,
            replied: self.replied,
            reverse_probe_due: self.due.0,
            reverse_probe_plane: self.next_plane.0,
            ..SprayerStateTrace::default()
        }
    }

    pub(crate) fn planes(&self) -> Set {
        self.proven
    }

    pub(crate) fn row(&self, plane: Plane) -> Option<u8> {
        (self.proven.has(plane.0)).then(|| self.rows[usize::from(plane.0)])
    }
}
