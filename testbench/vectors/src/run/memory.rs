//! The host memory that every vector gets, and what was in it at the start.

use fastrand::Rng;

use crate::format::message::Destination;
use crate::{Device, Fault, Region};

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
    pub fn set_up(device: &mut dyn Device, rng: &mut Rng) -> Result<Self, Fault> {
        let mut buffer = |number: u32, length: u32, remote_write: bool| {
            let region = device.register(&Region {
                address: u64::from(number) << 32,
                length,
                key: number * 0x101,
                remote_write,
            })?;
            let mut initial = vec![0; length as usize];
            rng.fill(&mut initial);
            device.fill_memory(region.address, &initial)?;
            Ok(Buffer { region, initial })
        };
        Ok(Self {
            source: buffer(1, LARGE, false)?,
            target: buffer(2, LARGE, true)?,
            read_only: buffer(3, SMALL, false)?,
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
    pub fn changed_bytes(&self, device: &mut dyn Device) -> Result<usize, Fault> {
        let changed = |buffer: &Buffer| {
            let now = device.read_memory(buffer.region.address, buffer.initial.len())?;
            let same = now.iter().zip(&buffer.initial).filter(|(a, b)| a == b);
            Ok(buffer.initial.len() - same.count())
        };
        self.buffers().into_iter().map(changed).sum()
    }

    fn buffers(&self) -> [&Buffer; 3] {
        [&self.source, &self.target, &self.read_only]
    }
}

impl Buffer {
    /// A payload for this place, in which no byte is the one that it replaces.
    pub fn payload(&self, offset: usize, length: usize, mut rng: Rng) -> Vec<u8> {
        let old = |at: usize| self.initial.get(at).copied().unwrap_or(0);
        (offset..offset + length)
            .map(|at| old(at) ^ rng.u8(1..))
            .collect()
    }
}
