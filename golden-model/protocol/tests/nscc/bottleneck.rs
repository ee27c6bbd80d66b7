//! Fixed- and floating-point NSCC each drive the same flows through a queue that marks and trims.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use mrc_protocol::nscc::{Nscc, Sample, Signal};
use mrc_protocol::{Bytes, Ticks, Time};

use crate::reference::{Network, Reference, Tuning};
use crate::{TICK_NS, USUAL, feedback, fixed_point, sack};

const TOLERANCE: f64 = 0.05;
const ROUND_TRIPS: u32 = 2000;

trait Controller: Clone {
    fn cwnd(&self) -> f64;
    /// Times are in ns.
    fn answer(&mut self, signal: Signal, sent: f64, inflight: f64, now: f64);
}

impl Controller for Reference {
    fn cwnd(&self) -> f64 {
        self.cwnd
    }

    fn answer(&mut self, signal: Signal, sent: f64, inflight: f64, now: f64) {
        self.take(feedback(signal), Some(now - sent), inflight, now);
    }
}

impl Controller for Nscc {
    fn cwnd(&self) -> f64 {
        self.state().cwnd.into()
    }

    fn answer(&mut self, signal: Signal, sent: f64, inflight: f64, now: f64) {
        let [sent, now] = [sent, now].map(|ns| (ns / TICK_NS) as u32);
        let sample = Sample {
            signal,
            rtt: Some(Ticks(now - sent)),
            inflight: Bytes(inflight as u32),
        };
        self.handle(sample, Time(now));
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Clean,
    Marked,
    Trimmed,
}

/// The answer to one packet. Times are in ps.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Answer {
    due: u64,
    flow: usize,
    sent: u64,
    fate: Fate,
}

/// Marks ever more often from 0.2 to 0.8 of a BDP, and trims above one BDP.
struct Queue {
    tuning: Tuning,
    random: fastrand::Rng,
    empty_at: f64,
    answers: BinaryHeap<Reverse<Answer>>,
}

impl Queue {
    fn send(&mut self, flow: usize, now: f64) {
        let Network { base_rtt, mtu, .. } = self.tuning.network;
        let wait = (self.empty_at - now).max(0.0);
        let (fate, delay) = if wait > base_rtt {
            (Fate::Trimmed, 0.0)
        } else {
            self.empty_at = now + wait + mtu / self.tuning.bytes_per_ns;
            let is_marked = wait / base_rtt > 0.2 + 0.6 * self.random.f64();
            (if is_marked { Fate::Marked } else { Fate::Clean }, wait)
        };
        // A little jitter keeps the flows from locking into one order.
        let due = now + delay + base_rtt * (1.0 + 0.02 * self.random.f64());
        let [due, sent] = [due, now].map(|ns| (1000.0 * ns) as u64);
        self.answers.push(Reverse(Answer {
            due,
            flow,
            sent,
            fate,
        }));
    }
}

#[derive(Clone)]
struct Flow<C> {
    controller: C,
    inflight: f64,
    received: u64,
}

impl<C: Controller> Flow<C> {
    fn take(&mut self, answer: &Answer, mtu: f64, now: f64) {
        self.inflight -= mtu;
        let signal = if answer.fate == Fate::Trimmed {
            Signal::Trim(Bytes(mtu as u32))
        } else {
            let counted = self.received.div_ceil(256);
            self.received += mtu as u64;
            let units = self.received.div_ceil(256) - counted;
            sack(units as u16, answer.fate == Fate::Marked)
        };
        let sent = answer.sent as f64 / 1000.0;
        self.controller.answer(signal, sent, self.inflight, now);
    }

    fn fill(&mut self, index: usize, queue: &mut Queue, now: f64) {
        let mtu = queue.tuning.network.mtu;
        while self.inflight + mtu <= self.controller.cwnd() {
            self.inflight += mtu;
            queue.send(index, now);
        }
    }
}

/// The mean window over time and flows. All start at once and at full window, as in an incast.
fn mean_window(controller: impl Controller, tuning: Tuning, flows: usize) -> f64 {
    let mut queue = Queue {
        tuning,
        random: fastrand::Rng::with_seed(1),
        empty_at: 0.0,
        answers: BinaryHeap::new(),
    };
    let mut flows = vec![
        Flow {
            controller,
            inflight: 0.0,
            received: 0
        };
        flows
    ];
    for (index, flow) in flows.iter_mut().enumerate() {
        flow.fill(index, &mut queue, 0.0);
    }
    let (mut now, mut area, mut fates) = (0.0, 0.0, [0; 3]);
    while now < f64::from(ROUND_TRIPS) * tuning.network.base_rtt {
        let Reverse(answer) = queue.answers.pop().expect("a window holds a packet");
        let before = std::mem::replace(&mut now, answer.due as f64 / 1000.0);
        area += (now - before) * flows.iter().map(|flow| flow.controller.cwnd()).sum::<f64>();
        fates[answer.fate as usize] += 1;
        flows[answer.flow].take(&answer, tuning.network.mtu, now);
        flows[answer.flow].fill(answer.flow, &mut queue, now);
    }
    assert!(fates.iter().all(|&count| count > 0), "{fates:?}");
    area / now / flows.len() as f64
}

#[test]
fn the_mean_window_is_within_five_percent() {
    for (gbps, base_rtt) in [(100.0, 12_000.0), (400.0, 4000.0), (800.0, 9000.0)] {
        let tuning = Tuning::new(Network {
            gbps,
            base_rtt,
            ..USUAL
        });
        for flows in [2, 4, 16, 32] {
            let fixed = mean_window(fixed_point(&tuning), tuning, flows);
            let float = mean_window(Reference::new(tuning), tuning, flows);
            let error = fixed / float - 1.0;
            println!(
                "{gbps} Gb/s, {flows} flows: {fixed:.0} against {float:.0}, {:+.2}%",
                100.0 * error
            );
            assert!(error.abs() <= TOLERANCE);
        }
    }
}
