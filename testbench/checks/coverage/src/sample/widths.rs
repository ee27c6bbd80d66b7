//! Bins of the width of a last beat.

use mrc_model::Config;

use crate::bins::Bins;
use crate::plan::nic::Group;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Tx,
    Rx,
    Read,
    Write,
}

/// For each stream, bit n is set once a last beat has had n + 1 bytes.
#[derive(Default)]
pub struct Widths([u128; 4]);

impl Widths {
    pub fn sample(
        &mut self,
        stream: Stream,
        bytes: usize,
        config: &Config,
        bins: &mut Bins<Group>,
    ) {
        use Group::{ReadWidth, RxWidth, TxWidth, WriteWidth};
        let group = [TxWidth, RxWidth, ReadWidth, WriteWidth][stream as usize];
        let name = match (bytes, config.beat_bytes.checked_sub(bytes)) {
            (0, _) | (_, None) => return,
            (1..=4, _) => ["1", "2", "3", "4"][bytes - 1],
            (_, Some(less @ ..4)) => ["full", "full_less_1", "full_less_2", "full_less_3"][less],
            _ => "between",
        };
        bins.hit(group, name);

        let seen = &mut self.0[stream as usize];
        let before = std::mem::replace(seen, *seen | 1 << (bytes - 1));
        let all = config.beat_bytes / if stream == Stream::Tx { 4 } else { 1 };
        let is_complete = *seen != before && seen.count_ones() as usize == all;
        bins.each(group, [("every_width", is_complete)]);
    }
}
