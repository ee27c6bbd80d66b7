//! The sprayer and the path scorer together: which EVs are used, skipped and probed.

use mrc_protocol::path_scorer::{PathScorer, Score, Settings};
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
        self.scorer.handle(score, &self.profile, Time(0))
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
