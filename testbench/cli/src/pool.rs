//! Work in parallel, with results in order.

use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::thread;

use mrc_pool::Task;

#[derive(Clone, Copy, clap::Args)]
pub struct Jobs {
    /// The number of threads; spare ones share the NICs of a run [default: one for each core]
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
    take: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    longest_first(items, jobs, |_| 0, work, take)
}

/// Like [`in_order`], but threads begin the items of greatest `length` first, so that none is left
/// to run alone at the end.
pub fn longest_first<T: Sync, R: Send, E>(
    items: &[T],
    jobs: Jobs,
    length: impl Fn(&T) -> u64,
    work: impl Fn(&T) -> R + Sync,
    take: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let jobs = jobs.count().get();
    let mut queue: Vec<_> = items.iter().enumerate().collect();
    if jobs > 1 {
        queue.sort_by_cached_key(|(_, item)| Reverse(length(item)));
    }
    let work = &work;
    mrc_pool::scope(jobs, |pool| {
        let spawn = |(index, item)| (index, pool.spawn(move || work(item)));
        let mut tasks = Vec::from_iter(queue.into_iter().map(spawn));
        tasks.sort_by_key(|&(index, _)| index);
        let tasks = tasks.into_iter().map(|(_, task)| task);
        tasks.map(Task::wait).try_for_each(take)
    })
}

#[cfg(test)]
mod tests {
    use std::sync::{Barrier, Mutex};

    use super::*;

    #[test]
    fn the_longest_begin_first_and_results_keep_their_order() {
        let (begun, both, mut results) = (Mutex::new(Vec::new()), Barrier::new(2), Vec::new());
        let work = |&length: &u64| {
            begun.lock().unwrap().push(length);
            both.wait();
            length
        };
        let take = |length| {
            results.push(length);
            Ok::<(), ()>(())
        };
        let jobs = NonZeroUsize::new(2);
        longest_first(&[1, 8, 2, 9], Jobs { jobs }, |&it| it, work, take).unwrap();
        assert_eq!(begun.into_inner().unwrap()[..2].iter().sum::<u64>(), 17);
        assert_eq!(results, [1, 8, 2, 9]);
    }
}
