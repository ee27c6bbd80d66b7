//! The states of one QP's EVs, as far as the trace ports show them.

use mrc_model::ports::{PathScorerTrace, SprayerTrace};
use mrc_registers::{Code, EvState, ScoreAction, SprayAction};

use crate::bins::Bins;
use crate::plan::nic::Group;

const MAX_SCORE: u8 = 48;
const STRIKES_PER_DEMOTION: u8 = 20;
const MAX_STRIKES: u8 = 63;

/// What is known of one EV. The default is GOOD.
#[derive(Clone, Copy, Default)]
struct Ev {
    state: u8,
    score: u8,
    /// Worked out as the sprayer's contract says, since no event shows them.
    strikes: u8,
    demotions: u8,
}

impl Ev {
    fn enter(&mut self, state: u8, bins: &mut Bins<Group>) {
        let before = std::mem::replace(&mut self.state, state);
        bins.each(Group::EvTransition, [((before, state), before != state)]);
    }

    fn sample_history(self, event: &str, bins: &mut Bins<Group>) {
        bins.hit(Group::EvRelapse, (event, self.demotions));
        bins.hit(Group::EvStrikes, (event, self.strikes));
    }
}

#[derive(Default)]
pub struct Evs(Vec<Ev>);

impl Evs {
    pub fn state(&self, ev: u8) -> u8 {
        self.get(ev).state
    }

    pub fn has_bad(&self) -> bool {
        (self.0.iter()).any(|ev| ev.state == EvState::AssumedBad as u8)
    }

    pub fn pick(&mut self, pick: &SprayerTrace, bins: &mut Bins<Group>) {
        let ev = self.get_mut(pick.ev);
        match SprayAction::from_code(pick.action) {
            Some(SprayAction::Skipped) => ev.enter(EvState::Skip as u8, bins),
            Some(SprayAction::Data) => {
                ev.enter(EvState::Good as u8, bins);
                ev.strikes = ev.strikes.saturating_sub(1);
            }
            Some(SprayAction::Probe) if ev.state == EvState::AssumedBad as u8 => {
                ev.sample_history("probed", bins)
            }
            _ => {}
        }
    }

    /// A loss on a plane that `is_lossy` costs the EV no strike.
    pub fn score(&mut self, score: &PathScorerTrace, is_lossy: bool, bins: &mut Bins<Group>) {
        let ev = self.get_mut(score.ev);
        ev.enter(score.state, bins);
        let before = std::mem::replace(&mut ev.score, score.score);
        let action = ScoreAction::from_code(score.action);
        let rises = matches!(action, Some(ScoreAction::Marked | ScoreAction::Trimmed));
        let is_clean = action == Some(ScoreAction::Clean);
        bins.each(
            Group::ScoreLimit,
            [
                ("held_at_0", is_clean && before == 0),
                ("reaches_top", before < MAX_SCORE && ev.score == MAX_SCORE),
                ("held_at_top", rises && before == MAX_SCORE),
            ],
        );
        match action {
            Some(ScoreAction::Demoted) => {
                let strikes = if is_lossy { 0 } else { STRIKES_PER_DEMOTION };
                ev.strikes = (ev.strikes + strikes).min(MAX_STRIKES);
                ev.demotions = ev.demotions.saturating_add(1);
                ev.sample_history("demoted", bins);
            }
            Some(ScoreAction::Restored) => ev.sample_history("restored", bins),
            _ if rises => bins.hit(Group::EvRelapse, ("congested", ev.demotions)),
            _ => {}
        }
    }

    /// Counts a transition to or from DENIED, which hides the EV's own state and keeps it.
    pub fn deny(&self, ev: u8, is_denied: bool, bins: &mut Bins<Group>) {
        let (own, denied) = (self.get(ev), EvState::Denied as u8);
        if is_denied {
            bins.hit(Group::EvTransition, (own.state, denied));
            bins.hit(Group::EvRelapse, ("denied", own.demotions));
        } else {
            bins.hit(Group::EvTransition, (denied, own.state));
        }
    }

    fn get(&self, ev: u8) -> Ev {
        self.0.get(usize::from(ev)).copied().unwrap_or_default()
    }

    fn get_mut(&mut self, ev: u8) -> &mut Ev {
        let ev = usize::from(ev);
        self.0.resize(self.0.len().max(ev + 1), Ev::default());
        &mut self.0[ev]
    }
}
