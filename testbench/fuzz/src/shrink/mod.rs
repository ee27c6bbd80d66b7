//! Makes a failing case small.
//!
//! It works on the file, not on proptest's value tree, as a case that was mutated or loaded has
//! none. That also lets it drop keys, which leaves only those that the failure needs.

mod edits;
mod times;

use std::collections::{HashSet, VecDeque};

use mrc_bench::{Options, Preset, Scenario};
use mrc_lockstep::EngineKind;
use mrc_pool::Pool;
use toml::Table;

use crate::parts::parts;
use crate::trial::{Runner, Trial, options};
use crate::{Case, Group};
use edits::Edit;

/// A default can be far slower than the value that it replaces. So a smaller case may run for twice
/// the cycles of the first, or for this many if that is more.
const MIN_CYCLE_LIMIT: u64 = 60_000;

pub struct Shrinker<'a> {
    pub preset: Preset,
    pub runner: &'a Runner<'a>,
    pub threads: usize,
    pub is_out_of_time: &'a (dyn Fn() -> bool + Sync),
}

impl Shrinker<'_> {
    /// Stops when no single change keeps the failure, or when time is up.
    pub fn shrink(&self, group: &mut Group) {
        if !(self.is_out_of_time)() {
            let oracle = Oracle::new(self, group);
            mrc_pool::scope(self.threads, |pool| {
                let mut search = Search {
                    oracle: &oracle,
                    pool,
                    best: group,
                    rejected: HashSet::new(),
                };
                search.run();
            });
        }
        group.is_minimal = !(self.is_out_of_time)();
        group.case = without_defaults(&group.case, self.preset);
    }
}

/// `case` without the keys that only repeat a default. It runs just as `case` does.
fn without_defaults(case: &Case, preset: Preset) -> Case {
    let Ok(whole) = case.scenario(preset) else {
        return case.clone();
    };
    let (mut case, parts) = (case.clone(), parts(&case.keys));
    for part in parts.iter().rev() {
        let keys = (part.key().filter(|&key| key != "format")).and(part.without(&case.keys));
        if let Some(shorter) = keys.map(|keys| case.with_keys(keys))
            && (shorter.scenario(preset)).is_ok_and(|it| it.is_equivalent_to(&whole))
        {
            case = shorter;
        }
    }
    case
}

/// Decides whether a case may stand for a group. The answer depends on that case alone.
struct Oracle<'a> {
    shrinker: &'a Shrinker<'a>,
    original: Group,
    /// The cycles in which the model alone passes the original case, if it does. It must then pass
    /// each smaller one, so that the file is still a fair test once the fault is mended.
    model_cycles: Option<u64>,
}

impl<'a> Oracle<'a> {
    fn new(shrinker: &'a Shrinker<'a>, group: &Group) -> Self {
        let scenario = group.case.scenario(shrinker.preset);
        Self {
            shrinker,
            original: group.clone(),
            model_cycles: scenario.ok().and_then(|it| cycles_to_pass_on_model(&it)),
        }
    }

    /// The group with `case` as its own, if that fails in the same way.
    fn judge(&self, case: Case) -> Option<Group> {
        let scenario = case.scenario(self.shrinker.preset).ok()?;
        let limited = |cycles: u64| {
            let scenario = scenario.clone();
            scenario.with_cycle_limit((2 * cycles).max(MIN_CYCLE_LIMIT))
        };
        let trial = Trial::of(&limited(self.original.cycles), self.shrinker.runner).ok()?;
        let (cycles, stopped_at) = (trial.cycles(), trial.stopped_at());
        let (signature, message) = trial.failure?;
        let is_fair = |cycles| cycles_to_pass_on_model(&limited(cycles)).is_some();
        (signature == self.original.signature && self.model_cycles.is_none_or(is_fair)).then(|| {
            Group {
                signature,
                case,
                cycles,
                message,
                stopped_at,
                ..self.original
            }
        })
    }
}

fn cycles_to_pass_on_model(scenario: &Scenario) -> Option<u64> {
    let options = Options {
        coverage: false,
        ..options(EngineKind::Model)
    };
    let trial = Trial::of(scenario, &|scenario| scenario.run(&options)).ok()?;
    trial.failure.is_none().then(|| trial.cycles())
}

struct Search<'a, 'pool, 'scope> {
    oracle: &'scope Oracle<'scope>,
    pool: &'a Pool<'pool, 'scope>,
    best: &'a mut Group,
    /// The text of each case that has been tried in vain.
    rejected: HashSet<String>,
}

impl Search<'_, '_, '_> {
    /// Any change moves every later random choice, so a failure that is lost may come back with
    /// another seed. It comes back more readily while there is much work, so amounts are cut late.
    fn run(&mut self) {
        self.repeat(|search| search.drop_parts(1));
        self.repeat(|search| search.drop_parts(3));
        self.repeat(|search| {
            search.cut_amounts();
            search.drop_parts(8);
        });
    }

    /// Repeats `round` until it changes nothing.
    fn repeat(&mut self, round: impl Fn(&mut Self)) {
        let mut before = None;
        while before.as_ref() != Some(&self.best.case) {
            before = Some(self.best.case.clone());
            round(self);
        }
    }

    /// Drops the largest parts first: flows, peers and faults, and only then settings.
    fn drop_parts(&mut self, seeds: i64) {
        let unreached = self.best.stopped_at.map(times::drop_after);
        self.pass(1, |_| Vec::from_iter(unreached));
        self.pass(seeds, edits::drop_lists);
        self.pass(seeds, edits::drop_flows);
        self.pass(seeds, edits::drop_tables);
        self.pass(1, edits::drop_settings_by_table);
        self.pass(seeds, edits::drop_settings);
        if self.oracle.model_cycles.is_some() {
            self.pass(seeds, edits::drop_safeguards);
            self.pass(1, edits::share_qp_settings);
        }
        self.pass(1, edits::drop_seed);
    }

    fn cut_amounts(&mut self) {
        self.repeat(|search| {
            let cut = search.best.stopped_at.map(times::end_just_after);
            search.pass(1, |_| Vec::from_iter(cut));
            search.pass(1, edits::count_messages);
            search.pass(1, edits::halve);
        });
    }

    /// Tries each edit in order, with up to `seeds` seeds, and keeps those that keep the failure.
    fn pass(&mut self, seeds: i64, edits: impl FnOnce(&Table) -> Vec<Edit>) {
        let edits = edits(&self.best.case.keys);
        let mut left = &edits[..];
        while let Some((index, smaller)) = self.first_to_fail(left, seeds) {
            *self.best = smaller;
            left = &left[index + 1..];
        }
    }

    /// The first of `edits` that keeps the failure, with its index. Later ones run ahead on the
    /// other threads, but results are taken in order, so the number of threads changes nothing.
    fn first_to_fail(&mut self, edits: &[Edit], seeds: i64) -> Option<(usize, Group)> {
        let (oracle, case) = (self.oracle, &self.best.case);
        let edited = (edits.iter().enumerate()).filter_map(|(index, edit)| {
            let keys = edit(&case.keys).filter(|keys| *keys != case.keys)?;
            Some((index, keys))
        });
        let mut candidates = edited.flat_map(|(index, keys)| {
            (0..seeds).map(move |attempt| (index, case.with_keys(reseeded(&keys, attempt))))
        });
        let mut running = VecDeque::new();
        while !(oracle.shrinker.is_out_of_time)() {
            while running.len() < oracle.shrinker.threads
                && let Some((index, case)) = candidates.next()
            {
                let text = case.text();
                if !self.rejected.contains(&text) {
                    running.push_back((index, text, self.pool.spawn(move || oracle.judge(case))));
                }
            }
            let (index, text, task) = running.pop_front()?;
            match task.wait() {
                Some(smaller) => return Some((index, smaller)),
                None => _ = self.rejected.insert(text),
            }
        }
        None
    }
}

/// The first attempt keeps the case's seed, the second has none, and the rest count from 1.
fn reseeded(keys: &Table, attempt: i64) -> Table {
    let mut keys = keys.clone();
    match attempt {
        0 => {}
        1 => keys.retain(|key, _| key != "seed"),
        _ => _ = keys.insert("seed".into(), (attempt - 1).into()),
    }
    keys
}
