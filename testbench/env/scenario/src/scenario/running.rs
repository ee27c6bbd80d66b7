//! Runs a scenario and its variants, and gathers each run's figures and failures into a [`Run`].

use mrc_coverage::{Coverage, Sampled};
use mrc_host::Host;
use mrc_lockstep::{AnyEngine, BuildError, EngineKind, FailurePoint, Origin, WaveRecorder};
use tracing::span::EnteredSpan;

use super::Scenario;
use super::options::Options;
use crate::results::expect::{Variants, unmet_limits};
use crate::results::outcome::{Failure, Observer, Run, StopPoint};
use crate::run::abort::Check;
use crate::run::monitor::Monitor;
use crate::run::simulation::Simulation;

/// The bytes of each NIC's latest frames that are kept for a failure.
const RECENT_BYTES: usize = 4 << 20;

/// A run that has ended, and of which no observer has been told yet.
struct Ended {
    run: Run,
    stop: Option<StopPoint>,
    failure: Option<FailurePoint>,
}

impl Ended {
    fn tell(self, observer: Option<&mut (dyn Observer + '_)>) -> Run {
        if let Some(observer) = observer {
            observer.end(&self.run, self.stop);
        }
        self.run
    }
}

impl Scenario {
    /// Runs the variants, and then the scenario itself. The same options give the same run.
    pub fn run(&self, options: &Options) -> Result<Run, BuildError> {
        self.run_all(options, None)
    }

    /// Does what [`Self::run`] does, and tells an observer of each run in turn.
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
        let stem = self.wave_stem(options);
        let recorder = stem
            .as_ref()
            .map(|it| WaveRecorder::new(&options.waves, it));
        let mut recorder = recorder.unwrap_or_default();
        let engines = self.engines(&mut recorder, options)?;
        let mut ended = self.run_once(&variants, engines, options, observer.as_deref_mut());
        let mut waves = recorder.save(ended.failure.as_ref());
        if let Some((stem, failure)) = stem.zip(ended.failure.as_ref()) {
            waves.add_replay(&options.waves, &stem, failure, |recorder| {
                let engines = self.engines(recorder, options)?;
                let options = Options {
                    out: None,
                    coverage: false,
                    ..options.clone()
                };
                self.run_once(&variants, engines, &options, None);
                Ok(())
            });
        }
        ended.run.add_waves(waves);
        let mut run = ended.tell(observer);
        run.variants
            .extend(variants.into_iter().map(|(_, run)| run));
        Ok(run)
    }

    /// Runs the scenario on engines of your own, which must have the sizes of its configuration.
    /// Its variants do not run, so a limit that refers to one fails.
    ///
    /// # Panics
    ///
    /// Unless there is one engine for each of its [`nics`](Self::nics).
    pub fn run_on(&self, engines: impl Into<Vec<AnyEngine>>, options: &Options) -> Run {
        self.run_once(&[], engines.into(), options, None).run
    }

    /// Does what [`Self::run_on`] does, and tells an observer of the run.
    pub fn run_observed_on(
        &self,
        engines: impl Into<Vec<AnyEngine>>,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Run {
        self.run_once(&[], engines.into(), options, Some(&mut *observer))
            .tell(Some(observer))
    }

    fn engines(
        &self,
        recorder: &mut WaveRecorder,
        options: &Options,
    ) -> Result<Vec<AnyEngine>, BuildError> {
        let _span = self.enter_span();
        let engine = |nic: usize| {
            let _span = tracing::error_span!("nic", n = nic).entered();
            let kind = match self.plan.is_in_lockstep(nic) {
                true => options.engine,
                false => EngineKind::Model,
            };
            let seed = self.seed(options) ^ (nic as u64).reverse_bits();
            recorder.engine(nic, kind, &self.plan.config(), seed)
        };
        self.nics().map(engine).collect()
    }

    fn enter_span(&self) -> EnteredSpan {
        tracing::error_span!("scenario", name = %mrc_text::one_line(self.name())).entered()
    }

    fn seed(&self, options: &Options) -> u64 {
        options.seed.wrapping_add(self.plan.file.seed)
    }

    /// Makes one run. `variants` has the finished runs to which its limits may refer.
    fn run_once(
        &self,
        variants: &Variants<'_>,
        mut engines: Vec<AnyEngine>,
        options: &Options,
        observer: Option<&mut (dyn Observer + '_)>,
    ) -> Ended {
        let _span = self.enter_span();
        engines.iter_mut().for_each(AnyEngine::take_turns);
        let engines = engines
            .into_iter()
            .map(|engine| Sampled::new(engine, options.coverage))
            .collect();
        let plan = &self.plan;
        let mut simulation = Simulation::new(plan, engines, self.seed(options), RECENT_BYTES);
        self.start_captures(&mut simulation.recorders, options);
        simulation.monitor = observer.map(|it| it as &mut dyn Monitor);
        let ended = simulation.run();
        let halts = (simulation.hosts.iter_mut().enumerate()).filter_map(|(host_index, host)| {
            Some((host.engine_mut().inner_mut().catch_up()?, host_index))
        });
        let first_halt = halts.min();
        let stop = match (first_halt, &ended) {
            (Some((cycle, host_index)), _) => Some((Some(simulation.nic(host_index)), cycle)),
            (None, ended) => ended.as_ref().err().map(|abort| (abort.nic, abort.cycle)),
        };
        let counters = simulation.counters();
        let flows = ended.as_ref().map_or(Vec::new(), |()| simulation.flows());
        let replay = self.replay_command(options);

        let halt = first_halt.and_then(|(_, host_index)| {
            let (nic, host) = (simulation.nic(host_index), &simulation.hosts[host_index]);
            let (name, files) = (format!("nic{nic}"), self.failure_path(nic, "", options));
            let origin = Origin {
                nic: &name,
                replay: &replay,
                files: files.as_deref(),
            };
            host.engine().inner().report(&origin)
        });
        let (check, mut messages) = match &ended {
            Ok(()) => {
                let broken = simulation.broken_properties(&counters);
                let unmet = unmet_limits(plan, &simulation, &counters, &flows, variants);
                let check = broken.first().map_or(Check::Expect, |_| Check::Property);
                (check, [broken, unmet].concat())
            }
            Err(abort) => (abort.check, vec![abort.to_string()]),
        };
        let check = if messages.is_empty() {
            Check::Rule
        } else {
            check
        };
        let rules: Vec<_> = simulation.hosts.iter().filter_map(Host::rules).collect();
        for (nic, report) in self.nics().zip(&rules) {
            messages.extend(report.violations.iter().map(|it| format!("nic{nic}: {it}")));
        }
        // The report of a halt has saved the frames around it.
        let has_failed = halt.is_none() && !messages.is_empty();
        let (mut captures, file_problems) =
            self.save_captures(&mut simulation.recorders, has_failed, options);
        let point = (halt.is_some() || has_failed).then(|| {
            let nic = first_halt.map(|(_, host_index)| simulation.nic(host_index));
            self.failure_point(
                &simulation,
                nic.zip(halt.as_ref()),
                ended.as_ref().err(),
                options,
            )
        });
        let failure = match halt {
            Some(report) => Some(Failure::Engine(Box::new(report))),
            None => (!messages.is_empty()).then(|| Failure::Check {
                check,
                message: messages.join("\n"),
                replay,
                captures: std::mem::take(&mut captures),
                waveforms: Vec::new(),
            }),
        };
        let run = Run {
            name: self.name().to_owned(),
            passed: failure.is_none(),
            cycles: simulation.hosts.iter().map(Host::cycle).sum(),
            nics: simulation.hosts.len(),
            plane: plan.addresses.inventory(),
            goodput_gbps: simulation.goodputs().map(|(_, gbps)| gbps).reduce(f64::max),
            messages_per_s: simulation
                .message_rates()
                .map(|(_, rate)| rate)
                .reduce(f64::max),
            path_left_us: simulation.outages.left().map(microseconds),
            path_back_us: simulation.outages.back().map(microseconds),
            mean_gbps: simulation.best_mean_rate(),
            retransmissions: simulation.resends.all,
            latency: simulation.latency(),
            waste: simulation.waste(&counters),
            flows,
            counters,
            captures,
            waveforms: Vec::new(),
            file_problems,
            rules,
            coverage: (simulation.hosts.iter())
                .filter_map(|host| host.engine().coverage())
                .reduce(Coverage::joined),
            failure,
            stopped_at: stop.map(|(_, cycle)| simulation.time_at(cycle)),
            variants: Vec::new(),
        };
        Ended {
            run,
            stop: stop.map(|(nic, cycle)| StopPoint { nic, cycle }),
            failure: point,
        }
    }

    fn replay_command(&self, options: &Options) -> String {
        let guard = if self.argument.starts_with('-') {
            "./"
        } else {
            ""
        };
        let argument = format!("{guard}{}", self.argument);
        let argument = mrc_text::shell_word(&argument);
        let (config, Options { engine, seed, .. }) = (self.plan.preset, options);
        let set = |word: &String| format!(" --set {}", mrc_text::shell_word(word));
        let settings = String::from_iter(self.settings.iter().map(set));
        format!("mrc cosim {argument}{settings} --engine {engine} --config {config} --seed {seed}")
    }
}

fn microseconds(time: mrc_text::Duration) -> f64 {
    time.ps() as f64 / 1e6
}
