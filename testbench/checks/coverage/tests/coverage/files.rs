//! Files of coverage, and the generated covergroups.

use std::path::Path;
use std::{env, fs};

use mrc_coverage::{Coverage, ProtocolSampler, covergroups};

fn stored(counts: &str, waived: &str) -> Coverage {
    let text = format!(r#"{{"coverage":{{"counts":{{{counts}}},"waived":{{{waived}}}}}}}"#);
    Coverage::from_json(text.as_bytes()).unwrap()
}

#[test]
fn the_covergroups_are_those_of_the_plan() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../dv/sv/mrc_coverage_pkg.sv");
    if env::var_os("UPDATE_SCHEMA").is_some() {
        fs::write(&path, covergroups()).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap() == covergroups();
    assert!(is_current, "run this test with UPDATE_SCHEMA=1");
}

#[test]
fn a_merge_keeps_every_bin_and_only_the_waivers_that_nobody_disputes() {
    let first = stored(r#""a.x":1,"a.y":0,"a.z":0"#, r#""a.y":"no","a.z":"no""#);
    let second = stored(r#""a.x":2,"a.y":0,"wrap.msn":5"#, "");
    let merged = first.joined(second);
    let bins = [("a.x", 3), ("a.y", 0), ("wrap.msn", 5)];
    assert_eq!(Vec::from_iter(merged.bins()), bins);
    assert_eq!(Vec::from_iter(merged.waived()), [("a.z", "no")]);
    let features = merged.features();
    let scores = Vec::from_iter(features.iter().map(|it| (it.name, it.score().percent())));
    let wanted = [("windows and wraps", "100.0%"), ("other", "50.0%")];
    assert_eq!(scores, wanted.map(|(name, share)| (name, share.to_owned())));
}

#[test]
fn a_file_opens_however_a_shell_saved_it() {
    let coverage = ProtocolSampler::default().coverage();
    let text = format!("\u{FEFF}{}", coverage.to_json().replace('\n', "\r\n"));
    let utf16 = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [text.as_bytes(), &utf16] {
        assert_eq!(Coverage::from_json(bytes).as_ref(), Ok(&coverage));
    }
    for (text, cause) in [
        ("", "empty or cut short"),
        (r#"{"format":2}"#, "has format 2"),
        (r#"{"format":1}"#, "--coverage"),
        (r#"{"coverage":{"counts":{"a":-1}}}"#, "not a file of"),
    ] {
        let error = Coverage::from_json(text.as_bytes()).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
