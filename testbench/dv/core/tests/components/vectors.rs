//! The vectors, pulled step by step.

use mrc_dv_core::{Component, Error, Record, frame};

use crate::bench::{Bench, PROFILE};
use crate::{open, passed, report_text};

/// Opens the `vectors` component. `profile` is the text of its profile file.
pub fn try_vectors(select: &str, profile: &str) -> Result<Component, Error> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("nic.toml").display().to_string();
    std::fs::write(&file, profile).unwrap();
    let opened = Component::open(&record!("vectors", select = select, profile = &*file));
    opened.map_err(|error| Error::Usage(error.to_string().replace(&file, "nic.toml")))
}

fn run(select: &str, profile: &str, bug: fn(Vec<u8>) -> Vec<u8>) -> (Vec<Record>, Component) {
    let mut bench = Bench::new(try_vectors(select, profile).unwrap(), bug);
    (bench.run(), bench.vectors)
}

fn with_field(bytes: &[u8], name: &str, value: u8) -> Vec<u8> {
    frame::build(&frame::decode(bytes).unwrap().with(name, value)).unwrap()
}

fn forget_rtx(bytes: Vec<u8>) -> Vec<u8> {
    with_field(&bytes, "bth.rtx", 0)
}

#[test]
fn the_model_passes_all_that_its_profile_allows_and_the_rest_are_reported() {
    let (outcomes, vectors) = run("", PROFILE, |frame| frame);
    let (report, text) = (vectors.report().unwrap(), report_text(&vectors));
    let count = |name| report.number(name).unwrap() as usize;
    assert!(passed(&vectors), "{text}");
    assert!(count("pass") > 240 && count("warn") == 0, "{text}");
    assert_eq!(
        text.matches(": skipped\n  it needs ").count(),
        count("skipped")
    );
    assert!(text.contains("it needs a way to deny an EV"));
    let json: serde_json::Value = serde_json::from_str(report.text("json").unwrap()).unwrap();
    assert_eq!(json["runs"].as_array().unwrap().len(), outcomes.len());
}

#[test]
fn a_bench_that_can_set_up_two_qps_is_given_both() {
    let (outcomes, vectors) = run("qps", &format!("{PROFILE}max_qps = 2"), |frame| frame);
    let passes = outcomes
        .iter()
        .filter(|it| it.text("verdict") == Ok("pass"));
    assert!(
        passes.count() == outcomes.len() && passed(&vectors),
        "{}",
        report_text(&vectors)
    );
}

#[test]
fn swapped_halves_of_an_entropy_name_the_key_of_the_profile() {
    let swap = |bytes: Vec<u8>| {
        let sent = frame::decode(&bytes).unwrap();
        match sent.number("seth.entropy") {
            Ok(word) => {
                let swapped = (word as u32).rotate_left(16);
                frame::build(&sent.with("seth.entropy", swapped)).unwrap()
            }
            Err(_) => bytes,
        }
    };
    let text = report_text(&run("sack/reflects-the-request", PROFILE, swap).1);
    assert!(
        text.contains("right if the profile had `entropy = "),
        "{text}"
    );
}

#[test]
fn a_bug_fails_the_run_and_names_its_rule() {
    let (outcomes, vectors) = run("trim", PROFILE, forget_rtx);
    let failed = |it: &&Record| it.text("verdict") == Ok("fail");
    let mut rules = outcomes.iter().filter(failed).map(|it| it.text("rule"));
    assert!(rules.any(|rule| rule == Ok("REQ-14")));
    assert!(!passed(&vectors));
}

#[test]
fn the_rule_checker_finds_what_a_vector_does_not_look_at() {
    let name = "placement/empty-write";
    let (outcomes, _) = run(name, PROFILE, |frame| with_field(&frame, "ipv6.dscp", 1));
    assert_eq!(outcomes[0].text("rule"), Ok("REQ-17"));
    assert!(outcomes[0].text("text").unwrap().contains("rule checker: "));
}

#[test]
fn a_waived_rule_leaves_its_vector_inconclusive_and_waives_no_other() {
    let verdict = |rule| {
        let profile = format!("{PROFILE}[[waiver]]\nrule = '{rule}'\nreason = 'Erratum 3'");
        let corrupt = |frame: Vec<u8>| with_field(&frame, "ipv6.dscp", 1);
        let (mut outcomes, _) = run("placement/empty-write", &profile, corrupt);
        outcomes.remove(0).text("text").unwrap().to_owned()
    };
    assert!(verdict("req-17").contains(": inconclusive\n"));
    assert!(verdict("req-17").contains("REQ-17 is waived: Erratum 3\n"));
    assert!(verdict("REQ-14").contains(": fail\n"));
}

#[test]
fn a_run_that_is_cut_short_or_only_skips_has_not_passed() {
    let unplayed = open(record!("vectors", select = "placement/empty-write"));
    assert!(!passed(&unplayed) && report_text(&unplayed).ends_with("1 not run"));
    let (outcomes, skipping) = run(
        "placement/empty-write",
        "format = 1\nenvelopes = []",
        |it| it,
    );
    assert_eq!(outcomes[0].text("verdict"), Ok("skipped"));
    assert!(!passed(&skipping));
}

#[test]
fn the_report_says_when_a_folder_hid_a_built_in_area() {
    let folder = tempfile::tempdir().unwrap();
    let suite = mrc_vectors::Suite::select(&["placement/empty-write"]);
    // No other test selects `window`, so the change of directory cannot reach them.
    std::fs::create_dir(folder.path().join("window")).unwrap();
    let file = folder.path().join("window/mine.toml");
    std::fs::write(file, suite.vectors[0].bytes()).unwrap();
    std::env::set_current_dir(&folder).unwrap();
    let texts = ["window", "built-in:window"]
        .map(|select| report_text(&open(record!("vectors", select = select))));
    std::env::set_current_dir(env!("CARGO_MANIFEST_DIR")).unwrap();
    assert!(
        texts[0].starts_with("note: ") && texts[0].contains("built-in:window"),
        "{}",
        texts[0]
    );
    assert!(!texts[1].contains("note: "), "{}", texts[1]);
}

#[test]
fn a_fault_fails_its_vector_unless_the_design_was_in_reset() {
    let mut vectors = open(record!("vectors", select = "placement/empty-write"));
    for (step, message) in [("reset", "left over"), ("set_up", "no answer")] {
        assert_eq!(vectors.pull().unwrap().unwrap().kind(), step);
        (vectors.push(&record!("fault", time_ns = 5_u8, message = message))).unwrap();
        vectors.push(&record!("done", time_ns = 5_u8)).unwrap();
    }
    let outcome = vectors.pull().unwrap().unwrap();
    assert_eq!(outcome.text("verdict"), Ok("fail"));
    assert!(outcome.text("text").unwrap().ends_with("set-up: no answer"));
}

#[test]
fn a_profile_of_format_1_keeps_its_meaning() {
    let profile = include_str!("format-1.toml");
    let mut vectors = try_vectors("placement/empty-write", profile).unwrap();
    vectors.pull().unwrap();
    vectors.push(&record!("done", time_ns = 0_u8)).unwrap();
    let set_up = vectors.pull().unwrap().unwrap();
    assert_eq!(set_up.number("ev_count"), Ok(12));
    assert_eq!(set_up.number("max_wimm"), Ok(4));
}
