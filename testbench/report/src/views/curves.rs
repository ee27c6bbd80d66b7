//! Goodput, windows and queues over time.

use maud::Markup;

use crate::plot::{Axis, Line, PALETTE, Plot, Point, Timeline};
use crate::series::{Gauge, Series, Sum, width_for};
use crate::text::duration;

/// With fewer packets than this in a step of a rate, the plot shows packets and not the rate.
const MIN_STEP_PACKETS: u64 = 32;

/// The least top of an axis of KiB or packets.
const MIN_LEVEL: f64 = 8.0;

/// Payload over time, for each of a few senders or groups of them.
#[derive(Default)]
pub struct Goodput {
    curves: Vec<(String, Series<Sum>)>,
    total: Series<Sum>,
    packets: u64,
}

impl Goodput {
    /// The most curves in a plot: one for each colour.
    pub const MAX_CURVES: usize = PALETTE.len();

    /// Adds payload to a curve, which `label` names. Curves past the last are summed in it.
    pub fn add(&mut self, curve: usize, label: impl FnOnce() -> String, ns: u64, bytes: u64) {
        let index = curve.min(Self::MAX_CURVES - 1);
        if self.curves.len() <= index {
            self.curves.resize_with(index + 1, Default::default);
        }
        let (name, series) = &mut self.curves[index];
        if curve > index {
            "all others".clone_into(name);
        } else if name.is_empty() {
            *name = label();
        }
        series.add(ns, Sum(bytes));
        self.total.add(ns, Sum(bytes));
        self.packets += 1;
    }

    /// The sum of all curves up to `end`, in few enough steps to lay over others.
    pub fn total(&self, end: u64) -> Vec<Point> {
        let steps = (self.packets / MIN_STEP_PACKETS).clamp(24, 64);
        rates(&self.total, width_for(end, steps), end)
    }

    /// The goodput plot. It is wide if its `neighbours` would leave a hole in a row of two.
    pub fn markup(&self, timeline: Timeline, meaning: &str, neighbours: usize) -> Option<Markup> {
        let curves = || self.curves.iter().filter(|(name, _)| !name.is_empty());
        let count = curves().count() as u64;
        let packets = self.packets.checked_div(count)?;
        // Many curves with many steps are a tangle.
        let max = if count > 3 { 64 } else { 200 };
        let width = width_for(timeline.end, (packets / MIN_STEP_PACKETS).clamp(24, max));
        let line = |((name, series), colour): (&(String, Series<Sum>), _)| {
            Line::new(name, colour, rates(series, width, timeline.end))
        };
        let lines = Vec::from_iter(curves().zip(PALETTE).map(line));
        let y = Axis::above("Gb/s", &lines, 0.0);
        let mut plot = Plot::over_time("goodput", "Goodput", timeline, y);
        plot.note = format!("{meaning}, in steps of {}.", duration(width));
        plot.is_wide = neighbours.is_multiple_of(2);
        plot.lines = lines;
        Some(plot.markup())
    }
}

/// The corners of a stepped line of Gb/s, for a series of bytes.
fn rates(series: &Series<Sum>, width: u64, end: u64) -> Vec<Point> {
    let mut sums = series.resampled(width, end);
    let mut edges = Vec::from_iter((0..sums.len() as u64).map(|n| n * width));
    // A short step at the end would show a rate of one packet.
    if let [.., before, last] = &mut sums[..] {
        before.0 += last.0;
        sums.pop();
        edges.pop();
    }
    edges.push(end);
    let steps = sums.iter().zip(edges.windows(2)).flat_map(|(sum, edges)| {
        let gbps = sum.0 as f64 * 8.0 / (edges[1] - edges[0]).max(1) as f64;
        [(edges[0] as f64, gbps), (edges[1] as f64, gbps)]
    });
    steps.collect()
}

/// The time steps in which a gauge is drawn: their width and their end, in nanoseconds.
pub struct Steps {
    pub width: u64,
    end: u64,
}

impl Steps {
    pub fn new(timeline: Timeline) -> Self {
        let (width, end) = (width_for(timeline.end, 400), timeline.end);
        Self { width, end }
    }

    /// A point for each step that has readings. Between those, the last reading holds.
    pub fn points(&self, series: &Series<Gauge>, value: fn(Gauge) -> f64) -> Vec<Point> {
        let (mut points, width) = (Vec::new(), self.width as f64);
        let mut held: Option<(f64, f64)> = None;
        let buckets = series.resampled(self.width, self.end);
        for (index, level) in buckets.into_iter().enumerate() {
            let start = index as f64 * width;
            if level.count > 0 {
                if let Some((since, last)) = held.filter(|&(since, _)| since < start) {
                    points.extend([(since, last), (start, last)]);
                }
                points.push((start + width / 2.0, value(level)));
                held = Some((start + width, level.last));
            }
        }
        if let Some((since, last)) = held {
            points.extend([(since, last), (self.end as f64, last)]);
        }
        points
    }
}

/// A plot of these lines, from 0 up.
pub fn levels(
    class: &'static str,
    title: &str,
    unit: &str,
    timeline: Timeline,
    lines: Vec<Line>,
) -> Plot {
    let mut plot = Plot::over_time(class, title, timeline, Axis::above(unit, &lines, MIN_LEVEL));
    plot.lines = lines;
    plot
}
