//! Memory regions: what a key lets a message read or write.

use crate::Bytes;

/// A protection domain. A QP reaches only the regions of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Domain(pub u16);

/// A registered range of host memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The region's local and remote key.
    pub key: u32,
    /// The address of the region's first byte.
    pub base: u64,
    /// The region's size in bytes.
    pub length: u64,
    /// Peers may write to the region.
    pub remote_write: bool,
    /// The domain of the QPs that may use the region.
    pub domain: Domain,
}

impl Region {
    /// The address after the region's last byte, as 128 bits so that no sum wraps.
    pub fn end(&self) -> u128 {
        u128::from(self.base) + u128::from(self.length)
    }
}

/// A key cannot have a region, because another key has its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyCollision;

/// The regions of one NIC. The low bits of a key are its index, which no other key can share.
#[derive(Clone, Debug)]
pub struct Regions {
    /// The regions, in order of index.
    regions: Vec<Region>,
    index_mask: u32,
}

impl Regions {
    /// An empty table. `indices` is a power of two.
    pub fn new(indices: usize) -> Self {
        Self {
            regions: Vec::with_capacity(indices),
            index_mask: indices as u32 - 1,
        }
    }

    /// An empty table in which each key has an index of its own.
    pub fn unbounded() -> Self {
        Self {
            regions: Vec::new(),
            index_mask: u32::MAX,
        }
    }

    /// Registers `region`, and returns the one that had its key.
    pub fn set(&mut self, region: Region) -> Result<Option<Region>, KeyCollision> {
        match self.search(region.key) {
            Ok(at) if self.regions[at].key != region.key => Err(KeyCollision),
            Ok(at) => Ok(Some(std::mem::replace(&mut self.regions[at], region))),
            Err(at) => {
                self.regions.insert(at, region);
                Ok(None)
            }
        }
    }

    /// Removes the region of `key`, if it has one.
    pub fn clear(&mut self, key: u32) -> Option<Region> {
        self.position(key).map(|at| self.regions.remove(at))
    }

    /// The region of `key`, if it is in `domain` and holds all `length` bytes from `address`.
    pub fn holding(&self, domain: Domain, key: u32, address: u64, length: Bytes) -> Option<Region> {
        let region = self.regions[self.position(key)?];
        let end = u128::from(address) + u128::from(length.0);
        (region.domain == domain && region.base <= address && end <= region.end()).then_some(region)
    }

    fn position(&self, key: u32) -> Option<usize> {
        (self.search(key).ok()).filter(|&at| self.regions[at].key == key)
    }

    /// Where the region with the index of `key` is, or else would go.
    fn search(&self, key: u32) -> Result<usize, usize> {
        let index = |key: u32| key & self.index_mask;
        (self.regions).binary_search_by_key(&index(key), |region| index(region.key))
    }
}
