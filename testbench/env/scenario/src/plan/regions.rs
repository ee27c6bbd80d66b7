//! Where a scenario keeps its payloads, and the regions and protection domains that cover them.
//!
//! A NIC numbers its flows' domains from 0. Index 0 of its region table has the source of domain 0,
//! and the destinations follow. From the top down come a hostile peer's region, [`FOREIGN`], and
//! the sources of the other domains.

use mrc_host::Region;
use mrc_model::Config;

/// All payload is read from here. Peers may not write to it.
pub(crate) const SOURCE: Region = Region {
    key: 0x5eed_0000,
    base: 0x5a00_0000_0000_0000,
    length: 1 << 44,
    remote_write: false,
    domain: 0,
};

/// The region that the `foreign-*` faults aim at. It allows the access, but no QP is in its domain.
pub(crate) const FOREIGN: Region = Region {
    key: 0xf0e1_fffe,
    base: 0x3c00_0000_0000_0000,
    length: SOURCE.length,
    remote_write: true,
    domain: 0x2000,
};

const FIRST_DESTINATION_KEY: u32 = 0xd157_0001;
/// The indices of a hostile peer's region and of [`FOREIGN`].
const RESERVED_INDICES: usize = 2;
/// The most destinations that fit in `REGION_LENGTH`.
pub(crate) const MAX_QPS_PER_REGION: usize = 15;

/// The memory of [`SOURCE`], for the QPs of `domain`.
pub(crate) fn source(domain: u16) -> Region {
    let index = match domain {
        0 => 0,
        _ => FOREIGN.key as u16 - domain,
    };
    Region {
        key: SOURCE.key + u32::from(index),
        domain,
        ..SOURCE
    }
}

/// Where the peer of the QP in this slot writes.
pub(crate) fn destination(slot: usize) -> u64 {
    0xa500_0000_0000_0000 + slot as u64 * SOURCE.length
}

/// How many neighbouring QPs share a region, so that there are enough.
pub(crate) fn qps_per_region(config: &Config) -> usize {
    config.qps.div_ceil(config.regions - 1)
}

/// The region that holds a slot's [`destination`].
pub(crate) fn region_of(slot: usize, domain: u16, config: &Config) -> Region {
    let qps_per_region = qps_per_region(config);
    let index = slot / qps_per_region;
    Region {
        key: FIRST_DESTINATION_KEY + index as u32,
        base: destination(index * qps_per_region),
        length: SOURCE.length * qps_per_region as u64,
        remote_write: true,
        domain,
    }
}

/// The slot whose [`destination`] would hold this address.
pub(crate) fn slot_at(address: u64) -> Option<usize> {
    let offset = address.checked_sub(destination(0))?;
    Some((offset / SOURCE.length) as usize)
}

/// Whether a NIC whose flows have this many `qps` has regions for `domains` and for [`FOREIGN`].
pub(crate) fn has_room(qps: usize, domains: usize, config: &Config) -> bool {
    let qps_per_region = qps_per_region(config);
    (domains <= 1 || qps_per_region == 1)
        && qps.div_ceil(qps_per_region) + domains + RESERVED_INDICES <= config.regions
}

/// Whether a region of the flows could have this key.
pub(crate) fn is_flow_key(key: u32) -> bool {
    let firsts = [SOURCE.key, FOREIGN.key, FIRST_DESTINATION_KEY];
    firsts.iter().any(|first| first >> 16 == key >> 16)
}
