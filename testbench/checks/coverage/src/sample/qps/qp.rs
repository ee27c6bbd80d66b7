//! What is known of one QP, and the crosses of its parts.

use mrc_model::Config;
use mrc_model::ports::{PathScorerTrace, SprayerTrace};
use mrc_registers::{Code, EvState, QpState, ScoreAction, SprayAction};
use mrc_wire::Psn;

use super::congestion::Congestion;
use super::evs::Evs;
use super::flight::Flight;
use super::planes::Planes;
use super::windows::Windows;
use crate::bins::Bins;
use crate::plan::nic::Group;
use crate::sample::ports::Ports;
use crate::sample::registers::Registers;

/// The NIC's surroundings in the present cycle.
pub struct Now<'a> {
    pub config: &'a Config,
    pub cycle: u64,
    pub port_up: u8,
    pub ports: &'a Ports,
    pub registers: &'a Registers,
}

#[derive(Default)]
pub struct Qp {
    /// The QP's state; `None` until its first reset.
    pub state: Option<QpState>,
    pub profile: usize,
    pub windows: Windows,
    pub evs: Evs,
    pub planes: Planes,
    pub congestion: Congestion,
    /// `None` outside RTS.
    pub flight: Option<Flight>,
    /// The last data packet found no usable EV.
    has_no_path: bool,
    /// The requester's latest step, and its cycle.
    pub step: Option<(&'static str, u64)>,
}

impl Qp {
    pub fn pages(&self) -> u32 {
        self.flight.as_ref().map_or(0, Flight::pages)
    }

    pub fn pick(&mut self, pick: &SprayerTrace, now: &Now<'_>, bins: &mut Bins<Group>) {
        self.evs.pick(pick, bins);
        let plane = usize::from(pick.ev) % now.config.planes;
        match SprayAction::from_code(pick.action) {
            Some(SprayAction::Data) => {
                self.has_no_path = false;
                self.planes.send_data(plane, bins);
            }
            Some(SprayAction::Probe) => self.planes.probe(plane, bins),
            Some(SprayAction::PutBack) => self.has_no_path = true,
            _ => {}
        }
    }

    pub fn score(&mut self, score: &PathScorerTrace, now: &Now<'_>, bins: &mut Bins<Group>) {
        use ScoreAction::*;
        let plane = usize::from(score.ev) % now.config.planes;
        self.evs.score(score, self.planes.is_lossy(plane), bins);
        match ScoreAction::from_code(score.action) {
            Some(Demoted | Spared | Blamed) => self.planes.blame(plane, now.port_up, bins),
            Some(Restored | Scouted) => self.planes.answer(plane, bins),
            _ => {}
        }
    }

    /// Counts a packet that is queued to be resent. `denied` has a flag for each EV.
    pub fn lose(
        &mut self,
        loss: &'static str,
        psn: Psn,
        denied: &[bool],
        now: &Now<'_>,
        bins: &mut Bins<Group>,
    ) {
        let Some(flight) = &mut self.flight else {
            return;
        };
        flight.lose(loss, psn);
        (now.ports.stalled()).for_each(|channel| bins.hit(Group::LossStall, (loss, channel)));
        let Some(ev) = flight.ev(psn) else { return };
        let state = match denied.get(usize::from(ev)) {
            Some(true) => EvState::Denied as u8,
            _ => self.evs.state(ev),
        };
        bins.hit(
            Group::LossEv,
            (loss, state, flight.place(psn), flight.spans_wrap()),
        );
        let plane = match usize::from(ev) % now.config.planes {
            plane if now.port_up >> plane & 1 == 0 => "down",
            plane if self.planes.is_quarantined(plane) => "quarantined",
            _ => "up",
        };
        bins.hit(Group::LossPlane, (loss, plane));
    }

    /// Counts what a QP in RTS is doing as `upset` strikes it.
    pub fn upset(&self, upset: &str, now: &Now<'_>, bins: &mut Bins<Group>) {
        let Some(flight) = &self.flight else { return };
        let activities = [
            ("packet_staged", flight.staged > 0),
            ("resend_queued", flight.has_resend_queued),
            ("ack_retried", flight.has_retried_ack),
            ("no_path", self.has_no_path),
            ("bad_ev", self.evs.has_bad()),
            ("quarantine", self.planes.has_quarantine()),
            ("penalised", self.congestion.is_penalised),
            ("across_wrap", flight.spans_wrap()),
        ];
        let points = activities.map(|(activity, holds)| ((upset, activity), holds));
        bins.each(Group::UpsetMeets, points);
        if let Some(loss) = flight.open_loss() {
            bins.hit(Group::UpsetLoss, (upset, loss));
        }
        (now.ports.stalled()).for_each(|channel| bins.hit(Group::UpsetStall, (upset, channel)));
    }
}
