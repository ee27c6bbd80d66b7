//! What the pages say. `tests/browser` checks how they look.

mod captures;
#[path = "../../../fuzz/tests/fuzz/faulty.rs"]
mod faulty;
mod frames;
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

/// The first curve of a figure, read off its axes as a person would.
fn curve(html: &str, figure: &str) -> Vec<(f64, f64)> {
    let figure = between(html, &format!("<figure class=\"{figure}"), "</figure>");
    let axis = |anchor: &str, attribute: &str| {
        let tick = |element: &str| {
            let label = between(element, ">", "</text>").trim().replace(',', "");
            let pixel = between(element, attribute, "\"").parse::<f64>();
            pixel.ok().zip(label.parse::<f64>().ok())
        };
        let labels = figure.split("<text").skip(1);
        let labels = labels.filter(|it| between(it, "anchor=\"", "\"") == anchor);
        let ticks = Vec::from_iter(labels.filter_map(tick));
        let ((first, low), (last, high)) = (ticks[0], ticks[ticks.len() - 1]);
        move |pixel: &str| {
            low + (pixel.parse::<f64>().unwrap() - first) / (last - first) * (high - low)
        }
    };
    let (time, value) = (axis("middle", " x=\""), axis("end", " y=\""));
    // The first is drawn last, on top.
    let (_, line) = figure.rsplit_once("stroke-width=\"2\" points=\"").unwrap();
    let points = between(line, "", "\"").split_whitespace();
    let points = points.map(|it| it.split_once(',').unwrap());
    points.map(|(x, y)| (time(x), value(y))).collect()
}

fn peak(html: &str, figure: &str) -> f64 {
    let values = curve(html, figure).into_iter().map(|(_, value)| value);
    values.fold(0.0, f64::max)
}
