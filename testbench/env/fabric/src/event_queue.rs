//! The queue of the network's future events, ordered by time.

use std::cmp::Ordering;
use std::collections::{BinaryHeap, VecDeque};

use mrc_text::Duration;

use crate::time_window::later;

/// Enough for a link's delay, and the sending times of a write and of each kind of reply.
const LANES: usize = 6;
/// The index in `first_keys` of the heap's key.
const HEAP: usize = LANES;
/// How many events of a lane are previewed at once.
const PREVIEWED: usize = 16;

/// An event's time in the high half, and its sequence number in the low: one comparison.
type Key = u128;
const NO_KEY: Key = Key::MAX;

/// A priority queue by time. Events of equal time come out in the order that they went in.
#[derive(Debug)]
pub(crate) struct EventQueue<E> {
    heap: BinaryHeap<Entry<E>>,
    lanes: [Lane<E>; LANES],
    /// The least key of each lane, and then of the heap.
    first_keys: [Key; LANES + 1],
    /// The index of the least of `first_keys`.
    first: usize,
    sequence: u64,
}

/// Events that were added with the same delay, and so need no sorting.
#[derive(Debug)]
struct Lane<E> {
    delay: Duration,
    entries: VecDeque<Entry<E>>,
    /// How many of the first entries have been previewed.
    previewed: usize,
}

impl<E> EventQueue<E> {
    pub fn new() -> Self {
        Self {
            heap: BinaryHeap::new(),
            lanes: std::array::from_fn(|_| Lane {
                delay: Duration(0),
                entries: VecDeque::new(),
                previewed: 0,
            }),
            first_keys: [NO_KEY; LANES + 1],
            first: HEAP,
            sequence: 0,
        }
    }

    pub fn add(&mut self, time: Duration, event: E) {
        let key = self.next_key(time, HEAP);
        self.heap.push(Entry { key, event });
    }

    /// Adds an event as `add` does, but faster if such calls have few distinct delays.
    pub fn add_after(&mut self, now: Duration, delay: Duration, event: E) {
        let time = later(now, delay);
        let follows = |lane: &Lane<E>| {
            lane.delay == delay && (lane.entries.back()).is_none_or(|it| time_of(it.key) <= time)
        };
        let free = || self.lanes.iter().position(|lane| lane.entries.is_empty());
        let Some(index) = self.lanes.iter().position(follows).or_else(free) else {
            return self.add(time, event);
        };
        let key = self.next_key(time, index);
        self.lanes[index].delay = delay;
        self.lanes[index].entries.push_back(Entry { key, event });
    }

    #[inline]
    pub fn next_time(&self) -> Option<Duration> {
        let key = self.first_keys[self.first];
        (key != NO_KEY).then(|| time_of(key))
    }

    /// Takes the earliest event. `preview` is shown events in batches, shortly before they are due:
    /// if it reads what they will need, the waits for memory overlap.
    pub fn pop(&mut self, preview: impl Fn(&E)) -> Option<(Duration, E)> {
        let (entry, next) = match self.lanes.get_mut(self.first) {
            Some(lane) => (lane.pop(preview)?, lane.entries.front()),
            None => (self.heap.pop()?, self.heap.peek()),
        };
        self.first_keys[self.first] = next.map_or(NO_KEY, |next| next.key);
        let least = (self.first_keys.iter().enumerate()).min_by_key(|&(_, &key)| key);
        self.first = least.map_or(HEAP, |(index, _)| index);
        Some((time_of(entry.key), entry.event))
    }

    /// The key of an event that is about to join the lane or heap of this index.
    fn next_key(&mut self, time: Duration, index: usize) -> Key {
        self.sequence += 1;
        let key = Key::from(time.ps()) << u64::BITS | Key::from(self.sequence);
        if key < self.first_keys[self.first] {
            self.first = index;
        }
        self.first_keys[index] = self.first_keys[index].min(key);
        key
    }
}

impl<E> Lane<E> {
    fn pop(&mut self, preview: impl Fn(&E)) -> Option<Entry<E>> {
        if self.previewed == 0 {
            self.previewed = self.entries.len().min(PREVIEWED);
            (self.entries.range(..self.previewed)).for_each(|entry| preview(&entry.event));
        }
        self.previewed = self.previewed.checked_sub(1)?;
        self.entries.pop_front()
    }
}

fn time_of(key: Key) -> Duration {
    Duration((key >> u64::BITS) as u64)
}

#[derive(Debug)]
struct Entry<E> {
    key: Key,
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn events_come_out_as_from_a_sorted_set() {
        let random = &mut fastrand::Rng::with_seed(1);
        let (mut queue, mut sorted) = (EventQueue::new(), BTreeSet::new());
        for number in 0..20_000 {
            // There are more delays than lanes, times tie, and the present may go back.
            let now = Duration(number / 8 + random.u64(..3));
            let delay = Duration(4 * random.u64(..2 * LANES as u64));
            match random.u8(..4) {
                0 => queue.add(later(now, delay), number),
                _ => queue.add_after(now, delay, number),
            }
            sorted.insert((later(now, delay), number));
            for _ in 0..random.u8(..3) {
                assert_eq!(queue.next_time(), sorted.first().map(|&(time, _)| time));
                assert_eq!(queue.pop(|_| ()), sorted.pop_first());
            }
        }
    }
}
