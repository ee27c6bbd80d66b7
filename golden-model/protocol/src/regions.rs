//! Memory regions: what a key lets a message read or write.

use crate::Bytes;

/// A registered range of host memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// Its local and remote key.
    pub key: u32,
    /// Its first byte.
    pub base: u64,
    /// Its bytes.
    pub length: u64,
    /// Peers may write to it.
    pub remote_write: bool,
}

impl Region {
    /// The address after its last byte. It is wide, so that no sum wraps.
    pub fn end(&self) -> u128 {
        u128::from(self.base) + u128::from(self.length)
    }
}

/// The regions of one NIC. The low bits of a key say where its region is kept.
#[derive(Clone, Debug)]
pub struct Regions(Box<[Option<Region>]>);

impl Regions {
    /// An empty table. `places` is a power of two.
    pub fn new(places: usize) -> Self {
        Self(vec![None; places].into())
    }

    /// Registers `region`, instead of any other whose key has the same place.
    pub fn set(&mut self, region: Region) {
        self.0[self.place(region.key)] = Some(region);
    }

    /// Empties the place of `key`.
    pub fn clear(&mut self, key: u32) {
        self.0[self.place(key)] = None;
    }

    /// The region of `key`, if it holds all `length` bytes from `address`.
    pub fn holding(&self, key: u32, address: u64, length: Bytes) -> Option<Region> {
        let end = u128::from(address) + u128::from(length.0);
        self.0[self.place(key)]
            .filter(|region| region.key == key && region.base <= address && end <= region.end())
    }

    fn place(&self, key: u32) -> usize {
        key as usize & (self.0.len() - 1)
    }
}
