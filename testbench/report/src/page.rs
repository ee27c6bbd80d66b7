//! The page: its parts, their order, and the size limit of each.

use std::collections::BTreeMap;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use mrc_coverage::Coverage;

use crate::bins::Bins;
use crate::requirements::Requirements;
use crate::section::SizeLimitedSection;
use crate::text::{self, counted, grouped};
use crate::views::sweep::{Sweep, SweepRun};
use crate::{Entry, Status};

/// With the other limits here and those of the coverage and the sweep, a page stays under 10 MB.
const MAX_FAILURES_BYTES: usize = 3_000_000;
const MAX_DETAILS_BYTES: usize = 4_300_000;
const MAX_FACTS_BYTES: usize = 20_000;
const MAX_FAILED_ROWS_BYTES: usize = 500_000;
const MAX_OTHER_ROWS_BYTES: usize = 700_000;
/// The bytes of each section of cards that are kept for text, so plots never displace a message.
const RESERVED_TEXT_BYTES: usize = 1_000_000;

/// How many leading cards start open. Of the entries that passed, only the first does.
const CARDS_OPEN: usize = 3;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/// A report in the making. It draws each entry as it is added, and keeps only what it will show.
pub struct Page {
    title: String,
    facts: SizeLimitedSection,
    tables: Vec<Table>,
    /// The bytes left for the rows of failures, and for other rows.
    row_room: [usize; 2],
    failures: Cards,
    details: Cards,
    requirements: Requirements,
    bins: Bins,
    sweep: Sweep,
}

struct Table {
    title: &'static str,
    columns: Vec<&'static str>,
    /// How many entries have each status, and the rows that fitted.
    rows: BTreeMap<Status, (u64, Vec<Markup>)>,
}

struct Cards {
    /// The prefix of each card's HTML id.
    prefix: &'static str,
    count: usize,
    has_pass: bool,
    section: SizeLimitedSection,
    view_room: usize,
}

impl Page {
    /// An empty page.
    pub fn new(title: &str) -> Self {
        Self {
            title: text::line(title),
            facts: SizeLimitedSection::new(MAX_FACTS_BYTES),
            tables: Vec::new(),
            row_room: [MAX_FAILED_ROWS_BYTES, MAX_OTHER_ROWS_BYTES],
            failures: Cards::new("failure", MAX_FAILURES_BYTES),
            details: Cards::new("entry", MAX_DETAILS_BYTES),
            requirements: Requirements::default(),
            bins: Bins::default(),
            sweep: Sweep::default(),
        }
    }

    /// States something at the top, such as the seed.
    pub fn fact(&mut self, name: &str, value: &str) {
        let (name, value) = (text::line(name), text::line(value));
        (self.facts).put(&html! { div { dt { (name) } dd { (value) } } });
    }

    /// Adds an entry to the table with this title. A failure also goes to the top of the page.
    pub fn add(&mut self, table: &'static str, entry: Entry) {
        let has_failed = entry.status == Status::Failed;
        let id = match has_failed {
            true => self.failures.add(&entry),
            false => self.details.add(&entry),
        };
        let known = self.tables.iter().position(|it| it.title == table);
        let index = known.unwrap_or_else(|| {
            self.tables.push(Table {
                title: table,
                columns: entry.cells.iter().map(|&(column, _)| column).collect(),
                rows: BTreeMap::new(),
            });
            self.tables.len() - 1
        });
        let table = &mut self.tables[index];
        let room = &mut self.row_room[usize::from(!has_failed)];
        let row = table.row(&entry, id);
        let (count, rows) = table.rows.entry(entry.status).or_default();
        *count += 1;
        if let Some(left) = room.checked_sub(row.0.len()) {
            *room = left;
            rows.push(row);
        }
    }

    /// Plots the figures of a sweep's runs against its settings, for each scenario.
    pub fn plot_sweep(&mut self, runs: impl IntoIterator<Item = SweepRun>) {
        self.sweep.runs.extend(runs);
    }

    /// Lays the goodput of a [`Recorder`](crate::Recorder)'s entry over that of the other runs of a
    /// scenario in the [sweep](Self::plot_sweep). Runs of one `combination` come one after another,
    /// and share a colour.
    pub fn overlay(&mut self, scenario: &str, combination: usize, entry: &Entry) {
        let label = entry.name.strip_prefix(scenario).unwrap_or(&entry.name);
        (self.sweep).overlay(scenario, combination, label.trim_start(), &entry.goodput);
    }

    /// Counts what the rule checker found towards requirement coverage.
    pub fn count_rules(&mut self, report: &mrc_checker::Report) {
        self.requirements.count_rules(report);
    }

    /// Counts a vector's checks of one requirement, such as `REQ-5`.
    pub fn count_checks(&mut self, id: &str, status: Status) {
        self.requirements.count_checks(id, status);
    }

    /// Shows this functional coverage.
    pub fn set_coverage(&mut self, coverage: &Coverage) {
        self.bins.coverage = Some(coverage.clone());
    }

    /// Adds a point to the plot of a campaign's progress: `cases` cases had hit `bins` bins.
    pub fn count_progress(&mut self, cases: u64, bins: usize) {
        self.bins.progress.push((cases as f64, bins as f64));
    }

    /// The whole document, under this verdict.
    pub fn html(&self, passed: bool) -> String {
        let verdict = if passed { "passed" } else { "failed" };
        let tables = html! { @for table in &self.tables { (table.markup()) } };
        let sections = [
            ("failures", "Failures", self.failures.markup()),
            ("sweep", "Sweep", self.sweep.markup()),
            ("verdicts", "Verdicts", Some(tables)),
            ("details", "Details", self.details.markup()),
            (
                "requirements",
                "Requirement coverage",
                self.requirements.markup(),
            ),
            ("bins", "Functional coverage", self.bins.markup()),
        ];
        let sections = sections.into_iter().filter_map(|(id, title, body)| {
            Some((id, title, body.filter(|body| !body.0.is_empty())?))
        });
        let sections = Vec::from_iter(sections);
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    // Without an icon, a browser asks the page's server for one.
                    link rel="icon" href="data:,";
                    title { (self.title) ": " (verdict) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    header class=(Status::of(passed).word()) {
                        h1 { (self.title) " " span.verdict { (verdict) } }
                        dl { (self.facts) }
                        nav { @for (id, title, _) in &sections { a href={ "#" (id) } { (title) } } }
                    }
                    @for (id, title, body) in &sections {
                        section id=(id) { h2 { (title) } (body) }
                    }
                    footer { "mrc " (env!("CARGO_PKG_VERSION")) }
                }
            }
        };
        page.into_string()
    }
}

impl Table {
    fn row(&self, entry: &Entry, id: Option<String>) -> Markup {
        let cell = |column| entry.cells.iter().find(|&&(name, _)| name == column);
        html! {
            tr {
                td { (entry.status.badge()) }
                th {
                    @if let Some(id) = id { a href={ "#" (id) } { (entry.name) } }
                    @else { (entry.name) }
                }
                @for &column in &self.columns { td { (cell(column).map_or("", |it| &it.1)) } }
            }
        }
    }

    fn markup(&self) -> Markup {
        let rows = || self.rows.values().flat_map(|(_, rows)| rows);
        let all: u64 = self.rows.values().map(|(count, _)| count).sum();
        let shown = rows().count() as u64;
        html! {
            h3 {
                (self.title)
                @for (status, (count, _)) in &self.rows {
                    span class={ "count " (status.word()) } { (grouped(*count)) " " (status.word()) }
                }
            }
            div.scroll {
                table {
                    thead { tr {
                        td { "Verdict" } th { "Name" }
                        @for column in &self.columns { td { (column) } }
                    } }
                    tbody { @for row in rows() { (row) } }
                }
            }
            @if shown < all {
                p.thinned { "Only " (grouped(shown)) " of the " (grouped(all)) " rows fit on the page." }
            }
        }
    }
}

impl Cards {
    fn new(prefix: &'static str, room: usize) -> Self {
        Self {
            prefix,
            count: 0,
            has_pass: false,
            section: SizeLimitedSection::new(room),
            view_room: room - RESERVED_TEXT_BYTES,
        }
    }

    /// Returns the card's id, if the entry has one and it fitted.
    fn add(&mut self, entry: &Entry) -> Option<String> {
        if !entry.has_body() {
            return None;
        }
        self.count += 1;
        let id = format!("{}-{}", self.prefix, self.count);
        let is_open = match entry.status {
            Status::Passed => !std::mem::replace(&mut self.has_pass, true),
            _ => self.count <= CARDS_OPEN,
        };
        let size = entry.views.iter().map(|view| view.0.len()).sum();
        let card = match self.view_room.checked_sub(size) {
            Some(left) => {
                self.view_room = left;
                entry.card(&id, is_open, &entry.views)
            }
            None => {
                let note = "The page has no room for these plots. Run it alone to see them.";
                entry.card(&id, is_open, &[html! { p.thinned { (note) } }])
            }
        };
        self.section.put(&card).then_some(id)
    }

    fn markup(&self) -> Option<Markup> {
        (!self.section.is_empty()).then(|| {
            html! {
                (self.section)
                @if self.section.left_out > 0 {
                    p.thinned { "The page has no room for " (counted(self.section.left_out, "other")) "." }
                }
            }
        })
    }
}
