//! The coverage component, beside the requester of one write.

use mrc_dv_core::{Component, Error, Record};

use crate::link::{at_the_requester, write};
use crate::{open, passed, pull_all, report_text};

fn sampled(settings: Record) -> Component {
    let mut coverage = open(settings);
    assert!(!passed(&coverage));
    coverage.push(&write()).unwrap();
    at_the_requester().for_each(|record| coverage.push(&record).unwrap());
    coverage
}

#[test]
fn a_write_hits_its_bins_and_each_hit_is_pulled_once() {
    let mut coverage = sampled(record!("coverage"));
    assert!(passed(&coverage), "{}", report_text(&coverage));
    let hits = pull_all(&mut coverage);
    let bins = Vec::from_iter(hits.iter().map(|it| it.text("bin").unwrap()));
    for bin in ["tx_envelope.first.ipv6", "completion.success.write"] {
        assert!(bins.contains(&bin), "{bins:?}");
    }
    let report = coverage.report().unwrap();
    assert_eq!(report.number("hit"), Ok(hits.len() as u128));
    assert_eq!(coverage.pull(), Ok(None));
}

#[test]
fn a_goal_counts_only_the_bins_that_are_not_waived() {
    let mut coverage = sampled(record!("coverage", goal = 100_u8));
    assert!(!passed(&coverage));
    let waive = |bins: &str| record!("waive", bins = bins, reason = "not built yet");
    let refusal = coverage.push(&waive("tx_envelope.ipv4"));
    assert!(matches!(refusal, Err(Error::Usage(it)) if it.contains("names no bin")));
    coverage.push(&waive("*")).unwrap();
    assert!(passed(&coverage));
}

#[test]
fn a_saved_file_has_the_counts_and_what_the_profile_waives() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name).display().to_string();
    std::fs::write(path("nic.toml"), "format = 1\nenvelopes = ['ipv6']").unwrap();
    let mut coverage = sampled(record!("coverage", profile = path("nic.toml")));
    (coverage.push(&record!("save", path = path("run.json")))).unwrap();
    let saved = std::fs::read_to_string(path("run.json")).unwrap();
    assert_eq!(coverage.report().unwrap().text("json"), Ok(&*saved));
    assert!(saved.contains(r#""pad.srv6_srh.0":"the profile has no srv6-srh""#));
    assert!(saved.contains(r#""tx_envelope.first.ipv6":1"#));
}
