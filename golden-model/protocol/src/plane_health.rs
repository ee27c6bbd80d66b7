//! The health of each plane of one QP, judged by the losses on its EVs (MRC 9.3.1, EV-8).
//!
//! A fault in a NIC's own link or switch touches every path of a plane, and to find those one by
//! one costs a loss for each. So a plane that keeps losing packets, while most others lose none, is
//! quarantined: frames keep off it until it has answered probes in several rounds.

use crate::profile::MAX_PLANES;
use crate::state_trace::{EvStateTrace, SprayerStateTrace};
use crate::{Plane, Set};

/// What a loss adds to its plane's loss score. Each packet sent takes 1 off, so the score climbs
/// only on a plane that loses more than about 3%.
const LOSS_WEIGHT: u8 = 32;
/// The loss score from which the plane, and not the EV, is the likelier cause of a loss.
const LOSSY_SCORE: u8 = 2 * LOSS_WEIGHT;
/// The loss score at which a plane may be quarantined.
const QUARANTINE_SCORE: u8 = 6 * LOSS_WEIGHT;
/// The answers that end a first quarantine, a second, and any later one.
const ANSWERS_NEEDED: [u16; 3] = [2, 32, 64];
/// The packets that a plane must carry after a quarantine for its past ones to be forgotten.
const PROBATION_PACKETS: u16 = 1023;

#[derive(Clone, Copy, Debug, Default)]
struct Record {
    loss_score: u8,
    /// The quarantines that are not yet forgotten, up to 2.
    quarantines: u8,
    /// In quarantine, the answers still needed; otherwise the packets of probation still to send.
    countdown: u16,
}

/// One QP's estimate of the health of each plane.
#[derive(Clone, Debug, Default)]
pub(crate) struct PlaneHealth {
    records: [Record; MAX_PLANES],
    /// The planes that the QP has sent data on, or had a score for.
    used: Set,
    /// The planes whose loss score is above 0.
    suspect: Set,
    quarantined: Set,
    /// The quarantined planes that have not answered since the last round of probes began.
    awaited: Set,
}

impl PlaneHealth {
    pub fn quarantined(&self) -> Set {
        self.quarantined
    }

    /// Whether `plane` has lost a packet lately, while one of `reachable` has not.
    pub fn has_better_than(&self, plane: Plane, reachable: Set) -> bool {
        self.suspect.has(plane.0) && !self.clean(reachable).is_empty()
    }

    /// Whether `plane` has lost several packets lately.
    pub fn is_lossy(&self, plane: Plane) -> bool {
        self.records[usize::from(plane.0)].loss_score >= LOSSY_SCORE
    }

    pub fn note_use(&mut self, plane: Plane) {
        self.used.set(plane.0, true);
    }

    /// Counts a data packet in the favour of the plane that it leaves by.
    pub fn note_packet(&mut self, plane: Plane) {
        self.note_use(plane);
        let record = &mut self.records[usize::from(plane.0)];
        record.loss_score = record.loss_score.saturating_sub(1);
        self.suspect.set(plane.0, record.loss_score > 0);
        if !self.quarantined.has(plane.0) {
            record.countdown = record.countdown.saturating_sub(1);
            if record.countdown == 0 {
                record.quarantines = 0;
            }
        }
    }

    /// Counts a loss against `plane`, and compares it with the rest of `reachable`. Returns whether
    /// that quarantined it.
    pub fn note_loss(&mut self, plane: Plane, reachable: Set) -> bool {
        let others = (self.used & reachable) - Set(1 << plane.0);
        let clean = self.clean(others);
        let record = &mut self.records[usize::from(plane.0)];
        record.loss_score = record.loss_score.saturating_add(LOSS_WEIGHT);
        self.suspect.set(plane.0, true);
        if record.loss_score < QUARANTINE_SCORE || self.quarantined.has(plane.0) {
            return false;
        }
        if clean.is_empty() {
            // The planes in use have become no better than those that were left for them.
            (self.quarantined, self.awaited) = Default::default();
        }
        let stands_out = clean.0.count_ones() > (others - clean).0.count_ones();
        if stands_out {
            record.countdown = ANSWERS_NEEDED[usize::from(record.quarantines)];
            record.quarantines = (record.quarantines + 1).min(2);
            self.quarantined.set(plane.0, true);
        }
        stands_out
    }

    /// Lets one more answer count for each quarantined plane.
    pub fn start_round(&mut self) {
        self.awaited = self.quarantined;
    }

    /// Counts the answer to a probe on `plane`. Returns whether that ended its quarantine.
    pub fn note_answer(&mut self, plane: Plane) -> bool {
        if !self.awaited.has(plane.0) {
            return false;
        }
        self.awaited.set(plane.0, false);
        let record = &mut self.records[usize::from(plane.0)];
        record.countdown -= 1;
        if record.countdown > 0 {
            return false;
        }
        (record.loss_score, record.countdown) = (0, PROBATION_PACKETS);
        self.suspect.set(plane.0, false);
        self.quarantined.set(plane.0, false);
        true
    }

    /// `trace`, with the fields that hold sets of planes filled in.
    pub fn state_trace(&self, trace: SprayerStateTrace) -> SprayerStateTrace {
        SprayerStateTrace {
            used: self.used.0 as u8,
            suspect: self.suspect.0 as u8,
            quarantined: self.quarantined.0 as u8,
            awaited: self.awaited.0 as u8,
            ..trace
        }
    }

    /// The part of an EV's state trace that is about its `plane`.
    pub fn ev_trace(&self, plane: Plane) -> EvStateTrace {
        let record = self.records[usize::from(plane.0)];
        EvStateTrace {
            loss_score: record.loss_score,
            quarantines: record.quarantines,
            countdown: record.countdown,
            ..EvStateTrace::default()
        }
    }

    fn clean(&self, reachable: Set) -> Set {
        (self.used & reachable) - self.suspect - self.quarantined
    }
}
