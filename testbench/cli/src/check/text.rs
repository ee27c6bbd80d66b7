//! The text that `mrc check` prints.

use std::collections::BTreeMap;
use std::io::{self, Write};

use mrc_checker::{Connection, PassedOver, Profile, Report, Rule};

use crate::output::{BAD, FAINT, GOOD, NOTABLE, Output, STRONG, counted, grouped};
use crate::terminal::joined_lines;

const CONNECTIONS_SHOWN: usize = 8;
const RULES_IN_A_LINE: usize = 11;

pub fn write(
    out: &mut Output,
    report: &Report,
    files: &[String],
    profile: &Profile,
) -> io::Result<()> {
    if files.len() > 1 {
        section(
            out,
            "Files",
            (1..)
                .zip(files)
                .map(|(number, name)| format!("{number}  {}", mrc_text::one_line(name))),
        )?;
    }
    let more = report.connections.len().saturating_sub(CONNECTIONS_SHOWN);
    let more = (more > 0).then(|| format!("and {more} more, which --json lists"));
    section(
        out,
        "Connections",
        report
            .connections
            .iter()
            .take(CONNECTIONS_SHOWN)
            .map(connection)
            .chain(more),
    )?;
    section(out, "Assumed", report.assumptions.iter().cloned())?;
    if report.frames_checked > 0 {
        section(
            out,
            "Exercised",
            report.exercised.chunks(RULES_IN_A_LINE).map(ids),
        )?;
        let mut by_need = BTreeMap::<_, Vec<Rule>>::new();
        for &rule in &report.undecided {
            by_need.entry(rule.needs()).or_default().push(rule);
        }
        let needs = by_need
            .iter()
            .map(|(need, rules)| format!("{}: {FAINT}{need}{FAINT:#}", ids(rules)));
        section(out, "Not decided, for want of", needs)?;
    }
    let doubts = report
        .doubts
        .iter()
        .map(|it| format!("{}, frame {}: {}", it.rule, it.at, it.message));
    section(
        out,
        "Explained if the capture missed or doubled frames; broken under --complete",
        doubts,
    )?;
    section(
        out,
        "Not checked",
        report.passed_over.iter().map(passed_over),
    )?;
    section(out, "Hints", report.hints.iter().cloned())?;

    for finding in &report.waived {
        let waiver = profile.waiver_of(finding.rule.id());
        let reason = joined_lines(waiver.map_or("", |waiver| &waiver.reason));
        writeln!(
            out,
            "{FAINT}waived{FAINT:#} {finding}\n    waived because: {reason}\n"
        )?;
    }
    for finding in &report.warnings {
        writeln!(out, "{NOTABLE}warning{NOTABLE:#} {finding}\n")?;
    }
    for finding in &report.violations {
        writeln!(out, "{BAD}violation{BAD:#} {finding}\n")?;
    }
    for stall in report.stalls.iter().take(CONNECTIONS_SHOWN) {
        let style = if stall.prevents_pass { BAD } else { NOTABLE };
        writeln!(out, "{style}stalled{style:#} {stall}\n")?;
    }
    if let more @ 1.. = report.stalls.len().saturating_sub(CONNECTIONS_SHOWN) {
        writeln!(out, "and {more} more stalled, which --json lists\n")?;
    }
    verdict(out, report)
}

pub fn list(out: &mut Output) -> io::Result<()> {
    for rule in Rule::ALL {
        let (level, summary, section, needs) =
            (rule.level(), rule.summary(), rule.section(), rule.needs());
        writeln!(
            out,
            "{STRONG}{rule:8}{STRONG:#} {level:11} {summary} (MRC {section})"
        )?;
        writeln!(out, "{:21}{FAINT}needs {needs}{FAINT:#}", "")?;
    }
    Ok(())
}

fn section(out: &mut Output, title: &str, lines: impl Iterator<Item = String>) -> io::Result<()> {
    let body: String = lines.map(|line| format!("  {line}\n")).collect();
    if body.is_empty() {
        return Ok(());
    }
    writeln!(out, "{STRONG}{title}{STRONG:#}\n{body}")
}

fn ids(rules: &[Rule]) -> String {
    rules
        .iter()
        .map(|rule| rule.id())
        .collect::<Vec<_>>()
        .join(" ")
}

fn connection(it: &Connection) -> String {
    fn known(value: Option<impl ToString>) -> String {
        value.map_or("?".into(), |value| value.to_string())
    }
    format!(
        "{} qp {} > {} qp {}  PMTU {}  {}",
        known(it.requester),
        known(it.requester_qp),
        known(it.responder),
        it.responder_qp,
        known(it.pmtu),
        counted(it.frames, "frame"),
    )
}

fn passed_over(it: &PassedOver) -> String {
    let detail = it
        .detail
        .as_ref()
        .map_or(String::new(), |it| format!(": {it}"));
    format!(
        "{} {}, from frame {}{detail}",
        counted(it.frames, "frame"),
        it.reason,
        it.first
    )
}

fn verdict(out: &mut Output, report: &Report) -> io::Result<()> {
    let frames = &report.frames;
    let kinds = [
        (frames.trimmed, "trimmed"),
        (frames.not_captured_whole, "not captured whole"),
        (frames.doubled, "doubled"),
        (frames.unmatched, "of no known connection"),
    ];
    let counts = |kinds: &[(u64, &str)]| -> String {
        let seen = kinds.iter().filter(|(count, _)| *count > 0);
        seen.map(|(count, kind)| format!(", {} {kind}", grouped(*count)))
            .collect()
    };
    let others = counts(&[
        (frames.damaged, "damaged and set aside"),
        (frames.skipped, "skipped"),
    ]);
    writeln!(
        out,
        "{} checked{}{others}",
        counted(report.frames_checked, "frame"),
        counts(&kinds)
    )?;
    if report.frames_checked == 0 {
        return writeln!(
            out,
            "{BAD}FAILED{BAD:#}: {}",
            report.inconclusive.join("; ")
        );
    }
    for why in &report.inconclusive {
        writeln!(out, "{BAD}inconclusive{BAD:#}: {why}")?;
    }
    let (style, word) = if report.passed {
        (GOOD, "PASSED")
    } else {
        (BAD, "FAILED")
    };
    let violations = counted(report.violations.len() as u64, "violation");
    let warnings = counted(report.warnings.len() as u64, "warning");
    let (exercised, all) = (report.exercised.len(), Rule::ALL.len());
    writeln!(
        out,
        "{style}{word}{style:#}: {violations}, {warnings}; {exercised} of {all} rules exercised"
    )
}
