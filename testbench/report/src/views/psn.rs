//! One QP's packets: PSN against time, over the whole run and around the first retransmission.

use std::collections::VecDeque;

use maud::Markup;
use mrc_wire::Psn;

use crate::plot::{Axis, Marks, Plot, Timeline};
use crate::series::Decimated;
use crate::text::{counted, grouped};

/// A PSN jump that is beyond any window, and so means that the QP was connected anew.
const RESTART_DISTANCE: u32 = 1 << 16;
/// The events that a close-up may hold before its retransmission, and after it.
const CLOSE_UP_EVENTS: usize = 1024;

/// What happened to a packet. The order is that of drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Sent,
    Acked,
    Stub,
    TrimNack,
    Lost,
    Resent,
}

const DOT: &str = "h0";
const CROSS: &str = "m-3-3l6 6m0-6l-6 6";
const PLUS: &str = "m-4 0h8m-4-4v8";
const SQUARE: &str = "m-5-5h10v10h-10z";
const DIAMOND: &str = "m0-4l4 4-4 4-4-4z";

/// Each kind, with its name, its class and its symbol.
const KINDS: [(Kind, &str, &str, &str); 6] = [
    (Kind::Sent, "sent", "sent", DOT),
    (Kind::Acked, "cumulative ack", "acked", DOT),
    (Kind::Stub, "trimmed", "trim", PLUS),
    (Kind::TrimNack, "trim NACK", "trim", CROSS),
    (Kind::Lost, "taken for lost", "lost", SQUARE),
    (Kind::Resent, "resent", "resent", DIAMOND),
];

/// A time, and a PSN counted from the first with no wrap.
type PsnPoint = (u64, i64);

pub struct PsnHistory {
    first: Psn,
    /// The highest PSN that was sent, and its height above the first.
    top: (Psn, i64),
    restarts: u64,
    samples: [Decimated<PsnPoint>; KINDS.len()],
    close_up: VecDeque<(Kind, PsnPoint)>,
    /// The first retransmission, and the events since.
    resent: Option<(PsnPoint, usize)>,
}

impl PsnHistory {
    pub fn new(first: Psn) -> Self {
        Self {
            first,
            top: (first, 0),
            restarts: 0,
            samples: Default::default(),
            close_up: VecDeque::new(),
            resent: None,
        }
    }

    pub fn add(&mut self, kind: Kind, ns: u64, psn: Psn) {
        let mut ahead = psn.offset_from(self.top.0);
        if ahead.unsigned_abs() > RESTART_DISTANCE {
            if kind != Kind::Sent {
                return;
            }
            (ahead, self.restarts) = (1, self.restarts + 1);
        }
        let point = (ns, self.top.1 + i64::from(ahead));
        if ahead > 0 && matches!(kind, Kind::Sent | Kind::Stub) {
            self.top = (psn, point.1);
        }
        self.samples[kind as usize].push(point);
        match &mut self.resent {
            Some((_, CLOSE_UP_EVENTS..)) => return,
            Some((_, since)) => *since += 1,
            None if kind == Kind::Resent => self.resent = Some((point, 0)),
            None if self.close_up.len() == CLOSE_UP_EVENTS => _ = self.close_up.pop_front(),
            None => {}
        }
        self.close_up.push_back((kind, point));
    }

    /// How many PSNs were sent beyond `psn`; `None` if it is not of this connection.
    pub fn sent_beyond(&self, psn: Psn) -> Option<u32> {
        let behind = self.top.0.offset_from(psn);
        (behind.unsigned_abs() <= RESTART_DISTANCE).then_some(behind.max(0).unsigned_abs())
    }

    /// The QP's rank for display: its resent and trimmed packets, then those sent.
    pub fn interest(&self) -> (u64, u64) {
        let count = |kind| self.samples[kind as usize].count;
        (count(Kind::Resent) + count(Kind::Stub), count(Kind::Sent))
    }

    /// The PSN plot and its close-up. `choice` says why this QP is shown, if there were others.
    pub fn markup(&self, name: &str, timeline: Timeline, choice: &str) -> Vec<Markup> {
        let all = self.samples.iter().flat_map(|samples| &samples.kept);
        let title = format!("PSN against time: {name}");
        let mut plot = Plot::over_time("psn", &title, timeline, self.axis(all));
        let mut thinned = Vec::new();
        for ((kind, label, ..), samples) in KINDS.into_iter().zip(&self.samples) {
            let mut marks = marks(kind, samples.kept.iter());
            marks.label = format!("{label} ({})", grouped(samples.count));
            plot.marks.extend((samples.count > 0).then_some(marks));
            if samples.stride() > 1 {
                thinned.push(format!("1 in {} “{label}”", grouped(samples.stride())));
            }
        }
        if !thinned.is_empty() {
            plot.thinning = format!("Thinned to {}.", thinned.join(", "));
        }
        choice.clone_into(&mut plot.note);
        if self.restarts > 0 {
            let times = counted(self.restarts, "time");
            plot.note += &format!(" Its PSNs started afresh {times}; the plot counts on.");
        }
        let close_up = self.close_up(timeline);
        plot.is_wide = close_up.is_none();
        [plot.markup()].into_iter().chain(close_up).collect()
    }

    /// The plot of the first retransmission, from just before the original to as long after.
    fn close_up(&self, timeline: Timeline) -> Option<Markup> {
        let (((resent, height), _), events) = (self.resent?, &self.close_up);
        let original = events
            .iter()
            .find(|it| it.1.1 == height && it.0 != Kind::Resent);
        let sent = original.or(events.front())?.1.0.min(resent);
        let wait = (resent - sent).max(100);
        let span = sent
            .saturating_sub(wait / 4)
            .max(events.front()?.1.0.min(sent))
            ..resent
                .saturating_add(wait)
                .min(events.back()?.1.0.max(resent));
        let shown = || (events.iter()).filter(|(_, (ns, _))| (span.start..=span.end).contains(ns));
        let (x, y) = (
            Axis::time(span.clone(), timeline.origin),
            self.axis(shown().map(|(_, point)| point)),
        );
        let mut plot = Plot::new("close-up", "Around its first retransmission", x, y);
        for (kind, ..) in KINDS {
            let marks = marks(kind, shown().filter(|it| it.0 == kind).map(|it| &it.1));
            plot.marks
                .extend((!marks.points.is_empty()).then_some(marks));
        }
        plot.note = "Every event of that QP in this time is drawn.".into();
        Some(plot.markup())
    }

    fn axis<'a>(&self, samples: impl Iterator<Item = &'a PsnPoint> + Clone) -> Axis {
        let heights = samples.map(|&(_, height)| height);
        let low = heights.clone().min().unwrap_or(0) as f64;
        let high = heights.max().unwrap_or(0) as f64;
        let margin = ((high - low) * 0.04).max(1.0);
        Axis::whole(
            &format!("PSN − {}", self.first),
            low - margin..high + margin,
        )
    }
}

fn marks<'a>(kind: Kind, samples: impl Iterator<Item = &'a PsnPoint>) -> Marks {
    let (_, label, class, symbol) = KINDS[kind as usize];
    Marks {
        label: label.to_owned(),
        class,
        symbol,
        points: Vec::from_iter(samples.map(|&(ns, height)| (ns as f64, height as f64))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn heights(history: &PsnHistory, kind: Kind) -> Vec<i64> {
        Vec::from_iter(
            history.samples[kind as usize]
                .kept
                .iter()
                .map(|point| point.1),
        )
    }

    #[test]
    fn the_plot_climbs_through_a_wrap_and_a_restart() {
        let mut history = PsnHistory::new(Psn::MAX);
        for psn in [0xff_ffff, 0, 1, 0x40_0000, 0x40_0001] {
            history.add(Kind::Sent, 0, Psn::new(psn));
        }
        history.add(Kind::Acked, 0, Psn::new(1));
        history.add(Kind::Acked, 0, Psn::new(0x40_0000));
        assert_eq!(heights(&history, Kind::Sent), [0, 1, 2, 3, 4]);
        assert_eq!(heights(&history, Kind::Acked), [3]);
        assert_eq!(history.restarts, 1);
    }

    #[test]
    fn the_close_up_stays_with_the_first_retransmission() {
        let mut history = PsnHistory::new(Psn::new(0));
        for n in 0..50_000 {
            let is_resent = n > 0 && n % 9000 == 0;
            let kind = if is_resent { Kind::Resent } else { Kind::Sent };
            history.add(kind, n.into(), Psn::new(n));
        }
        assert_eq!(history.close_up.len(), 2 * CLOSE_UP_EVENTS + 1);
        assert_eq!(
            history.close_up[CLOSE_UP_EVENTS],
            (Kind::Resent, (9000, 9000))
        );
    }
}
