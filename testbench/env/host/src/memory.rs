//! Sparse host memory.

use std::collections::BTreeMap;
use std::ops::Range;

const PAGE_BYTES: usize = 4096;

/// All 2^64 bytes of a host's memory.
///
/// A byte that was never written holds noise that depends on the seed and its address, so a payload
/// needs no filling and costs no space.
#[derive(Clone)]
pub struct Memory {
    seed: u64,
    pages: BTreeMap<u64, Box<[u8; PAGE_BYTES]>>,
    keeps_writes: bool,
    unreadable: Vec<Range<u64>>,
    unwritable: Vec<Range<u64>>,
}

impl Memory {
    /// Memory that holds only noise.
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            pages: BTreeMap::new(),
            keeps_writes: true,
            unreadable: Vec::new(),
            unwritable: Vec::new(),
        }
    }

    /// Fills `bytes` from `address` on.
    pub fn read(&self, address: u64, bytes: &mut [u8]) {
        for (at, offset, span) in pieces(address, bytes.len()) {
            let piece = &mut bytes[span];
            match self.pages.get(&(at / PAGE_BYTES as u64)) {
                Some(page) => piece.copy_from_slice(&page[offset..][..piece.len()]),
                None => noise(self.seed, at, piece),
            }
        }
    }

    /// Stores `bytes` from `address` on.
    pub fn write(&mut self, address: u64, bytes: &[u8]) {
        if !self.keeps_writes {
            return;
        }
        for (at, offset, span) in pieces(address, bytes.len()) {
            let page = self.pages.entry(at / PAGE_BYTES as u64).or_insert_with(|| {
                let mut page = Box::new([0; PAGE_BYTES]);
                let (before, rest) = page.split_at_mut(offset);
                noise(self.seed, at - offset as u64, before);
                let after = at.wrapping_add(span.len() as u64);
                noise(self.seed, after, &mut rest[span.len()..]);
                page
            });
            page[offset..][..span.len()].copy_from_slice(&bytes[span]);
        }
    }

    /// From now on nothing is stored, for a user who checks each write as it happens.
    pub fn discard_writes(&mut self) {
        self.keeps_writes = false;
    }

    /// From now on, a read by the NIC that touches `range` fails.
    pub fn fail_reads(&mut self, range: Range<u64>) {
        self.unreadable.push(range);
    }

    /// From now on, a write by the NIC that touches `range` fails and stores nothing.
    pub fn fail_writes(&mut self, range: Range<u64>) {
        self.unwritable.push(range);
    }

    #[inline]
    pub(crate) fn read_fails(&self, address: u64, length: usize) -> bool {
        touches(&self.unreadable, address, length)
    }

    pub(crate) fn write_fails(&self, address: u64, length: usize) -> bool {
        touches(&self.unwritable, address, length)
    }
}

#[inline]
fn touches(ranges: &[Range<u64>], address: u64, length: usize) -> bool {
    let end = address.saturating_add(length as u64);
    ranges.iter().any(|r| r.start.max(address) < r.end.min(end))
}

/// Splits an access at page edges: each piece's address, page offset, and span in the access.
fn pieces(address: u64, length: usize) -> impl Iterator<Item = (u64, usize, Range<usize>)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let at = address.wrapping_add(done as u64);
        let offset = at as usize % PAGE_BYTES;
        let span = done..length.min(done + PAGE_BYTES - offset);
        done = span.end;
        (!span.is_empty()).then_some((at, offset, span))
    })
}

fn noise(seed: u64, address: u64, bytes: &mut [u8]) {
    let word = |index: u64| {
        let mixed = (index ^ seed).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ (mixed >> 32))
            .wrapping_mul(0xd6e8_feb8_6659_fd93)
            .to_be_bytes()
    };
    let skipped = address as usize % 8;
    let (head, rest) = bytes.split_at_mut((8 - skipped).min(bytes.len()));
    head.copy_from_slice(&word(address / 8)[skipped..][..head.len()]);
    let (words, tail) = rest.as_chunks_mut();
    let mut index = address / 8 + 1;
    for bytes in words {
        *bytes = word(index);
        index += 1;
    }
    tail.copy_from_slice(&word(index)[..tail.len()]);
}
