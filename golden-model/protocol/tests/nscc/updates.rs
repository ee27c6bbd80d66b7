//! One update at a time: fixed- and floating-point NSCC take the same sample from the same state.

use std::cell::RefCell;
use std::collections::BTreeMap;

use mrc_protocol::nscc::{Sack, Sample, Signal, State};
use mrc_protocol::{Bytes, Ticks, Time};
use mrc_registers::{Code, CongestionAction};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::reference::{GAMMA, Network, Reference, Tuning};
use crate::{TICK_NS, feedback, fixed_point};

const TOLERANCE: f64 = 0.02;

pub fn runner(cases: u32) -> TestRunner {
    let config = Config {
        cases,
        failure_persistence: None,
        ..Config::default()
    };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

prop_compose! {
    /// The round trip is a multiple of 4 ticks, so that fixed and floating point share a target.
    fn networks()(
        gbps in 25..=800,
        quarter_rtt_ticks in 4..=128,
        mtu in prop::sample::select(vec![1108.0, 2132.0, 4180.0]),
        trimming in any::<bool>(),
    ) -> Network {
        let base_rtt = 4.0 * TICK_NS * f64::from(quarter_rtt_ticks);
        Network { gbps: f64::from(gbps), base_rtt, mtu, trimming }
    }
}

/// The state of the network for one run of samples. Delays and gaps are in base round trips.
#[derive(Clone, Debug)]
struct Conditions {
    delay: f64,
    gap: f64,
    marks: f64,
    losses: f64,
    rcv_cwnd_pen: u8,
    seed: u64,
}

prop_compose! {
    fn runs()(
        delay in prop_oneof![2 => Just(0.0), 1 => -0.2..0.0, 6 => 0.0..2.0, 2 => 2.0..6.0],
        gap in prop_oneof![0.0..0.05, 0.0..1.0],
        marks in prop_oneof![Just(0.0), 0.0..1.0],
        losses in prop_oneof![3 => Just(0.0), 1 => 0.0..0.5],
        rcv_cwnd_pen in prop_oneof![7 => Just(0), 1 => 1..128u8],
        seed in any::<u64>(),
    ) -> Conditions {
        Conditions { delay, gap, marks, losses, rcv_cwnd_pen, seed }
    }
}

impl Conditions {
    const SAMPLES: usize = 100;

    /// The samples of this run, each with the ticks since the one before.
    fn samples(&self, tuning: Tuning) -> impl Iterator<Item = (u32, Sample)> {
        let mut random = fastrand::Rng::with_seed(self.seed);
        let (base, mtu) = (tuning.network.base_rtt / TICK_NS, tuning.network.mtu as u32);
        (0..Self::SAMPLES).map(move |_| {
            let size = Bytes(random.u32(84..=mtu));
            let signal = if random.f64() < self.losses {
                [Signal::Trim(size), Signal::Nack, Signal::Loss(size)][random.usize(..3)]
            } else {
                Signal::Sack(Sack {
                    units: random.u16(..=128),
                    marked: random.f64() < self.marks,
                    rcv_cwnd_pen: self.rcv_cwnd_pen,
                    restore_cwnd: random.bool(),
                })
            };
            let rtt = base * (1.0 + self.delay * (0.5 + random.f64()));
            let sample = Sample {
                signal,
                rtt: (random.u8(..16) > 0).then_some(Ticks(rtt as u32)),
                inflight: Bytes(random.u32(..tuning.max_wnd as u32)),
            };
            ((base * self.gap * random.f64()).ceil() as u32, sample)
        })
    }
}

fn ns(ticks: u32) -> f64 {
    TICK_NS * f64::from(ticks)
}

fn in_floating_point(state: &State, tuning: Tuning) -> Reference {
    Reference {
        tuning,
        cwnd: state.cwnd.into(),
        max_wnd: state.max_wnd.into(),
        // The NIC restores no more than the greatest window; the formulas cap it a little later.
        saved_cwnd: state
            .saved_cwnd
            .map(|saved| saved.min(state.max_wnd).into()),
        recovery: state.recovery,
        base_rtt: ns(state.base_rtt.0),
        avg: ns(state.avg_delay) / 256.0,
        inc_bytes: state.inc_bytes as f64,
        received_bytes: state.received_bytes.into(),
        last_adjust: ns(state.last_adjust_time.0),
        last_decrease: ns(state.last_dec_time.0),
        fi_count: state.fi_count.into(),
        fast_mode: state.fast_mode,
        achieved_bytes: state.achieved_bytes.into(),
        qa_end: state.qa_endtime.map_or(0.0, |end| ns(end.0)),
        trigger_qa: state.trigger_qa,
        bytes_to_ignore: state.bytes_to_ignore.into(),
        bytes_ignored: state.bytes_ignored.into(),
        moves: Vec::new(),
    }
}

/// The fields that involve no rounding, and so must match exactly.
fn exact_part(it: &Reference) -> impl PartialEq + std::fmt::Debug {
    (
        [it.max_wnd, it.base_rtt, it.last_adjust, it.qa_end],
        [it.received_bytes, it.achieved_bytes, it.fi_count],
        [it.bytes_to_ignore, it.bytes_ignored],
        [it.fast_mode, it.trigger_qa, it.saved_cwnd.is_some()],
        it.recovery,
    )
}

/// The part of `error` that `rounding` does not explain, as a share of `size`.
fn excess(error: f64, rounding: f64, size: f64) -> f64 {
    if error.abs() <= rounding {
        0.0
    } else {
        (error.abs() - rounding) / size
    }
}

/// The largest relative errors among the updates of one `CongestionAction`.
#[derive(Debug, Default)]
struct Worst {
    updates: u32,
    window: f64,
    change: f64,
    increase: f64,
    /// The updates whose change is out of tolerance if only whole bytes count as rounding.
    coarse: u32,
    /// The largest error among the `coarse` updates, as a share of the window.
    coarse_window: f64,
}

impl Worst {
    fn judge(
        &mut self,
        before: &Reference,
        fixed: &Reference,
        float: &Reference,
    ) -> Result<(), TestCaseError> {
        prop_assert_eq!(exact_part(fixed), exact_part(float));
        prop_assert!((fixed.avg - float.avg).abs() < TICK_NS / 256.0);

        // A decrease and an adjustment can cancel, so the change is the sum of both sizes.
        let (error, moved) = (fixed.cwnd - float.cwnd, float.moves.iter().sum());
        let byte_rounding = float.moves.len() as f64;
        // A decrease also rounds the average to 1/256 tick, and its share twice to 16 bits.
        let resolution = if float.last_decrease == before.last_decrease {
            0.0
        } else {
            before.cwnd * (GAMMA * TICK_NS / 256.0 / float.avg + 2.0 / 65536.0)
        };
        // Rounding may also leave the average at the target, so that there is no decrease.
        prop_assert!(
            fixed.last_decrease == float.last_decrease || fixed.avg == fixed.tuning.target
        );

        let window = error.abs() / float.cwnd;
        let change = excess(error, byte_rounding + resolution, moved);
        let accrued = (float.inc_bytes - before.inc_bytes).abs();
        let increase = excess(fixed.inc_bytes - float.inc_bytes, 1.0, accrued);
        prop_assert!(
            window.max(change).max(increase) <= TOLERANCE,
            "{before:?}\n{fixed:?}\n{float:?}"
        );

        self.updates += 1;
        self.window = self.window.max(window);
        self.change = self.change.max(change);
        self.increase = self.increase.max(increase);
        if excess(error, byte_rounding, moved) > TOLERANCE {
            self.coarse += 1;
            self.coarse_window = self.coarse_window.max(window);
        }
        Ok(())
    }
}

#[test]
fn each_update_is_within_two_percent() {
    let worst = RefCell::new(BTreeMap::<_, Worst>::new());
    let cases = (networks(), prop::collection::vec(runs(), 1..=20));
    let result = runner(1000).run(&cases, |(network, runs)| {
        let tuning = Tuning::new(network);
        let (mut nscc, mut now) = (fixed_point(&tuning), 0);
        for (gap, sample) in runs
            .iter()
            .flat_map(|conditions| conditions.samples(tuning))
        {
            now += gap;
            let before = in_floating_point(nscc.state(), tuning);
            let mut float = before.clone();
            let rtt = sample.rtt.map(|rtt| ns(rtt.0));
            float.take(
                feedback(sample.signal),
                rtt,
                sample.inflight.0.into(),
                ns(now),
            );
            let action = nscc.handle(sample, Time(now)).action;
            let fixed = in_floating_point(nscc.state(), tuning);
            let mut worst = worst.borrow_mut();
            worst
                .entry(action.name())
                .or_default()
                .judge(&before, &fixed, &float)?;
        }
        Ok(())
    });
    result.unwrap();
    for (_, action) in CongestionAction::NAMES {
        let worst = &worst.borrow()[action];
        println!("{action}: {worst:.6?}");
        assert!(worst.updates > 1000, "{action} is hardly tried");
    }
}
