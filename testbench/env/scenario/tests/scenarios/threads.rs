//! A run gives the same results however many threads share its NICs.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

use mrc_bench::{Preset, Scenario};
use mrc_lockstep::AnyEngine;
use mrc_model::{Config, Engine, Halt, Inputs, Nic, Outputs};

use crate::{on_model, parse};

fn on_threads<T: Send>(threads: usize, run: impl FnOnce() -> T + Send) -> T {
    mrc_pool::scope(threads, |pool| pool.spawn(run).wait())
}

/// Between them these have WriteIMMs, faults, resets, a hostile peer, a ring and a failed switch.
#[test]
fn results_do_not_depend_on_the_thread_count() {
    let names = [
        "mixed",
        "remote-errors",
        "qp-reuse",
        "hostile-peer",
        "all-to-all",
        "ring-all-reduce",
        "switch-failure",
    ];
    for name in names {
        let scenario = Scenario::find(name, Preset::ASIC800).unwrap();
        let [alone, shared] = [1, 3].map(|it| on_threads(it, || scenario.run(&on_model(1))));
        assert_eq!(alone.unwrap(), shared.unwrap(), "{name}");
    }
}

/// A model that halts in a given cycle, and notes each thread that steps it.
struct Halting {
    nic: Nic,
    cycles_left: u64,
    threads: Arc<Mutex<HashSet<ThreadId>>>,
}

impl Engine for Halting {
    fn config(&self) -> &Config {
        self.nic.config()
    }

    fn outputs(&self) -> &Outputs {
        self.nic.outputs()
    }

    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        self.threads.lock().unwrap().insert(thread::current().id());
        self.cycles_left = (self.cycles_left.checked_sub(1)).ok_or(Halt("halted".into()))?;
        Ok(self.nic.step(inputs))
    }
}

#[test]
fn of_two_failures_in_one_turn_the_earlier_is_reported() {
    let scenario = parse("flow = [{ size = '1MiB', count = 99 }]", Preset::ASIC800).unwrap();
    for count in [1, 2] {
        let threads = Arc::default();
        let engine = |cycles_left| {
            AnyEngine::unwatched(Halting {
                nic: Nic::new(&Preset::ASIC800.config()).unwrap(),
                cycles_left,
                threads: Arc::clone(&threads),
            })
        };
        let engines = [400_001, 400_000].map(engine);
        let run = on_threads(count, || scenario.run_on(engines, &on_model(1)));
        let failure = run.failure.unwrap().to_string();
        assert!(
            failure.contains("nic1") && failure.contains("400000"),
            "{failure}"
        );
        assert_eq!(threads.lock().unwrap().len(), count);
    }
}
