//! The profile format, and the list of rules in other places.

use mrc_checker::{Profile, Rule};

fn in_repository(path: &str) -> String {
    format!("{}/../../../{path}", env!("CARGO_MANIFEST_DIR"))
}

fn text(path: &str) -> String {
    std::fs::read_to_string(in_repository(path))
        .unwrap()
        .replace('\r', "")
}

#[test]
fn levels_and_sections_are_those_of_the_requirement_list() {
    let list = text("vectors/requirements.toml");
    for rule in Rule::ALL {
        let (level, section) = (
            serde_json::to_string(&rule.level()).unwrap(),
            rule.section(),
        );
        let entry = format!("id = \"{rule}\"\nlevel = {level}\nsection = \"{section}\"\n");
        assert!(list.contains(&entry), "the list lacks:\n{entry}");
    }
}

#[test]
fn the_committed_schema_is_current() {
    let path = "testbench/checks/rules/profile.schema.json";
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        mrc_text::write_whole(in_repository(path), Profile::schema()).unwrap();
    }
    assert!(
        text(path) == Profile::schema(),
        "run this test with UPDATE_SCHEMA=1"
    );
}

#[test]
fn the_manual_names_each_rule_and_its_example_is_a_profile() {
    let manual = text("docs/reference/captures.md");
    let words: Vec<_> = manual.split([' ', ',', '\n']).collect();
    for rule in Rule::ALL {
        assert!(words.contains(&rule.id()), "the manual lacks {rule}");
    }
    let example = manual
        .split("```toml\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    assert_eq!(
        Profile::parse("captures.md", example.as_bytes())
            .unwrap()
            .waiver
            .len(),
        1
    );
}

#[test]
fn a_bad_profile_is_refused_with_place_and_cause() {
    let profiles = [
        "udp_ports = [1]",
        "format = 2",
        "format = 1\nrespons_time = '1us'",
        "format = 1\n[dscp]\ncontrol = 64",
        "format = 1\n[qp]\npmtu = 1000",
        "format = 1\n[qp]\nmpr = 0",
        "format = 1\n[[waiver]]\nrule = 'SACK-99'\nreason = ''",
    ];
    let errors = profiles.map(|text| {
        Profile::parse("nic.toml", text.as_bytes())
            .unwrap_err()
            .to_string()
    });
    insta::assert_snapshot!(errors.join("\n"));
}
