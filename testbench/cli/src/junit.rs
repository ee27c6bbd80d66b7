//! `--junit`: the report that CI systems read.

use std::error::Error;
use std::io;
use std::path::{Path, PathBuf};

use crate::destination;

#[derive(clap::Args)]
pub struct JunitArgs {
    /// Also write a JUnit XML report to this file
    #[arg(long, value_name = "FILE.xml")]
    junit: Option<PathBuf>,
}

impl JunitArgs {
    /// Before a run, refuses a path that cannot take the report, and removes an earlier report.
    pub fn begin(&self, inputs: &[impl AsRef<Path>]) -> Result<(), Box<dyn Error>> {
        let prepare = |path: &PathBuf| destination::prepare("--junit", path, &[".xml"], inputs);
        self.junit.iter().try_for_each(prepare)
    }

    pub fn write(&self, suite: &str, cases: &[Case]) -> io::Result<()> {
        let write = |path| mrc_text::write_whole(path, report(suite, cases));
        self.junit.iter().try_for_each(write)
    }
}

/// How a test case ended, with what there is to say of it.
pub enum CaseResult {
    Passed(String),
    Failed(String),
    Skipped(String),
    /// The case could not be run.
    Error(String),
}

pub struct Case {
    pub class: String,
    pub name: String,
    pub result: CaseResult,
}

/// The report's XML. It has no times, so the same run gives the same bytes.
fn report(suite: &str, cases: &[Case]) -> String {
    let count =
        |is_meant: fn(&CaseResult) -> bool| cases.iter().filter(|it| is_meant(&it.result)).count();
    let counts = format!(
        r#"tests="{}" failures="{}" errors="{}""#,
        cases.len(),
        count(|it| matches!(it, CaseResult::Failed(_))),
        count(|it| matches!(it, CaseResult::Error(_))),
    );
    let skipped = count(|it| matches!(it, CaseResult::Skipped(_)));
    let cases: String = cases.iter().map(test_case).collect();
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites {counts}>
  <testsuite name="{suite}" {counts} skipped="{skipped}">
{cases}  </testsuite>
</testsuites>
"#
    )
}

fn test_case(case: &Case) -> String {
    let detail = match &case.result {
        CaseResult::Passed(text) if text.is_empty() => String::new(),
        CaseResult::Passed(text) => format!("<system-out>{}</system-out>", escaped(text)),
        CaseResult::Failed(text) => element("failure", text),
        CaseResult::Skipped(text) => element("skipped", text),
        CaseResult::Error(text) => element("error", text),
    };
    let (class, name) = (escaped(&case.class), escaped(&case.name));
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
