//! What a run hands back to its caller.

use std::fmt;
use std::path::PathBuf;

use mrc_coverage::Coverage;
use mrc_fabric::Inventory;
use mrc_lockstep::{Report, Waveform};
use serde::Serialize;

use super::flows::FlowReport;
use super::latency::Latency;
use crate::counters::Counters;
use crate::run::abort::Check;
use crate::run::monitor::Monitor;

/// The outcome of a scenario.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Run {
    /// The scenario's name.
    pub name: String,
    /// Whether there is no failure.
    pub passed: bool,
    /// Cycles, summed over the NICs.
    pub cycles: u64,
    /// How many NICs ran.
    pub nics: usize,
    /// What each plane of the network is built of.
    pub plane: Inventory,
    /// For a stream, the goodput of the best NIC.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goodput_gbps: Option<f64>,
    /// For a stream, the writes completed each second by the best NIC.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub messages_per_s: Option<f64>,
    /// The longest from a path's failure to the last write sent on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path_left_us: Option<f64>,
    /// The longest from a failed path's healing to its next write, if all were used again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path_back_us: Option<f64>,
    /// The rate of the best NIC from the start of work to its last byte, idle time included.
    pub mean_gbps: f64,
    /// The packets that left a NIC with `rtx` set.
    pub retransmissions: u64,
    /// The latency of all flows' writes, if any succeeded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency: Option<Latency>,
    /// A sentence for each way in which the run wasted the network. None is a failure.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waste: Vec<String>,
    /// The figures of each flow. Empty if the run stopped early.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flows: Vec<FlowReport>,
    /// Everything counted. The NICs' registers are left out if the run stopped early.
    pub counters: Counters,
    /// The captures that [`Options::capture`](crate::Options::capture) asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub captures: Vec<PathBuf>,
    /// The waveforms that [`Options::waves`](crate::Options::waves) asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waveforms: Vec<Waveform>,
    /// The files that are cut short or missing.
    #[serde(flatten)]
    pub file_problems: FileProblems,
    /// The rule checker's verdict on each NIC. A violation is also a failure.
    #[serde(skip)]
    pub rules: Vec<mrc_checker::Report>,
    /// The bins that the NICs hit, with [`Options::coverage`](crate::Options::coverage).
    #[serde(skip)]
    pub coverage: Option<Coverage>,
    /// What went wrong.
    #[serde(skip)]
    pub failure: Option<Failure>,
    /// The time from the start of work to a failure that cut the run short.
    #[serde(skip)]
    pub stopped_at: Option<mrc_text::Duration>,
    /// The runs of the scenario's variants. Their cycles are their own.
    #[serde(skip)]
    pub variants: Vec<Run>,
}

/// Why a run failed. `Display` gives all of it, the replay command included.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Failure {
    /// The model and the RTL differ, or an RTL assertion failed.
    Engine(Box<Report>),
    /// The scoreboard, the watchdog, the rule checker, a property, a port's rules or `[expect]`.
    Check {
        /// The first check that failed.
        check: Check,
        /// What is wrong.
        message: String,
        /// A command that repeats the run.
        replay: String,
        /// Each NIC's latest frames.
        captures: Vec<PathBuf>,
        /// The waveforms of the NICs that may be at fault.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        waveforms: Vec<Waveform>,
    },
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Engine(report) => report.fmt(f),
            Self::Check {
                message,
                replay,
                captures,
                waveforms,
                ..
            } => {
                writeln!(f, "{message}\n")?;
                for row in waveforms.iter().flat_map(Waveform::rows) {
                    writeln!(f, "  {row}")?;
                }
                for capture in captures {
                    writeln!(f, "  capture   {}", mrc_text::one_line(capture.display()))?;
                }
                write!(f, "  replay    {replay}")
            }
        }
    }
}

/// What kept a run's files from being whole. None of it is the NIC's fault.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FileProblems {
    /// A sentence for each capture or waveform that reached its limit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cut_captures: Vec<String>,
    /// The error of each file that could not be written.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub file_errors: Vec<String>,
}

/// A [`Monitor`] that also hears how each run ended.
pub trait Observer: Monitor {
    /// The run is over. `stop` says where a check or a mismatch cut it short.
    fn end(&mut self, run: &Run, stop: Option<StopPoint>);
}

/// Where a run was cut short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StopPoint {
    /// The NIC at fault, if one can be named.
    pub nic: Option<usize>,
    /// The cycle of the failure, counted from reset.
    pub cycle: u64,
}
