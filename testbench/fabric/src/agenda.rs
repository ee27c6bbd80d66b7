//! Events in order of time.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use mrc_text::Duration;

/// Events of the same time come out in the order in which they went in.
#[derive(Debug)]
pub(crate) struct Agenda<E> {
    heap: BinaryHeap<Entry<E>>,
    added: u64,
}

impl<E> Agenda<E> {
    pub fn new() -> Self {
        let heap = BinaryHeap::new();
        Self { heap, added: 0 }
    }

    pub fn add(&mut self, time: Duration, event: E) {
        let key = (time, self.added);
        self.added += 1;
        self.heap.push(Entry { key, event });
    }

    #[inline]
    pub fn next_time(&self) -> Option<Duration> {
        self.heap.peek().map(|entry| entry.key.0)
    }

    pub fn pop(&mut self) -> Option<(Duration, E)> {
        self.heap.pop().map(|entry| (entry.key.0, entry.event))
    }
}

#[derive(Debug)]
struct Entry<E> {
    key: (Duration, u64),
    event: E,
}

impl<E> Ord for Entry<E> {
    /// Reversed, because the heap yields its greatest entry first.
    fn cmp(&self, other: &Self) -> Ordering {
        other.key.cmp(&self.key)
    }
}

impl<E> PartialOrd for Entry<E> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<E> PartialEq for Entry<E> {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl<E> Eq for Entry<E> {}
