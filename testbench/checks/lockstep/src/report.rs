//! The report of a lockstep failure, as text and as JSON.

use std::ffi::OsString;
use std::fmt;
use std::path::Path;

use serde::Serialize;

use crate::failure::{Failure, RUN_ON_CYCLES, Side};
use crate::history::Cycle;
use crate::{Mismatch, capture, pins};

const EVENTS_SHOWN: usize = 10;
const QP_EVENTS_SHOWN: usize = 12;

/// The blocks of the timing contracts.
const BLOCKS: [&str; 17] = [
    "registers",
    "qp_control",
    "host_port",
    "rx_parser",
    "responder",
    "trim_nack",
    "reorder_buffer",
    "placer",
    "retirer",
    "requester",
    "congestion",
    "payload_fetch",
    "path_scorer",
    "sprayer",
    "endpoint",
    "framer",
    "srv6_insert",
];

/// The context of a failed run that only the caller knows, for its report.
#[derive(Clone, Copy, Debug)]
pub struct Origin<'a> {
    /// The NIC's name, such as `nic0`.
    pub nic: &'a str,
    /// A command that repeats the run.
    pub replay: &'a str,
    /// Where to leave the capture: `.pcapng` is added to this path.
    pub files: Option<&'a Path>,
}

/// The first thing that went wrong. `Display` gives all of it, the replay command included.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The failure in one line.
    pub message: String,
    /// A command that repeats the run.
    pub replay: String,
    /// The NIC's name.
    pub nic: String,
    /// Cycles since that NIC left reset.
    pub cycle: u64,
    /// What went wrong.
    #[serde(flatten)]
    pub cause: Cause,
    /// The last trace events and host transfers on which the sides agreed, oldest first.
    pub events: Vec<Event>,
    /// The same for the QP that the mismatch names, with the changes of its state. Empty if it
    /// names none.
    pub qp_events: Vec<Event>,
    /// The FST file that was written.
    pub waveform: Option<String>,
    /// A command that opens the waveform on the block and the cycle.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub view: Option<String>,
    /// The pcapng file that was written.
    pub capture: Option<String>,
    /// Why a file that was asked for is missing.
    pub file_errors: Vec<String>,
}

/// The two ways in which a lockstep fails.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Cause {
    /// An output differs.
    Mismatch(Mismatch),
    /// One side stopped, as the RTL does when an assertion fails.
    Halt {
        /// The side that halted.
        side: Side,
        /// The innermost block that `reason` names.
        block: Option<&'static str>,
        /// The halt's message, such as the failed assertion.
        reason: String,
    },
}

/// A trace event, or a transfer to or from the host.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Event {
    /// The cycle of the event.
    pub cycle: u64,
    /// The name of the port that carried the event.
    pub port: &'static str,
    /// The event's fields, as `name=value` words.
    pub fields: String,
}

impl Report {
    pub(crate) fn new(failure: &Failure, origin: &Origin<'_>) -> Self {
        let cause = Cause::of(failure);
        let mut events: Vec<Event> = failure.history.eventful.iter().flat_map(events).collect();
        events.drain(..events.len().saturating_sub(EVENTS_SHOWN));
        let qp_events = qp_events(failure, &cause);
        let mut file_errors = Vec::new();
        let capture = origin.files.and_then(|stem| {
            let mut path = OsString::from(stem);
            path.push(".pcapng");
            mrc_text::write_whole_with(&path, |file| capture::write(failure, origin.nic, file))
                .map_err(|error| file_errors.push(error.to_string()))
                .ok()?;
            Some(path.display().to_string())
        });
        Self {
            message: format!("{}: {}", origin.nic, cause.headline(failure.cycle())),
            replay: origin.replay.to_owned(),
            nic: origin.nic.to_owned(),
            cycle: failure.cycle(),
            cause,
            events,
            qp_events,
            waveform: None,
            view: None,
            capture,
            file_errors,
        }
    }

    /// The block that the report names.
    pub fn block(&self) -> Option<&'static str> {
        match &self.cause {
            Cause::Mismatch(mismatch) => Some(mismatch.block),
            Cause::Halt { block, .. } => *block,
        }
    }
}

impl Cause {
    pub(crate) fn of(failure: &Failure) -> Self {
        let Some((side, halt)) = &failure.halt else {
            return Self::Mismatch(Mismatch::find(failure));
        };
        Self::Halt {
            side: *side,
            block: halted_block(&halt.0),
            reason: halt.0.trim().to_owned(),
        }
    }

    pub(crate) fn headline(&self, cycle: u64) -> String {
        match self {
            Self::Mismatch(Mismatch {
                block,
                signal,
                model,
                rtl,
                ..
            }) => format!(
                "cycle {cycle}, block {block}: {signal} is {model} in the model and {rtl} in the RTL"
            ),
            Self::Halt {
                side,
                block,
                reason,
            } => {
                let block = block
                    .map(|block| format!(", block {block}"))
                    .unwrap_or_default();
                let reason = reason.lines().next().unwrap_or_default();
                format!("cycle {cycle}{block}: the {side} halted: {reason}")
            }
        }
    }
}

/// The innermost block that the first failed assertion of `reason` is in.
pub(crate) fn halted_block(reason: &str) -> Option<&'static str> {
    // Assertions that fail together are joined by semicolons.
    let first = reason.split(';').next().unwrap_or_default();
    // The RX buffer is in the parser's contract, though not in its module.
    let first = first.replace("rx_buffer", "rx_parser");
    (BLOCKS.into_iter())
        .filter(|block| first.contains(block))
        .max_by_key(|block| first.rfind(block))
}

fn events(cycle: &Cycle) -> impl Iterator<Item = Event> {
    let (inputs, outputs) = (&cycle.inputs, &cycle.outputs);
    let transfers = [
        pins::channel("work", inputs.work.filter(|_| outputs.work_ready)),
        pins::channel(
            "completion",
            outputs.completion.filter(|_| inputs.completion_ready),
        ),
        pins::channel("event", outputs.event.filter(|_| inputs.event_ready)),
    ];
    let traces = pins::traces(&outputs.trace).map(|(_, port)| port);
    let ports = traces.into_iter().chain(transfers);
    ports
        .filter(|port| port.valid == Some(true))
        .map(|port| Event {
            cycle: cycle.number,
            port: port.name,
            fields: port.to_string(),
        })
}

fn qp_events(failure: &Failure, cause: &Cause) -> Vec<Event> {
    let Cause::Mismatch(Mismatch { qp: Some(qp), .. }) = *cause else {
        return Vec::new();
    };
    let all = failure.history.qps.events(qp.into());
    let older = all.len().saturating_sub(QP_EVENTS_SHOWN);
    let event = |(cycle, mut port): (u64, pins::Port)| {
        port.fields.retain(|field| field.signal.name != "qp");
        Event {
            cycle,
            port: port.name,
            fields: port.to_string(),
        }
    };
    all.into_iter().skip(older).map(event).collect()
}

fn timing(mismatch: &Mismatch) -> String {
    let cycles = |count| format!("{count} cycle{}", if count == 1 { "" } else { "s" });
    match (
        mismatch.rtl_late_by.map(cycles),
        mismatch.rtl_early_by.map(cycles),
    ) {
        (Some(late), None) => format!("the RTL gives the same value {late} late"),
        (None, Some(early)) => format!("the RTL gives the same value {early} early"),
        (Some(late), Some(early)) => format!(
            "the order differs: the RTL gives the model's value {late} late, and its own {early} early"
        ),
        (None, None) if mismatch.is_wrong_value => "on time, with a wrong value".into(),
        (None, None) => {
            format!("the other side does not do the same next, within {RUN_ON_CYCLES} cycles")
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        let mut row =
            |label: &str, text: &str| write!(f, "\n  {label:<10}{}", mrc_text::one_line(text));
        match &self.cause {
            Cause::Mismatch(mismatch) => {
                (mismatch.register.iter()).try_for_each(|name| row("register", name))?;
                row("model", &mismatch.model_port)?;
                row("RTL", &mismatch.rtl_port)?;
                row("timing", &timing(mismatch))?;
                if !mismatch.other_ports.is_empty() {
                    row("also", &mismatch.other_ports.join(", "))?;
                }
            }
            Cause::Halt { reason, .. } => {
                reason.lines().skip(1).try_for_each(|line| row("", line))?
            }
        }
        let digits = self.cycle.to_string().len();
        let (heading, events) = match &self.cause {
            Cause::Mismatch(Mismatch { qp: Some(qp), .. }) if !self.qp_events.is_empty() => {
                (format!("slot {qp}"), &self.qp_events)
            }
            _ => ("before".into(), &self.events),
        };
        let names = events.iter().map(|event| event.port.len());
        let width = names.fold("reorder_buffer".len(), usize::max);
        for (index, event) in events.iter().enumerate() {
            let (cycle, port, fields) = (event.cycle, event.port, &event.fields);
            let label = if index == 0 { &heading } else { "" };
            row(
                label,
                &format!("{cycle:>digits$}  {port:<width$}  {fields}"),
            )?;
        }
        (self.waveform.iter()).try_for_each(|path| row("waveform", path))?;
        (self.view.iter()).try_for_each(|command| row("view", command))?;
        (self.capture.iter()).try_for_each(|path| row("capture", path))?;
        (self.file_errors.iter()).try_for_each(|error| row("not saved", error))?;
        row("replay", &self.replay)
    }
}
