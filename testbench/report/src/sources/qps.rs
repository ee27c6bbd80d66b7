//! Follows the first QPs that send in a scenario, by their NICs' trace ports.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use maud::Markup;
use mrc_bench::Snapshot;
use mrc_model::ports::{RequesterTrace, Trace};
use mrc_registers::{Code, EvState, NackVerdict, RequesterAction, SprayAction};
use mrc_wire::Psn;

use super::{QPS_FOLLOWED, WINDOWS_SHOWN, choice, window_thinning};
use crate::plot::{Line, PALETTE, Timeline};
use crate::series::{Gauge, Series};
use crate::text::duration;
use crate::views::curves::{Steps, levels};
use crate::views::evs::EvMap;
use crate::views::psn::{Kind, PsnHistory};

const KIB: f64 = 1024.0;

/// A NIC and a slot.
type Key = (usize, u16);

#[derive(Default)]
pub struct Qps {
    senders: BTreeSet<Key>,
    followed: BTreeMap<Key, Qp>,
}

struct Qp {
    name: String,
    history: PsnHistory,
    evs: EvMap,
    window: Series<Gauge>,
    in_flight: Series<Gauge>,
}

impl Qps {
    /// Records one cycle's trace ports. Returns whether the requester took a step.
    pub fn see(&mut self, nic: usize, ns: u64, trace: &Trace) -> bool {
        if let Some(step) = trace.requester {
            let (key, psn) = ((nic, step.qp), Psn::new(step.psn));
            let is_first = step.action == RequesterAction::New as u8 && self.senders.insert(key);
            if is_first && self.followed.len() < QPS_FOLLOWED {
                self.followed.insert(key, Qp::new(key, psn));
            }
            self.with(key, |qp| qp.step(ns, &step));
        }
        if let Some(nack) = trace.nack {
            let verdict = NackVerdict::from_code(nack.verdict);
            if matches!(
                verdict,
                Some(NackVerdict::Trimmed | NackVerdict::TrimmedLasthop)
            ) {
                let psn = Psn::new(nack.psn);
                self.with((nic, nack.qp), |qp| qp.history.add(Kind::TrimNack, ns, psn));
            }
        }
        if let Some(sample) = trace.congestion {
            let window = Gauge::of(f64::from(sample.cwnd) / KIB);
            self.with((nic, sample.qp), |qp| qp.window.add(ns, window));
        }
        if let Some(pick) = trace.sprayer {
            let is_used = pick.action == SprayAction::Data as u8;
            if is_used || pick.action == SprayAction::Skipped as u8 {
                self.with((nic, pick.qp), |qp| qp.evs.pick(pick.ev, ns, is_used));
            }
        }
        if let Some(score) = trace.path_scorer {
            let is_bad = score.state == EvState::AssumedBad as u8;
            self.with((nic, score.qp), |qp| qp.evs.set_bad(score.ev, ns, is_bad));
        }
        trace.requester.is_some()
    }

    fn with(&mut self, key: Key, action: impl FnOnce(&mut Qp)) {
        if let Some(qp) = self.followed.get_mut(&key) {
            action(qp);
        }
    }

    pub fn snapshot(&mut self, ns: u64, snapshot: &Snapshot<'_>) {
        for (&(nic, slot), qp) in &mut self.followed {
            qp.evs.set_denied(ns, &snapshot.denied_evs(nic, slot));
        }
    }

    /// The followed QPs, by most bad EVs and then most retransmissions.
    fn ranked(&self) -> Vec<(&Key, &Qp)> {
        let mut all = Vec::from_iter(&self.followed);
        all.sort_by_key(|(_, qp)| Reverse((qp.evs.bad_evs().count(), qp.history.interest())));
        all
    }

    /// The NIC of the QP that ranks first.
    pub fn nic(&self) -> Option<usize> {
        Some(self.ranked().first()?.0.0)
    }

    pub fn windows(&self, timeline: Timeline) -> Option<Markup> {
        let (steps, ranked) = (Steps::new(timeline), self.ranked());
        let mut lines = Vec::new();
        for ((_, qp), colour) in ranked.iter().take(WINDOWS_SHOWN).zip(PALETTE) {
            let points = steps.points(&qp.window, Gauge::mean);
            lines.extend((!points.is_empty()).then(|| Line::new(&qp.name, colour, points)));
        }
        let (_, first) = ranked.first()?;
        let label = format!("in flight, {}", first.name);
        lines.push(Line::faint(
            &label,
            steps.points(&first.in_flight, Gauge::mean),
        ));
        let has_windows = lines.len() > 1;
        let mut plot = levels("window", "Congestion window", "KiB", timeline, lines);
        plot.note = format!("The mean over each {}.", duration(steps.width));
        match has_windows {
            true => plot.thinning = window_thinning(self.senders.len()),
            false => plot.note += " Congestion control took no sample, so no window is drawn.",
        }
        Some(plot.markup())
    }

    /// The PSN and EV plots of the QP that ranks first.
    pub fn detail_plots(mut self, planes: usize, timeline: Timeline) -> Vec<Markup> {
        let key = self.ranked().first().map(|it| *it.0);
        let Some(qp) = key.and_then(|key| self.followed.get_mut(&key)) else {
            return Vec::new();
        };
        let mut views = (qp.history).markup(&qp.name, timeline, &choice(self.senders.len()));
        views.extend(qp.evs.markup(&qp.name, planes, timeline));
        views
    }
}

impl Qp {
    fn new((nic, slot): Key, first: Psn) -> Self {
        Self {
            name: format!("nic{nic} slot {slot}"),
            history: PsnHistory::new(first),
            evs: EvMap::default(),
            window: Series::default(),
            in_flight: Series::default(),
        }
    }

    fn step(&mut self, ns: u64, step: &RequesterTrace) {
        use RequesterAction::{Ack, FastLoss, GaveUp, New, Nudge, Resend, Sack, Timeout};
        let in_flight = f64::from(step.inflight.cast_signed().max(0));
        self.in_flight.add(ns, Gauge::of(in_flight / KIB));
        let (kind, psn) = match RequesterAction::from_code(step.action) {
            Some(New) => (Kind::Sent, step.psn),
            Some(Resend | Nudge) => (Kind::Resent, step.psn),
            Some(Timeout | FastLoss | GaveUp) => (Kind::Lost, step.psn),
            Some(Sack | Ack) => (Kind::Acked, step.cack),
            _ => return,
        };
        self.history.add(kind, ns, Psn::new(psn));
    }
}
