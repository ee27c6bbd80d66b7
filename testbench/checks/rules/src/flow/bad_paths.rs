//! Checks that a requester leaves an EV of which a SACK says ALWAYS_SKIP (MRC 9.3.1).
//!
//! When such an EV comes back is the NIC's choice, and so is the fewest that it keeps in use. So
//! this is only a warning, of an EV whose use never pauses.

use mrc_wire::{PathMark, Seth};

use super::Flow;
use super::seq::SeenPsn;
use super::state::BadPath;
use crate::Rule::*;
use crate::echo::Transmission;
use crate::packet::{CapturePoint, Packet};
use crate::scoreboard::{Scoreboard, require};

const BAD_PATHS_KEPT: usize = 16;

impl Flow {
    /// Notes what a SACK says of its path.
    pub(super) fn note_path_mark(&mut self, packet: &Packet, seth: &Seth) {
        let state = &mut self.sending;
        let is_bad = seth.m() == PathMark::AlwaysSkip;
        if is_bad || seth.pr() {
            state.latest_path_news = Some(packet.time);
        }
        let known = (state.bad_paths.iter()).position(|it| it.entropy == seth.entropy);
        let may_add =
            packet.place == CapturePoint::Receiver && state.bad_paths.len() < BAD_PATHS_KEPT;
        match known {
            Some(index) if !is_bad && seth.pr() => _ = state.bad_paths.swap_remove(index),
            None if is_bad && may_add => state.bad_paths.push(BadPath {
                entropy: seth.entropy,
                sack: SeenPsn::new(0, packet),
                last_used: None,
                has_alternative: false,
            }),
            _ => {}
        }
    }

    /// Checks a write as it leaves the requester. Each bad path is decided by the first write on it
    /// for which the NIC has had time to leave it.
    pub(super) fn check_bad_paths(
        &mut self,
        scoreboard: &mut Scoreboard,
        packet: &Packet,
        transmission: &Transmission,
    ) {
        let now = packet.time;
        self.sending.bad_paths.retain_mut(|path| {
            if !transmission.has_entropy_in_any_order(path.entropy) {
                path.has_alternative = true;
                return true;
            }
            if !scoreboard.has_had_time(path.sack.time, now) {
                path.last_used = Some(now);
                return true;
            }
            // An EV probe may have found it good. This project's NIC keeps `QP_MIN_ACTIVE` in use.
            let may_be_used = scoreboard.latest_endpoint_frame >= Some(path.sack.time)
                || scoreboard.have_paths_changed
                || scoreboard.is_ours()
                || !path.has_alternative;
            if !may_be_used {
                let has_paused = path.last_used.is_none_or(|it| scoreboard.has_had_time(it, now));
                require!(scoreboard, Ev7.ours().if_complete_or(false) => has_paused, [path.sack.frame()];
                    "entropy {} still carries data {:?} after a SACK said ALWAYS_SKIP, with no pause and no probe",
                    path.entropy, now - path.sack.time);
            }
            false
        });
    }
}
