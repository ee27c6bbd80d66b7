//! The state machines against the specification's rules, and against naive versions of themselves.

mod paths;
mod requester;
mod responder;
mod samples;

use mrc_protocol::regions::{Region, Regions};

const KEY: u32 = 5;

/// One region, of the first 4 GiB.
fn regions() -> Regions {
    let mut regions = Regions::new(4);
    regions.set(Region {
        key: KEY,
        base: 0,
        length: 1 << 32,
        remote_write: true,
    });
    regions
}

#[test]
fn a_region_holds_its_own_bytes_for_its_whole_key() {
    let mut regions = regions();
    regions.set(Region {
        key: 2,
        base: u64::MAX - 7,
        length: 8,
        remote_write: false,
    });
    let holds = |key, address, length| {
        regions
            .holding(key, address, mrc_protocol::Bytes(length))
            .is_some()
    };
    assert!(holds(2, u64::MAX - 7, 8));
    assert!(!holds(2, u64::MAX - 8, 1));
    assert!(!holds(2, u64::MAX, 2));
    assert!(!holds(2 + 4, u64::MAX, 1));
}
