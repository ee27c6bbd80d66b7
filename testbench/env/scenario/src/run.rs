//! Running a scenario, and what comes of it.

use std::fmt;
use std::path::PathBuf;

use mrc_coverage::{Coverage, Sampled};
use mrc_fabric::Inventory;
use mrc_host::Host;
use mrc_lockstep::{AnyEngine, BuildError, EngineKind, Origin, Report};
use serde::Serialize;

use crate::bench::{Bench, Fault};
use crate::scenario::Variants;
use crate::{Counters, FileProblems, FlowReport, Observer, Scenario, Stop};

/// The bytes of each NIC's latest frames that are kept for a failure.
const RECENT_BYTES: usize = 4 << 20;

/// Counters that only a faulty NIC can raise.
const NEVER: [(&str, &str); 2] = [
    ("network.mac_overflow", "were sent without a credit"),
    ("network.misrouted", "had no route"),
];

/// How to run a scenario.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Which statement of the NIC runs, on the NICs that the scenario's `lockstep` names.
    pub engine: EngineKind,
    /// Decides every random choice.
    pub seed: u64,
    /// The folder for waveforms and captures. Without one, no file is written.
    pub out: Option<PathBuf>,
    /// Write each NIC's frames there even if the run passes.
    pub capture: bool,
    /// Sample functional coverage.
    pub coverage: bool,
}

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
    /// The longest from such a path's healing to its next write, if all were used again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path_back_us: Option<f64>,
    /// The rate of the best NIC from the start of work to its last byte, idle time included.
    pub mean_gbps: f64,
    /// The packets that left a NIC with `rtx` set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retransmissions: Option<u64>,
    /// The figures of each flow. Empty if the run stopped early.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flows: Vec<FlowReport>,
    /// Everything counted. The NICs' registers are left out if the run stopped early.
    pub counters: Counters,
    /// The captures that [`Options::capture`] asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub captures: Vec<PathBuf>,
    /// The captures that are cut short or missing.
    #[serde(flatten)]
    pub file_problems: FileProblems,
    /// The rule checker's verdict on each NIC. A violation is also a failure.
    #[serde(skip)]
    pub rules: Vec<mrc_checker::Report>,
    /// The bins that the NICs hit, if [`Options::coverage`] asked for them.
    #[serde(skip)]
    pub coverage: Option<Coverage>,
    /// What went wrong.
    #[serde(skip)]
    pub failure: Option<Failure>,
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
    /// The scoreboard, the watchdog, the rule checker, a port's rules or `[expect]`.
    Bench {
        /// The first of them to fail.
        check: Check,
        /// What is wrong.
        message: String,
        /// A command that repeats the run.
        replay: String,
        /// Each NIC's latest frames.
        captures: Vec<PathBuf>,
    },
}

/// The checks that the bench makes around the engines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Check {
    /// Memory, results, completions and events against the work that was posted.
    Scoreboard,
    /// Work ends.
    Watchdog,
    /// The ports' own rules, and the answers to the driver.
    Port,
    /// The rule checker.
    Rule,
    /// The scenario's limits.
    Expect,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Engine(report) => report.fmt(f),
            Self::Bench {
                message,
                replay,
                captures,
                ..
            } => {
                writeln!(f, "{message}\n")?;
                for capture in captures {
                    writeln!(f, "  capture   {}", mrc_text::one_line(capture.display()))?;
                }
                write!(f, "  replay    {replay}")
            }
        }
    }
}

impl Scenario {
    /// Runs its variants, and then it. The same options give the same run.
    pub fn run(&self, options: &Options) -> Result<Run, BuildError> {
        self.run_all(options, None)
    }

    /// The same, telling an observer of each run in turn. The results are those of [`Self::run`].
    pub fn run_observed(
        &self,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Result<Run, BuildError> {
        self.run_all(options, Some(observer))
    }

    fn run_all(
        &self,
        options: &Options,
        mut observer: Option<&mut (dyn Observer + '_)>,
    ) -> Result<Run, BuildError> {
        let mut variants = Vec::new();
        for (key, variant) in self.variants() {
            variants.push((key, variant.run_all(options, observer.as_deref_mut())?));
        }
        let engine = |nic: usize| {
            let kind = if self.is_watched(nic) {
                options.engine
            } else {
                EngineKind::Model
            };
            AnyEngine::new(
                kind,
                &self.config(),
                self.seed(options) ^ (nic as u64).reverse_bits(),
            )
        };
        let engines = self.nics().map(engine).collect::<Result<_, _>>()?;
        let mut run = self.run_beside(&variants, engines, options, observer);
        run.variants
            .extend(variants.into_iter().map(|(_, run)| run));
        Ok(run)
    }

    /// Runs it on engines of your own, which must have the sizes of its configuration. Its
    /// variants do not run, so a limit that refers to one fails.
    ///
    /// # Panics
    /// Unless there is one engine for each of its [`nics`](Self::nics).
    pub fn run_on(&self, engines: impl Into<Vec<AnyEngine>>, options: &Options) -> Run {
        self.run_beside(&[], engines.into(), options, None)
    }

    /// The same, telling an observer of the run.
    pub fn run_observed_on(
        &self,
        engines: impl Into<Vec<AnyEngine>>,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Run {
        self.run_beside(&[], engines.into(), options, Some(observer))
    }

    fn seed(&self, options: &Options) -> u64 {
        options.seed.wrapping_add(self.file.seed)
    }

    fn run_beside(
        &self,
        variants: &Variants<'_>,
        mut engines: Vec<AnyEngine>,
        options: &Options,
        observer: Option<&mut (dyn Observer + '_)>,
    ) -> Run {
        let _span =
            tracing::error_span!("scenario", name = %mrc_text::one_line(self.name())).entered();
        engines.iter_mut().for_each(AnyEngine::take_turns);
        let engines = engines
            .into_iter()
            .map(|engine| Sampled::new(engine, options.coverage))
            .collect();
        let mut bench = Bench::new(self, engines, self.seed(options), RECENT_BYTES);
        self.start_captures(&mut bench.taps, options);
        bench.observer = observer.map(|it| it as &mut dyn Observer);
        let ended = bench.run();
        let halts = (bench.hosts.iter_mut().enumerate())
            .filter_map(|(seat, host)| Some((host.engine_mut().inner_mut().catch_up()?, seat)));
        let first_halt = halts.min();
        let stop = match (first_halt, &ended) {
            (Some((cycle, seat)), _) => Some((Some(self.roster.seats[seat].nic), cycle)),
            (None, ended) => ended.as_ref().err().map(|fault| (fault.nic, fault.cycle)),
        };
        let counters = bench.counters();
        let flows = ended.as_ref().map_or(Vec::new(), |()| bench.flows());
        let replay = self.replay_command(options);

        let halt = first_halt.and_then(|(_, seat)| {
            let (nic, host) = (self.roster.seats[seat].nic, &bench.hosts[seat]);
            let (name, files) = (format!("nic{nic}"), self.failure_path(nic, "", options));
            let origin = Origin {
                nic: &name,
                replay: &replay,
                files: files.as_deref(),
            };
            host.engine().inner().report(&origin)
        });
        let (check, mut faults) = match ended {
            Ok(()) => (
                Check::Expect,
                self.unmet(&bench, &counters, &flows, variants),
            ),
            Err(fault) => (fault.check, vec![describe(&fault)]),
        };
        let check = if faults.is_empty() {
            Check::Rule
        } else {
            check
        };
        let rules: Vec<_> = bench.hosts.iter().filter_map(Host::rules).collect();
        for (nic, report) in self.nics().zip(&rules) {
            faults.extend(report.violations.iter().map(|it| format!("nic{nic}: {it}")));
        }
        // The report of a halt has saved the frames around it.
        let has_failed = halt.is_none() && !faults.is_empty();
        let (mut captures, file_problems) =
            self.save_captures(&mut bench.taps, has_failed, options);
        let failure = match halt {
            Some(report) => Some(Failure::Engine(Box::new(report))),
            None => (!faults.is_empty()).then(|| Failure::Bench {
                check,
                message: faults.join("\n"),
                replay,
                captures: std::mem::take(&mut captures),
            }),
        };
        let run = Run {
            name: self.name().to_owned(),
            passed: failure.is_none(),
            cycles: bench.hosts.iter().map(Host::cycle).sum(),
            nics: bench.hosts.len(),
            plane: self.plan.inventory(),
            goodput_gbps: bench.goodputs().map(|(_, gbps)| gbps).reduce(f64::max),
            messages_per_s: bench.message_rates().map(|(_, rate)| rate).reduce(f64::max),
            path_left_us: bench.outages.left().map(microseconds),
            path_back_us: bench.outages.back().map(microseconds),
            mean_gbps: bench.best_mean_rate(),
            retransmissions: Some(bench.retransmissions),
            flows,
            counters,
            captures,
            file_problems,
            rules,
            coverage: (bench.hosts.iter())
                .filter_map(|host| host.engine().coverage())
                .reduce(Coverage::joined),
            failure,
            variants: Vec::new(),
        };
        if let Some(observer) = bench.observer {
            observer.end(&run, stop.map(|(nic, cycle)| Stop { nic, cycle }));
        }
        run
    }

    /// A sentence for each thing that should hold at the end, and does not.
    fn unmet(
        &self,
        bench: &Bench<'_, Sampled<AnyEngine>>,
        counters: &Counters,
        flows: &[FlowReport],
        variants: &Variants<'_>,
    ) -> Vec<String> {
        let (expect, mut unmet) = (&self.file.expect, Vec::new());
        for (key, _) in variants.iter().filter(|(_, run)| !run.passed) {
            unmet.push(format!("its variant `{key}` failed"));
        }
        unmet.extend_from_slice(bench.unmet_in_spans());
        for (name, meaning) in NEVER {
            if let Some(count @ 1..) = counters.get(name) {
                unmet.push(format!("{count} frames {meaning}"));
            }
        }
        for (nic, gbps) in bench.goodputs() {
            unmet.extend(expect.unmet_goodput(nic, gbps, self.line_rate(), variants));
        }
        for (nic, rate) in bench.message_rates() {
            unmet.extend(expect.unmet_message_rate(nic, rate));
        }
        unmet.extend(expect.unmet_flows(self, flows, variants));
        unmet.extend(expect.unmet_outages(&bench.outages, self.round_trip()));
        unmet.extend(expect.unmet_counts(counters, variants));
        unmet
    }

    fn replay_command(&self, options: &Options) -> String {
        let guard = if self.argument.starts_with('-') {
            "./"
        } else {
            ""
        };
        let argument = format!("{guard}{}", self.argument);
        let argument = mrc_text::shell_word(&argument);
        let (config, Options { engine, seed, .. }) = (self.preset, options);
        format!("mrc cosim {argument} --engine {engine} --config {config} --seed {seed}")
    }
}

fn microseconds(time: mrc_text::Duration) -> f64 {
    time.ps() as f64 / 1e6
}

fn describe(
    Fault {
        nic, cycle, cause, ..
    }: &Fault,
) -> String {
    match nic {
        Some(nic) => format!("cycle {cycle}, nic{nic}: {cause}"),
        None => format!("cycle {cycle}: {cause}"),
    }
}
