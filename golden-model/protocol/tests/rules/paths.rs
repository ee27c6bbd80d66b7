//! The sprayer and the path scorer together: which EVs are used, skipped and probed.

use mrc_protocol::path_scorer::{PathScorer, ProbeId, Score, Settings};
use mrc_protocol::profile::{EvLayout, Profile};
use mrc_protocol::sprayer::{Pick, Planes, Search, Sprayer};
use mrc_protocol::{Ev, Plane, Set, Ticks, Time};
use mrc_registers::{EvState, ScoreAction, SprayMode};
use mrc_wire::{Entropy, PathMark};
use proptest::prelude::*;

struct Rig {
    profile: Profile,
    scorer: PathScorer,
    sprayer: Sprayer,
    up: Set,
    now: Time,
}

impl Rig {
    /// Four planes, and a floor of six EVs.
    fn new(ev_count: u16, mode: SprayMode, seed: u32) -> Self {
        let mut profile = Profile::new(EvLayout::new(4, 64));
        profile.resize(ev_count);
        let scorer = PathScorer::new(Settings {
            mode,
            min_active: 6,
            probe_period: Ticks(10),
            ..Settings::default()
        });
        Self {
            profile,
            scorer,
            sprayer: Sprayer::new(seed),
            up: Set::below(4),
            now: Time(0),
        }
    }

    fn pick(&mut self, avoid: Option<Ev>) -> Option<Ev> {
        let (mut search, planes) = (
            Search::default(),
            Planes {
                up: self.up,
                open: self.up,
            },
        );
        loop {
            match self
                .sprayer
                .pick(&mut search, avoid, planes, &self.profile, &mut self.scorer)
            {
                Pick::Use(ev) => return Some(ev),
                Pick::NoPath => return None,
                Pick::Again | Pick::Skipped(_) => {}
            }
        }
    }

    fn picks(&mut self, count: usize) -> Vec<u8> {
        (0..count).map(|_| self.pick(None).unwrap().0).collect()
    }

    fn learn(&mut self, score: Score) -> Option<ScoreAction> {
        self.scorer.handle(score, &self.profile, self.now)
    }

    fn lose(&mut self, evs: impl IntoIterator<Item = u8>) {
        for ev in evs {
            self.learn(Score::Lost(Ev(ev)));
        }
    }

    /// Loses a packet on each of six EVs of `plane`.
    fn fail(&mut self, plane: u8) {
        self.lose((0..6).map(|row| 4 * row + plane));
    }

    fn answer(&mut self, id: ProbeId) {
        self.learn(Score::ProbeReply(id, Entropy::new(0), PathMark::None));
    }

    /// Runs the next round of probes, and answers them all. Returns how many there were.
    fn answer_round(&mut self) -> usize {
        self.now = self.now + Ticks(11);
        assert!(self.scorer.start_probing(self.now));
        let mut probes = Vec::new();
        for plane in (0..4).map(Plane) {
            let mut row = 0;
            while let Some((id, next)) = self.scorer.next_probe(&self.profile, plane, row) {
                row = next;
                probes.push(id);
            }
        }
        probes.retain(|id| !self.scorer.is_held_down(&self.profile, id.ev()));
        probes.iter().for_each(|&id| self.answer(id));
        probes.len()
    }

    /// Answers every probe until no more are due. Returns the rounds that took.
    fn heal(&mut self) -> usize {
        let mut rounds = 0;
        while self.scorer.next_probe_time().is_some() {
            self.answer_round();
            rounds += 1;
        }
        rounds
    }

    /// The planes that the next 64 packets take, as a mask.
    fn planes_in_use(&mut self) -> u8 {
        (self.picks(64).iter()).fold(0, |mask, ev| mask | 1 << (ev % 4))
    }
}

#[test]
fn score_saturates_at_both_ends_and_sets_the_share_of_turns() {
    let mut rig = Rig::new(4, SprayMode::Score, 1);
    rig.learn(Score::Clean(Ev(0)));
    assert_eq!(rig.scorer.score(Ev(0)), 0);
    for _ in 0..200 {
        rig.learn(Score::Trimmed(Ev(0)));
    }
    assert_eq!(rig.scorer.score(Ev(0)), 48);
    // It takes one turn in four, while the three others take all of theirs.
    let turns = rig.picks(13 * 10).iter().filter(|&&ev| ev == 0).count();
    assert_eq!(turns, 10);
}

#[test]
fn mark_costs_one_turn_in_skip_once_mode_and_none_when_blind() {
    for (mode, turns) in [(SprayMode::SkipOnce, 2), (SprayMode::Blind, 3)] {
        let mut rig = Rig::new(4, mode, 1);
        rig.learn(Score::Marked(Ev(2)));
        assert_eq!(
            rig.picks(9 + turns).iter().filter(|&&ev| ev == 2).count(),
            turns
        );
    }
}

#[test]
fn losses_take_paths_out_of_use_down_to_the_floor() {
    let mut rig = Rig::new(8, SprayMode::Score, 1);
    let actions = [0, 0, 1, 2].map(|ev| rig.learn(Score::Lost(Ev(ev))));
    use ScoreAction::{Demoted, Spared};
    assert_eq!(actions, [Some(Demoted), None, Some(Demoted), Some(Spared)]);
    assert!(rig.picks(50).iter().all(|&ev| ev >= 2));
}

#[test]
fn a_path_that_is_both_bad_and_denied_counts_once_against_the_floor() {
    use ScoreAction::{Demoted, Spared};
    let mut rig = Rig::new(8, SprayMode::Score, 1);
    rig.learn(Score::Lost(Ev(0)));
    rig.profile.set_denied(Ev(0), true);
    rig.profile.set_denied(Ev(63), true);
    let actions = [1, 2].map(|ev| rig.learn(Score::Lost(Ev(ev))));
    assert_eq!(actions, [Some(Demoted), Some(Spared)]);
}

#[test]
fn a_bad_path_that_leaves_the_profile_no_longer_counts_against_the_floor() {
    use ScoreAction::{Demoted, Spared};
    let mut rig = Rig::new(8, SprayMode::Score, 1);
    rig.learn(Score::Lost(Ev(7)));
    rig.profile.resize(7);
    let actions = [1, 2].map(|ev| rig.learn(Score::Lost(Ev(ev))));
    assert_eq!(actions, [Some(Demoted), Some(Spared)]);
}

#[test]
fn the_answer_to_a_probe_on_that_path_restores_it_however_late() {
    let mut rig = Rig::new(8, SprayMode::Score, 1);
    rig.learn(Score::Lost(Ev(5)));
    assert!(!rig.scorer.start_probing(Time(10)));
    let [old, _, recent] = [11, 22, 33].map(|now| {
        assert!(rig.scorer.start_probing(Time(now)));
        rig.scorer.next_probe(&rig.profile, Plane(1), 0).unwrap().0
    });
    let mut answer =
        |id, entropy| rig.learn(Score::ProbeReply(id, Entropy::new(entropy), PathMark::None));
    assert_eq!(answer(recent, 0x1_0001), None);
    assert_eq!(answer(old, 0), Some(ScoreAction::Restored));
    assert_eq!(rig.scorer.state(&rig.profile, Ev(5)), EvState::Good);
}

#[test]
fn retransmission_takes_its_old_path_only_if_there_is_no_other() {
    let mut rig = Rig::new(2, SprayMode::Score, 1);
    assert!((0..20).all(|_| rig.pick(Some(Ev(0))) == Some(Ev(1))));
    rig.up.set(1, false);
    assert_eq!(rig.pick(Some(Ev(0))), Some(Ev(0)));
    rig.profile.set_denied(Ev(0), true);
    assert_eq!(rig.pick(Some(Ev(0))), None);
}

/// A QP with 16 EVs on each plane, which has sent on them all.
fn busy_rig() -> Rig {
    let mut rig = Rig::new(64, SprayMode::Score, 1);
    assert_eq!(rig.planes_in_use(), 0b1111);
    rig
}

#[test]
fn a_path_is_probed_later_with_each_relapse_until_it_has_carried_packets_again() {
    let mut rig = busy_rig();
    let mut rounds_after_a_loss = |packets: usize| {
        // Packets on the plane's other EVs show that the plane is not to blame.
        rig.lose([5]);
        rig.picks(256);
        let rounds = rig.heal();
        rig.picks(64 * packets);
        rounds
    };
    // Its probes go in rounds 1, 16, 64, 128 and 129.
    assert_eq!(
        [1, 1, 1, 63, 0].map(&mut rounds_after_a_loss),
        [1, 15, 48, 64, 1]
    );
}

#[test]
fn a_plane_is_left_whole_and_needs_more_answers_with_each_relapse() {
    let mut rig = busy_rig();
    for answers in [2, 32, 64, 64] {
        rig.fail(1);
        assert_eq!(
            rig.scorer.queried_state(&rig.profile, Ev(61)),
            EvState::Skip
        );
        for _ in 0..answers {
            assert_eq!(rig.planes_in_use(), 0b1101);
            assert_eq!(rig.answer_round(), 1);
        }
        assert_eq!(rig.planes_in_use(), 0b1111);
        rig.heal();
    }
    rig.picks(4 * 1023);
    rig.fail(1);
    (0..2).for_each(|_| _ = rig.answer_round());
    assert_eq!(rig.planes_in_use(), 0b1111);
}

#[test]
fn a_quarantine_counts_one_answer_in_each_round() {
    let mut rig = busy_rig();
    rig.fail(1);
    (0..4).for_each(|_| rig.answer(ProbeId(1)));
    rig.answer_round();
    (0..4).for_each(|_| rig.answer(ProbeId(1)));
    assert_eq!(rig.planes_in_use(), 0b1101);
}

#[test]
fn no_plane_is_left_for_rare_losses_shared_losses_or_one_dead_path() {
    let mut rare = busy_rig();
    for row in 0..12 {
        rare.lose([4 * row]);
        rare.picks(4 * 32);
    }
    let (mut shared, mut one_path) = (busy_rig(), busy_rig());
    shared.lose(0..40);
    one_path.lose([5; 40]);
    for mut rig in [rare, shared, one_path] {
        assert_eq!(rig.planes_in_use(), 0b1111);
    }
}

#[test]
fn a_plane_is_left_even_if_the_floor_spares_its_evs_or_it_has_few() {
    for (ev_count, last) in [(4, ScoreAction::Spared), (8, ScoreAction::Blamed)] {
        let mut rig = Rig::new(ev_count, SprayMode::Score, 1);
        rig.picks(8);
        rig.lose([1, 5, 1, 1, 1, 1]);
        assert_eq!(rig.learn(Score::Lost(Ev(1))), Some(last));
        assert_eq!(rig.scorer.shut_planes(), Set(0b0010));
    }
}

#[test]
fn a_quarantined_plane_is_used_once_no_other_is_up_or_any_better() {
    let mut rig = busy_rig();
    rig.fail(1);
    rig.up = Set(0b0010);
    assert_eq!(rig.picks(1)[0] % 4, 1);
    rig.up = Set::below(4);
    rig.lose([0, 2]);
    rig.fail(3);
    assert_eq!(rig.planes_in_use(), 0b1111);
}

#[test]
fn a_lost_packet_is_resent_on_another_plane_and_a_trimmed_one_on_any() {
    for (score, plane_is_used) in [(Score::Lost(Ev(5)), false), (Score::Trimmed(Ev(5)), true)] {
        let mut rig = busy_rig();
        rig.learn(score);
        let uses_it = (0..20).any(|_| rig.pick(Some(Ev(5))).unwrap().0 % 4 == 1);
        assert_eq!(uses_it, plane_is_used);
    }
}

proptest! {
    #[test]
    fn choice_is_the_member_nearest_the_key(a: u32, b: u32, key in 0..32u8) {
        let set = Set(a & b);
        let naive = (0..32).filter(|&member| set.has(member)).min_by_key(|member| member ^ key);
        prop_assert_eq!(set.choose(key), naive);
    }

    #[test]
    fn each_pass_takes_every_ev_once_in_a_new_order(seed: u32) {
        let mut rig = Rig::new(64, SprayMode::Score, seed);
        let passes = [rig.picks(64), rig.picks(64)];
        prop_assert_ne!(&passes[0], &passes[1]);
        for mut pass in passes {
            for round in pass.chunks(4) {
                prop_assert_eq!(round.iter().map(|ev| 1 << (ev % 4)).sum::<u32>(), 0b1111);
            }
            pass.sort_unstable();
            prop_assert_eq!(pass, Vec::from_iter(0..64));
        }
    }
}

#[test]
fn with_no_period_a_port_status_update_holds_until_a_probe_is_answered() {
    let mut rig = Rig::new(16, SprayMode::Score, 1);
    let uses_plane_1 = |rig: &mut Rig| rig.picks(16).iter().any(|ev| ev % 4 == 1);
    rig.scorer
        .handle_port_status(Set(0b1101), 4, Ticks(0), Time(0));
    rig.scorer.expire_ports(Ticks(0), true, Time(1000));
    assert!(!uses_plane_1(&mut rig));

    let mut probe = |now| {
        assert!(rig.scorer.start_probing(Time(now)));
        let (id, row) = rig.scorer.next_probe(&rig.profile, Plane(1), 0).unwrap();
        assert_eq!(rig.scorer.next_probe(&rig.profile, Plane(1), row), None);
        id
    };
    let (first, second) = (probe(1000), probe(1011));
    assert_ne!(first.ev(), second.ev());
    rig.learn(Score::ProbeReply(second, Entropy::new(0), PathMark::None));
    assert!(uses_plane_1(&mut rig));
    assert_eq!(rig.scorer.next_probe_time(), None);
}

#[test]
fn a_qp_that_cannot_probe_forgets_a_port_status_update() {
    for (mode, can_send) in [(SprayMode::Blind, true), (SprayMode::Score, false)] {
        let mut rig = Rig::new(16, mode, 1);
        rig.scorer
            .handle_port_status(Set(0b1101), 4, Ticks(0), Time(0));
        for (now, is_used) in [(40, false), (41, true)] {
            rig.scorer.expire_ports(Ticks(0), can_send, Time(now));
            assert_eq!(rig.picks(16).iter().any(|ev| ev % 4 == 1), is_used);
        }
    }
}
