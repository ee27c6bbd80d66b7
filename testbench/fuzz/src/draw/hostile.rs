//! Strategies for the `[[hostile]]` tables.

use mrc_model::Config;
use proptest::prelude::*;

use super::values::*;

/// The tables of `min` to 2 hostile peers, each on a NIC of its own.
pub fn peers(config: &Config, min: usize) -> Draw {
    let peer = |nic: i64| {
        let qps = weighted([(6, number(1..=4)), (1, number(5..=12))]);
        table([
            (100, "nic", one_of([nic])),
            (100, "qps", qps),
            (100, "phase", list(phase(config), 3 * min..=5 * min)),
        ])
    };
    let both = vec![peer(0), peer(1)].prop_shuffle();
    let some = (both, min..=2).prop_map(|(peers, count)| peers[..count].to_vec().into());
    some.boxed()
}

/// Deep states need calm, and full queues need floods, so most chances are absent at any time.
fn phase(config: &Config) -> Draw {
    table([
        (100, "lasts", cycles(config, 300..=2000)),
        (75, "writes", percent(&[1.0, 5.0, 100.0])),
        (60, "strays", percent(&[1.0, 1.0, 50.0])),
        (30, "stale", percent(&[0.5, 5.0])),
        (50, "forgeries", percent(&[1.0, 10.0])),
        (75, "posts", percent(&[1.0, 3.0, 30.0])),
        (65, "commands", percent(&[0.2, 2.0])),
        (20, "profiles", percent(&[0.2, 2.0])),
        (20, "flaps", percent(&[1.0])),
        (45, "malformed", percent(&[2.0, 40.0])),
        (45, "lies", percent(&[2.0, 40.0])),
        (30, "bad_posts", percent(&[0.5, 10.0])),
        (45, "loss", percent(&[10.0, 100.0])),
        (45, "nacks", percent(&[5.0, 90.0])),
        (50, "marks", percent(&[30.0, 100.0])),
        (75, "delay", cycles(config, 20..=800)),
        (8, "holds_credits", one_of([true])),
    ])
}
