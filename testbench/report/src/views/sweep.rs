//! A sweep: each figure against a setting, and the goodput of its runs laid over one another.

use std::collections::HashMap;
use std::hash::Hash;

use maud::{Markup, html};

use crate::plot::{Axis, Line, PALETTE, Plot, Point, Toggle};
use crate::section::SizeLimitedSection;
use crate::text::{self, counted, grouped};

const MAX_BYTES: usize = 500_000;
/// The most runs in an overlay that are the first of their combination, and the most that are not.
const MAX_OVERLAID: usize = 40;

/// One run of a sweep.
#[derive(Clone, Debug)]
pub struct SweepRun {
    /// The scenario's name.
    pub scenario: String,
    /// Each key that was set, with its value. All runs have the same keys, in the same order.
    pub settings: Vec<(String, String)>,
    /// The run's seed.
    pub seed: u64,
    /// Goodput, in Gb/s.
    pub gbps: f64,
    /// The 99th percentile of message latency, if any message was timed.
    pub p99_us: Option<f64>,
    /// The packets that were resent.
    pub resends: u64,
}

/// A plot's title, its unit, and its figure of a run.
type Figure = (&'static str, &'static str, fn(&SweepRun) -> Option<f64>);

const FIGURES: [Figure; 3] = [
    ("Goodput", "Gb/s", |run| Some(run.gbps)),
    ("Message latency, p99", "µs", |run| run.p99_us),
    ("Resends", "packets", |run| Some(run.resends as f64)),
];

#[derive(Default)]
pub struct Sweep {
    pub runs: Vec<SweepRun>,
    /// The overlay of each scenario, by its name.
    overlays: HashMap<String, Overlay>,
}

#[derive(Default)]
struct Overlay {
    curves: Vec<Toggle>,
    /// The combination of the latest run, and how many combinations have had a run.
    latest: Option<usize>,
    combinations: usize,
    /// The runs that were not the first of their combination.
    repeats: usize,
}

impl Sweep {
    pub fn overlay(&mut self, scenario: &str, combination: usize, label: &str, curve: &[Point]) {
        let overlay = self.overlays.entry(scenario.to_owned()).or_default();
        let is_first = overlay.latest.replace(combination) != Some(combination);
        overlay.combinations += usize::from(is_first);
        overlay.repeats += usize::from(!is_first);
        if overlay.combinations <= MAX_OVERLAID && (is_first || overlay.repeats <= MAX_OVERLAID) {
            let colour = PALETTE[(overlay.combinations - 1) % PALETTE.len()];
            overlay.curves.push(Toggle {
                line: Line::new(label, colour, curve.to_vec()),
                is_on: is_first && overlay.combinations <= PALETTE.len(),
            });
        }
    }

    pub fn markup(&self) -> Option<Markup> {
        let mut section = SizeLimitedSection::new(MAX_BYTES);
        for (scenario, runs) in grouped_by(&self.runs, |run| &run.scenario) {
            let overlay = self.overlays.get(scenario);
            section.put(&html! {
                h3 { (text::line(scenario)) }
                div.views {
                    @for figure in FIGURES { (plot(&runs, figure)) }
                    @if let Some(overlay) = overlay { (overlay.markup()) }
                }
            });
        }
        (!section.is_empty()).then(|| {
            html! {
                style {
                    @for n in 0..2 * MAX_OVERLAID {
                        "figure:has(.t" (n) ":checked) path.t" (n) "{display:inline}"
                    }
                }
                (section)
                @if section.left_out > 0 {
                    p.thinned { "The page has no room for " (counted(section.left_out, "other scenario")) "." }
                }
            }
        })
    }
}

impl Overlay {
    fn markup(&self) -> Markup {
        let points = || self.curves.iter().flat_map(|it| &it.line.points);
        let (end, top) = points().fold((1.0, 0.0), |(x, y), it| (it.0.max(x), it.1.max(y)));
        let x = Axis::time(0..end as u64, "the start of work");
        let y = Axis::new("Gb/s", 0.0..top * 1.08);
        let mut plot = Plot::new("overlay", "Runs overlaid", x, y);
        plot.toggles = self.curves.clone();
        plot.note = "Payload placed in all NICs' memory. Tick the runs to show.".into();
        let all = self.combinations + self.repeats;
        if self.curves.len() < all {
            plot.thinning = format!("{} of {} runs.", self.curves.len(), grouped(all as u64));
        }
        plot.markup()
    }
}

/// A figure against the key that has most values, or else the seed. The other keys give the lines.
fn plot(runs: &[&SweepRun], (title, unit, figure): Figure) -> Markup {
    let value_count =
        |&key: &usize| grouped_by(runs.iter().copied(), |run| run.settings.get(key)).len();
    let varied = Vec::from_iter((0..runs[0].settings.len()).filter(|key| value_count(key) > 1));
    let across = varied.iter().copied().max_by_key(value_count);
    let tick = |run: &SweepRun| match across.and_then(|key| run.settings.get(key)) {
        Some((_, value)) => value.clone(),
        None => run.seed.to_string(),
    };
    let label = |run: &SweepRun| {
        let others = varied.iter().filter(|&&key| Some(key) != across);
        let words = others.filter_map(|&key| run.settings.get(key));
        Vec::from_iter(words.map(|(key, value)| format!("{key}={value}"))).join(" ")
    };
    let ticks = Vec::from_iter(
        grouped_by(runs.iter().copied(), tick)
            .into_iter()
            .map(|it| it.0),
    );
    let places: HashMap<_, _> = ticks.iter().zip(0..).collect();
    let groups = grouped_by(runs.iter().copied(), label);
    let (mut lines, mut ranges) = (Vec::new(), Vec::new());
    for ((label, runs), colour) in groups.iter().zip(PALETTE) {
        let mut means = Vec::new();
        for (tick, runs) in grouped_by(runs.iter().copied(), tick) {
            let values = Vec::from_iter(runs.into_iter().filter_map(figure));
            let extreme = |pick: fn(f64, f64) -> f64| values.iter().copied().reduce(pick);
            if let Some((least, greatest)) = extreme(f64::min).zip(extreme(f64::max)) {
                let x = f64::from(places[&tick]);
                means.push((x, values.iter().sum::<f64>() / values.len() as f64));
                ranges.push((colour, [(x, least), (x, greatest)]));
            }
        }
        means.sort_by(|a, b| a.0.total_cmp(&b.0));
        let label = if label.is_empty() { title } else { label };
        lines.push(Line::new(label, colour, means));
    }
    let top = ranges.iter().map(|(_, [_, it])| it.1).fold(0.0, f64::max);
    let key = across.map_or("seed", |key| &runs[0].settings[key].0);
    let (x, y) = (Axis::named(key, &ticks), Axis::new(unit, 0.0..top * 1.08));
    let mut plot = Plot::new("sweep", title, x, y);
    (plot.lines, plot.ranges) = (lines, ranges);
    if across.is_some() {
        plot.note = "A line joins the means over seeds. A bar spans least to greatest.".into();
    }
    if groups.len() > PALETTE.len() {
        plot.thinning = format!("The first {} of {} lines.", PALETTE.len(), groups.len());
    }
    plot.markup()
}

/// The runs of each key, with the keys in the order in which they first appear.
fn grouped_by<'a, K: Clone + Eq + Hash>(
    runs: impl IntoIterator<Item = &'a SweepRun>,
    key: impl Fn(&'a SweepRun) -> K,
) -> Vec<(K, Vec<&'a SweepRun>)> {
    let (mut groups, mut places) = (Vec::<(K, Vec<_>)>::new(), HashMap::new());
    for run in runs {
        let place = *places.entry(key(run)).or_insert_with_key(|key| {
            groups.push((key.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(run);
    }
    groups
}
