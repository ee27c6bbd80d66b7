//! Records a capture as it is checked.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::net::IpAddr;
use std::time::Duration;

use maud::{Markup, html};
use mrc_checker::{CapturedFrame, Checker, Finding, Profile, Report, Trace};
use mrc_wire::{Frame, NackReason, Qpn, Transport};

use super::{QPS_FOLLOWED, WINDOWS_SHOWN, choice, window_thinning};
use crate::plot::{Line, PALETTE, Timeline};
use crate::series::{Gauge, Series};
use crate::text::{counted, duration, grouped};
use crate::views::curves::{Goodput, Steps, levels};
use crate::views::ladder::{Arrow, ArrowLog, Direction, MAX_LADDERS, has_bad_icrc, is_request};
use crate::views::psn::{Kind, PsnHistory};
use crate::{Entry, Status};

const MAX_ARROWS: usize = 4096;
/// How many writes are remembered, so that one that is captured twice adds no goodput.
const SEEN_SLOTS: usize = 1 << 20;
/// Bytes of UDP, BTH, METH, RETH and iCRC.
const WRITE_OVERHEAD: u64 = 44;

/// The requester, the responder, and the low bits of the latter's QP, by which replies name it.
type Key = (IpAddr, IpAddr, u16);

/// Draws a capture that a [`Checker`] is judging, in bounded memory.
pub struct Traffic {
    profile: Profile,
    qps: Vec<Qpn>,
    origin: Option<Duration>,
    end: u64,
    /// Counts frames whose time is before the origin, as when captures were joined end to end.
    early: u64,
    log: ArrowLog,
    findings: usize,
    goodput: Goodput,
    /// The senders and receivers that have a curve, and one more if there are others.
    pairs: Vec<(IpAddr, IpAddr)>,
    /// A digest of each write, in a slot that its PSN picks.
    seen: Vec<u64>,
    followed: BTreeMap<Key, Connection>,
}

struct Connection {
    name: String,
    history: PsnHistory,
    outstanding: Series<Gauge>,
}

impl Traffic {
    /// An empty recording, given the same profile and trace as the checker.
    pub fn new(profile: &Profile, trace: &Trace) -> Self {
        Self {
            profile: profile.clone(),
            qps: trace.qps.clone(),
            origin: None,
            end: 0,
            early: 0,
            log: ArrowLog::new(MAX_ARROWS),
            findings: 0,
            goodput: Goodput::default(),
            pairs: Vec::new(),
            seen: vec![0; SEEN_SLOTS],
            followed: BTreeMap::new(),
        }
    }

    /// Records a frame that the checker has just judged.
    pub fn frame(&mut self, captured: &CapturedFrame<'_>, checker: &Checker) {
        let is_mrc = |port| self.profile.udp_ports.contains(&port);
        if let Ok(frame) = Frame::parse_if(captured.bytes, is_mrc) {
            self.record(captured, &frame);
        }
        if std::mem::replace(&mut self.findings, checker.findings()) < self.findings {
            self.log.keep();
        }
    }

    fn record(&mut self, captured: &CapturedFrame<'_>, frame: &Frame<'_>) {
        let (headers, dscp) = (&frame.headers, &self.profile.dscp);
        if is_request(frame) && !self.qps.is_empty() && !self.qps.contains(&headers.bth.dqp) {
            return;
        }
        let since = (captured.time).checked_sub(*self.origin.get_or_insert(captured.time));
        let ns = u64::try_from(since.unwrap_or_default().as_nanos()).unwrap_or(u64::MAX);
        self.end = self.end.max(ns);

        let is_marked = [dscp.trimmed, dscp.trimmed_lasthop].contains(&Some(headers.dscp().get()));
        let is_short =
            frame.udp_bytes().saturating_add(captured.uncaptured) < headers.udp.length.into();
        let is_trimmed = is_request(frame) && (is_marked || is_short);
        let direction = Direction::Between(headers.ip.src(), headers.ip.dst());
        let mut arrow = Arrow::frame(ns, direction, frame, is_trimmed, captured.bad_fcs);
        arrow.frame = Some(captured.id);
        self.log.push(arrow);
        match headers.bth.opcode.is_write() {
            _ if since.is_none() => self.early += 1,
            // Its addresses and its PSN may be wrong.
            _ if captured.bad_fcs || (!is_trimmed && has_bad_icrc(frame)) => {}
            true => self.write(ns, frame, is_trimmed),
            false => self.reply(ns, frame),
        }
    }

    fn write(&mut self, ns: u64, frame: &Frame<'_>, is_trimmed: bool) {
        let (ip, bth) = (&frame.headers.ip, &frame.headers.bth);
        let (from, to) = (ip.src(), ip.dst());
        let key = (from, to, bth.dqp.pdcid());
        if self.followed.len() < QPS_FOLLOWED {
            self.followed.entry(key).or_insert_with(|| Connection {
                name: format!("{from} → {to} qp {}", bth.dqp),
                history: PsnHistory::new(bth.psn),
                outstanding: Series::default(),
            });
        }
        if let Some(Connection { history, .. }) = self.followed.get_mut(&key) {
            history.add(
                if bth.rtx() { Kind::Resent } else { Kind::Sent },
                ns,
                bth.psn,
            );
            if is_trimmed {
                history.add(Kind::Stub, ns, bth.psn);
            }
        }
        if is_trimmed || !self.is_first_seen(frame) {
            return;
        }
        let options = u64::from(bth.ts()) + u64::from(bth.opcode.has_immediate());
        let overhead = WRITE_OVERHEAD + 4 * options + u64::from(bth.pad());
        let payload = u64::from(frame.headers.udp.length).saturating_sub(overhead);
        let known = self.pairs.iter().position(|&pair| pair == (from, to));
        let curve = known.unwrap_or(self.pairs.len());
        if known.is_none() && curve < Goodput::MAX_CURVES {
            self.pairs.push((from, to));
        }
        (self.goodput).add(curve, || format!("{from} → {to}"), ns, payload);
    }

    fn is_first_seen(&mut self, frame: &Frame<'_>) -> bool {
        let (headers, hasher) = (&frame.headers, BuildHasherDefault::<DefaultHasher>::new());
        let connection =
            hasher.hash_one((headers.ip.src(), headers.ip.dst(), headers.bth.dqp.get()));
        let place = connection.wrapping_add(headers.bth.psn.get().into());
        // The address tells a write from that of an earlier connection with the same PSNs.
        let address = match headers.transport {
            Transport::Write(write) => write.reth.va,
            _ => 0,
        };
        let digest = hasher.hash_one((place, address));
        std::mem::replace(&mut self.seen[place as usize % SEEN_SLOTS], digest) != digest
    }

    fn reply(&mut self, ns: u64, frame: &Frame<'_>) {
        let trims = [NackReason::TRIMMED, NackReason::TRIMMED_LASTHOP];
        let (kind, qp, psn) = match frame.headers.transport {
            Transport::Sack(seth, _) => (Kind::Acked, seth.dpdcid, seth.cack_psn),
            Transport::Nack(neth) if trims.contains(&neth.nack_reason) => {
                (Kind::TrimNack, neth.dpdcid, neth.nack_psn)
            }
            _ => return,
        };
        let key = (frame.headers.ip.dst(), frame.headers.ip.src(), qp);
        let Some(connection) = self.followed.get_mut(&key) else {
            return;
        };
        connection.history.add(kind, ns, psn);
        if let Some(packets) = connection
            .history
            .sent_beyond(psn)
            .filter(|_| kind == Kind::Acked)
        {
            connection.outstanding.add(ns, Gauge::of(packets.into()));
        }
    }

    /// An entry for each finding, with a ladder diagram for the first few.
    pub fn findings(&self, report: &Report) -> Vec<Entry> {
        let kinds = [
            (&report.violations, Status::Failed, "Violation"),
            (&report.warnings, Status::Warned, "Warning"),
            (&report.waived, Status::Warned, "Waived"),
            (
                &report.doubts,
                Status::Undecided,
                "Broken only if the capture is complete",
            ),
        ];
        let all = kinds.iter().flat_map(|&(findings, status, heading)| {
            findings
                .iter()
                .map(move |finding| (finding, status, heading))
        });
        let entry = |(index, (finding, status, heading)): (_, (&Finding, _, _))| {
            let waiver = self.profile.waiver_of(finding.rule.id());
            let mut entry = Entry::new(finding.rule.id(), status)
                .with_cell("Level", &finding.level.to_string())
                .with_cell(
                    "Sender",
                    &finding.sender.map_or("–".into(), |it| it.to_string()),
                )
                .with_cell("First frame", &finding.at.to_string())
                .with_cell("Times", &grouped(finding.count))
                .with_text(heading, &finding.to_string())
                .with_text("Why it is waived", waiver.map_or("", |it| &it.reason));
            finding.rule.summary().clone_into(&mut entry.about);
            match status {
                Status::Undecided => {}
                _ if index < MAX_LADDERS => entry.views.push(self.log.around_finding(finding, "")),
                _ => entry.views.push(html! {
                    p.thinned.wide { "Only the first " (MAX_LADDERS) " findings have a ladder diagram." }
                }),
            }
            entry
        };
        all.enumerate().map(entry).collect()
    }

    /// The entry of the capture as a whole, with its plots.
    pub fn entry(&self, name: &str, report: &Report) -> Entry {
        let stalls = Vec::from_iter(report.stalls.iter().map(ToString::to_string));
        let mut entry = Entry::new(name, Status::of(report.passed))
            .with_cell("Frames checked", &grouped(report.frames_checked))
            .with_cell("Trimmed", &grouped(report.frames.trimmed))
            .with_cell("Damaged", &grouped(report.frames.damaged))
            .with_cell("Skipped", &grouped(report.frames.skipped))
            .with_cell("Connections", &grouped(report.connections.len() as u64))
            .with_text("Never answered", &stalls.join("\n"))
            .with_text("Assumed", &report.assumptions.join("\n"))
            .with_text("Hints", &report.hints.join("\n"));
        entry.views = match (self.origin, self.end) {
            (None, _) => vec![html! { p.wide { "There was no MRC frame to check." } }],
            (_, 0) => {
                vec![html! { p.wide { "No time passes in this capture, so it has no plots." } }]
            }
            _ => self.views(report.connections.len().max(self.followed.len())),
        };
        entry.views.extend((self.early > 0).then(|| html! {
            p.thinned.wide {
                "The plots leave out " (counted(self.early, "frame")) " with a time before that of the first."
            }
        }));
        entry
    }

    fn views(&self, connections: usize) -> Vec<Markup> {
        let timeline = Timeline {
            end: self.end,
            origin: "the first frame",
            failure: None,
        };
        let mut ranked = Vec::from_iter(self.followed.values());
        ranked.sort_by_key(|it| Reverse(it.history.interest()));
        let meaning = "Payload that passed whole and undamaged, counted once for each PSN";

        let (steps, mut lines) = (Steps::new(timeline), Vec::new());
        for (connection, colour) in ranked.iter().take(WINDOWS_SHOWN).zip(PALETTE) {
            let points = steps.points(&connection.outstanding, Gauge::mean);
            lines.extend((!points.is_empty()).then(|| Line::new(&connection.name, colour, points)));
        }
        let neighbours = usize::from(!lines.is_empty());
        let mut views = Vec::from_iter(self.goodput.markup(timeline, meaning, neighbours));
        if !lines.is_empty() {
            let mut plot = levels("window", "Window in use", "packets", timeline, lines);
            let width = duration(steps.width);
            plot.note =
                format!("PSNs seen beyond each SACK's cumulative PSN: the mean over {width}.");
            plot.thinning = window_thinning(connections);
            views.push(plot.markup());
        }
        if let Some(first) = ranked.first() {
            views.extend(
                first
                    .history
                    .markup(&first.name, timeline, &choice(connections)),
            );
        }
        views
    }
}
