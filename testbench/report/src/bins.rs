//! Functional coverage, by group of bins.

use maud::{Markup, html};
use mrc_coverage::Coverage;

use crate::plot::{Axis, Line, PALETTE, Plot};
use crate::section::SizeLimitedSection;
use crate::series::Decimated;
use crate::text::{self, counted};

/// The size limit of the table. Coverage that was read from a file may have any number of bins.
const MAX_BYTES: usize = 300_000;

#[derive(Default)]
pub struct Bins {
    pub coverage: Option<Coverage>,
    /// The campaign's progress: points of cases run and bins hit.
    pub progress: Decimated<(f64, f64)>,
}

fn group(bin: &str) -> &str {
    bin.split_once('.').map_or(bin, |(group, _)| group)
}

impl Bins {
    pub fn markup(&self) -> Option<Markup> {
        let coverage = self.coverage.as_ref()?;
        let (hit, all) = coverage.score();
        let bins = Vec::from_iter(coverage.bins());
        let mut groups = Vec::from_iter(bins.chunk_by(|a, b| group(a.0) == group(b.0)));
        groups.sort_by_key(|bins| bins.iter().all(|&(_, count)| count > 0));
        let mut rows = SizeLimitedSection::new(MAX_BYTES);
        for bins in groups {
            rows.put(&row(bins));
        }
        Some(html! {
            p {
                b { (hit) " of " (all) " bins" } " were hit; "
                (coverage.waived().count()) " more are waived."
            }
            @if self.progress.count > 1 { div.views { (self.plot(all)) } }
            div.spill {
                table.prose {
                    thead { tr { td { "Group" } td { "Hit" } td { "Missed" } } }
                    (rows)
                }
            }
            @if rows.left_out > 0 {
                p.thinned { "The page has no room for " (counted(rows.left_out, "group")) "." }
            }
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

fn row(bins: &[(&str, u64)]) -> Markup {
    let name = group(bins[0].0);
    let missed = bins.iter().filter(|&&(_, count)| count == 0);
    let missed = Vec::from_iter(missed.map(|(bin, _)| bin[name.len()..].trim_start_matches('.')));
    let hit = bins.len() - missed.len();
    html! {
        tr {
            td { (text::line(name)) }
            td { meter value=(hit) max=(bins.len()) {} " " (hit) " of " (bins.len()) }
            td { (text::passage(&missed.join(", "))) }
        }
    }
}
