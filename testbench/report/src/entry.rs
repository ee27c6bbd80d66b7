//! One thing that has a verdict: a scenario, a vector, a finding or a group of failed cases.

use maud::{Markup, Render, html};
use mrc_bench::Latency;

use crate::plot::Point;
use crate::text;

/// How an [`Entry`] ended. The page lists entries in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Status {
    /// The entry failed.
    Failed,
    /// The entry deserves a look, but fails nothing.
    Warned,
    /// The entry was skipped, or proved nothing.
    Undecided,
    /// The entry passed.
    Passed,
}

impl Status {
    /// [`Passed`](Self::Passed) or [`Failed`](Self::Failed).
    pub fn of(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Failed }
    }

    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Failed => "fail",
            Self::Warned => "warn",
            Self::Undecided => "undecided",
            Self::Passed => "pass",
        }
    }

    pub(crate) fn badge(self) -> Markup {
        html! { span class={ "badge " (self.word()) } { (self.word()) } }
    }
}

/// A row in a table of verdicts, and whatever more there is to show of it.
///
/// All text is shown as text, and is cut if it is very long.
#[derive(Clone, Debug)]
pub struct Entry {
    pub(crate) name: String,
    pub(crate) status: Status,
    pub(crate) cells: Vec<(&'static str, String)>,
    pub(crate) about: String,
    passages: Vec<Markup>,
    pub(crate) views: Vec<Markup>,
    /// A run's total goodput over time, for an overlay.
    pub(crate) goodput: Vec<Point>,
}

impl Entry {
    /// An entry with only a name and a verdict.
    pub fn new(name: &str, status: Status) -> Self {
        Self {
            name: text::line(name),
            status,
            cells: Vec::new(),
            about: String::new(),
            passages: Vec::new(),
            views: Vec::new(),
            goodput: Vec::new(),
        }
    }

    /// Gives the entry another name.
    pub fn with_name(mut self, name: &str) -> Self {
        self.name = text::line(name);
        self
    }

    /// Gives the entry's row the columns of a run's message latency.
    pub fn with_latency(self, latency: Option<Latency>) -> Self {
        let cell = |figure: fn(Latency) -> f64| {
            latency.map_or("–".into(), |it| format!("{:.1}", figure(it)))
        };
        self.with_cell("p50 (µs)", &cell(|it| it.p50_us))
            .with_cell("p99 (µs)", &cell(|it| it.p99_us))
            .with_cell("Greatest (µs)", &cell(|it| it.greatest_us))
    }

    /// Says how a run wasted the network, if it did. That turns a pass into a warning.
    pub fn with_waste(mut self, sentences: &[String]) -> Self {
        if !sentences.is_empty() {
            self.status = self.status.min(Status::Warned);
        }
        self.with_text("How it wasted the network", &sentences.join("\n"))
    }

    /// Gives the entry's row a value in this column. A table has the columns of its first entry.
    pub fn with_cell(mut self, column: &'static str, value: &str) -> Self {
        self.cells.push((column, text::line(value)));
        self
    }

    /// Adds a message or a listing, in a fixed-width font. An empty one is left out.
    pub fn with_text(mut self, heading: &str, passage: &str) -> Self {
        if !passage.is_empty() {
            self.passages.push(html! {
                h4 { (text::line(heading)) }
                pre { (text::passage(passage)) }
            });
        }
        self
    }

    /// Adds the plots and diagrams of another entry, such as the replay of this one.
    pub fn with_views_of(mut self, other: Self) -> Self {
        self.views.extend(other.views);
        self
    }

    pub(crate) fn has_body(&self) -> bool {
        !self.passages.is_empty() || !self.views.is_empty()
    }

    /// The entry's collapsible card, showing `views`: its own, or a note if those are too large.
    pub(crate) fn card(&self, id: &str, is_open: bool, views: &[impl Render]) -> Markup {
        html! {
            details class={ "card " (self.status.word()) } open[is_open] {
                summary {
                    (self.status.badge()) " " b { (self.name) } " " span.about { (self.about) }
                }
                div id=(id) {
                    @for passage in &self.passages { (passage) }
                    div.views { @for view in views { (view) } }
                }
            }
        }
    }
}
