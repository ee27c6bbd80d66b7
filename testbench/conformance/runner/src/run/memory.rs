//! The host memory that every vector gets, and what was in it at the start.

use fastrand::Rng;

use super::proxy::DeviceProxy;
use crate::format::message::Destination;
use crate::{Fault, Region, Request};

/// The size in bytes of the read-only region.
const SMALL_REGION_BYTES: u32 = 4 << 10;

/// A region, filled with random bytes.
pub(super) struct Buffer {
    pub region: Region,
    pub initial: Vec<u8>,
}

pub(super) struct Memory {
    /// The region that the device's writes are read from.
    pub source: Buffer,
    /// The region that the peer writes to.
    pub target: Buffer,
    pub read_only: Buffer,
}

impl Memory {
    /// Registers and fills the regions. The source and the target have `size` bytes.
    pub async fn set_up(device: &DeviceProxy, size: u32, rng: &mut Rng) -> Result<Self, Fault> {
        let region = |number: u32, length: u32, remote_write: bool| Region {
            address: u64::from(number) << 32,
            length,
            key: number * 0x101,
            remote_write,
        };
        Ok(Self {
            source: Buffer::set_up(device, region(1, size, false), rng).await?,
            target: Buffer::set_up(device, region(2, size, true), rng).await?,
            read_only: Buffer::set_up(device, region(3, SMALL_REGION_BYTES, false), rng).await?,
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

    /// Counts the bytes, in all regions, that differ from their initial values.
    pub async fn changed_bytes(&self, device: &DeviceProxy) -> Result<usize, Fault> {
        let mut changed = 0;
        for Buffer { region, initial } in self.buffers() {
            let now = device.read_memory(region.address, initial.len()).await?;
            changed += now.iter().zip(initial).filter(|(a, b)| a != b).count();
        }
        Ok(changed)
    }

    fn buffers(&self) -> [&Buffer; 3] {
        [&self.source, &self.target, &self.read_only]
    }
}

impl Buffer {
    async fn set_up(device: &DeviceProxy, wanted: Region, rng: &mut Rng) -> Result<Self, Fault> {
        let region = device.register(wanted).await?;
        let mut initial = vec![0; wanted.length as usize];
        rng.fill(&mut initial);
        let (address, bytes) = (region.address, initial.clone());
        device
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
