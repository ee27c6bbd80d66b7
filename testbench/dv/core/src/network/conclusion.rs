//! Puts the end of a run into words, figures and files.

use std::time::Duration;

use mrc_bench::internal::Stopped;
use mrc_bench::{Check, Run};
use mrc_checker::{Finding, Report};
use mrc_report::Page;
use serde_json::json;

use super::Running;
use super::verdict::{Ending, Verdict};
use crate::behaviour::heading;

/// Counters that rise only if the design and its surroundings disagree, and what each suggests.
const SYMPTOMS: [(&str, &str); 9] = [
    ("network.wrong_mac", "were not from `mac` to `peer_mac`"),
    (
        "network.misrouted",
        "were not MRC, or not for the address of a NIC",
    ),
    (
        "nic.rx_not_ours",
        "were not for the profile's first UDP port",
    ),
    ("nic.rx_unknown_qp", "were not for `peer_qpn`"),
    (
        "nic.rx_not_connected",
        "were for a QP that is not connected",
    ),
    (
        "nic.rx_wrong_source",
        "were not from the design's own address",
    ),
    (
        "nic.rx_malformed",
        "had headers that do not fit their opcode or length",
    ),
    ("nic.request_bad_pkey", "had another `pkey`"),
    (
        "network.lost_to_failure",
        "were lost on links that the scenario fails",
    ),
];

impl Running {
    pub(super) fn conclude(self, ending: Ending, now: Duration) -> Verdict {
        let rules = self.bench.monitor.checker.report_at(now);
        let (rule, failures) = failures(ending, &rules, now);
        let stopped = (!failures.is_empty()).then(|| {
            let lines = Vec::from_iter(failures.iter().map(|it| it.message.as_str()));
            Stopped::new(failures[0].check, lines.join("\n"))
        });
        let (name, nic) = (self.run.name().to_owned(), self.run.nic());
        let mut notes = self.run.notes().to_vec();
        notes.extend(self.files.as_ref().and_then(|it| it.capture.note()));
        let (run, recorder) = self.run.finish(stopped.as_ref(), &self.replay);
        let (passed, count) = (run.passed, |name| run.counters.get(name).unwrap_or(0));
        let hints = hints(&run);

        let mut lines = Vec::from_iter(notes.iter().map(|note| format!("note: {note}")));
        lines.extend(rules.warnings.iter().map(|it| format!("warning {it}")));
        lines.extend(rules.waived.iter().map(|it| format!("waived {it}")));
        lines.extend(stopped.as_ref().map(|it| it.message.clone()));
        lines.extend(hints.iter().map(|hint| format!("hint: {hint}")));
        let paths = self.files.iter().flat_map(|files| files.paths());
        lines.extend(paths.map(|(what, path)| format!("{what}: {}", path.display())));
        let took = now - self.origin.unwrap_or(now);
        lines.push(format!(
            "{}: {name}, as nic{nic}: writes {}, bytes {}, frames checked {}, lost {}, trimmed {}, \
             marked {}, resent {}, in {} ns",
            heading(passed),
            count("host.messages"),
            count("host.bytes"),
            rules.frames_checked,
            count("network.lost_data")
                + count("network.lost_feedback")
                + count("network.lost_to_failure"),
            count("network.trimmed") + count("network.trimmed_last_hop"),
            count("network.marked"),
            run.retransmissions,
            took.as_nanos(),
        ));
        let json = json!({
            "passed": passed,
            "rule": rule,
            "failure": stopped.map(|it| it.message),
            "nic": nic,
            "started_ns": self.origin.map(|it| it.as_nanos() as u64),
            "ended_ns": now.as_nanos() as u64,
            "notes": notes,
            "hints": hints,
            "run": run,
            "rules": rules,
        })
        .to_string();

        let saved = self.files.map_or(Ok(()), |files| {
            let mut page = Page::new(&format!("Your design in {name}"));
            page.fact("The design", &format!("nic{nic}"));
            page.fact("Settings", &self.replay);
            let entries = recorder.unwrap_or_default().into_entries().into_iter();
            let entries = entries.map(|entry| {
                (entry.with_text("Hints", &hints.join("\n")))
                    .with_text("Changed or left out", &notes.join("\n"))
            });
            files.save(page, entries.collect(), &rules, passed, &json)
        });
        Verdict {
            checks: count("host.messages") + count("host.immediates") + rules.frames_checked,
            name,
            passed,
            rule,
            text: lines.join("\n"),
            json,
            saved,
        }
    }
}

/// All that keeps the run from passing, and the first rule. A rule of MRC comes before the
/// scoreboard's complaint, which it may explain.
fn failures(ending: Ending, rules: &Report, now: Duration) -> (Option<&'static str>, Vec<Stopped>) {
    let violations = rules.violations.iter();
    let mut failures = Vec::from_iter(violations.map(|it| Stopped::new(Check::Rule, describe(it))));
    let own = match ending {
        Ending::Finished | Ending::Violation => None,
        Ending::Fault(message) => Some(("fault", Stopped::new(Check::Port, message))),
        Ending::Stopped(it) if it.check == Check::Watchdog => Some(("watchdog", it)),
        Ending::Stopped(it) => Some(("scoreboard", it)),
    };
    let rule = rules.violations.first().map(|it| it.rule.id());
    let rule = rule.or(own.as_ref().map(|(rule, _)| *rule));
    failures.extend(own.map(|(rule, Stopped { check, message })| {
        Stopped::new(
            check,
            format!("{rule}: by {} ns, {message}", now.as_nanos()),
        )
    }));
    if failures.is_empty() {
        let reasons = rules.inconclusive.iter();
        failures
            .extend(reasons.map(|why| Stopped::new(Check::Rule, format!("inconclusive: {why}"))));
    }
    (rule, failures)
}

/// One line that starts with the rule, as a bench's log is searched for that.
fn describe(finding: &Finding) -> String {
    let Finding {
        rule,
        at,
        message,
        section,
        ..
    } = finding;
    let related = String::from_iter(finding.related.iter().map(|it| format!("; see frame {it}")));
    format!("{rule}: frame {at}: {message} (MRC {section}{related})")
}

fn hints(run: &Run) -> Vec<String> {
    let count = |name| run.counters.get(name).filter(|&count| count > 0);
    let symptoms = SYMPTOMS.iter().filter(|_| !run.passed);
    let mut hints =
        Vec::from_iter(symptoms.filter_map(|(name, meaning)| {
            Some(format!("{} frames {meaning} ({name})", count(name)?))
        }));
    hints.extend(count("design.overflow").map(|frames| {
        format!("{frames} frames were dropped while they waited for the design; set `network.rate` to its own")
    }));
    hints
}
