//! One NIC with a peer and a driver that keep the rules of its ports, and no others.
//!
//! It runs in lockstep, or on the model alone without the feature `rtl`.

mod driver;
mod frames;
mod peer;
mod rig;

use std::collections::BTreeSet;

use mrc_bench::Preset;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

proptest! {
    // PROPTEST_CASES runs more.
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::with_cases(16)
    })]

    #[test]
    fn no_input_makes_the_nic_diverge(config in select(&Preset::ALL[..]), seed: u64) {
        let counters = rig::run(config, seed).map_err(TestCaseError::fail)?;
        prop_assert!(counters.iter().any(|&(name, count)| name == "RX_REQUEST" && count > 0));
    }
}

#[test]
fn an_ev_probe_ends_among_endless_announcements() {
    rig::run(Preset::ASIC800, 7059070519796613584).unwrap_or_else(|report| panic!("{report}"));
}

#[test]
fn every_counter_is_seen_to_rise() {
    let mut unseen: BTreeSet<&str> = mrc_host::counter_registers().map(|it| it.name).collect();
    for (seed, config) in (0..100).zip(Preset::ALL.into_iter().cycle()) {
        let counters = rig::run(config, seed).unwrap_or_else(|report| panic!("{report}"));
        for (name, _) in counters.into_iter().filter(|&(_, count)| count > 0) {
            unseen.remove(name);
        }
        if unseen.is_empty() {
            return;
        }
    }
    panic!("these stayed at 0: {unseen:?}");
}
