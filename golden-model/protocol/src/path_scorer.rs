//! The health of each path of one QP (MRC 9.3.1, 11.2.2, EV-11, EV-13).
//!
//! Congestion raises an EV's score, which makes the sprayer skip some of its turns. A loss takes
//! the EV out of use altogether, until a probe on it is answered. That probe comes soon after a
//! first loss, and later with each relapse. Losses all over a plane take the whole plane out of use.

use mrc_registers::{EvState, ScoreAction, SprayMode};
use mrc_wire::{Entropy, PathMark};

use crate::endpoint::PeerPorts;
use crate::packet::reflects_port;
use crate::plane_health::PlaneHealth;
use crate::profile::{EvLayout, EvSet, Profile};
use crate::random::Random;
use crate::reverse_paths::ReversePaths;
use crate::state_trace::{EvStateTrace, SprayerStateTrace};
use crate::{Ev, Plane, Set, Ticks, Time};

/// The score at which an EV skips one turn for each that it takes.
const SCORE_PER_SKIP: u8 = 16;
const MAX_SCORE: u8 = 3 * SCORE_PER_SKIP;

/// The strikes that a loss gives its EV. Each packet sent on the EV takes 1 off.
const STRIKES_PER_LOSS: u8 = 20;
const MAX_STRIKES: u8 = 63;
/// From so many strikes, a bad EV is probed only once in so many rounds.
const HOLD_DOWN: [(u8, u8); 2] = [(32, 16), (48, 64)];

/// How feedback steers a QP.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// What congestion costs an EV.
    pub mode: SprayMode,
    /// No EV is assumed bad if that leaves fewer than this many in use (MRC 9.3.1, EV-16).
    pub min_active: u16,
    /// The time between rounds of probes.
    pub probe_period: Ticks,
    /// The EVs of each plane that carry data, the rest being spares; 0 uses all (MRC 9.3.2, EV-19).
    pub active_rows: u8,
    /// The time between reverse-path probes; 0 sends none.
    pub reverse_probe_period: Ticks,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            mode: SprayMode::Score,
            min_active: 0,
            probe_period: Ticks(0),
            active_rows: 0,
            reverse_probe_period: Ticks(0),
        }
    }
}

/// What the requester has learnt of a path: the input from which its score is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Score {
    /// A packet came through unmarked.
    Clean(Ev),
    /// A packet came through with an ECN mark.
    Marked(Ev),
    /// A switch other than the last trimmed a packet.
    Trimmed(Ev),
    /// A packet was lost, or the responder calls the path bad.
    Lost(Ev),
    /// A probe was answered.
    ProbeReply(ProbeId, Entropy, PathMark),
}

impl Score {
    /// The EV of the path concerned.
    pub fn ev(self) -> Ev {
        match self {
            Self::Clean(ev) | Self::Marked(ev) | Self::Trimmed(ev) | Self::Lost(ev) => ev,
            Self::ProbeReply(id, ..) => id.ev(),
        }
    }
}

/// Names a probe: its round in the upper byte, and its EV in the lower.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProbeId(pub u16);

impl ProbeId {
    /// The EV that was probed.
    pub fn ev(self) -> Ev {
        Ev(self.0 as u8)
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Health {
    score: u8,
    /// Score that has not yet added up to a skipped turn.
    credit: u8,
    /// The turns still to skip.
    skip: u8,
    /// How often the EV has lost a packet lately.
    strikes: u8,
}

/// One QP's estimate of the health of each of its paths.
#[derive(Clone, Debug)]
pub struct PathScorer {
    /// The paths that the QP's replies prefer.
    pub reverse: ReversePaths,
    /// What the QP's peer has reported of its own ports.
    pub(crate) peer: PeerPorts,
    planes: PlaneHealth,
    settings: Settings,
    health: [Health; 256],
    bad: EvSet,
    probe_due: Time,
    probe_round: u8,
}

impl PathScorer {
    /// A scorer for which every EV is GOOD.
    pub fn new(settings: Settings) -> Self {
        Self {
            reverse: ReversePaths::new(settings.reverse_probe_period),
            peer: PeerPorts::default(),
            planes: PlaneHealth::default(),
            settings,
            health: [Health::default(); 256],
            bad: EvSet::default(),
            probe_due: Time(0),
            probe_round: 0,
        }
    }

    /// The state of `ev` (MRC 9.3.1, figure 5, EV-11).
    pub fn state(&self, profile: &Profile, ev: Ev) -> EvState {
        if profile.is_denied(ev) {
            EvState::Denied
        } else if self.bad.has(profile.layout(), ev) {
            EvState::AssumedBad
        } else if self.must_skip(ev) {
            EvState::Skip
        } else {
            EvState::Good
        }
    }

    /// The state of `ev` as software is told it: an EV on a quarantined plane is being skipped.
    pub fn queried_state(&self, profile: &Profile, ev: Ev) -> EvState {
        let is_quarantined = self.planes.quarantined().has(profile.layout().plane(ev).0);
        match self.state(profile, ev) {
            EvState::Good if is_quarantined => EvState::Skip,
            state => state,
        }
    }

    /// How congested `ev` has been, from 0 to 48.
    pub fn score(&self, ev: Ev) -> u8 {
        self.health[usize::from(ev.0)].score
    }

    /// The scorer's part of the QP's state trace.
    pub(crate) fn state_trace(&self) -> SprayerStateTrace {
        SprayerStateTrace {
            bad_count: self.bad_count() as u16,
            probe_due: self.probe_due.0,
            serial: self.probe_round,
            peer_down: self.peer.down().0 as u8,
            peer_down_until: self.peer.expiry().unwrap_or_default().0,
            ..self.planes.state_trace(self.reverse.state_trace())
        }
    }

    /// The scorer's part of the state trace of `ev`.
    pub(crate) fn ev_trace(&self, layout: EvLayout, ev: Ev) -> EvStateTrace {
        let health = self.health[usize::from(ev.0)];
        EvStateTrace {
            ev: ev.0,
            bad: self.bad.has(layout, ev),
            score: health.score,
            credit: health.credit,
            skip: health.skip,
            strikes: health.strikes,
            reverse: self.reverse.row(layout.plane(ev)).unwrap_or_default(),
            ..self.planes.ev_trace(layout.plane(ev))
        }
    }

    /// Applies `score` to its EV. Returns what changed, or `None` if it was ignored. A loss is
    /// judged as if every port were up.
    pub fn handle(&mut self, score: Score, profile: &Profile, now: Time) -> Option<ScoreAction> {
        let action = self.apply(score, profile, now)?;
        self.planes.note_use(profile.layout().plane(score.ev()));
        Some(action)
    }

    fn apply(&mut self, score: Score, profile: &Profile, now: Time) -> Option<ScoreAction> {
        let ev = score.ev();
        if !self.tracks(ev, profile) {
            return None;
        }
        let is_bad = self.bad.has(profile.layout(), ev);
        match score {
            // However late the reply, the path carried its probe (MRC 9.3.1, EV-9).
            Score::ProbeReply(_, entropy, mark) => {
                let took_this_path = reflects_port(entropy, profile.path(ev).udp_port);
                let is_usable = matches!(mark, PathMark::None | PathMark::SkipOnce);
                if !took_this_path || !is_usable {
                    return None;
                }
                let plane = profile.layout().plane(ev);
                self.peer.reached(plane);
                if self.planes.note_answer(plane) {
                    // The plane's bad EVs have had no probes of their own meanwhile.
                    self.probe_due = now;
                }
                if !is_bad {
                    self.prove_reverse_path(ev, profile);
                    return Some(ScoreAction::Scouted);
                }
                self.bad.set(profile.layout(), ev, false);
                *self.health(ev) = Health {
                    score: 0,
                    credit: 0,
                    skip: mark.get(),
                    ..*self.health(ev)
                };
                Some(ScoreAction::Restored)
            }
            Score::Lost(_) => {
                let planes = profile.layout().planes();
                let in_use = (0..planes).map(|plane| self.in_use(profile, Plane(plane)));
                self.handle_loss(ev, in_use.sum(), Set::below(planes.into()), profile, now)
            }
            _ if is_bad => None,
            Score::Clean(_) => {
                self.health(ev).score = self.score(ev).saturating_sub(1);
                self.prove_reverse_path(ev, profile);
                self.reverse.postpone_probe(now);
                Some(ScoreAction::Clean)
            }
            Score::Marked(_) => {
                self.penalise(ev, 1);
                Some(ScoreAction::Marked)
            }
            Score::Trimmed(_) => {
                self.penalise(ev, 2);
                Some(ScoreAction::Trimmed)
            }
        }
    }

    /// Whether a loss on `ev` would count against it.
    pub fn can_go_bad(&self, ev: Ev, profile: &Profile) -> bool {
        self.tracks(ev, profile) && !self.bad.has(profile.layout(), ev)
    }

    /// How many EVs are assumed bad, including those that are denied or no longer exist.
    pub fn bad_count(&self) -> u32 {
        self.bad.count()
    }

    /// How many EVs of `plane` are neither denied nor bad.
    pub fn in_use(&self, profile: &Profile, plane: Plane) -> u32 {
        self.usable(profile, plane).0.count_ones()
    }

    /// Whether data can leave by `plane`, if its link is up.
    pub fn has_path(&self, profile: &Profile, plane: Plane) -> bool {
        !self.active(profile, plane).is_empty()
    }

    /// Handles a loss on `ev` while `in_use` EVs are in use and the ports of `up` are up. Returns
    /// what changed, if anything.
    pub fn handle_loss(
        &mut self,
        ev: Ev,
        in_use: u32,
        up: Set,
        profile: &Profile,
        now: Time,
    ) -> Option<ScoreAction> {
        let (layout, plane) = (profile.layout(), profile.layout().plane(ev));
        let action = match self.bad.has(layout, ev) {
            _ if !self.tracks(ev, profile) => return None,
            // One dead path loses all that is in flight on it, which says nothing of its plane.
            true if self.has_path(profile, plane) => return None,
            true => ScoreAction::Blamed,
            // MRC 9.3.1, EV-16
            false if in_use <= self.settings.min_active.into() => ScoreAction::Spared,
            false => ScoreAction::Demoted,
        };
        let (was_probing, is_demoted) = (self.has_bad_paths(), action == ScoreAction::Demoted);
        if is_demoted {
            self.bad.set(layout, ev, true);
            if !self.planes.is_lossy(plane) {
                let health = self.health(ev);
                health.strikes = (health.strikes + STRIKES_PER_LOSS).min(MAX_STRIKES);
            }
        }
        self.planes.note_use(plane);
        let is_quarantined = self.planes.note_loss(plane, up - self.peer.down());
        if !was_probing && (is_demoted || is_quarantined) {
            self.probe_due = now + self.settings.probe_period;
        }
        Some(action)
    }

    /// Takes a port status update (MRC 7.4.8, EP-6). `period` is this NIC's own for such updates,
    /// or 0 if it has none.
    pub fn handle_port_status(&mut self, reachable: Set, planes: u8, period: Ticks, now: Time) {
        let probe_period = self.settings.probe_period;
        let period = if period > Ticks(0) {
            period
        } else {
            probe_period
        };
        let all = Set::below(planes.into());
        self.peer.update(reachable, all, period, now);
        if !self.has_bad_paths() {
            self.probe_due = now + probe_period;
        }
    }

    /// The time after which the peer's last update is forgotten. With no `period` to say that the
    /// peer would have repeated it, a QP that can probe keeps it until a probe is answered.
    pub fn ports_expiry(&self, period: Ticks, can_send: bool) -> Option<Time> {
        let verifies = can_send && self.settings.mode != SprayMode::Blind;
        (self.peer.expiry()).filter(|_| period > Ticks(0) || !verifies)
    }

    /// Forgets the peer's last update, if [`PathScorer::ports_expiry`] has passed.
    pub fn expire_ports(&mut self, period: Ticks, can_send: bool, now: Time) {
        let expiry = self.ports_expiry(period, can_send);
        if expiry.is_some_and(|expiry| now.is_after(expiry)) {
            self.peer = PeerPorts::default();
        }
    }

    /// The time after which a round of probes is due, if an EV is bad, a plane is quarantined or
    /// the peer reports one down.
    pub fn next_probe_time(&self) -> Option<Time> {
        let probes_peer_ports =
            self.settings.mode != SprayMode::Blind && !self.peer.down().is_empty();
        (self.has_bad_paths() || probes_peer_ports).then_some(self.probe_due)
    }

    /// Starts a round of probes, one for each bad EV, if it is time for one (MRC 9.3.1, EV-9).
    pub fn start_probing(&mut self, now: Time) -> bool {
        let is_due = self.next_probe_time().is_some_and(|due| now.is_after(due));
        if is_due {
            self.probe_round = self.probe_round.wrapping_add(1);
            self.planes.start_round();
            self.probe_due = now + self.settings.probe_period;
        }
        is_due
    }

    /// The probe for the lowest bad EV of `plane` from `row` on, and the row after that EV's.
    /// A plane that is shut gets just one probe, on another row in each round.
    pub fn next_probe(&self, profile: &Profile, plane: Plane, row: u8) -> Option<(ProbeId, u8)> {
        let allowed = profile.allowed(plane);
        let row = match self.shut_planes().has(plane.0) {
            true if row > 0 => None,
            true => allowed.choose(self.probe_round & (profile.layout().rows() - 1)),
            false => ((allowed & self.bad.rows(plane)) - Set::below(row.into())).first(),
        }?;
        Some((self.probe_id(profile.layout().ev(plane, row)), row + 1))
    }

    /// Whether `ev` goes without its probe in this round, for having relapsed. Any answer brings an
    /// EV back (MRC 9.3.1, EV-9), so it is the probe that waits.
    pub fn is_held_down(&self, profile: &Profile, ev: Ev) -> bool {
        let strikes = self.health[usize::from(ev.0)].strikes;
        let holds = |&(from, rounds): &(u8, u8)| {
            strikes >= from && !self.probe_round.is_multiple_of(rounds)
        };
        !self.shut_planes().has(profile.layout().plane(ev).0) && HOLD_DOWN.iter().any(holds)
    }

    /// The planes that frames take only as a last resort: those that are quarantined, and those
    /// that the peer reports down.
    pub fn shut_planes(&self) -> Set {
        self.peer.down() | self.planes.quarantined()
    }

    /// Whether `plane` has lost a packet lately, while another of `up` has not.
    pub(crate) fn has_better_plane(&self, plane: Plane, up: Set) -> bool {
        self.planes.has_better_than(plane, up - self.peer.down())
    }

    /// A reverse-path probe on a random EV of `plane` that is not bad, if the plane has one
    /// (MRC 7.5.2.1, EV-20).
    pub fn reverse_probe(
        &mut self,
        profile: &Profile,
        plane: Plane,
        random: &mut Random,
    ) -> Option<ProbeId> {
        let rows = Some(self.usable(profile, plane)).filter(|rows| !rows.is_empty())?;
        let (_, key) = random.keys(profile.layout());
        self.reverse.note_probe(plane);
        Some(self.probe_id(profile.layout().ev(plane, rows.choose(key)?)))
    }

    /// The rows of `plane` that data may take. A spare steps in for each that goes bad (MRC 9.3.2,
    /// EV-19).
    pub(crate) fn active(&self, profile: &Profile, plane: Plane) -> Set {
        match self.settings.active_rows {
            0 => self.usable(profile, plane),
            rows => self.usable(profile, plane).lowest(rows),
        }
    }

    /// The rows of `plane` that are allowed and not bad.
    pub(crate) fn usable(&self, profile: &Profile, plane: Plane) -> Set {
        profile.allowed(plane) - self.bad.rows(plane)
    }

    pub(crate) fn must_skip(&self, ev: Ev) -> bool {
        self.health[usize::from(ev.0)].skip > 0
    }

    /// Counts a skipped turn of `ev`. In plain skip-once, each packet revives only the first EV
    /// that it passes over.
    pub(crate) fn skip_turn(&mut self, ev: Ev, is_first_passed: bool) {
        if is_first_passed || self.settings.mode != SprayMode::SkipOnce {
            self.health(ev).skip -= 1;
        }
    }

    /// Counts a turn of `ev`, which earns it skips in proportion to its score, and wears down
    /// the losses that are held against it and its `plane`.
    pub(crate) fn take_turn(&mut self, ev: Ev, plane: Plane) {
        self.planes.note_packet(plane);
        let health = self.health(ev);
        health.strikes = health.strikes.saturating_sub(1);
        let credit = health.credit + health.score;
        (health.skip, health.credit) = (credit / SCORE_PER_SKIP, credit % SCORE_PER_SKIP);
    }

    fn has_bad_paths(&self) -> bool {
        self.bad_count() > 0 || !self.planes.quarantined().is_empty()
    }

    fn probe_id(&self, ev: Ev) -> ProbeId {
        ProbeId(u16::from_be_bytes([self.probe_round, ev.0]))
    }

    fn prove_reverse_path(&mut self, ev: Ev, profile: &Profile) {
        let layout = profile.layout();
        self.reverse.prove(layout.plane(ev), layout.row(ev));
    }

    fn penalise(&mut self, ev: Ev, points: u8) {
        let points = if self.settings.mode == SprayMode::Score {
            points
        } else {
            0
        };
        let health = self.health(ev);
        health.score = (health.score + points).min(MAX_SCORE);
        health.skip = health.skip.max(1).max(health.score / SCORE_PER_SKIP);
    }

    fn tracks(&self, ev: Ev, profile: &Profile) -> bool {
        self.settings.mode != SprayMode::Blind && profile.allows(ev)
    }

    fn health(&mut self, ev: Ev) -> &mut Health {
        &mut self.health[usize::from(ev.0)]
    }
}
