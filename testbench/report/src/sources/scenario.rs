//! Records a scenario as it runs.

use maud::Markup;
use mrc_bench::{Failure, Monitor, NicEvent, Observer, Run, RunSetup, Snapshot, StopPoint};

use super::nic::Ports;
use super::qps::Qps;
use crate::plot::{Line, PALETTE, Timeline};
use crate::series::{Gauge, Series};
use crate::text::{self, duration, grouped};
use crate::views::curves::{Goodput, Steps, levels};
use crate::views::flows;
use crate::{Entry, Status};

/// The arrows kept for all NICs together. A lockstep finds a difference up to 1,024 cycles late.
const MAX_ARROWS: usize = 1 << 18;
const ARROWS_PER_NIC: (usize, usize) = (64, 4096);
/// The network is sampled again once the run has grown by 1 part in this many.
const SNAPSHOT_DIVISOR: u64 = 1024;
/// Findings after this many, over all NICs, keep no excerpt, to bound memory.
const MAX_EXCERPTS: usize = 16;

/// Draws each run that [`Scenario::run_observed`](mrc_bench::Scenario::run_observed) tells it of,
/// in bounded memory.
#[derive(Default)]
pub struct Recorder {
    recording: Option<Recording>,
    entries: Vec<Entry>,
}

impl Recorder {
    /// The entry of the scenario, which ran last, and then those of its variants.
    pub fn into_entries(mut self) -> Vec<Entry> {
        let own = self.entries.pop();
        own.into_iter().chain(self.entries).collect()
    }
}

struct Recording {
    setup: RunSetup,
    /// What is recorded of each NIC, in the order of `setup.nics`.
    nics: Vec<Nic>,
    excerpts: usize,
    qps: Qps,
    goodput: Goodput,
    /// The deepest queue between switches, and on a last hop.
    queues: [Series<Gauge>; 2],
    were_empty: bool,
    next_snapshot: u64,
    /// When data last moved, in nanoseconds.
    end: u64,
}

struct Nic {
    ports: Ports,
    cycle: u64,
    findings: usize,
}

impl Monitor for Recorder {
    fn begin(&mut self, setup: RunSetup) {
        let arrows =
            (MAX_ARROWS / setup.nics.len().max(1)).clamp(ARROWS_PER_NIC.0, ARROWS_PER_NIC.1);
        let nic = |_| Nic {
            ports: Ports::new(arrows),
            cycle: 0,
            findings: 0,
        };
        self.recording = Some(Recording {
            nics: setup.nics.iter().map(nic).collect(),
            setup,
            excerpts: 0,
            qps: Qps::default(),
            goodput: Goodput::default(),
            queues: Default::default(),
            were_empty: false,
            next_snapshot: 0,
            end: 0,
        });
    }

    fn nic_event(&mut self, nic: usize, cycle: u64, event: NicEvent<'_>) {
        if let Some(recording) = &mut self.recording {
            recording.nic_event(nic, cycle, event);
        }
    }

    fn snapshot(&mut self, cycle: u64, snapshot: &Snapshot<'_>) {
        if let Some(recording) = &mut self.recording {
            recording.snapshot(cycle, snapshot);
        }
    }
}

impl Observer for Recorder {
    fn end(&mut self, run: &Run, stop: Option<StopPoint>) {
        let rate = match run.goodput_gbps {
            Some(gbps) => format!("{gbps:.1}"),
            None => format!("mean {:.1}", run.mean_gbps),
        };
        let failure = run.failure.as_ref().map(Failure::to_string);
        let mut entry = Entry::new(&run.name, Status::of(run.passed))
            .with_cell("NICs", &grouped(run.nics as u64))
            .with_cell("Cycles", &grouped(run.cycles))
            .with_cell("Best NIC's Gb/s", &rate)
            .with_cell("Resent", &grouped(run.retransmissions))
            .with_text("What went wrong", &failure.unwrap_or_default())
            .with_latency(run.latency)
            .with_waste(&run.waste);
        if let Some(recording) = self.recording.take() {
            entry.about = text::line(&recording.setup.description);
            entry.goodput = recording.goodput.total(recording.end.max(1));
            entry.views = recording.views(run, stop);
        }
        self.entries.push(entry);
    }
}

impl Recording {
    fn ns(&self, cycle: u64) -> u64 {
        cycle.saturating_sub(self.setup.start) * self.setup.cycle_ps / 1000
    }

    fn nic_event(&mut self, number: usize, cycle: u64, event: NicEvent<'_>) {
        let (ns, Ok(index)) = (self.ns(cycle), self.setup.nics.binary_search(&number)) else {
            return;
        };
        let nic = &mut self.nics[index];
        match event {
            NicEvent::Cycle { trace, findings } => {
                let is_new = std::mem::replace(&mut nic.cycle, cycle) != cycle;
                if is_new && self.qps.see(number, ns, trace) {
                    self.end = self.end.max(ns);
                }
                let has_found = std::mem::replace(&mut nic.findings, findings) < findings;
                if has_found && self.excerpts < MAX_EXCERPTS {
                    self.excerpts += 1;
                    nic.ports.log.keep();
                }
            }
            NicEvent::Placed { transfer, bytes } => self.place(transfer, ns, bytes),
            _ => nic.ports.nic_event(ns, cycle, event),
        }
    }

    /// Records placed payload. A few transfers get a curve each; more get one for each flow.
    fn place(&mut self, transfer: usize, ns: u64, bytes: u64) {
        let RunSetup {
            flows, transfers, ..
        } = &self.setup;
        let [flow, from, to] = transfers[transfer];
        let label = || match flows.len() {
            1 => format!("nic{from} → nic{to}"),
            _ => format!("flow {}: nic{from} → nic{to}", flows[flow]),
        };
        let total = || {
            let count = transfers.iter().filter(|it| it[0] == flow).count() as u64;
            format!("flow {}: {}", flows[flow], text::counted(count, "transfer"))
        };
        match transfers.len() <= Goodput::MAX_CURVES {
            true => self.goodput.add(transfer, label, ns, bytes),
            false => self.goodput.add(flow, total, ns, bytes),
        }
        self.end = self.end.max(ns);
    }

    fn snapshot(&mut self, cycle: u64, snapshot: &Snapshot<'_>) {
        let ns = self.ns(cycle);
        if ns < self.next_snapshot {
            return;
        }
        self.next_snapshot = ns + ns / SNAPSHOT_DIVISOR + 1;
        let mut deepest = [None; 2];
        for link in snapshot.links() {
            let deepest = &mut deepest[usize::from(link.id.is_last_hop())];
            *deepest = Some(link.queue.0).max(*deepest);
        }
        // A long idle end would widen the steps, and blur what came before it.
        let are_empty = deepest.iter().all(|bytes| bytes.unwrap_or(0) == 0);
        let is_idle = std::mem::replace(&mut self.were_empty, are_empty) && are_empty;
        for (series, bytes) in self.queues.iter_mut().zip(deepest) {
            if let Some(bytes) = bytes.filter(|_| !is_idle || series.is_empty()) {
                series.add(ns, Gauge::of(bytes as f64 / 1024.0));
            }
        }
        self.qps.snapshot(ns, snapshot);
    }

    fn views(self, run: &Run, stop: Option<StopPoint>) -> Vec<Markup> {
        let failure = stop.map(|stop| self.ns(stop.cycle));
        let timeline = Timeline {
            end: self.end.max(failure.unwrap_or(0)).max(1),
            origin: "the start of work",
            failure,
        };
        let others = [
            self.qps.windows(timeline),
            self.queue(run, timeline),
            flows::completions(&run.flows),
        ];
        let others = Vec::from_iter(others.into_iter().flatten());
        let mut views = Vec::from_iter(self.ladder(run, stop));
        views.extend((self.goodput).markup(timeline, "Payload placed in memory", others.len()));
        views.extend(others);
        views.extend(self.qps.detail_plots(self.setup.planes, timeline));
        views.extend(flows::table(&run.flows));
        views.push(flows::counters(&run.counters));
        views
    }

    fn ladder(&self, run: &Run, stop: Option<StopPoint>) -> Option<Markup> {
        let nics = || self.setup.nics.iter().zip(&self.nics);
        let Some(StopPoint { nic, cycle }) = stop else {
            return nics().zip(&run.rules).find_map(|((number, nic), rules)| {
                let finding = rules.violations.first()?;
                Some(
                    nic.ports
                        .log
                        .around_finding(finding, &format!("nic{number}")),
                )
            });
        };
        let wanted = nic.or(self.qps.nic());
        let (number, nic) = nics().find(|it| wanted.is_none_or(|wanted| *it.0 == wanted))?;
        let what = match run.failure {
            Some(Failure::Engine(_)) => "the lockstep failed",
            _ => "the bench stopped the run",
        };
        let what = format!("{}, cycle {cycle}: {what}", duration(self.ns(cycle)));
        (nic.ports.log).around_stop(Some(cycle), &what, &format!("nic{number}"))
    }

    fn queue(&self, run: &Run, timeline: Timeline) -> Option<Markup> {
        let steps = Steps::new(timeline);
        let labelled = self.queues.iter().zip(["between switches", "last hop"]);
        let lines = labelled
            .zip(PALETTE)
            .filter_map(|((series, label), colour)| {
                let points = steps.points(series, |level| level.peak);
                (!points.is_empty()).then(|| Line::new(label, colour, points))
            });
        let lines = Some(Vec::from_iter(lines)).filter(|lines| !lines.is_empty())?;
        let mut plot = levels("queue", "Deepest switch queue", "KiB", timeline, lines);
        let peak = run.counters.get("network.peak_queue_bytes").unwrap_or(0);
        plot.note = format!(
            "The greatest sample in each {}. Sampled or not, the peak was {} KiB.",
            duration(steps.width),
            text::decimal(peak as f64 / 1024.0, 1),
        );
        Some(plot.markup())
    }
}
