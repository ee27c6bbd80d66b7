//! Work in parallel, with results in order.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

#[derive(Clone, Copy, clap::Args)]
pub struct Jobs {
    /// How many runs go at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Jobs {
    pub fn count(self) -> NonZeroUsize {
        let cores = thread::available_parallelism().ok();
        self.jobs.or(cores).unwrap_or(NonZeroUsize::MIN)
    }
}

/// Runs `work` on each item, on up to `jobs` threads, and gives the results to `take` in the
/// items' order. Once `take` fails, each thread stops after the item that it has begun.
pub fn in_order<T: Sync, R: Send, E>(
    items: &[T],
    jobs: Jobs,
    work: impl Fn(&T) -> R + Sync,
    mut take: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let jobs = jobs.count().get();
    let (next, work) = (&AtomicUsize::new(0), &work);
    thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for sender in vec![sender; jobs.min(items.len())] {
            scope.spawn(move || {
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    let Some(item) = items.get(index) else { break };
                    if sender.send((index, work(item))).is_err() {
                        break;
                    }
                }
            });
        }
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (index, result) in results {
            early.insert(index, result);
            while let Some(result) = early.remove(&due) {
                take(result)?;
                due += 1;
            }
        }
        Ok(())
    })
}
