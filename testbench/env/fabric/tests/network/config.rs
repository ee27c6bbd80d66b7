//! The `[network]` table, and the manual's account of it.

use mrc_fabric::{Counters, Network};

use crate::rig::load;

const MANUAL: &str = include_str!("../../../../../docs/reference/network.md");

#[test]
fn bad_values_are_refused_with_key_and_cause() {
    for (body, expected) in [
        ("planes = 0", "`network.planes` is 0; use 1 to 16"),
        ("paths = 65", "`network.paths` is 65; use 1 to 64"),
        ("rate = 0", "`network.rate` is 0bps; use 1Mbps to 10Tbps"),
        ("base_rtt = '2s'", "`network.base_rtt` is 2s; use 0ps to 1s"),
        ("stub = 19", "`network.stub` is 19B; use 20B to 256B"),
        ("mac_frames = 0", "`network.mac_frames` is 0"),
        (
            "paths = 1\nskew = '1us'",
            "`network.skew` needs at least 2 paths",
        ),
        (
            "dscp.control = 64",
            "`network.dscp.control` is 64; use 0 to 63",
        ),
        (
            "dscp.trimmed = 26",
            "`network.dscp.trimmed` is 26, and so is `dscp.trimmable`",
        ),
        (
            "path = [{}, { from = 2 }]",
            "`network.path.1.from` is 2; use 0 to 1",
        ),
        (
            "path = [{ planes = [0, 8] }]",
            "`network.path.0.planes.1` is 8; use 0 to 7",
        ),
        ("path = [{ paths = [] }]", "`network.path.0.paths` is empty"),
        (
            "path = [{ paths = [3, 3] }]",
            "`network.path.0.paths.1` repeats 3",
        ),
        ("path = [{ rate = 0 }]", "`network.path.0.rate` is 0bps"),
        (
            "path = [{ at = '2us', until = '2us' }]",
            "is 2us, not after `at` (2us)",
        ),
        (
            "path = [{ ecn_max = '1KiB' }]",
            "start at 20KiB, above its end at 1KiB",
        ),
        (
            "path = [{ ecn_min = '50KiB' }, { at = '1us', queue = '10KiB' }]",
            "`network.path.0.ecn_min` makes",
        ),
        ("path = [{ loss = '101%' }]", "a probability from 0 to 1"),
        ("path = [{ jiter = '1us' }]", "`jitter`"),
        (
            "last_hop = [{ jitter = '1us' }]",
            "is only for `[[network.path]]`",
        ),
        ("last_hop = [{ rate = '200Gbps' }]", "use 1Mbps to 100Gbps"),
        (
            "last_hop = [{ ecn_min = 0 }]",
            "marks only with `ecn = true`",
        ),
        (
            "port_down = [{ nic = 2, plane = 0 }]",
            "`network.port_down.0.nic` is 2",
        ),
        (
            "port_down = [{ nic = 0, plane = 8 }]",
            "`network.port_down.0.plane` is 8",
        ),
        (
            "port_down = [{ nic = 0, plane = 0, until = 0 }]",
            "not after `at`",
        ),
        (
            &format!("path = [{}]", "{},".repeat(257)),
            "has 257 entries; the limit is 256",
        ),
    ] {
        let message = load(body).expect_err(body).to_string();
        assert!(message.contains(expected), "{body}: {message}");
    }
}

#[test]
fn error_points_at_its_line() {
    let error =
        load("[[network.path]]\nloss = 0.1\n[[network.path]]\npaths = [1, 16]").unwrap_err();
    assert_eq!(error.place.unwrap().to_string(), "scenario.toml:6:13");
}

#[test]
fn examples_in_the_manual_load() {
    let examples: Vec<_> = MANUAL.split("```toml\n").skip(1).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let body = example.split("```").next().unwrap();
        let network = load(body.trim_start_matches("[network]")).unwrap();
        assert_ne!(network, Network::default());
    }
}

#[test]
fn manual_names_every_key_and_counter() {
    let schema = schemars::schema_for!(Network).to_value();
    let tables = schema["$defs"]
        .as_object()
        .unwrap()
        .values()
        .chain([&schema]);
    let keys = tables
        .filter_map(|table| table["properties"].as_object())
        .flat_map(|keys| keys.keys());
    let counters = Counters::default().named().map(|(name, _)| name.to_owned());
    let names: Vec<_> = keys.cloned().chain(counters).collect();
    assert!(names.iter().any(|name| name == "jitter"));
    for name in names {
        assert!(MANUAL.contains(&format!("`{name}`")), "{name}");
    }
}
