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

use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

pub use rayon_core::join;
use rayon_core::{ScopeFifo, ThreadPoolBuilder, current_num_threads};

thread_local! {
    /// On a pool's thread, that pool's count of unfinished tasks.
    static UNFINISHED: OnceCell<Arc<AtomicUsize>> = const { OnceCell::new() };
}

/// Threads that begin tasks in the order in which they were spawned.
pub struct Pool<'a, 'scope> {
    scope: &'a ScopeFifo<'scope>,
    unfinished: Arc<AtomicUsize>,
}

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
    let unfinished = Arc::new(AtomicUsize::new(0));
    let shared = unfinished.clone();
    let pool = ThreadPoolBuilder::new()
        .num_threads(threads.max(1))
        .start_handler(move |_| UNFINISHED.with(|it| _ = it.set(shared.clone())));
    let pool = pool.build().expect("the system refused a thread");
    pool.in_place_scope_fifo(|scope| body(&Pool { scope, unfinished }))
}

/// Whether the caller is a task of a pool that has more threads than unfinished tasks.
///
/// Only then should it [`join`] or [`for_each`]: a thread that waits in those takes up other work,
/// and a whole task would hold up its own for long.
pub fn has_spare_thread() -> bool {
    let is_spare = |tasks: &Arc<AtomicUsize>| tasks.load(Ordering::Relaxed) < current_num_threads();
    UNFINISHED.with(|it| it.get().is_some_and(is_spare))
}

/// Does `work` on each item, and lets the pool's idle threads help.
pub fn for_each<T: Send>(items: &mut [T], work: &(impl Fn(&mut T) + Sync)) {
    match items {
        [] => {}
        [item] => work(item),
        _ => {
            let (front, back) = items.split_at_mut(items.len() / 2);
            join(|| for_each(front, work), || for_each(back, work));
        }
    }
}

impl<'scope> Pool<'_, 'scope> {
    /// Queues `work`.
    pub fn spawn<R: Send + 'scope>(&self, work: impl FnOnce() -> R + Send + 'scope) -> Task<R> {
        let ((sender, result), _is_wanted) = (mpsc::sync_channel(1), Arc::new(()));
        let task = Arc::downgrade(&_is_wanted);
        let unfinished = self.unfinished.clone();
        unfinished.fetch_add(1, Ordering::Relaxed);
        self.scope.spawn_fifo(move |_| {
            let result = (task.strong_count() > 0).then(|| catch_unwind(AssertUnwindSafe(work)));
            unfinished.fetch_sub(1, Ordering::Relaxed);
            _ = result.map(|result| sender.send(result));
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

#[test]
fn a_task_shares_its_work_only_with_a_thread_that_has_no_task() {
    assert!(!has_spare_thread());
    assert!(!scope(1, |pool| pool.spawn(has_spare_thread).wait()));
    scope(2, |pool| {
        let (release, released) = mpsc::channel::<()>();
        let other = pool.spawn(move || released.recv().is_err());
        assert!(!pool.spawn(has_spare_thread).wait());
        drop(release);
        assert!(other.wait() && pool.spawn(has_spare_thread).wait());
    });
}

#[test]
fn items_are_worked_on_at_once() {
    let both = std::sync::Barrier::new(2);
    let mut is_leader = [false; 2];
    let work = || for_each(&mut is_leader, &|it| *it = both.wait().is_leader());
    scope(2, |pool| pool.spawn(work).wait());
    assert_ne!(is_leader[0], is_leader[1]);
}
