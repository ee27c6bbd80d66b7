//! The host memory that every vector gets, and what was in it at the start.

use fastrand::Rng;

use super::bench::Bench;
use crate::format::message::Destination;
use crate::{Fault, Region, Request};

const LARGE: u32 = 256 << 10;
const SMALL: u32 = 4 << 10;

/// A region, filled with random bytes.
pub(super) struct Buffer {
    pub region: Region,
    pub initial: Vec<u8>,
}

pub(super) struct Memory {
    /// What the device's writes are read from.
    pub source: Buffer,
    /// What the peer writes to.
    pub target: Buffer,
    pub read_only: Buffer,
}

impl Memory {
    pub async fn set_up(bench: &Bench, rng: &mut Rng) -> Result<Self, Fault> {
        let region = |number: u32, length: u32, remote_write: bool| Region {
            address: u64::from(number) << 32,
            length,
            key: number * 0x101,
            remote_write,
        };
        Ok(Self {
            source: Buffer::set_up(bench, region(1, LARGE, false), rng).await?,
            target: Buffer::set_up(bench, region(2, LARGE, true), rng).await?,
            read_only: Buffer::set_up(bench, region(3, SMALL, false), rng).await?,
        })
    }

    pub fn buffer(&self, destination: Destination) -> &Buffer {
        match destination {
            Destination::Target => &self.target,
            Destination::ReadOnly => &self.read_only,
        }
    }

    /// A key that no region has, and that differs from the target's in its top byte alone.
    pub fn unknown_key(&self) -> u32 {
        let mut key = self.target.region.key;
        while self.buffers().iter().any(|buffer| buffer.region.key == key) {
            key = key.wrapping_add(1 << 24);
        }
        key
    }

    /// The bytes, in all regions, that are no longer as they were.
    pub async fn changed_bytes(&self, bench: &Bench) -> Result<usize, Fault> {
        let mut changed = 0;
        for Buffer { region, initial } in self.buffers() {
            let now = bench.read_memory(region.address, initial.len()).await?;
            changed += now.iter().zip(initial).filter(|(a, b)| a != b).count();
        }
        Ok(changed)
    }

    fn buffers(&self) -> [&Buffer; 3] {
        [&self.source, &self.target, &self.read_only]
    }
}

impl Buffer {
    async fn set_up(bench: &Bench, wanted: Region, rng: &mut Rng) -> Result<Self, Fault> {
        let region = bench.register(wanted).await?;
        let mut initial = vec![0; wanted.length as usize];
        rng.fill(&mut initial);
        let (address, bytes) = (region.address, initial.clone());
        bench
            .perform(Request::FillMemory { address, bytes })
            .await?;
        Ok(Self { region, initial })
    }

    /// A payload for this place, in which no byte is the one that it replaces.
    pub fn payload(&self, offset: usize, length: usize, mut rng: Rng) -> Vec<u8> {
        let old = |at: usize| self.initial.get(at).copied().unwrap_or(0);
        (offset..offset + length)
            .map(|at| old(at) ^ rng.u8(1..))
            .collect()
    }
}
