//! Runs many cases on many threads, with results that do not depend on how many.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use mrc_bench::{Preset, Run};
use mrc_lockstep::BuildError;
use mrc_pool::Task;

use crate::case::random_for;
use crate::novelty::Novelty;
use crate::shrink::Shrinker;
use crate::trial::{Runner, Trial};
use crate::{Case, Findings, Group, Shard};

/// How many cases are planned ahead at first.
///
/// Results are taken in order, and a case is planned when the one this far before it is taken. So
/// what it can learn from is fixed, and this many can run at once. The lookahead grows as less is
/// learnt.
const MIN_LOOKAHEAD: u64 = 16;
const MAX_LOOKAHEAD: u64 = 1024;

/// What to fuzz, and for how long. It ends at the first limit that it reaches.
#[derive(Clone, Debug)]
pub struct Campaign {
    /// The NIC's sizes.
    pub preset: Preset,
    /// Decides every case.
    pub seed: u64,
    /// The part of the cases, and of the corpus, that this campaign runs.
    pub shard: Shard,
    /// The limit on new cases, over all shards.
    pub cases: Option<u64>,
    /// The limit on cycles, summed over NICs and over all shards.
    pub cycles: Option<u64>,
    /// The limit on wall-clock time, before any shrinking.
    pub time: Option<Duration>,
    /// Go on after a failure.
    pub keep_going: bool,
    /// The wall-clock time that all shrinking may take.
    pub shrink_time: Duration,
    /// How many threads run cases.
    pub jobs: NonZeroUsize,
    /// Cases of earlier campaigns. They run first, and are mutated like the new ones that are kept.
    pub corpus: Vec<Case>,
}

/// A case that has just been taken into the findings.
#[non_exhaustive]
pub struct Step<'a> {
    /// The case.
    pub case: &'a Case,
    /// The case's run; `None` after a panic.
    pub run: Option<&'a Run>,
    /// Whether the case is new, and worth a place in a corpus.
    pub is_kept: bool,
    /// Whether the case was stopped for its length, with no check failed.
    pub is_unfinished: bool,
    /// The findings so far, this case included.
    pub findings: &'a Findings,
}

type Outcome = Result<(Arc<Case>, Trial), BuildError>;

/// Where a case comes from. Each `u64` is the new case's number.
enum Origin {
    Replay(Arc<Case>),
    Draw(u64),
    Mutate(Arc<Case>, u64),
}

impl Campaign {
    /// A campaign with no limit and no corpus, on one thread.
    pub fn new(preset: Preset, seed: u64) -> Self {
        Self {
            preset,
            seed,
            shard: Shard::WHOLE,
            cases: None,
            cycles: None,
            time: None,
            keep_going: false,
            shrink_time: Duration::from_secs(60),
            jobs: NonZeroUsize::MIN,
            corpus: Vec::new(),
        }
    }

    /// Searches, telling `watch` of each case in order, and then shrinks what failed. Once `stop`
    /// is set it returns what it has.
    pub fn run<E: From<BuildError>>(
        &self,
        runner: &Runner<'_>,
        stop: &AtomicBool,
        watch: impl FnMut(Step<'_>) -> Result<(), E>,
    ) -> Result<Findings, E> {
        let threads = self.jobs.get().min(MAX_LOOKAHEAD as usize);
        let mut findings = mrc_pool::scope(threads, |pool| {
            let spawn = |origin| pool.spawn(move || self.run_case(origin, runner));
            self.search(spawn, stop, watch)
        })?;
        self.shrink(&mut findings.groups, runner, stop);
        Ok(findings)
    }

    fn run_case(&self, origin: Origin, runner: &Runner<'_>) -> Outcome {
        let is_new = !matches!(origin, Origin::Replay(_));
        let case = match origin {
            Origin::Replay(case) => case,
            Origin::Draw(number) => Case::draw(self.preset, self.seed, number).into(),
            Origin::Mutate(parent, number) => parent.mutate(self.preset, self.seed, number).into(),
        };
        let scenario = case.scenario(self.preset);
        let scenario = scenario.expect("a case is checked when it is made");
        let trial = match is_new {
            true => Trial::limited(scenario, runner)?,
            false => Trial::of(&scenario, runner)?,
        };
        Ok((case, trial))
    }

    fn search<E: From<BuildError>>(
        &self,
        spawn: impl Fn(Origin) -> Task<Outcome>,
        stop: &AtomicBool,
        mut watch: impl FnMut(Step<'_>) -> Result<(), E>,
    ) -> Result<Findings, E> {
        let own = self
            .corpus
            .iter()
            .filter(|case| self.shard.takes(case.number()));
        let corpus: Vec<Arc<Case>> = own.cloned().map(Arc::new).collect();
        let mut replays = corpus.iter().cloned().map(Origin::Replay);
        let mut numbers =
            (self.shard.numbers()).take_while(|&n| self.cases.is_none_or(|it| n < it));
        let mut novelty = Novelty::default();
        let (mut findings, mut planned) = (Findings::default(), VecDeque::new());
        let began = Instant::now();
        loop {
            let taken = findings.cases;
            while (planned.len() as u64) < (MIN_LOOKAHEAD + taken / 2).min(MAX_LOOKAHEAD)
                && let Some(origin) = replays
                    .next()
                    .or_else(|| Some(self.origin(numbers.next()?, &novelty)))
            {
                planned.push_back(spawn(origin));
            }
            let Some(task) = planned.pop_front() else {
                return Ok(findings);
            };
            let (case, trial) = task.wait()?;
            let coverage = trial.run.as_ref().and_then(|run| run.coverage.as_ref());
            let is_novel = trial.failure.is_none()
                && !trial.is_unfinished
                && coverage.is_some_and(|it| novelty.admit(&case, it, trial.cycles()));
            let is_kept = is_novel && taken >= corpus.len() as u64;
            findings.take(&case, &trial, is_kept);
            watch(Step {
                case: &case,
                run: trial.run.as_ref(),
                is_kept,
                is_unfinished: trial.is_unfinished,
                findings: &findings,
            })?;
            if self.is_over(&findings, began) || stop.load(Ordering::Relaxed) {
                return Ok(findings);
            }
        }
    }

    /// Half the cases are fresh.
    fn origin(&self, number: u64, novelty: &Novelty) -> Origin {
        let mut random = random_for(!self.seed, number);
        match random.bool().then(|| novelty.parent(&mut random)) {
            Some(Some(parent)) => Origin::Mutate(parent, number),
            _ => Origin::Draw(number),
        }
    }

    fn is_over(&self, findings: &Findings, began: Instant) -> bool {
        let own_cycles = self.cycles.map(|all| all.div_ceil(self.shard.count()));
        (!self.keep_going && !findings.groups.is_empty())
            || own_cycles.is_some_and(|cycles| findings.cycles >= cycles)
            || self.time.is_some_and(|time| began.elapsed() >= time)
    }

    fn shrink(&self, groups: &mut [Group], runner: &Runner<'_>, stop: &AtomicBool) {
        let threads = self.jobs.get().min(groups.len());
        // Each group gets its share, so that a slow one cannot starve the rest.
        let share = self.shrink_time / groups.len().div_ceil(threads.max(1)).max(1) as u32;
        let threads_each = (self.jobs.get().min(MAX_LOOKAHEAD as usize)).div_ceil(threads.max(1));
        let shrink = |group: &mut Group| {
            let began = Instant::now();
            let shrinker = Shrinker {
                preset: self.preset,
                runner,
                threads: threads_each,
                is_out_of_time: &|| began.elapsed() >= share || stop.load(Ordering::Relaxed),
            };
            shrinker.shrink(group);
        };
        mrc_pool::scope(threads, |pool| {
            let tasks = (groups.iter_mut()).map(|group| pool.spawn(move || shrink(group)));
            Vec::from_iter(tasks).into_iter().for_each(Task::wait);
        });
    }
}
