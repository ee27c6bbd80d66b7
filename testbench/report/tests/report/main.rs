//! What the pages say. `tests/browser` checks how they look.

mod captures;
mod limits;
mod scenarios;

use mrc_report::{Entry, Page};

fn html(entries: impl IntoIterator<Item = Entry>) -> String {
    let mut page = Page::new("test");
    entries.into_iter().for_each(|it| page.add("Entries", it));
    page.html(false)
}

/// What lies between the first `start` and the `end` after it.
fn between<'a>(html: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = html
        .split_once(start)
        .unwrap_or_else(|| panic!("no {start}"));
    rest.split_once(end).unwrap().0
}

/// The greatest value of the first curve in a figure, read off its axis as a person would.
fn peak(html: &str, figure: &str) -> f64 {
    let figure = between(html, &format!("<figure class=\"{figure}"), "</figure>");
    let tick = |element: &str| {
        let label = between(element, ">", "</text>").trim().replace(',', "");
        Some((
            between(element, " y=\"", "\"").parse::<f64>().ok()?,
            label.parse::<f64>().ok()?,
        ))
    };
    let labels = figure
        .split("<text")
        .skip(1)
        .filter(|it| between(it, "anchor=\"", "\"") == "end");
    let ticks = Vec::from_iter(labels.filter_map(tick));
    let ((bottom, low), (top, high)) = (ticks[0], ticks[ticks.len() - 1]);
    let points = between(figure, "stroke-width=\"2\" points=\"", "\"").split_whitespace();
    let heights = points.map(|it| it.split_once(',').unwrap().1.parse::<f64>().unwrap());
    let highest = heights.fold(f64::MAX, f64::min);
    low + (bottom - highest) / (bottom - top) * (high - low)
}
