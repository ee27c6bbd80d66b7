//! The results of a scenario's flows, and its counters.

use maud::{Markup, html};
use mrc_bench::{Counters, FlowReport};

use crate::plot::{Axis, Line, PALETTE, Plot};
use crate::text::{self, grouped};

const MAX_ROWS: usize = 32;
const MAX_POINTS: usize = 256;
/// Fewer transfers than this make no distribution.
const MIN_TRANSFERS: usize = 4;

pub fn table(flows: &[FlowReport]) -> Option<Markup> {
    let columns = [
        "Transfers",
        "Total Gb/s",
        "Least Gb/s",
        "Greatest Gb/s",
        "Fairness",
        "Slowest (µs)",
        "Ideal (µs)",
        "p50 (µs)",
        "p99 (µs)",
        "Greatest (µs)",
    ];
    let tenths = |value: Option<f64>| value.map_or("–".into(), |it| text::decimal(it, 1));
    (!flows.is_empty()).then(|| {
        html! {
            div.wide.spill {
                table {
                    thead { tr { th { "Flow" } @for column in columns { td { (column) } } } }
                    @for flow in flows.iter().take(MAX_ROWS) {
                        tr {
                            th { (text::line(&flow.name)) }
                            td { (grouped(flow.transfers.len() as u64)) }
                            @for gbps in [flow.total_gbps, flow.least_gbps, flow.greatest_gbps] {
                                td { (tenths(Some(gbps))) }
                            }
                            td { (format!("{:.3}", flow.fairness)) }
                            td { (tenths(flow.slowest_us)) }
                            td { (tenths(flow.ideal_us)) }
                            td { (tenths(flow.latency.map(|it| it.p50_us))) }
                            td { (tenths(flow.latency.map(|it| it.p99_us))) }
                            td { (tenths(flow.latency.map(|it| it.greatest_us))) }
                        }
                    }
                }
                @if flows.len() > MAX_ROWS {
                    p.thinned { "These are the first " (MAX_ROWS) " of " (flows.len()) " flows." }
                }
            }
        }
    })
}

/// The share of each flow's transfers that had finished, against time.
pub fn completions(flows: &[FlowReport]) -> Option<Markup> {
    let has_curve =
        |it: &&FlowReport| it.slowest_us.is_some() && it.transfers.len() >= MIN_TRANSFERS;
    let flows = Vec::from_iter(flows.iter().filter(has_curve));
    let slowest = flows
        .iter()
        .filter_map(|it| it.slowest_us)
        .reduce(f64::max)?;
    let line = |(flow, colour): (&&FlowReport, _)| {
        let mut times = Vec::from_iter(flow.transfers.iter().filter_map(|it| it.finished_us));
        times.sort_by(f64::total_cmp);
        let (mut points, mut done) = (vec![(0.0, 0.0)], 0.0);
        for step in times.chunks(times.len().div_ceil(MAX_POINTS)) {
            let ns = step[step.len() - 1] * 1e3;
            points.push((ns, done));
            done += 100.0 * step.len() as f64 / times.len() as f64;
            points.push((ns, done));
        }
        Line::new(&format!("flow {}", flow.name), colour, points)
    };
    let x = Axis::time(0..(slowest * 1.05e3) as u64, "the flow's start");
    let y = Axis::new("transfers finished (%)", 0.0..104.0);
    let mut plot = Plot::new("completions", "Completion times", x, y);
    plot.lines = flows.iter().zip(PALETTE).map(line).collect();
    if flows.len() > PALETTE.len() {
        plot.thinning = format!("The first {} of {} flows.", PALETTE.len(), flows.len());
    }
    Some(plot.markup())
}

pub fn counters(counters: &Counters) -> Markup {
    html! {
        details.wide {
            summary { "Counters that are not 0" }
            dl.counters {
                @for (name, count) in counters.iter().filter(|&(_, count)| count > 0) {
                    div { dt { (name) } dd { (grouped(count)) } }
                }
            }
        }
    }
}
