//! `mrc vectors run --junit`: the report that CI systems read.

use mrc_text::Error;
use mrc_vectors::{Outcome, Verdict};

use super::run::Summary;

/// A test case for each vector, with its area as the class, and one for each broken file. It has
/// no times, so the same run gives the same bytes.
pub fn report(summary: &Summary, broken: &[Error]) -> String {
    let replay = |outcome: &Outcome| {
        let failure = summary.failures.iter().find(|it| it.name == outcome.name);
        failure.map(|it| format!("replay: {}", it.replay))
    };
    let ran = summary.outcomes.iter().map(|outcome| {
        let lines: Vec<String> = outcome
            .messages()
            .into_iter()
            .chain(replay(outcome))
            .collect();
        let detail = match outcome.verdict {
            Verdict::Fail => element("failure", &lines.join("\n")),
            Verdict::Skipped | Verdict::Inconclusive => element(
                "skipped",
                &format!("{}: {}", outcome.verdict, lines.join("\n")),
            ),
            _ if lines.is_empty() => String::new(),
            _ => format!("<system-out>{}</system-out>", escaped(&lines.join("\n"))),
        };
        let (area, name) = (outcome.name.split_once('/')).unwrap_or(("vectors", &outcome.name));
        test_case(area, name, &detail)
    });
    let unread = broken.iter().zip(1..).map(|(error, number)| {
        let detail = element("error", &error.to_string());
        test_case("unreadable", &format!("file {number}"), &detail)
    });
    let cases: Vec<String> = ran.chain(unread).collect();
    let count = |verdict| {
        summary
            .outcomes
            .iter()
            .filter(|it| it.verdict == verdict)
            .count()
    };
    let counts = format!(
        r#"tests="{}" failures="{}" errors="{}""#,
        cases.len(),
        count(Verdict::Fail),
        broken.len()
    );
    let skipped = count(Verdict::Skipped) + count(Verdict::Inconclusive);
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites {counts}>
  <testsuite name="mrc vectors" {counts} skipped="{skipped}">
{}  </testsuite>
</testsuites>
"#,
        cases.concat()
    )
}

fn test_case(class: &str, name: &str, detail: &str) -> String {
    let (class, name) = (escaped(class), escaped(name));
    format!("    <testcase classname=\"{class}\" name=\"{name}\">{detail}</testcase>\n")
}

/// An element whose `message` is the first line of its text.
fn element(tag: &str, text: &str) -> String {
    let message = escaped(text.lines().next().unwrap_or_default());
    format!("<{tag} message=\"{message}\">{}</{tag}>", escaped(text))
}

fn escaped(text: &str) -> String {
    let escape = |letter: char| match letter {
        '&' => "&amp;".into(),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '"' => "&quot;".into(),
        '\n' | '\t' => letter.into(),
        // XML has no way to hold these.
        '\0'..' ' | '\u{FFFE}' | '\u{FFFF}' => letter.escape_unicode().to_string(),
        _ => letter.into(),
    };
    text.chars().map(escape).collect()
}
