//! How full the pool of packet records is, by the pages that hold an outstanding packet.

use mrc_model::Config;

use crate::bins::Bins;
use crate::plan::nic::Group;

const PAGE_RECORDS: usize = 32;
/// A QP may take a page only while this many more are free than it holds.
const MARGIN: u32 = 6;

pub struct Pool {
    size: u32,
    used: u32,
}

impl Pool {
    pub fn new(config: &Config) -> Self {
        Self {
            size: (config.records / PAGE_RECORDS) as u32,
            used: 0,
        }
    }

    /// Notes that a QP has gone from `before` pages to `after`. Its first is its own.
    pub fn change(&mut self, before: u32, after: u32) {
        self.used = self.used + after.saturating_sub(1) - before.saturating_sub(1);
    }

    /// Counts an event of a QP that holds so many pages.
    pub fn sample(&self, event: &str, pages: u32, bins: &mut Bins<Group>) {
        let level = match self.size.saturating_sub(self.used) {
            free if free < pages + MARGIN => "rationed",
            free if free < self.size / 2 => "short",
            _ => "plentiful",
        };
        bins.hit(Group::RecordPool, (event, level));
    }
}
