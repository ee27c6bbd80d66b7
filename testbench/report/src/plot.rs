//! A figure with axes.
//!
//! `plotters` draws the axes and the lines, and places everything. It would give each point and cell
//! an element of its own, so those are written as one path for each style, at a tenth of the size.

use std::error::Error;
use std::fmt::Write;
use std::ops::Range;

use maud::{Markup, PreEscaped, html};
use plotters::prelude::*;

use crate::text::{self, decimal};

pub type Point = (f64, f64);

/// Okabe and Ito's colours, which colour-blind readers can tell apart, with a darker yellow.
pub const PALETTE: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(213, 94, 0),
    RGBColor(150, 140, 20),
    RGBColor(40, 40, 40),
];
const FAINT: RGBColor = RGBColor(165, 172, 182);
const GRID: RGBColor = RGBColor(232, 235, 239);
const INK: RGBColor = RGBColor(80, 88, 100);

/// The most characters in a name on an axis.
const MAX_TICK_CHARS: usize = 16;

/// The time axis that the plots of one run share.
#[derive(Clone, Copy)]
pub struct Timeline {
    /// The last nanosecond shown.
    pub end: u64,
    /// The words for time 0, such as "the first frame".
    pub origin: &'static str,
    pub failure: Option<u64>,
}

pub struct Axis {
    label: String,
    range: Range<f64>,
    /// How much of the data's unit is one of the axis's.
    scale: f64,
    is_whole: bool,
    /// The words that stand for 0, 1 and so on, if the axis is not one of numbers.
    names: Vec<String>,
}

#[derive(Clone)]
pub struct Line {
    label: String,
    colour: RGBColor,
    pub points: Vec<Point>,
}

/// A line that a checkbox in the legend shows and hides. The page needs a style rule for each.
#[derive(Clone)]
pub struct Toggle {
    pub line: Line,
    pub is_on: bool,
}

/// Points that share a symbol. `class` styles it.
pub struct Marks {
    pub label: String,
    pub class: &'static str,
    /// The symbol's SVG path, relative to the point.
    pub symbol: &'static str,
    pub points: Vec<Point>,
}

/// Rectangles that share a colour, each by its top left and bottom right.
pub struct Cells {
    pub label: &'static str,
    pub class: &'static str,
    pub corners: Vec<[Point; 2]>,
}

pub struct Plot {
    class: &'static str,
    title: String,
    x: Axis,
    y: Axis,
    pub is_wide: bool,
    pub height: u32,
    pub lines: Vec<Line>,
    pub toggles: Vec<Toggle>,
    /// Upright bars, each by its colour and its ends.
    pub ranges: Vec<(RGBColor, [Point; 2])>,
    pub marks: Vec<Marks>,
    pub cells: Vec<Cells>,
    pub failure: Option<f64>,
    /// The caption that says how to read the plot.
    pub note: String,
    /// The caption that says what data the plot leaves out.
    pub thinning: String,
}

impl Axis {
    pub fn new(label: &str, range: Range<f64>) -> Self {
        let end = if range.end > range.start {
            range.end
        } else {
            range.start + 1.0
        };
        Self {
            label: label.to_owned(),
            range: range.start..end,
            scale: 1.0,
            is_whole: false,
            names: Vec::new(),
        }
    }

    /// An axis that is labelled at whole numbers only.
    pub fn whole(label: &str, range: Range<f64>) -> Self {
        Self {
            is_whole: true,
            ..Self::new(label, range)
        }
    }

    /// An axis on which the whole numbers from 0 stand for `names`.
    pub fn named(label: &str, names: &[String]) -> Self {
        let shorten = |name: &String| {
            let name = text::line(name);
            match name.char_indices().nth(MAX_TICK_CHARS) {
                Some((end, _)) => format!("{}…", &name[..end]),
                None => name,
            }
        };
        Self {
            names: names.iter().map(shorten).collect(),
            ..Self::whole(&text::line(label), -0.5..names.len() as f64 - 0.5)
        }
    }

    /// An axis from 0 to above these lines, and at least to `min`, so that tiny values look flat.
    pub fn above(label: &str, lines: &[Line], min: f64) -> Self {
        let values = lines.iter().flat_map(|line| &line.points);
        let top = values.fold(min, |top, it| it.1.max(top));
        Self::new(label, 0.0..top * 1.08)
    }

    /// An axis for data in nanoseconds.
    pub fn time(ns: Range<u64>, origin: &str) -> Self {
        let (unit, scale) = text::time_unit(ns.end);
        // Ticks need some digits of the span to differ in.
        let end = (ns.end as f64).max(ns.start as f64 * (1.0 + 1e-6));
        let range = ns.start as f64 / scale..end / scale;
        Self {
            scale,
            ..Self::new(&format!("time from {origin} ({unit})"), range)
        }
    }

    fn place(&self, value: f64) -> f64 {
        (value / self.scale).clamp(self.range.start, self.range.end)
    }

    fn tick(&self, value: f64) -> String {
        match self.is_whole && (value - value.round()).abs() > 1e-6 {
            true => String::new(),
            false => (self.names.get(value.round() as usize).cloned())
                .unwrap_or_else(|| decimal(value, 7)),
        }
    }
}

impl Line {
    pub fn new(label: &str, colour: RGBColor, points: Vec<Point>) -> Self {
        Self {
            label: text::line(label),
            colour,
            points,
        }
    }

    pub fn faint(label: &str, points: Vec<Point>) -> Self {
        Self::new(label, FAINT, points)
    }
}

impl Plot {
    pub fn new(class: &'static str, title: &str, x: Axis, y: Axis) -> Self {
        Self {
            class,
            title: title.to_owned(),
            x,
            y,
            is_wide: false,
            height: 250,
            lines: Vec::new(),
            toggles: Vec::new(),
            ranges: Vec::new(),
            marks: Vec::new(),
            cells: Vec::new(),
            failure: None,
            note: String::new(),
            thinning: String::new(),
        }
    }

    pub fn over_time(class: &'static str, title: &str, timeline: Timeline, y: Axis) -> Self {
        Self {
            failure: timeline.failure.map(|ns| ns as f64),
            ..Self::new(
                class,
                title,
                Axis::time(0..timeline.end, timeline.origin),
                y,
            )
        }
    }

    pub fn markup(&self) -> Markup {
        let size = (if self.is_wide { 1120 } else { 550 }, self.height);
        let mut frame = String::new();
        let overlay = self.draw(&mut frame, size);
        html! {
            figure class={ (self.class) @if self.is_wide { " wide" } } {
                h4 { (self.title) }
                @match overlay {
                    Ok(overlay) => {
                        svg role="img" aria-label=(self.title) viewBox={ "0 0 " (size.0) " " (size.1) } {
                            // Its only text is the ticks and the names of the axes, which it escapes.
                            (PreEscaped(frame)) (overlay)
                        }
                    }
                    Err(error) => { p.thinned { "It could not be drawn: " (error) } }
                }
                (self.legend())
                figcaption {
                    (self.note) " "
                    @if !self.thinning.is_empty() { span.thinned { (self.thinning) } }
                }
            }
        }
    }

    /// Draws the axes and lines into `frame`, and returns what lies over them.
    fn draw(&self, frame: &mut String, size: (u32, u32)) -> Result<Markup, Box<dyn Error>> {
        let (x, y) = (&self.x, &self.y);
        let area = SVGBackend::with_string(frame, size).into_drawing_area();
        let digits = decimal(y.range.end, 0).len().max(4) as u32;
        let mut chart = ChartBuilder::on(&area)
            .margin_top(8)
            .margin_right(22)
            .x_label_area_size(40)
            .y_label_area_size(32 + 7 * digits)
            .build_cartesian_2d(x.range.clone(), y.range.clone())?;
        let font = ("sans-serif", 15).into_font().color(&INK);
        (chart.configure_mesh())
            .max_light_lines(0)
            .bold_line_style(GRID)
            .axis_style(FAINT)
            .label_style(font.clone())
            .axis_desc_style(font)
            .x_labels(size.0 as usize / 64)
            .y_labels(size.1 as usize / 28)
            .x_label_formatter(&|&value| x.tick(value))
            .y_label_formatter(&|&value| y.tick(value))
            .x_desc(&x.label)
            .y_desc(&y.label)
            .draw()?;
        let place = |point: &Point| (x.place(point.0), y.place(point.1));
        for line in self.lines.iter().rev() {
            let style = line.colour.stroke_width(2);
            chart.draw_series(LineSeries::new(line.points.iter().map(place), style))?;
        }
        area.present()?;
        Ok(self.overlay(&|point| chart.backend_coord(&place(point))))
    }

    fn overlay(&self, pixel: &dyn Fn(&Point) -> (i32, i32)) -> Markup {
        let symbols = |marks: &Marks| {
            let mut pixels = Vec::from_iter(marks.points.iter().map(pixel));
            pixels.dedup();
            pixels.iter().fold(String::new(), |mut path, (x, y)| {
                _ = write!(path, "M{x} {y}{}", marks.symbol);
                path
            })
        };
        let rectangles = |cells: &Cells| {
            (cells.corners.iter()).fold(String::new(), |mut path, [first, last]| {
                let ((left, top), (right, bottom)) = (pixel(first), pixel(last));
                _ = write!(path, "M{left} {top}H{right}V{bottom}H{left}");
                path
            })
        };
        let joined = |points: &[Point]| {
            let pixels = points.iter().map(pixel).map(|(x, y)| format!("{x} {y}"));
            format!("M{}", Vec::from_iter(pixels).join(" "))
        };
        html! {
            @for (colour, [least, greatest]) in &self.ranges {
                @let ((x, bottom), (_, top)) = (pixel(least), pixel(greatest));
                path.range stroke=(css(*colour)) d={ "M" (x - 5) " " (bottom) "h10m-5 0V" (top) "m-5 0h10" } {}
            }
            @for (n, Toggle { line, .. }) in self.toggles.iter().enumerate() {
                @if !line.points.is_empty() {
                    path class={ "toggled t" (n) } stroke=(css(line.colour)) d=(joined(&line.points)) {}
                }
            }
            @for cells in &self.cells { path class={ "cell " (cells.class) } d=(rectangles(cells)) {} }
            @for marks in &self.marks { path class={ "mark " (marks.class) } d=(symbols(marks)) {} }
            @if let Some(time) = self.failure {
                @let ((x, top), (_, bottom)) = (pixel(&(time, f64::MAX)), pixel(&(time, f64::MIN)));
                path.moment d={ "M" (x) " " (top) "V" (bottom) } {}
            }
        }
    }

    fn legend(&self) -> Markup {
        let key = |symbol: Markup, label: &str| {
            html! { li { svg viewBox="0 0 16 12" aria-hidden="true" { (symbol) } (label) } }
        };
        let stroke =
            |line: &Line| html! { path d="M0 6H16" stroke=(css(line.colour)) stroke-width="3" {} };
        html! {
            ul.legend {
                @for line in &self.lines { (key(stroke(line), &line.label)) }
                @for (n, Toggle { line, is_on }) in self.toggles.iter().enumerate() {
                    li { label {
                        input type="checkbox" class={ "t" (n) } checked[*is_on];
                        svg viewBox="0 0 16 12" aria-hidden="true" { (stroke(line)) } (line.label)
                    } }
                }
                @for it in &self.marks {
                    (key(html! { path class={ "mark " (it.class) } d={ "M8 6" (it.symbol) } {} }, &it.label))
                }
                @for it in &self.cells {
                    (key(html! { path class={ "cell " (it.class) } d="M0 0H16V12H0" {} }, it.label))
                }
                @if self.failure.is_some() { (key(html! { path.moment d="M8 0V12" {} }, "failure")) }
            }
        }
    }
}

fn css(RGBColor(r, g, b): RGBColor) -> String {
    format!("rgb({r},{g},{b})")
}
