//! A device that records its set-up and never runs, from which a vector's outline is taken.

use std::net::Ipv6Addr;
use std::ops::Range;
use std::time::Duration;

use mrc_vectors::{
    Connection, Device, Envelope, Fault, Observation, Path, Profile, QpSetup, Region, Work,
};

pub(super) struct NullDevice {
    profile: Profile,
    pub regions: Vec<Region>,
    /// What memory was filled with, by address.
    fills: Vec<(u64, Vec<u8>)>,
}

impl NullDevice {
    pub fn new(profile: &Profile) -> Self {
        Self {
            profile: profile.clone(),
            regions: Vec::new(),
            fills: Vec::new(),
        }
    }

    /// The first contents of memory, where `wanted` covers it, as runs with their addresses.
    pub fn contents(&self, mut wanted: Vec<Range<u64>>) -> Vec<(u64, Vec<u8>)> {
        wanted.sort_by_key(|range| range.start);
        wanted.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        let mut runs = Vec::new();
        for (base, bytes) in &self.fills {
            for range in &wanted {
                let clip = |at: u64| at.saturating_sub(*base).min(bytes.len() as u64) as usize;
                let (start, end) = (clip(range.start), clip(range.end));
                if start < end {
                    runs.push((base + start as u64, bytes[start..end].to_vec()));
                }
            }
        }
        runs
    }
}

/// An EV that differs from every other in each of its values.
fn path(index: u16, envelope: Envelope, planes: u8) -> Path {
    let container = |a: u16, b| Ipv6Addr::new(0xFCBB, 0xBB00, a | index, b, 0, 0, 0, 0);
    let has_srh = envelope == Envelope::Srv6Srh;
    Path {
        plane: (index % u16::from(planes.max(1))) as u8,
        udp_sport: 0xC000 | index,
        flow_label: index.wrapping_mul(3).wrapping_add(0x5000),
        outer_dst: envelope.is_srv6().then(|| container(0x1000, 0xE002)),
        segment: has_srh.then(|| container(0x3000, 0xE003)),
    }
}

fn not_running<T>() -> Result<T, Fault> {
    Err(Fault("an export runs no device".into()))
}

impl Device for NullDevice {
    fn profile(&self) -> Profile {
        self.profile.clone()
    }

    fn now(&self) -> Duration {
        Duration::ZERO
    }

    fn set_up(&mut self, qp: &QpSetup) -> Result<Connection, Fault> {
        let path = |index| path(index, qp.envelope, self.profile.planes);
        Ok(Connection {
            qpn: qp.local.qpn,
            paths: (0..qp.ev_count).map(path).collect(),
        })
    }

    fn register(&mut self, region: &Region) -> Result<Region, Fault> {
        self.regions.push(*region);
        Ok(*region)
    }

    fn fill_memory(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        self.fills.push((address, bytes.to_vec()));
        Ok(())
    }

    fn read_memory(&mut self, _: u64, _: usize) -> Result<Vec<u8>, Fault> {
        not_running()
    }

    fn post(&mut self, _: &Work) -> Result<(), Fault> {
        not_running()
    }

    fn inject(&mut self, _: u8, _: &[u8]) -> Result<(), Fault> {
        not_running()
    }

    fn advance(&mut self, _: Duration) -> Result<Option<Observation>, Fault> {
        not_running()
    }
}
