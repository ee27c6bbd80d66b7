//! The heat map of one QP's EV states.

use maud::Markup;

use crate::plot::{Axis, Cells, Plot, Timeline};
use crate::series::{Bucket, Series, width_for};
use crate::text::duration;

const MAX_CELLS: u64 = 16_384;
/// A cell needs a few picks for its share of skips to mean anything.
const MIN_CELL_PICKS: u64 = 3;
/// The share of a plane's height that its rows take. The rest separates it from the next.
const BAND: f64 = 0.92;
const MAX_NAMED: usize = 12;

/// Each shade's label and CSS class. [`Cell::shade`] gives an index.
const SHADES: [(&str, &str); 7] = [
    ("GOOD, idle", "idle"),
    ("GOOD, in use", "good"),
    ("SKIP: under ¼ of its turns", "skip1"),
    ("SKIP: under ½", "skip2"),
    ("SKIP: ½ or more", "skip3"),
    ("ASSUMED_BAD", "bad"),
    ("DENIED", "denied"),
];

#[derive(Clone, Copy, Default)]
struct Cell {
    used: u32,
    skipped: u32,
    is_bad: bool,
    is_denied: bool,
}

impl Bucket for Cell {
    fn join(self, later: Self) -> Self {
        Self {
            used: self.used.saturating_add(later.used),
            skipped: self.skipped.saturating_add(later.skipped),
            is_bad: self.is_bad || later.is_bad,
            is_denied: self.is_denied || later.is_denied,
        }
    }
}

impl Cell {
    fn shade(self) -> usize {
        match (u64::from(self.used), u64::from(self.skipped)) {
            _ if self.is_denied => 6,
            _ if self.is_bad => 5,
            (0, 0) => 0,
            (_, 0) => 1,
            (used, skipped) if 3 * skipped < used => 2,
            (used, skipped) if skipped < used => 3,
            _ => 4,
        }
    }
}

#[derive(Default)]
struct Ev {
    cells: Series<Cell>,
    bad_since: Option<u64>,
    denied_since: Option<u64>,
    was_bad: bool,
}

impl Ev {
    fn set_bad(&mut self, ns: u64, is_bad: bool) {
        self.was_bad |= is_bad;
        if let Some(since) = toggle(&mut self.bad_since, ns, is_bad) {
            let cell = Cell {
                is_bad: true,
                ..Cell::default()
            };
            self.cells.add_throughout(since, ns, cell);
        }
    }

    fn set_denied(&mut self, ns: u64, is_denied: bool) {
        if let Some(since) = toggle(&mut self.denied_since, ns, is_denied) {
            let cell = Cell {
                is_denied: true,
                ..Cell::default()
            };
            self.cells.add_throughout(since, ns, cell);
        }
    }
}

/// Turns a state on or off. If that ends it, returns when it began.
fn toggle(since: &mut Option<u64>, ns: u64, is_on: bool) -> Option<u64> {
    if is_on {
        since.get_or_insert(ns);
    }
    since.take_if(|_| !is_on)
}

#[derive(Default)]
pub struct EvMap {
    evs: Vec<Ev>,
    picks: u64,
}

impl EvMap {
    fn ev(&mut self, ev: u8) -> &mut Ev {
        let ev = usize::from(ev);
        if self.evs.len() <= ev {
            self.evs.resize_with(ev + 1, Ev::default);
        }
        &mut self.evs[ev]
    }

    /// The sprayer came to an EV, and used it or passed over it.
    pub fn pick(&mut self, ev: u8, ns: u64, is_used: bool) {
        self.picks += 1;
        let (ev, used, skipped) = (self.ev(ev), is_used.into(), (!is_used).into());
        // A reset of the QP clears the state, and leaves no trace.
        ev.set_bad(ns, false);
        let cell = Cell {
            used,
            skipped,
            ..Cell::default()
        };
        ev.cells.add(ns, cell);
    }

    pub fn set_bad(&mut self, ev: u8, ns: u64, is_bad: bool) {
        self.ev(ev).set_bad(ns, is_bad);
    }

    pub fn set_denied(&mut self, ns: u64, denied: &[u16]) {
        for &ev in denied {
            _ = u8::try_from(ev).map(|ev| self.ev(ev));
        }
        for (index, ev) in (0..).zip(&mut self.evs) {
            ev.set_denied(ns, denied.contains(&index));
        }
    }

    /// The EVs that were ever ASSUMED_BAD.
    pub fn bad_evs(&self) -> impl Iterator<Item = usize> {
        (0..self.evs.len()).filter(|&ev| self.evs[ev].was_bad)
    }

    pub fn markup(&mut self, name: &str, planes: usize, timeline: Timeline) -> Option<Markup> {
        let (count, rows) = (self.evs.len() as u64, self.evs.len().div_ceil(planes));
        let columns = (self.picks.checked_div(count)? / MIN_CELL_PICKS).clamp(48, 200);
        let width = width_for(timeline.end, columns.min(MAX_CELLS / count));
        let mut layers = SHADES.map(|(label, class)| Cells {
            label,
            class,
            corners: Vec::new(),
        });
        for (index, ev) in self.evs.iter_mut().enumerate() {
            ev.set_bad(timeline.end, false);
            ev.set_denied(timeline.end, false);
            let edge =
                |row: usize| (index % planes) as f64 + BAND * (row as f64 / rows as f64 - 0.5);
            let (bottom, top) = (edge(index / planes), edge(index / planes + 1));
            let (cells, mut left) = (ev.cells.resampled(width, timeline.end), 0.0);
            for run in cells.chunk_by(|a, b| a.shade() == b.shade()) {
                let right = left + run.len() as f64 * width as f64;
                (layers[run[0].shade()].corners).push([(left, top), (right, bottom)]);
                left = right;
            }
        }
        let y = Axis::whole("plane", -0.5..planes as f64 - 0.5);
        let mut plot = Plot::over_time("evs", &format!("EV states: {name}"), timeline, y);
        (plot.is_wide, plot.height) = (true, 305.max(48 + 2 * count as u32));
        plot.cells = Vec::from_iter(layers.into_iter().filter(|it| !it.corners.is_empty()));
        plot.note = format!(
            "A row for each of {count} EVs, by plane; a cell shows the worst state in {}.{}",
            duration(width),
            self.name_bad_evs(),
        );
        Some(plot.markup())
    }

    fn name_bad_evs(&self) -> String {
        let named = self.bad_evs().take(MAX_NAMED).map(|ev| ev.to_string());
        let named = Vec::from_iter(named).join(", ");
        match self.bad_evs().count() {
            0 => String::new(),
            1..=MAX_NAMED => format!(" Taken for bad: EV {named}."),
            count => format!(" Taken for bad: EV {named} and {} more.", count - MAX_NAMED),
        }
    }
}
