//! Functional coverage, by feature, with a table of hit counts for each group of bins.

use std::collections::BTreeSet;

use maud::{Markup, html};
use mrc_coverage::{BinCoverage, Coverage, FeatureCoverage, GroupCoverage, Score};

use crate::plot::{Axis, Line, PALETTE, Plot};
use crate::section::SizeLimitedSection;
use crate::series::Decimated;
use crate::text::{self, counted, grouped};

/// The size limit of each feature's tables. Coverage that was read from a file may have any number of bins.
const MAX_BYTES: usize = 60_000;

#[derive(Default)]
pub struct Bins {
    pub coverage: Option<Coverage>,
    /// The campaign's progress: points of cases run and bins hit.
    pub progress: Decimated<(f64, f64)>,
}

impl Bins {
    pub fn markup(&self) -> Option<Markup> {
        let coverage = self.coverage.as_ref()?;
        let (hit, all) = coverage.score();
        Some(html! {
            p {
                b { (hit) " of " (all) " bins" } " were hit; "
                (coverage.waived().count()) " more are waived."
            }
            @if self.progress.count > 1 { div.views { (self.plot(all)) } }
            @for it in coverage.features() { (feature(&it)) }
        })
    }

    fn plot(&self, all: usize) -> Markup {
        let points = self.progress.kept.clone();
        let cases = points.last().map_or(0.0, |point| point.0);
        let y = Axis::whole("bins hit", 0.0..all as f64 * 1.05);
        let mut plot = Plot::new(
            "progress",
            "Coverage as the cases ran",
            Axis::whole("cases", 0.0..cases),
            y,
        );
        plot.is_wide = true;
        plot.lines = vec![
            Line::new("hit", PALETTE[0], points),
            Line::faint("all bins", vec![(0.0, all as f64), (cases, all as f64)]),
        ];
        if self.progress.stride() > 1 {
            plot.thinning = format!("1 point in {} is drawn.", self.progress.stride());
        }
        plot.markup()
    }
}

fn feature(feature: &FeatureCoverage<'_>) -> Markup {
    let mut groups = SizeLimitedSection::new(MAX_BYTES);
    for it in &feature.groups {
        groups.put(&group(it));
    }
    let score @ Score { hit, bins } = feature.score();
    html! {
        details.card.feature {
            summary {
                b { (feature.name) }
                meter value=(hit) max=(bins) {}
                " " (hit) " of " (bins) span.about { (score.percent()) }
            }
            div.groups { (groups) }
            @if groups.left_out > 0 {
                div.thinned { "The page has no room for " (counted(groups.left_out, "group")) "." }
            }
        }
    }
}

/// A bin's row, and its column: the value on the last of several axes.
fn place<'a>(bin: &BinCoverage<'a>) -> (&'a str, Column<'a>) {
    match bin.values.rsplit_once('.') {
        Some((row, column)) => (row, (bin.indices.last().copied(), column)),
        None => (bin.values, (None, "hits")),
    }
}

/// A column's index on its axis, and its heading.
type Column<'a> = (Option<usize>, &'a str);

fn group(group: &GroupCoverage<'_>) -> Markup {
    let columns = BTreeSet::from_iter(group.bins.iter().map(|bin| place(bin).1));
    let rows = group.bins.chunk_by(|a, b| place(a).0 == place(b).0);
    // A file can name any bins, and a sparse table of them would be huge.
    let is_sparse = rows.clone().count() * columns.len() > MAX_BYTES;
    let Score { hit, bins } = group.score();
    html! {
        div {
            h4 { (text::line(group.name)) span.about { (hit) " of " (bins) } }
            p { (group.about) }
            @if !is_sparse {
                div.spill { table {
                    thead { tr {
                        td { (group.axes.join(" × ")) }
                        @for (_, heading) in &columns { td { (text::line(heading)) } }
                    } }
                    @for row in rows { tr {
                        td { (text::line(&place(&row[0]).0.replace('.', " · "))) }
                        @for column in &columns { (cell(row.iter().find(|it| place(it).1 == *column))) }
                    } }
                } }
            }
        }
    }
}

/// A cell that a rule leaves out has no bin.
fn cell(bin: Option<&BinCoverage<'_>>) -> Markup {
    match bin.map(|bin| (bin.count, bin.waiver)) {
        None => html! { td {} },
        Some((0, None)) => html! { td.fail { "0" } },
        Some((0, Some(reason))) => html! { td.undecided title=(text::line(reason)) { "waived" } },
        Some((count, _)) => html! { td { (grouped(count)) } },
    }
}
