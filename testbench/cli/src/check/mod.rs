//! `mrc check`: checks captured traffic against the rules.

mod coverage;
mod feed;
mod merge;
mod options;
mod text;

use std::path::PathBuf;

use mrc_checker::{Checker, Report, Rule};
use mrc_coverage::Coverage;
use mrc_report::{Entry, Page, Status, Traffic};
use serde::Serialize;
use serde_json::json;

use crate::outcome::{Outcome, Verdict};
use crate::output::Output;
use crate::page::{PageArgs, add_unreadable};
use crate::results::write_coverage;
use coverage::CaptureCoverage;
use feed::Progress;

/// The most captures in one run, since each open file has a buffer of 8 MB.
const MAX_FILES: usize = 64;

#[derive(clap::Args)]
pub struct Args {
    /// pcap or pcapng files, plain or compressed, which are merged by time; `-` is standard input
    #[arg(value_name = "CAPTURE", required_unless_present = "list")]
    captures: Vec<PathBuf>,

    #[command(flatten)]
    options: options::Options,

    /// Also sample the coverage of the protocol, on every QP
    #[arg(long, conflicts_with_all = ["list", "qp"])]
    coverage: bool,

    /// List the rules that are checked, and what a capture needs for each to be decided
    #[arg(long, conflicts_with_all = ["captures", "profile", "dscp", "qp", "udp_ports", "at", "complete", "report"])]
    list: bool,

    #[command(flatten)]
    page: PageArgs,
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    report: &'a Report,
    files: &'a [String],
    stopped: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<&'a Coverage>,
}

pub fn run(args: &Args, output: &mut Output) -> Outcome {
    if args.list {
        list(output)?;
        return Ok(Verdict { passed: true });
    }
    let inputs = Vec::from_iter(args.captures.iter().chain(&args.options.profile));
    let mut page = args.page.begin("mrc check", &inputs)?;
    let count = args.captures.len();
    if count > MAX_FILES {
        let fix = "join some with `mergecap`";
        return Err(
            format!("{count} captures are more than the limit of {MAX_FILES}; {fix}").into(),
        );
    }
    let (profile, trace) = args.options.resolve()?;
    let waiving = profile.clone();
    let traffic = page.is_some().then(|| Traffic::new(&profile, &trace));
    let start = Progress {
        coverage: (args.coverage).then(|| CaptureCoverage::new(&profile, &trace)),
        checker: Checker::new(profile, trace),
        traffic,
        error: None,
        stopped: false,
    };
    let files: Vec<_> = args
        .captures
        .iter()
        .map(|path| path.display().to_string())
        .collect();
    let Progress {
        checker,
        traffic,
        coverage,
        error,
        stopped,
    } = feed::feed(&args.captures, start)?;

    let coverage = coverage.map(|it| it.sampler.coverage());
    let mut report = checker.report();
    if stopped {
        report
            .inconclusive
            .push("stopped by a signal; this is the verdict so far".into());
    } else if error.is_some() {
        report
            .inconclusive
            .push("the input was not read to its end".into());
    }
    report.passed &= report.inconclusive.is_empty();
    if output.wants_json() {
        output.json_line(&Json {
            report: &report,
            files: &files,
            stopped,
            error: error.as_deref(),
            coverage: coverage.as_ref(),
        })?;
    } else {
        (coverage.iter()).try_for_each(|coverage| write_coverage(coverage, output))?;
        text::write(output, &report, &files, &waiving)?;
    }
    if let Some((page, traffic)) = page.as_mut().zip(traffic) {
        fill(page, &traffic, &report, &files, error.as_deref());
        coverage.iter().for_each(|it| page.set_coverage(it));
    }
    args.page.finish(page, report.passed, output)?;
    match error {
        Some(error) => Err(error.into()),
        None => Ok(Verdict {
            passed: report.passed,
        }),
    }
}

fn fill(
    page: &mut Page,
    traffic: &Traffic,
    report: &Report,
    files: &[String],
    error: Option<&str>,
) {
    for (number, file) in (1..).zip(files) {
        match files.len() {
            1 => page.fact("file", file),
            _ => page.fact(&format!("file {number}"), file),
        }
    }
    if let Some(error) = error {
        add_unreadable(page, error);
    } else if !report.inconclusive.is_empty() {
        let entry = Entry::new("too little was judged", Status::Failed);
        page.add(
            "Files",
            entry.with_text("Why", &report.inconclusive.join("\n")),
        );
    }
    for entry in traffic.findings(report) {
        page.add("Findings", entry);
    }
    page.add("Traffic", traffic.entry(&files.join(", "), report));
    page.count_rules(report);
}

fn list(output: &mut Output) -> std::io::Result<()> {
    if !output.wants_json() {
        return text::list(output);
    }
    let describe = |rule: &Rule| {
        json!({
            "id": rule,
            "level": rule.level(),
            "section": rule.section(),
            "summary": rule.summary(),
            "needs": rule.needs(),
        })
    };
    output.json_line(&json!({ "rules": Rule::ALL.iter().map(describe).collect::<Vec<_>>() }))
}
