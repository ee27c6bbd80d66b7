//! The state of the toy's EVs: which one a packet takes, and the probing of bad ones.

use std::time::Duration;

use fastrand::Rng;
use mrc_vectors::QpSetup;
use mrc_wire::*;

use super::{Choice, Flaw, Toy};

/// How long an EV stays in SKIP, if the toy [never sends on one](Choice::NeverSendsOnSkip).
const LONG_SKIP: Duration = Duration::from_millis(1);

#[derive(Default)]
pub struct Evs {
    states: Vec<EvState>,
    /// The EVs in the order of their turns, and the place in it of the next turn.
    order: Vec<usize>,
    next: usize,
    seed: u64,
    probes: u16,
}

#[derive(Clone, Copy, PartialEq)]
enum EvState {
    Good,
    /// The EV misses one turn, and any more that come before this time.
    Skip {
        until: Duration,
    },
    Bad {
        probe_at: Duration,
    },
    Denied,
}

impl Evs {
    pub fn new(qp: &QpSetup) -> Self {
        let state = |ev| [EvState::Good, EvState::Denied][usize::from(qp.denied_evs.contains(&ev))];
        let mut order = Vec::from_iter(0..usize::from(qp.ev_count));
        Rng::with_seed(qp.seed).shuffle(&mut order);
        Self {
            order,
            states: (0..qp.ev_count).map(state).collect(),
            seed: qp.seed,
            ..Self::default()
        }
    }

    /// Whether the EV is neither denied nor assumed bad.
    pub fn may_work(&self, ev: usize) -> bool {
        !matches!(self.states[ev], EvState::Denied | EvState::Bad { .. })
    }
}

impl Toy {
    /// The EV for the next packet; `None` if none can be used.
    pub fn pick_ev(&mut self) -> Option<usize> {
        let count = self.evs.states.len();
        if self.chooses(Choice::PicksEvsAtRandom) {
            let mut rng = Rng::with_seed(self.evs.seed);
            self.evs.next = rng.u32(..count as u32) as usize;
            self.evs.seed = rng.get_seed();
        }
        // The first lap may only bring EVs back from SKIP.
        for _ in 0..2 * count {
            let ev = match self.has(Flaw::TakesEvsInTableOrder) {
                true => self.evs.next,
                false => self.evs.order[self.evs.next],
            };
            self.evs.next = (self.evs.next + 1) % count;
            match self.evs.states[ev] {
                _ if self.has(Flaw::UsesOneEv) => return Some(0),
                EvState::Good if self.reaches_peer(ev) => return Some(ev),
                EvState::Denied if self.has(Flaw::IgnoresDenial) => return Some(ev),
                EvState::Skip { until } if until <= self.now => self.evs.states[ev] = EvState::Good,
                _ => {}
            }
        }
        None
    }

    pub fn ev_of(&self, entropy: Entropy) -> Option<usize> {
        let ev_of = |order| (self.paths.iter()).position(|it| it.udp_sport == entropy.port(order));
        let orders = [self.order(), EntropyOrder::PortHigh, EntropyOrder::PortLow];
        orders.into_iter().find_map(ev_of)
    }

    pub fn on_path_mark(&mut self, seth: &Seth) {
        if let Some(ev) = self.ev_of(seth.entropy) {
            match seth.m() {
                PathMark::SkipOnce if self.has(Flaw::IgnoresSkipOnce) => {}
                PathMark::SkipOnce => self.skip(ev),
                PathMark::AlwaysSkip => self.mark_bad(ev),
                _ if seth.pr() => self.evs.states[ev] = EvState::Good,
                _ => {}
            }
        }
    }

    pub fn skip(&mut self, ev: usize) {
        let until = self.now + LONG_SKIP * u32::from(self.chooses(Choice::NeverSendsOnSkip));
        self.evs.states[ev] = EvState::Skip { until };
    }

    pub fn mark_bad(&mut self, ev: usize) {
        let is_active = |it: &&EvState| matches!(it, EvState::Good | EvState::Skip { .. });
        if self.evs.states.iter().filter(is_active).count() > self.qp().min_active_evs.into() {
            let probe_at = self.now + self.timeout();
            self.evs.states[ev] = EvState::Bad { probe_at };
        }
    }

    pub fn probe_bad_evs(&mut self) {
        if self.has(Flaw::NeverProbes) {
            return;
        }
        for ev in 0..self.evs.states.len() {
            if matches!(self.evs.states[ev], EvState::Bad { probe_at } if probe_at <= self.now) {
                let probe_at = self.now + self.timeout();
                self.evs.states[ev] = EvState::Bad { probe_at };
                self.evs.probes += 1;
                let probe = Transport::Probe(Peth {
                    probe_id: 0x8000 + self.evs.probes,
                    spdcid: self.qp().local.qpn as u16,
                    dpdcid: self.qp().peer.qpn as u16,
                    ..Peth::default()
                });
                let bth = self.bth(Opcode::PROBE, Psn::new(0));
                self.send(ev, self.headers(ev, bth, probe).builder());
            }
        }
    }
}
