//! The state machines against the specification's rules, and against naive versions of themselves.

mod paths;
mod rack;
mod requester;
mod responder;
mod rig;
mod samples;

use mrc_protocol::regions::{Domain, KeyCollision, Region, Regions};

const KEY: u32 = 5;

/// One region, of the first 4 GiB.
fn regions() -> Regions {
    let mut regions = Regions::new(4);
    regions
        .set(Region {
            key: KEY,
            base: 0,
            length: 1 << 32,
            remote_write: true,
            domain: Domain(0),
        })
        .unwrap();
    regions
}

#[test]
fn a_region_holds_its_own_bytes_for_its_whole_key() {
    let mut regions = regions();
    regions
        .set(Region {
            key: 2,
            base: u64::MAX - 7,
            length: 8,
            remote_write: false,
            domain: Domain(7),
        })
        .unwrap();
    let holds = |key, address, length| {
        regions
            .holding(Domain(7), key, address, mrc_protocol::Bytes(length))
            .is_some()
    };
    assert!(holds(2, u64::MAX - 7, 8));
    assert!(!holds(2, u64::MAX - 8, 1));
    assert!(!holds(2, u64::MAX, 2));
    assert!(!holds(2 + 4, u64::MAX, 1));
    assert!(!holds(KEY, 0, 1), "it is in another domain");
}

#[test]
fn a_key_leaves_alone_the_region_of_another_with_its_index() {
    let mut regions = regions();
    let held = regions
        .holding(Domain(0), KEY, 0, mrc_protocol::Bytes(1))
        .unwrap();
    let rival = Region {
        key: KEY + 4,
        ..held
    };
    assert_eq!(regions.set(rival), Err(KeyCollision));
    assert_eq!(regions.clear(rival.key), None);
    assert_eq!(regions.set(held), Ok(Some(held)));
    assert_eq!(regions.clear(KEY), Some(held));
    assert_eq!(regions.set(rival), Ok(None));
}
