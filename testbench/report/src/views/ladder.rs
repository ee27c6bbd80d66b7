//! A ladder diagram of what passed around a failure.

use std::collections::VecDeque;
use std::net::IpAddr;

use maud::{Markup, html};
use mrc_checker::{Finding, FrameId};
use mrc_wire::{Dscp, Frame, Icrc, Opcode, Transport};

use crate::text::{counted, grouped};

const RUNGS_BEFORE: usize = 18;
const RUNGS_AFTER: usize = 6;
/// The rungs that an excerpt goes on for, since many may be of other connections.
const AFTERMATH: usize = 256;
/// Findings after this many keep no excerpt.
pub const MOST_LADDERS: usize = 32;

/// In pixels.
const ROW: usize = 23;
const TOP: usize = 34;
const LIFELINES: [usize; 3] = [280, 590, 1090];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    HostToNic,
    NicToHost,
    Out,
    In,
    /// From one address to another.
    Between(IpAddr, IpAddr),
}

/// One arrow.
#[derive(Clone, Debug)]
pub struct Rung {
    pub ns: u64,
    pub cycle: Option<u64>,
    pub frame: Option<FrameId>,
    pub way: Way,
    pub label: String,
    class: &'static str,
}

impl Rung {
    /// Something that a NIC and its host tell each other.
    pub fn host(ns: u64, way: Way, label: String, is_error: bool) -> Self {
        Self {
            ns,
            cycle: None,
            frame: None,
            way,
            label,
            class: if is_error { "refusal" } else { "host" },
        }
    }

    /// A frame at this project's NIC, under its usual code points.
    pub fn bytes(ns: u64, way: Way, bytes: &[u8], is_bad: bool) -> Self {
        match Frame::parse(bytes) {
            Ok(frame) => {
                let is_marked =
                    [Dscp::TRIMMED, Dscp::TRIMMED_LASTHOP].contains(&frame.headers.dscp());
                Self::frame(ns, way, &frame, is_marked && is_request(&frame), is_bad)
            }
            Err(_) => Self::host(ns, way, format!("not MRC, {} bytes", bytes.len()), true),
        }
    }

    pub fn frame(ns: u64, way: Way, frame: &Frame<'_>, is_trimmed: bool, is_bad: bool) -> Self {
        let mut label = if is_trimmed {
            frame.into_trimmed()
        } else {
            *frame
        }
        .to_string();
        let headers = &frame.headers;
        let is_damaged = !is_trimmed && has_bad_icrc(frame);
        let flags = [
            (is_trimmed, " trimmed"),
            (headers.congestion_experienced(), " CE"),
            (is_bad, " bad FCS"),
            (is_damaged, " bad iCRC"),
        ];
        label.extend(flags.iter().filter(|it| it.0).map(|it| it.1));
        let class = match headers.transport {
            _ if is_trimmed || is_bad || is_damaged => "refusal",
            Transport::Nack(_) => "refusal",
            Transport::Ack(aeth) if !aeth.syndrome().is_ack() => "refusal",
            _ if headers.bth.opcode.is_write() && headers.bth.rtx() => "again",
            _ if headers.bth.opcode.is_write() => "data",
            _ => "control",
        };
        Self {
            class,
            ..Self::host(ns, way, label, false)
        }
    }

    fn is_beside(&self, other: &Self) -> bool {
        match (self.way, other.way) {
            (Way::Between(a, b), Way::Between(c, d)) => (a, b) == (c, d) || (a, b) == (d, c),
            _ => true,
        }
    }
}

pub fn has_bad_icrc(frame: &Frame<'_>) -> bool {
    matches!(frame.icrc(), Icrc::Bad { .. })
}

/// Whether a switch may trim it.
pub fn is_request(frame: &Frame<'_>) -> bool {
    let opcode = frame.headers.bth.opcode;
    opcode.is_write() || opcode == Opcode::PROBE
}

/// The latest rungs, and those around the first few findings.
pub struct Log {
    recent: VecDeque<Rung>,
    capacity: usize,
    /// Each with the rungs that it has yet to take.
    excerpts: Vec<(Vec<Rung>, usize)>,
}

impl Log {
    pub fn new(capacity: usize) -> Self {
        Self {
            recent: VecDeque::new(),
            capacity,
            excerpts: Vec::new(),
        }
    }

    pub fn push(&mut self, rung: Rung) {
        for (rungs, wanted) in self.excerpts.iter_mut().filter(|it| it.1 > 0) {
            rungs.push(rung.clone());
            *wanted -= 1;
        }
        if self.recent.len() == self.capacity {
            self.recent.pop_front();
        }
        self.recent.push_back(rung);
    }

    /// Keeps what is around the present, for a finding.
    pub fn keep(&mut self) {
        if self.excerpts.len() < MOST_LADDERS {
            let rungs = self.recent.iter().cloned().collect();
            self.excerpts.push((rungs, AFTERMATH.min(self.capacity)));
        }
    }

    /// The ladder around a finding's frame. `nic` names the middle lifeline, if there are three.
    pub fn around_finding(&self, finding: &Finding, nic: &str) -> Markup {
        let is_culprit = |rung: &&Rung| rung.frame == Some(finding.at);
        let kept = self.excerpts.iter().map(|it| Vec::from_iter(&it.0));
        let found = kept
            .chain([Vec::from_iter(&self.recent)])
            .find_map(|mut rungs| {
                let culprit = rungs.iter().copied().find(is_culprit)?;
                rungs.retain(|rung| rung.is_beside(culprit));
                rungs.sort_by_key(|rung| rung.cycle);
                Some((rungs.iter().position(is_culprit)?, rungs))
            });
        let Some((index, rungs)) = found else {
            let note = "was no longer at hand when this was found, so there is no ladder diagram.";
            return html! { p.thinned.wide { "Frame " (finding.at) " " (note) } };
        };
        let is_related = |rung: &Rung| rung.frame.is_some_and(|it| finding.related.contains(&it));
        let (mut rows, mut passed) = (Vec::new(), 0);
        for (position, &rung) in rungs.iter().enumerate().take(index + 1 + RUNGS_AFTER) {
            if position + RUNGS_BEFORE < index && !is_related(rung) {
                passed += u64::from(!rows.is_empty());
                continue;
            }
            rows.extend((passed > 0).then(|| Row::Gap(std::mem::take(&mut passed))));
            rows.push(match rung {
                _ if position == index => Row::Rung(rung, "culprit"),
                _ if is_related(rung) => Row::Rung(rung, "related"),
                _ => Row::Rung(rung, ""),
            });
        }
        let (rule, frame) = (finding.rule, finding.at);
        let mut note = format!("The red row is frame {frame}, at which {rule} was broken.");
        if rows
            .iter()
            .any(|row| matches!(row, Row::Rung(_, "related")))
        {
            note += " A yellow row is a frame that the finding cites.";
        }
        draw(&format!("Around frame {frame}"), &rows, nic, &note)
    }

    /// The ladder around a cycle, or else up to the end. `what` happened then.
    pub fn around_stop(&self, cycle: Option<u64>, what: &str, nic: &str) -> Option<Markup> {
        let mut rungs = Vec::from_iter(&self.recent);
        rungs.sort_by_key(|rung| (rung.cycle, rung.ns));
        let (before, after) = rungs.split_at(rungs.partition_point(|rung| rung.cycle <= cycle));
        let (before, after) = (
            &before[before.len().saturating_sub(RUNGS_BEFORE)..],
            &after[..after.len().min(RUNGS_AFTER)],
        );
        let rows = (before.iter().map(|rung| Row::Rung(rung, "")))
            .chain([Row::Stop(what)])
            .chain(after.iter().map(|rung| Row::Rung(rung, "")));
        (!rungs.is_empty()).then(|| draw("Around the failure", &Vec::from_iter(rows), nic, ""))
    }
}

enum Row<'a> {
    /// With the class of its background.
    Rung(&'a Rung, &'static str),
    Gap(u64),
    Stop(&'a str),
}

fn draw(title: &str, rows: &[Row<'_>], nic: &str, note: &str) -> Markup {
    let rungs = || {
        rows.iter().filter_map(|row| match row {
            Row::Rung(rung, _) => Some(*rung),
            _ => None,
        })
    };
    let ends = rungs().find_map(|rung| match rung.way {
        Way::Between(from, to) => Some((from.min(to), from.max(to))),
        _ => None,
    });
    let [left, middle, right] = LIFELINES;
    let lifelines = match ends {
        Some((low, high)) => vec![
            (left + 90, low.to_string()),
            (right - 125, high.to_string()),
        ],
        None => vec![
            (left, "host".into()),
            (middle, nic.into()),
            (right, "network".into()),
        ],
    };
    let span = |way| match way {
        Way::HostToNic => (0, 1),
        Way::NicToHost => (1, 0),
        Way::In => (2, 1),
        Way::Out => (1, 2),
        Way::Between(from, to) if from <= to => (0, 1),
        Way::Between(..) => (1, 0),
    };
    let height = TOP + ROW * rows.len() + 8;
    html! {
        figure.ladder.wide {
            h4 { (title) }
            svg role="img" aria-label="Ladder diagram" viewBox={ "0 0 1120 " (height) } {
                g.head {
                    text.margin x="80" y="18" { "time (µs)" }
                    @if rungs().any(|it| it.cycle.is_some()) { text.margin x="160" y="18" { "cycle" } }
                    @if rungs().any(|it| it.frame.is_some()) { text.margin x="240" y="18" { "frame" } }
                    @for (x, name) in &lifelines {
                        text x=(x) y="18" { (name) }
                        path.lifeline d={ "M" (x) " 26V" (height) } {}
                    }
                }
                @for (index, row) in rows.iter().enumerate() {
                    g transform={ "translate(0 " (TOP + ROW * index) ")" } {
                        @match row {
                            Row::Rung(rung, class) => {
                                @let (from, to) = span(rung.way);
                                (arrow(rung, class, lifelines[from].0, lifelines[to].0))
                            }
                            Row::Gap(count) => { text.gap x=(middle) y="15" { "⋮ " (counted(*count, "other")) } }
                            Row::Stop(what) => {
                                rect.stop width="1120" height=(ROW - 2) y="2" {}
                                text.stop x=(middle) y="17" { (what) }
                            }
                        }
                    }
                }
            }
            figcaption { "Time runs down, a row for each event. " (note) }
        }
    }
}

fn arrow(rung: &Rung, background: &str, from: usize, to: usize) -> Markup {
    let head = if from < to { "l-8-3v6z" } else { "l8-3v6z" };
    html! {
        @if !background.is_empty() { rect class=(background) width="1120" height=(ROW) {} }
        text.margin x="80" y="17" { (format!("{}.{:03}", grouped(rung.ns / 1000), rung.ns % 1000)) }
        @if let Some(cycle) = rung.cycle { text.margin x="160" y="17" { (cycle) } }
        @if let Some(frame) = rung.frame { text.margin x="240" y="17" { (frame) } }
        g class=(rung.class) {
            path d={ "M" (from) " 18H" (to) "M" (to) " 18" (head) } {}
            text x=((from + to) / 2) y="14" { (rung.label) }
        }
    }
}
