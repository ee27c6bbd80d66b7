//! The states of one QP's EVs, as far as the trace ports show them.

use mrc_model::ports::{PathScorerTrace, SprayerTrace};
use mrc_registers::{Code, EvState, ScoreAction, SprayAction};

use crate::bins::Bins;
use crate::plan::Group;

const MAX_SCORE: u8 = 48;

/// One EV's last known state and score. The default is GOOD.
#[derive(Clone, Copy, Default)]
struct Ev {
    state: u8,
    score: u8,
}

#[derive(Default)]
pub struct Evs(Vec<Ev>);

impl Evs {
    pub fn pick(&mut self, pick: &SprayerTrace, bins: &mut Bins) {
        match SprayAction::from_code(pick.action) {
            Some(SprayAction::Skipped) => self.enter(pick.ev, EvState::Skip as u8, bins),
            Some(SprayAction::Data) => self.enter(pick.ev, EvState::Good as u8, bins),
            _ => {}
        }
    }

    pub fn score(&mut self, score: &PathScorerTrace, bins: &mut Bins) {
        self.enter(score.ev, score.state, bins);
        let before = std::mem::replace(&mut self.0[usize::from(score.ev)].score, score.score);
        let action = ScoreAction::from_code(score.action);
        let rises = matches!(action, Some(ScoreAction::Marked | ScoreAction::Trimmed));
        bins.each(
            Group::ScoreLimit,
            [
                (
                    "held_at_0",
                    action == Some(ScoreAction::Clean) && before == 0,
                ),
                (
                    "reaches_top",
                    before < MAX_SCORE && score.score == MAX_SCORE,
                ),
                ("held_at_top", rises && before == MAX_SCORE),
            ],
        );
    }

    /// Counts a transition to or from DENIED, which hides the EV's own state and keeps it.
    pub fn deny(&self, ev: u8, is_denied: bool, bins: &mut Bins) {
        let own = self.0.get(usize::from(ev)).copied().unwrap_or_default();
        match is_denied {
            true => bins.cross(Group::EvTransition, own.state, EvState::Denied as u8),
            false => bins.cross(Group::EvTransition, EvState::Denied as u8, own.state),
        }
    }

    fn enter(&mut self, ev: u8, state: u8, bins: &mut Bins) {
        let ev = usize::from(ev);
        self.0.resize(self.0.len().max(ev + 1), Ev::default());
        let before = std::mem::replace(&mut self.0[ev].state, state);
        bins.cross(Group::EvTransition, before, state);
    }
}
