//! NSCC in fixed point against NSCC in floating point. `docs/design/verification.md` has the method, and
//! `--nocapture` shows the figures.

mod bottleneck;
mod reference;
mod updates;

use mrc_protocol::nscc::{Nscc, Parameters, Sack, Sample, Signal};
use mrc_protocol::{Bytes, Ticks, Time};
use mrc_registers::CongestionAction;
use proptest::prelude::*;
use reference::*;

const TICK_NS: f64 = 128.0;

/// The network for which the algorithm's constants were chosen.
const USUAL: Network = Network {
    gbps: 100.0,
    base_rtt: 12_000.0,
    mtu: 4180.0,
    trimming: true,
};

/// The controller at time 0, with each operand the nearest to `tuning` that it can hold.
fn fixed_point(tuning: &Tuning) -> Nscc {
    let whole = |value: f64| value.round() as u32;
    let ticks = |ns: f64| Ticks(whole(ns / TICK_NS).min(32767));
    let parameters = Parameters {
        base_rtt: ticks(tuning.network.base_rtt),
        target_qdelay: ticks(tuning.target),
        max_wnd: Bytes(0),
        window_per_tick: Bytes(whole(1.5 * tuning.bytes_per_ns * TICK_NS)),
        alpha: whole(256.0 * tuning.alpha * TICK_NS),
        fi: Bytes(whole(tuning.fi)),
        fi_scale: whole(4096.0 * tuning.fi_scale) as u16,
        fast_delay: ticks(ABOUT_ZERO),
        eta: Bytes(whole(tuning.eta)),
        gamma: whole(256.0 * GAMMA) as u8,
        max_md_jump: whole(256.0 * MAX_MD_JUMP) as u8,
        average_shift: whole(-AVERAGE_WEIGHT.log2()) as u8,
        adjust_bytes: Bytes(whole(tuning.adjust_bytes)),
        adjust_period: ticks(tuning.network.base_rtt),
        qa_enable: true,
        qa_gate: QA_GATE,
        qa_threshold: ticks(tuning.qa_threshold),
    };
    let (cwnd, mtu) = (whole(tuning.max_wnd), whole(tuning.network.mtu));
    Nscc::new(parameters, Bytes(cwnd), Bytes(mtu), Time(0))
}

fn feedback(signal: Signal) -> Feedback {
    match signal {
        Signal::Sack(sack) => Feedback::Sack {
            bytes: 256.0 * f64::from(sack.units),
            marked: sack.marked,
            rcv_cwnd_pen: sack.rcv_cwnd_pen.into(),
            restore_cwnd: sack.restore_cwnd,
        },
        Signal::Trim(size) => Feedback::Trim {
            size: size.0.into(),
        },
        Signal::Nack => Feedback::OtherNack,
        Signal::Loss(size) => Feedback::Loss {
            size: size.0.into(),
        },
    }
}

fn sample(signal: Signal, rtt: u32) -> Sample {
    Sample {
        signal,
        rtt: Some(Ticks(rtt)),
        inflight: Bytes(0),
    }
}

fn sack(units: u16, marked: bool) -> Signal {
    Signal::Sack(Sack {
        units,
        marked,
        ..Sack::default()
    })
}

#[test]
fn the_usual_network_has_the_published_tuning() {
    let tuning = Tuning::new(USUAL);
    for (value, published) in [
        (tuning.bdp, 150_000.0),
        (tuning.max_wnd, 225_000.0),
        (tuning.target, 9000.0),
        (tuning.fi, 20_900.0),
        (tuning.eta, 627.0),
        (tuning.alpha * 1000.0, 1393.3),
        (tuning.adjust_bytes, 33_440.0),
        (Reference::new(tuning).qa_gate(), 28_125.0),
    ] {
        assert!(
            (value - published).abs() < 0.05,
            "{value} is not {published}"
        );
    }
}

#[test]
fn an_average_delay_of_18_us_scales_the_window_by_six_tenths() {
    let tuning = Tuning::new(USUAL);
    let (mut fixed, mut float) = (fixed_point(&tuning), Reference::new(tuning));
    // Delay builds up the average while time stands still; then comes one mark.
    let unmarked = std::iter::repeat_n((sack(0, false), 1), 2000);
    for (signal, now) in unmarked.chain([(sack(0, true), 95)]) {
        fixed.handle(sample(signal, 94 + 141), Time(now));
        float.take(
            feedback(signal),
            Some(30_000.0),
            0.0,
            TICK_NS * f64::from(now),
        );
    }
    let scale = |cwnd: f64| (cwnd - tuning.eta) / tuning.max_wnd;
    let (fixed, float) = (scale(fixed.state().cwnd.into()), scale(float.cwnd));
    println!("18 us scales the window by {fixed:.4}");
    assert!((float - 0.6).abs() < 1e-9, "{float}");
    assert!((fixed - 0.6).abs() < 0.005, "{fixed}");
}

#[test]
fn quick_adapt_fires_only_below_its_gate() {
    let trim_after = |units| {
        let mut nscc = fixed_point(&Tuning::new(USUAL));
        nscc.handle(sample(sack(0, false), 94), Time(1));
        nscc.handle(sample(sack(units, false), 94), Time(2));
        let update = nscc.handle(sample(Signal::Trim(Bytes(4180)), 94), Time(200));
        (update.action, nscc.state().cwnd)
    };
    // The gate, 28125 bytes, lies between 109 and 110 units.
    assert_eq!(trim_after(109), (CongestionAction::QuickAdapt, 109 * 256));
    assert_eq!(trim_after(110), (CongestionAction::Trim, 225_000 - 4180));
}

/// A window of 50 packets of 4096 bytes is kept full, while `packets` SACKs arrive with a penalty.
fn after_penalties(rcv_cwnd_pen: u8, packets: u32) -> Nscc {
    const PACKET: u32 = 4096;
    let mut nscc = fixed_point(&Tuning::new(USUAL));
    let mut inflight = 50 * PACKET;
    for _ in 0..packets {
        inflight -= PACKET;
        let sack = Sack {
            units: 16,
            rcv_cwnd_pen,
            ..Sack::default()
        };
        let sample = Sample {
            inflight: Bytes(inflight),
            ..sample(Signal::Sack(sack), 94)
        };
        nscc.handle(sample, Time(1));
        inflight = inflight.max(nscc.state().cwnd / PACKET * PACKET);
    }
    nscc
}

/// MRC 7.5.1.
#[test]
fn a_round_trip_of_penalties_cuts_the_window_by_their_share() {
    let packets_left = |penalty| after_penalties(penalty, 50).state().cwnd / 4096;
    assert_eq!([1, 64, 127].map(packets_left), [50, 26, 1]);
}

#[test]
fn after_a_penalty_the_window_grows_slowly_for_fifteen_periods() {
    let mut nscc = after_penalties(120, 50);
    let (mut parts, mut actions) = (Vec::new(), Vec::new());
    for period in 1..=16 {
        let before = nscc.state().cwnd;
        let update = nscc.handle(sample(sack(16, false), 94), Time(94 * period));
        actions.push(update.action);
        // The window gains a packet, and one part in so many of itself.
        parts.push(before / (nscc.state().cwnd - before).saturating_sub(4096).max(1));
    }
    assert_eq!(parts[..8], [16, 16, 16, 8, 8, 8, 8, 4]);
    assert_eq!(actions[..15], [CongestionAction::Hold; 15]);
    assert_eq!(actions[15], CongestionAction::ProportionalIncrease);
}

/// A number of so many bits, as often at one end of its range as between.
fn extreme(bits: u32) -> impl Strategy<Value = u32> {
    let max = u32::MAX >> (32 - bits);
    prop_oneof![Just(0), Just(max), 0..=max]
}

prop_compose! {
    fn any_parameters()(
        [base_rtt, target, adjust_period] in [extreme(12), extreme(12), extreme(12)],
        [window_per_tick, fi] in [extreme(20), extreme(20)],
        [alpha, adjust_bytes, max_wnd] in [extreme(24), extreme(24), extreme(24)],
        [fi_scale, eta, qa_threshold] in [extreme(16), extreme(16), extreme(15)],
        [fast_delay, gamma, max_md_jump] in [extreme(8), extreme(8), extreme(8)],
        (average_shift, qa_gate, qa_enable) in (0..8u8, 0..8u8, any::<bool>()),
    ) -> Parameters {
        Parameters {
            base_rtt: Ticks(base_rtt),
            target_qdelay: Ticks(target),
            max_wnd: Bytes(max_wnd),
            window_per_tick: Bytes(window_per_tick),
            alpha,
            fi: Bytes(fi),
            fi_scale: fi_scale as u16,
            fast_delay: Ticks(fast_delay),
            eta: Bytes(eta),
            gamma: gamma as u8,
            max_md_jump: max_md_jump as u8,
            average_shift,
            adjust_bytes: Bytes(adjust_bytes),
            adjust_period: Ticks(adjust_period),
            qa_enable,
            qa_gate,
            qa_threshold: Ticks(qa_threshold),
        }
    }
}

prop_compose! {
    fn any_sample()(
        (units, rcv_cwnd_pen) in (extreme(16), extreme(7)),
        (kind, marked, restore_cwnd) in (0..8, any::<bool>(), any::<bool>()),
        (rtt, inflight) in (extreme(15), extreme(24)),
    ) -> Sample {
        let signal = match kind {
            0 => Signal::Trim(Bytes(4188)),
            1 => Signal::Loss(Bytes(4188)),
            _ => Signal::Sack(Sack { units: units as u16, marked, rcv_cwnd_pen: rcv_cwnd_pen as u8, restore_cwnd }),
        };
        Sample { signal, rtt: (rtt > 0).then_some(Ticks(rtt)), inflight: Bytes(inflight) }
    }
}

#[test]
fn any_operands_keep_every_variable_within_its_bits() {
    const MTU: u32 = 4180;
    let samples = prop::collection::vec((any_sample(), extreme(32)), 50);
    let result = updates::runner(500).run(
        &(any_parameters(), extreme(24), samples),
        |(parameters, cwnd, samples)| {
            let mut nscc = Nscc::new(parameters, Bytes(cwnd), Bytes(MTU), Time(0));
            for (sample, now) in samples {
                nscc.handle(sample, Time(now));
                let state = nscc.state();
                prop_assert!((MTU..=cwnd.max(parameters.max_wnd.0).max(MTU)).contains(&state.cwnd));
                prop_assert!(state.avg_delay < 1 << 23 && state.inc_bytes < 1 << 48);
                prop_assert!(
                    state.received_bytes
                        | state.achieved_bytes
                        | state.bytes_ignored
                        | state.fi_count
                        < 1 << 25
                );
            }
            Ok(())
        },
    );
    result.unwrap();
}
