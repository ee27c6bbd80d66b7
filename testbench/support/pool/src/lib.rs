//! Internal: runs work on several threads. The caller takes results in an order of its own, so they
//! do not depend on how many threads there are.
//!
//! ```
//! let squares = mrc_pool::scope(2, |pool| {
//!     let tasks = [1, 2, 3].map(|number| pool.spawn(move || number * number));
//!     tasks.map(mrc_pool::Task::wait)
//! });
//! assert_eq!(squares, [1, 4, 9]);
//! ```

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, mpsc};
use std::thread;

use rayon_core::{ScopeFifo, ThreadPoolBuilder};

/// Threads that begin tasks in the order in which they were spawned.
pub struct Pool<'a, 'scope>(&'a ScopeFifo<'scope>);

/// Work that a [`Pool`] will do. If it is dropped before it has begun, it never runs.
pub struct Task<R> {
    result: mpsc::Receiver<thread::Result<R>>,
    _is_wanted: Arc<()>,
}

/// Gives `body` a pool of `threads` threads, or of one if that is 0, and then waits for the tasks
/// that have begun.
///
/// # Panics
/// If the system has no more threads to give.
pub fn scope<'scope, T>(threads: usize, body: impl FnOnce(&Pool<'_, 'scope>) -> T) -> T {
    let pool = ThreadPoolBuilder::new().num_threads(threads.max(1)).build();
    let pool = pool.expect("the system refused a thread");
    pool.in_place_scope_fifo(|scope| body(&Pool(scope)))
}

impl<'scope> Pool<'_, 'scope> {
    /// Queues `work`.
    pub fn spawn<R: Send + 'scope>(&self, work: impl FnOnce() -> R + Send + 'scope) -> Task<R> {
        let ((sender, result), _is_wanted) = (mpsc::sync_channel(1), Arc::new(()));
        let task = Arc::downgrade(&_is_wanted);
        self.0.spawn_fifo(move |_| {
            if task.strong_count() > 0 {
                _ = sender.send(catch_unwind(AssertUnwindSafe(work)));
            }
        });
        Task { result, _is_wanted }
    }
}

impl<R> Task<R> {
    /// Blocks until the work is done. A panic in it goes on in this thread.
    pub fn wait(self) -> R {
        let result = self.result.recv().expect("a task that is held runs");
        result.unwrap_or_else(|panic| resume_unwind(panic))
    }
}

#[test]
fn a_dropped_task_never_begins() {
    let (release, released) = mpsc::channel::<()>();
    let has_run = std::sync::OnceLock::new();
    scope(1, |pool| {
        let first = pool.spawn(move || released.recv());
        drop(pool.spawn(|| has_run.set(())));
        drop(release);
        assert!(first.wait().is_err());
    });
    assert_eq!(has_run.get(), None);
}

#[test]
#[should_panic = "in a task"]
fn a_panic_reaches_whoever_waits() {
    scope(2, |pool| pool.spawn(|| panic!("in a task")).wait())
}
