//! The profile's file: stored forms, defaults, mistakes and schema.

use std::path::{Path, PathBuf};
use std::time::Duration;

use mrc_profile::{Capability, EntropyHalves, Profile, QpSettings};
use mrc_verbs::Dscps;
use mrc_wire::EntropyOrder;

const ONE_TO_SIX: Dscps = Dscps {
    no_trim: 1,
    trimmable: 2,
    trimmable_retx: 3,
    trimmed: 4,
    trimmed_lasthop: 5,
    control: 6,
};

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

fn text(relative: &str) -> String {
    (std::fs::read_to_string(path(relative)).unwrap()).replace('\r', "")
}

fn parse(text: &str) -> Profile {
    Profile::parse("nic.toml", text.as_bytes()).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn a_stored_profile_of_the_checker_keeps_its_meaning() {
    let profile = parse(&text("tests/format-1.toml"));
    assert_eq!(profile.udp_ports, [4971, 7]);
    assert_eq!(profile.entropy, Some(EntropyHalves::PortLow));
    assert_eq!(profile.checker_response_time(), Duration::from_secs(2));
    assert_eq!(profile.dscp, ONE_TO_SIX.map(Some));
    let qp = QpSettings {
        pmtu: Some(4096),
        mpr: Some(8),
        dynamic_mpr: Some(false),
        max_wimm: Some(16),
        timeout: Some(6),
        linear_retries: Some(7),
        exponential_retries: Some(25),
        trim_nack: Some(true),
        service_time: Some(false),
        evs: Some(128),
        entropy: None,
    };
    assert_eq!(profile.qp, qp);
    assert!(profile.waiver_of("SACK-11").is_some() && profile.waiver_of("SACK-1").is_none());
}

#[test]
fn a_stored_profile_of_the_vectors_keeps_its_meaning() {
    let profile = parse(&text("../../dv/core/tests/components/format-1.toml"));
    let expected = Profile {
        response_time: Some(Duration::from_nanos(2500)),
        planes: 2,
        max_evs: 12,
        max_mpr: 2,
        max_wimm: 4,
        send_queue: 128,
        trim_nack: false,
        service_time: true,
        dynamic_mpr: true,
        memory_writes_visible: false,
        udp_ports: vec![4971],
        control_pkey: 0x7FFF,
        entropy: Some(EntropyHalves::PortLow),
        dscp: ONE_TO_SIX.map(Some),
        capabilities: profile.capabilities.clone(),
        waiver: profile.waiver.clone(),
        ..Profile::default()
    };
    assert_eq!(profile, expected);
    assert_eq!((profile.capabilities.len(), profile.waiver.len()), (9, 1));
    assert!(profile.has(Capability::EndpointRequests));
    assert!(profile.has(Capability::EndpointResponses));
}

#[test]
fn an_absent_key_is_unknown_to_the_checker_and_a_default_to_the_vectors() {
    let it = parse("format = 1");
    assert_eq!(it.checker_response_time(), Duration::from_millis(1));
    assert_eq!(it.udp_ports, [4791, 4971]);
    assert_eq!((it.entropy, it.dscp.control), (None, None));
    assert_eq!(it.qp, QpSettings::default());

    assert_eq!(it.vector_response_time(), Duration::from_micros(1));
    assert_eq!((it.udp_port(), it.control_pkey), (4791, 0));
    assert_eq!(it.entropy_order(), EntropyOrder::PortHigh);
    let code_points = it.code_points().entries().map(|(_, dscp)| *dscp);
    assert_eq!(code_points, [24, 26, 34, 47, 51, 48]);
    assert_eq!((it.planes, it.max_evs, it.max_mpr), (1, 64, 4));
    assert_eq!(
        (it.max_wimm, it.send_queue, it.envelopes.len()),
        (32, 64, 4)
    );
    assert!(it.trim_nack && it.memory_writes_visible);
    assert!(!it.service_time && !it.dynamic_mpr && !it.ours);
}

#[test]
fn the_manuals_example_is_a_profile() {
    let manual = text("../../../docs/reference/profile.md");
    let (_, rest) = manual.split_once("```toml\n").unwrap();
    assert_eq!(parse(rest.split_once("```").unwrap().0).waiver.len(), 1);
}

#[test]
fn the_committed_schema_is_current() {
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        mrc_text::write_whole(path("profile.schema.json"), Profile::schema()).unwrap();
    }
    let is_current = text("profile.schema.json") == Profile::schema();
    assert!(is_current, "run this test with UPDATE_SCHEMA=1");
}

#[test]
fn a_bad_profile_is_refused_with_place_and_cause() {
    let profiles = [
        "udp_ports = [1]",
        "format = 2",
        "format = 1\nrespons_time = '1us'",
        "format = 1\nudp_port = 1\nudp_ports = [2]",
        "format = 1\nudp_port = 65536",
        "format = 1\nplanes = 0",
        "format = 1\n[dscp]\ncontrol = 64",
        "format = 1\n[dscp]\ntrimmable_retx = 1\nretransmission = 2",
        "format = 1\n[qp]\npmtu = 1000",
        "format = 1\n[qp]\nmpr = 0",
        "format = 1\n[qp]\nmpr = ''",
        "format = 1\n[dscp]\ncontrol = 'EF'",
    ];
    let refusal = |text: &str| Profile::parse("nic.toml", text.as_bytes()).unwrap_err();
    insta::assert_snapshot!(profiles.map(|text| refusal(text).to_string()).join("\n"));
    assert!(
        refusal("format = 1\nours = true")
            .to_string()
            .contains("unknown key")
    );
}
