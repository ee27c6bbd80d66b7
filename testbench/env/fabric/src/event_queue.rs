//! The queue of the network's future events, ordered by time.

use std::cmp::Ordering;
use std::collections::{BinaryHeap, VecDeque};

use mrc_text::Duration;

/// A priority queue by time. Events of equal time come out in the order that they went in.
#[derive(Debug)]
pub(crate) struct EventQueue<E> {
    heap: BinaryHeap<Entry<E>>,
    /// Events that came in order, and so need no sorting.
    in_order: VecDeque<Entry<E>>,
    sequence: u64,
}

impl<E> EventQueue<E> {
    pub fn new() -> Self {
        Self {
            heap: BinaryHeap::new(),
            in_order: VecDeque::new(),
            sequence: 0,
        }
    }

    pub fn add(&mut self, time: Duration, event: E) {
        let entry = self.entry(time, event);
        self.heap.push(entry);
    }

    /// Adds an event as `add` does, but faster if such calls mostly come in order of time.
    pub fn add_likely_last(&mut self, time: Duration, event: E) {
        let entry = self.entry(time, event);
        match self.in_order.back().is_none_or(|last| last.key.0 <= time) {
            true => self.in_order.push_back(entry),
            false => self.heap.push(entry),
        }
    }

    #[inline]
    pub fn next_time(&self) -> Option<Duration> {
        let first = self.heap.peek().max(self.in_order.front());
        first.map(|entry| entry.key.0)
    }

    pub fn pop(&mut self) -> Option<(Duration, E)> {
        let first = match self.heap.peek() > self.in_order.front() {
            true => self.heap.pop(),
            false => self.in_order.pop_front(),
        };
        first.map(|entry| (entry.key.0, entry.event))
    }

    fn entry(&mut self, time: Duration, event: E) -> Entry<E> {
        self.sequence += 1;
        let key = (time, self.sequence);
        Entry { key, event }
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
