//! The list of rules in other places.

use mrc_checker::Rule;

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
fn the_manual_names_each_rule() {
    let manual = text("docs/reference/captures.md");
    let words: Vec<_> = manual.split([' ', ',', '\n']).collect();
    for rule in Rule::ALL {
        assert!(words.contains(&rule.id()), "the manual lacks {rule}");
    }
}
