//! A ladder (message sequence) diagram of the frames and host events around a failure.

use std::collections::VecDeque;
use std::net::IpAddr;

use maud::{Markup, html};
use mrc_checker::{Finding, FrameId};
use mrc_wire::{Dscp, Frame, Icrc, Opcode, Transport};

use crate::text::{counted, grouped};

const ARROWS_BEFORE: usize = 18;
const ARROWS_AFTER: usize = 6;
/// The arrows that an excerpt keeps after its finding; many may be of other connections.
const EXCERPT_TAIL: usize = 256;
/// Findings after this many keep no excerpt.
pub const MAX_LADDERS: usize = 32;

/// The height of a row, in pixels.
const ROW: usize = 23;
const TOP: usize = 34;
const LIFELINES: [usize; 3] = [280, 590, 1090];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    HostToNic,
    NicToHost,
    Out,
    In,
    /// From one address to another.
    Between(IpAddr, IpAddr),
}

/// One frame or host event in the diagram.
#[derive(Clone, Debug)]
pub struct Arrow {
    pub ns: u64,
    pub cycle: Option<u64>,
    pub frame: Option<FrameId>,
    pub direction: Direction,
    pub label: String,
    class: &'static str,
}

impl Arrow {
    /// Something that a NIC and its host tell each other.
    pub fn host(ns: u64, direction: Direction, label: String, is_error: bool) -> Self {
        Self {
            ns,
            cycle: None,
            frame: None,
            direction,
            label,
            class: if is_error { "refusal" } else { "host" },
        }
    }

    /// A frame at this project's NIC, under its usual code points.
    pub fn bytes(ns: u64, direction: Direction, bytes: &[u8], is_bad: bool) -> Self {
        match Frame::parse(bytes) {
            Ok(frame) => {
                let is_marked =
                    [Dscp::TRIMMED, Dscp::TRIMMED_LASTHOP].contains(&frame.headers.dscp());
                Self::frame(
                    ns,
                    direction,
                    &frame,
                    is_marked && is_request(&frame),
                    is_bad,
                )
            }
            Err(_) => Self::host(
                ns,
                direction,
                format!("not MRC, {} bytes", bytes.len()),
                true,
            ),
        }
    }

    pub fn frame(
        ns: u64,
        direction: Direction,
        frame: &Frame<'_>,
        is_trimmed: bool,
        is_bad: bool,
    ) -> Self {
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
            ..Self::host(ns, direction, label, false)
        }
    }

    fn has_same_ends(&self, other: &Self) -> bool {
        match (self.direction, other.direction) {
            (Direction::Between(a, b), Direction::Between(c, d)) => {
                (a, b) == (c, d) || (a, b) == (d, c)
            }
            _ => true,
        }
    }
}

pub fn has_bad_icrc(frame: &Frame<'_>) -> bool {
    matches!(frame.icrc(), Icrc::Bad { .. })
}

/// Whether the frame is a write or a probe, which a switch may trim.
pub fn is_request(frame: &Frame<'_>) -> bool {
    let opcode = frame.headers.bth.opcode;
    opcode.is_write() || opcode == Opcode::PROBE
}

/// The latest arrows, and those around the first few findings.
pub struct ArrowLog {
    recent: VecDeque<Arrow>,
    capacity: usize,
    /// The arrows that came before those in `recent`.
    forgotten: usize,
    /// The arrows around each finding, with how many more each excerpt still takes.
    excerpts: Vec<(Vec<Arrow>, usize)>,
}

impl ArrowLog {
    pub fn new(capacity: usize) -> Self {
        Self {
            recent: VecDeque::new(),
            capacity,
            forgotten: 0,
            excerpts: Vec::new(),
        }
    }

    pub fn push(&mut self, arrow: Arrow) {
        for (arrows, wanted) in self.excerpts.iter_mut().filter(|it| it.1 > 0) {
            arrows.push(arrow.clone());
            *wanted -= 1;
        }
        if self.recent.len() == self.capacity {
            self.recent.pop_front();
            self.forgotten += 1;
        }
        self.recent.push_back(arrow);
    }

    /// Starts an excerpt around the present, for a finding.
    pub fn keep(&mut self) {
        if self.excerpts.len() < MAX_LADDERS {
            let arrows = self.recent.iter().cloned().collect();
            self.excerpts
                .push((arrows, EXCERPT_TAIL.min(self.capacity)));
        }
    }

    /// The ladder around a finding's frame. `nic` names the middle lifeline, if there are three.
    pub fn around_finding(&self, finding: &Finding, nic: &str) -> Markup {
        let is_culprit = |arrow: &&Arrow| arrow.frame == Some(finding.at);
        let kept = self.excerpts.iter().map(|it| Vec::from_iter(&it.0));
        let found = kept
            .chain([Vec::from_iter(&self.recent)])
            .find_map(|mut arrows| {
                let culprit = arrows.iter().copied().find(is_culprit)?;
                arrows.retain(|arrow| arrow.has_same_ends(culprit));
                arrows.sort_by_key(|arrow| arrow.cycle);
                Some((arrows.iter().position(is_culprit)?, arrows))
            });
        let Some((index, arrows)) = found else {
            let note = "was too old to be kept when this was found, so there is no ladder diagram.";
            return html! { p.thinned.wide { "Frame " (finding.at) " " (note) } };
        };
        let is_related =
            |arrow: &Arrow| arrow.frame.is_some_and(|it| finding.related.contains(&it));
        let (mut rows, mut passed) = (Vec::new(), 0);
        for (position, &arrow) in arrows.iter().enumerate().take(index + 1 + ARROWS_AFTER) {
            if position + ARROWS_BEFORE < index && !is_related(arrow) {
                passed += u64::from(!rows.is_empty());
                continue;
            }
            rows.extend((passed > 0).then(|| Row::Gap(std::mem::take(&mut passed))));
            rows.push(match arrow {
                _ if position == index => Row::Arrow(arrow, "culprit"),
                _ if is_related(arrow) => Row::Arrow(arrow, "related"),
                _ => Row::Arrow(arrow, ""),
            });
        }
        let (rule, frame) = (finding.rule, finding.at);
        let mut note = format!("The red row is frame {frame}, at which {rule} was broken.");
        if rows
            .iter()
            .any(|row| matches!(row, Row::Arrow(_, "related")))
        {
            note += " A yellow row is a frame that the finding cites.";
        }
        draw(&format!("Around frame {frame}"), &rows, nic, &note)
    }

    /// Rewrites the label of each of the latest arrows.
    pub fn relabel(&mut self, rewrite: impl Fn(&str) -> String) {
        (self.recent.iter_mut()).for_each(|arrow| arrow.label = rewrite(&arrow.label));
    }

    /// The ladder up to the end, when `what` happened. It also has the `related` arrows, given by
    /// their numbers from 0, however early they came.
    pub fn up_to_stop(
        &self,
        related: &[usize],
        what: &str,
        nic: &str,
        note: &str,
    ) -> Option<Markup> {
        let (mut rows, mut passed) = (Vec::new(), 0);
        for (position, arrow) in self.recent.iter().enumerate() {
            let is_related = related.contains(&(self.forgotten + position));
            if position + ARROWS_BEFORE < self.recent.len() && !is_related {
                passed += u64::from(!rows.is_empty());
                continue;
            }
            rows.extend((passed > 0).then(|| Row::Gap(std::mem::take(&mut passed))));
            rows.push(Row::Arrow(arrow, if is_related { "related" } else { "" }));
        }
        rows.push(Row::Stop(what));
        let note = match related {
            [] => note.to_owned(),
            _ => format!("A yellow row bears on the broken check. {note}"),
        };
        (!self.recent.is_empty()).then(|| draw("Around the failure", &rows, nic, &note))
    }

    /// The ladder around a cycle, or else up to the end. `what` happened then.
    pub fn around_stop(&self, cycle: Option<u64>, what: &str, nic: &str) -> Option<Markup> {
        let mut arrows = Vec::from_iter(&self.recent);
        arrows.sort_by_key(|arrow| (arrow.cycle, arrow.ns));
        let (before, after) = arrows.split_at(arrows.partition_point(|arrow| arrow.cycle <= cycle));
        let (before, after) = (
            &before[before.len().saturating_sub(ARROWS_BEFORE)..],
            &after[..after.len().min(ARROWS_AFTER)],
        );
        let rows = (before.iter().map(|arrow| Row::Arrow(arrow, "")))
            .chain([Row::Stop(what)])
            .chain(after.iter().map(|arrow| Row::Arrow(arrow, "")));
        (!arrows.is_empty()).then(|| draw("Around the failure", &Vec::from_iter(rows), nic, ""))
    }
}

enum Row<'a> {
    /// An arrow, with the CSS class of its background.
    Arrow(&'a Arrow, &'static str),
    Gap(u64),
    Stop(&'a str),
}

fn draw(title: &str, rows: &[Row<'_>], nic: &str, note: &str) -> Markup {
    let arrows = || {
        rows.iter().filter_map(|row| match row {
            Row::Arrow(arrow, _) => Some(*arrow),
            _ => None,
        })
    };
    let ends = arrows().find_map(|arrow| match arrow.direction {
        Direction::Between(from, to) => Some((from.min(to), from.max(to))),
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
    let span = |direction| match direction {
        Direction::HostToNic => (0, 1),
        Direction::NicToHost => (1, 0),
        Direction::In => (2, 1),
        Direction::Out => (1, 2),
        Direction::Between(from, to) if from <= to => (0, 1),
        Direction::Between(..) => (1, 0),
    };
    let height = TOP + ROW * rows.len() + 8;
    html! {
        figure.ladder.wide {
            h4 { (title) }
            svg role="img" aria-label="Ladder diagram" viewBox={ "0 0 1120 " (height) } {
                g.head {
                    text.margin x="80" y="18" { "time (µs)" }
                    @if arrows().any(|it| it.cycle.is_some()) { text.margin x="160" y="18" { "cycle" } }
                    @if arrows().any(|it| it.frame.is_some()) { text.margin x="240" y="18" { "frame" } }
                    @for (x, name) in &lifelines {
                        text x=(x) y="18" { (name) }
                        path.lifeline d={ "M" (x) " 26V" (height) } {}
                    }
                }
                @for (index, row) in rows.iter().enumerate() {
                    g transform={ "translate(0 " (TOP + ROW * index) ")" } {
                        @match row {
                            Row::Arrow(arrow, class) => {
                                @let (from, to) = span(arrow.direction);
                                (draw_arrow(arrow, class, lifelines[from].0, lifelines[to].0))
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

fn draw_arrow(arrow: &Arrow, background: &str, from: usize, to: usize) -> Markup {
    let head = if from < to { "l-8-3v6z" } else { "l8-3v6z" };
    html! {
        @if !background.is_empty() { rect class=(background) width="1120" height=(ROW) {} }
        text.margin x="80" y="17" { (format!("{}.{:03}", grouped(arrow.ns / 1000), arrow.ns % 1000)) }
        @if let Some(cycle) = arrow.cycle { text.margin x="160" y="17" { (cycle) } }
        @if let Some(frame) = arrow.frame { text.margin x="240" y="17" { (frame) } }
        g class=(arrow.class) {
            path d={ "M" (from) " 18H" (to) "M" (to) " 18" (head) } {}
            text x=((from + to) / 2) y="14" { (arrow.label) }
        }
    }
}
