//! One QP's EVs: their states follow its feedback, and its data takes all that are usable.

use std::net::Ipv6Addr;

use mrc_model::ports::{PathScorerTrace, SprayerTrace};
use mrc_registers::{Code, ScoreAction, SprayAction, SprayMode, map};
use mrc_wire::{Entropy, EntropyOrder, Headers};

use crate::departures::Pick;
use crate::profiles::Profiles;
use crate::registers::Registers;
use crate::violation::{Checked, require};

/// The scores that can be ahead of a new one: a full queue, and the one in hand.
const MAX_SCORES_AHEAD: u64 = 17;
/// The longest that a score takes: a count of 8 planes, with four other sources between its steps.
const MAX_SCORE_CYCLES: u64 = 10 * 5 * 4;

/// The most turns that an EV sits out at once, and the most EVs that one packet skips.
const MAX_TURNS_OUT: u8 = 3;
const MAX_SKIPS: u32 = 8;
/// The most that one mark or trim adds to a score.
const MAX_SCORE_RISE: u8 = 2;

/// What feedback, or its absence, says of an EV.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum News {
    Loss,
    Congestion,
    ProbeReply,
}

const NEWS: [News; 3] = [News::Loss, News::Congestion, News::ProbeReply];

/// Where a NIC stands when something happens to an EV.
#[derive(Clone, Copy)]
pub(crate) struct PathContext<'a> {
    pub cycle: u64,
    /// The scores that the NIC has traced so far.
    pub scores: u64,
    pub profiles: &'a Profiles,
}

/// When news that must change an EV was taken.
#[derive(Clone, Copy)]
struct Due {
    cycle: u64,
    scores: u64,
    edition: u64,
}

#[derive(Clone, Default)]
struct Ev {
    is_bad: bool,
    score: u8,
    /// It has had news of congestion since its last turn.
    must_skip: bool,
    /// The turns that it may still sit out; `None` if it has never had cause to.
    turns_out: Option<u8>,
    /// For each kind of news, how much has come that no score has used.
    unused: [u32; NEWS.len()],
    due: [Option<Due>; NEWS.len()],
    /// The entropy of the latest probe, and the outer destination of the latest write, each with
    /// the edition of the profiles.
    probe: Option<(u64, Entropy)>,
    destination: Option<(u64, Ipv6Addr)>,
}

/// The picks on one plane since its EVs last changed.
#[derive(Clone, Copy, Default)]
struct Rotation {
    picks: usize,
    rows: u32,
    edition: Option<u64>,
}

#[derive(Default)]
pub(crate) struct Paths {
    pub profile: usize,
    is_blind: bool,
    min_active: usize,
    active_rows: usize,
    /// It grows to the highest EV that has been named.
    evs: Vec<Ev>,
    /// For each kind of news, how much has come whose EV is not known.
    unplaced: [u32; NEWS.len()],
    rotations: [Rotation; 8],
    /// The skips since the last data packet.
    skips: u32,
    /// A packet has found no usable EV.
    pub has_had_none: bool,
}

impl Paths {
    pub fn new(registers: &Registers) -> Self {
        Self {
            profile: registers.get(map::QP_PROFILE) as usize,
            is_blind: registers.get(map::QP_SPRAY_MODE) == SprayMode::Blind as u32,
            min_active: registers.get(map::QP_MIN_ACTIVE) as usize,
            active_rows: match registers.get(map::QP_ACTIVE_ROWS) {
                0 => usize::MAX,
                rows => rows as usize,
            },
            ..Self::default()
        }
    }

    fn ev(&mut self, ev: u8) -> &mut Ev {
        let index = usize::from(ev);
        if index >= self.evs.len() {
            self.evs.resize(index + 1, Ev::default());
        }
        &mut self.evs[index]
    }

    fn is_usable(&self, ev: usize, profiles: &Profiles) -> bool {
        profiles.allows(self.profile, ev) && !self.evs.get(ev).is_some_and(|it| it.is_bad)
    }

    /// Notes news of an EV. With `None`, it may be of any EV or of none.
    pub fn hear(&mut self, news: News, ev: Option<u8>, at: PathContext<'_>) {
        let Some(ev) = ev else {
            return self.unplaced[news as usize] += 1;
        };
        self.ev(ev).unused[news as usize] += 1;
        if self.is_usable(ev.into(), at.profiles) && news != News::ProbeReply {
            self.make_due(news, ev, at);
        }
    }

    /// Notes a probe's reply that does not call its path bad.
    pub fn hear_probe_reply(&mut self, ev: u8, entropy: Entropy, at: PathContext<'_>) {
        self.hear(News::ProbeReply, Some(ev), at);
        let Ev { is_bad, probe, .. } = *self.ev(ev);
        let is_answered = probe.is_some_and(|(edition, sent)| {
            let orders = [sent, sent.reordered(EntropyOrder::PortLow)];
            Some(edition) == at.profiles.edition() && orders.contains(&entropy)
        });
        if is_bad && is_answered {
            self.make_due(News::ProbeReply, ev, at);
        }
    }

    fn make_due(&mut self, news: News, ev: u8, at: PathContext<'_>) {
        let PathContext { cycle, scores, .. } = at;
        if let Some(edition) = at.profiles.edition().filter(|_| !self.is_blind) {
            let due = &mut self.ev(ev).due[news as usize];
            *due = (due.filter(|it| it.edition == edition)).or(Some(Due {
                cycle,
                scores,
                edition,
            }));
        }
    }

    pub fn scored(&mut self, trace: &PathScorerTrace, at: PathContext<'_>) -> Checked {
        use ScoreAction::*;
        let (action, ev) = (ScoreAction::from_code(trace.action), trace.ev);
        require!(
            Paths,
            !self.is_blind,
            "scores EV {ev}, and is set to spray blindly"
        );
        let (before, score) = (
            std::mem::replace(&mut self.ev(ev).score, trace.score),
            trace.score,
        );
        let scores = match action {
            Some(Clean) => before.saturating_sub(1)..=before.saturating_sub(1),
            Some(Marked | Trimmed) => before..=before + MAX_SCORE_RISE,
            Some(Restored) => 0..=0,
            _ => before..=before,
        };
        require!(
            Paths,
            scores.contains(&score),
            "moves the score of EV {ev} from {before} to {score} on {}",
            action.map_or("no action", Code::name)
        );
        let news = match action {
            Some(Demoted | Spared | Blamed) => News::Loss,
            Some(Marked | Trimmed) => News::Congestion,
            Some(Restored | Scouted) => News::ProbeReply,
            _ => return Ok(()),
        };
        let unused = match self.ev(ev).unused[news as usize] {
            0 => &mut self.unplaced[news as usize],
            _ => &mut self.ev(ev).unused[news as usize],
        };
        require!(
            Paths,
            *unused > 0,
            "scores EV {ev} for a {news:?} that it has not had"
        );
        *unused -= 1;
        let state = self.ev(ev);
        state.due[news as usize] = None;
        state.must_skip = news == News::Congestion || (state.must_skip && !state.is_bad);
        if let Some(Marked | Trimmed | Restored) = action {
            state.turns_out = Some(MAX_TURNS_OUT);
        }

        if let Some(Demoted | Spared) = action {
            self.check_floor(ev, action == Some(Demoted), at)?;
        }
        if let Some(Demoted | Restored) = action {
            let state = self.ev(ev);
            (state.is_bad, state.due) = (action == Some(Demoted), Default::default());
            self.rotations[usize::from(ev) % at.profiles.planes] = Rotation::default();
        }
        Ok(())
    }

    /// A loss demotes its EV just if that leaves the QP's floor of active EVs (EV-16).
    fn check_floor(&self, ev: u8, is_demoted: bool, at: PathContext<'_>) -> Checked {
        let profiles = at.profiles;
        if profiles.edition().is_none() || at.cycle <= profiles.changed_in + MAX_SCORE_CYCLES {
            return Ok(());
        }
        let all = 0..profiles.ev_count(self.profile);
        let active = all.filter(|&it| self.is_usable(it, profiles)).count();
        let (floor, verb) = (
            self.min_active,
            if is_demoted { "demotes" } else { "spares" },
        );
        require!(
            Paths,
            is_demoted == (active > floor),
            "{verb} EV {ev} with {active} active, and a floor of {floor}"
        );
        Ok(())
    }

    /// Takes a step of the sprayer. A resend avoids some EVs, so `may_be_resend` excuses them.
    pub fn sprayed(
        &mut self,
        trace: &SprayerTrace,
        may_be_resend: bool,
        at: PathContext<'_>,
    ) -> Checked {
        use SprayAction::*;
        let (action, ev) = (SprayAction::from_code(trace.action), trace.ev);
        self.has_had_none |= action == Some(PutBack);
        if let Some(Data | Skipped) = action {
            self.check_skip(ev, action == Some(Skipped))?;
        }
        let (Some(Data | Skipped | Probe), Some(edition)) = (action, at.profiles.edition()) else {
            return Ok(());
        };
        for (news, due) in NEWS.into_iter().zip(self.ev(ev).due) {
            let is_overdue = due.is_some_and(|due| {
                let is_old = at.cycle - due.cycle > (MAX_SCORES_AHEAD + 1) * MAX_SCORE_CYCLES;
                due.edition == edition && (is_old || at.scores - due.scores > MAX_SCORES_AHEAD + 1)
            });
            require!(
                Paths,
                !is_overdue,
                "has paid no heed to a {news:?} on EV {ev}"
            );
        }
        if action == Some(Probe) {
            self.ev(ev).probe = Some((edition, Entropy::new(trace.entropy)));
            return Ok(());
        }
        require!(
            Paths,
            self.is_usable(ev.into(), at.profiles),
            "picks EV {ev} for data, which is missing, denied or assumed bad"
        );
        let planes = at.profiles.planes;
        let below = (usize::from(ev) % planes..ev.into()).step_by(planes);
        require!(
            Paths,
            self.active_rows == usize::MAX
                || below.filter(|&it| self.is_usable(it, at.profiles)).count() < self.active_rows,
            "picks EV {ev} for data, which is a spare"
        );
        self.check_rotation(ev.into(), may_be_resend, at.profiles)
    }

    /// A congested EV sits out its next turn, and only a few more (EV-5, EV-6).
    fn check_skip(&mut self, ev: u8, is_skipped: bool) -> Checked {
        let skips = self.skips;
        self.skips = if is_skipped { skips + 1 } else { 0 };
        let state = self.ev(ev);
        let must_skip = std::mem::take(&mut state.must_skip);
        if is_skipped {
            require!(
                Paths,
                state.turns_out > Some(0),
                "skips EV {ev}, which has no turn to sit out"
            );
            // In `SKIP_ONCE` mode, only a packet's first skip counts as a turn.
            state.turns_out = state.turns_out.map(|it| it - u8::from(skips == 0));
        } else {
            require!(
                Paths,
                !must_skip || skips >= MAX_SKIPS,
                "sends on EV {ev} right after its mark or trim"
            );
            state.turns_out = state.turns_out.map(|_| MAX_TURNS_OUT);
        }
        Ok(())
    }

    /// Two passes' worth of picks on a plane take in each of its usable EVs, so one that has been
    /// restored or allowed carries data again (EV-1).
    fn check_rotation(&mut self, ev: usize, may_be_resend: bool, profiles: &Profiles) -> Checked {
        let (planes, edition) = (profiles.planes, profiles.edition());
        let (plane, rows) = (
            ev % planes,
            profiles.ev_count(self.profile).div_ceil(planes),
        );
        let rotation = &mut self.rotations[plane];
        if may_be_resend || rotation.edition != edition {
            *rotation = Rotation {
                edition,
                ..Rotation::default()
            };
            return Ok(());
        }
        rotation.picks += 1;
        rotation.rows |= 1 << (ev / planes);
        let Rotation {
            picks,
            rows: picked,
            ..
        } = *rotation;
        if picks < 2 * rows {
            return Ok(());
        }
        (rotation.picks, rotation.rows) = (0, 0);
        let usable = (0..rows).filter(|row| self.is_usable(row * planes + plane, profiles));
        let idle = usable
            .take(self.active_rows)
            .find(|row| picked >> row & 1 == 0);
        require!(
            Paths,
            idle.is_none(),
            "leaves the usable EV {} out of {picks} picks on its plane",
            idle.unwrap_or(0) * planes + plane
        );
        Ok(())
    }

    /// An EV names one path, whatever packet takes it (EV-2).
    pub fn left(&mut self, pick: &Pick, write: &Headers) -> Checked {
        let path = pick.edition.zip(write.srv6.as_ref().map(|it| it.outer.dst));
        let earlier = std::mem::replace(&mut self.ev(pick.ev).destination, path);
        if let Some(((edition, now), (earlier_edition, before))) = path.zip(earlier) {
            require!(
                Paths,
                edition != earlier_edition || now == before,
                "gives EV {} another outer destination than before",
                pick.ev
            );
        }
        Ok(())
    }
}
