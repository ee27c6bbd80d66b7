//! The queue that the timing contracts use.
//!
//! Pushes and pops name their cycle. So an engine can run a whole step at once and date its pushes
//! ahead, and the order in which producer and consumer run within a cycle does not matter.

use std::collections::VecDeque;

use mrc_protocol::responder::Backlog;

use super::Cycle;

/// No queue has more pushes dated ahead than this.
const MAX_AHEAD: usize = 13;

#[derive(Clone, Debug)]
pub struct Queue<T> {
    /// The first cycle in which the head can be popped. Kept apart, as most polls find nothing.
    head_from: Cycle,
    /// The first cycle in which the last entry pushed is held.
    newest_from: Cycle,
    /// The first cycle in which the space of the last entry popped is free.
    freed_from: Cycle,
    depth: usize,
    /// The entries, each with the first cycle in which the queue holds it.
    entries: VecDeque<(Cycle, T)>,
}

impl<T> Queue<T> {
    pub fn new(depth: usize) -> Self {
        let entries = VecDeque::with_capacity(depth + MAX_AHEAD);
        Self {
            head_from: Cycle::MAX,
            newest_from: 0,
            freed_from: 0,
            depth,
            entries,
        }
    }

    #[inline]
    pub fn has_entry(&self, cycle: Cycle) -> bool {
        self.head_from <= cycle
    }

    #[inline]
    pub fn head(&self, cycle: Cycle) -> Option<&T> {
        if !self.has_entry(cycle) {
            return None;
        }
        self.entries.front().map(|(_, entry)| entry)
    }

    /// The entry that is at the head for the first time in `cycle`, in which nothing has run yet.
    #[inline]
    pub fn new_head(&self, cycle: Cycle) -> Option<&T> {
        if self.head_from.max(self.freed_from) != cycle {
            return None;
        }
        self.head(cycle)
    }

    /// Whether the latest pop is dated `cycle`.
    #[inline]
    pub fn is_popped_in(&self, cycle: Cycle) -> bool {
        self.freed_from == cycle + 1
    }

    #[inline]
    pub fn has_room(&self, cycle: Cycle) -> bool {
        self.has_free(cycle, 1)
    }

    /// Whether there was room for `count` entries when `cycle` began.
    #[inline]
    pub fn has_free(&self, cycle: Cycle, count: usize) -> bool {
        let wanted = self.entries.len() + usize::from(cycle < self.freed_from) + count;
        wanted <= self.depth
            || cycle < self.newest_from && self.are_ahead(cycle, wanted - self.depth)
    }

    /// How full the queue was when `cycle` began. Its pushes must not be dated after `cycle`.
    pub fn backlog(&self, cycle: Cycle) -> Backlog {
        let (popped, pushed) = (cycle < self.freed_from, cycle < self.newest_from);
        Backlog {
            used: self.entries.len() + usize::from(popped) - usize::from(pushed),
            capacity: self.depth,
        }
    }

    /// Whether the newest `count` entries are dated after `cycle`, and so take no space yet.
    fn are_ahead(&self, cycle: Cycle, count: usize) -> bool {
        let oldest = self.entries.iter().nth_back(count - 1);
        oldest.is_some_and(|&(from, _)| cycle < from)
    }

    /// Whether the queue has no entry, not even one that is dated ahead.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Each entry, with the cycles from `cycle` until it is held.
    pub fn waits(&self, cycle: Cycle) -> impl Iterator<Item = (Cycle, &T)> {
        let entries = self.entries.iter();
        entries.map(move |(from, entry)| (from.saturating_sub(cycle), entry))
    }

    /// Dates all past pushes and pops `cycles` later.
    pub fn postpone(&mut self, cycles: Cycle) {
        let entries = self.entries.iter_mut().map(|(from, _)| from);
        let own = [
            &mut self.head_from,
            &mut self.newest_from,
            &mut self.freed_from,
        ];
        (entries.chain(own)).for_each(|date| *date = date.saturating_add(cycles));
    }

    /// Pushes `entry` in `cycle`, which may lie ahead, but not before that of the last push.
    #[inline]
    pub fn push(&mut self, cycle: Cycle, entry: T) {
        if self.entries.is_empty() {
            self.head_from = cycle + 1;
        }
        self.newest_from = cycle + 1;
        self.entries.push_back((cycle + 1, entry));
    }

    /// An input port: takes `entry` if there is one and `ready` is high.
    #[inline]
    pub fn accept(&mut self, cycle: Cycle, entry: Option<T>) {
        if let Some(entry) = entry
            && self.has_room(cycle)
        {
            self.push(cycle, entry);
        }
    }

    /// Pops the head in `cycle`, which may lie ahead if no other pop comes before it.
    #[inline]
    pub fn pop(&mut self, cycle: Cycle) -> Option<T> {
        if !self.has_entry(cycle) {
            return None;
        }
        let (_, entry) = self.entries.pop_front()?;
        self.head_from = self.entries.front().map_or(Cycle::MAX, |&(from, _)| from);
        if self.entries.is_empty() {
            // Restarting an empty ring keeps most of it out of the cache.
            self.entries.clear();
        }
        self.freed_from = cycle + 1;
        Some(entry)
    }
}

impl<T: Copy> Queue<T> {
    /// An output port: ends `cycle`, and leaves in `port` what the next one shows.
    #[inline]
    pub fn drive(&mut self, cycle: Cycle, ready: bool, port: &mut Option<T>) {
        if port.is_some() {
            if !ready {
                return;
            }
            self.pop(cycle);
            *port = None;
        }
        if let Some(head) = self.head(cycle + 1) {
            *port = Some(*head);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn push_and_pop_show_from_the_next_cycle() {
        let mut queue = Queue::new(1);
        queue.push(5, 'a');
        assert!(queue.has_room(5) && !queue.has_room(6));
        assert_eq!(queue.pop(5), None);
        assert_eq!(queue.pop(6), Some('a'));
        assert!(!queue.has_room(6) && queue.has_room(7));
    }

    #[test]
    fn pushes_dated_ahead_take_no_place_until_then() {
        let mut queue = Queue::new(4);
        for cycle in 10..13 {
            queue.push(cycle, ());
        }
        let free = |cycle| (0..=5).rfind(|&count| queue.has_free(cycle, count));
        assert_eq!([10, 11, 12, 13].map(free), [4, 3, 2, 1].map(Some));
    }
}
