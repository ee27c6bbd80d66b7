//! Which requirements of the specification were checked, and how they fared.

use std::collections::BTreeMap;

use maud::{Markup, html};
use mrc_checker::{Report, Rule};
use mrc_vectors::{Requirement, Strength};

use crate::Status;

#[derive(Default)]
pub struct Requirements {
    /// The worst status of each requirement that was exercised, by id.
    decided: BTreeMap<&'static str, Status>,
    has_rules: bool,
    has_vectors: bool,
}

const LEGEND: [(Status, &str); 4] = [
    (Status::Passed, "held"),
    (Status::Failed, "broken"),
    (Status::Warned, "warned of or waived"),
    (Status::Undecided, "not exercised"),
];

impl Requirements {
    pub fn count_rules(&mut self, report: &Report) {
        self.has_rules = true;
        for rule in &report.exercised {
            self.decide(rule.id(), Status::Passed);
        }
        for finding in report.warnings.iter().chain(&report.waived) {
            self.decide(finding.rule.id(), Status::Warned);
        }
        for finding in &report.violations {
            self.decide(finding.rule.id(), Status::Failed);
        }
    }

    pub fn count_checks(&mut self, id: &str, status: Status) {
        self.has_vectors = true;
        let known = Requirement::all().iter().find(|it| it.id == id);
        if let Some(known) = known.filter(|_| status != Status::Undecided) {
            self.decide(&known.id, status);
        }
    }

    fn decide(&mut self, id: &'static str, status: Status) {
        let worst = self.decided.entry(id).or_insert(status);
        *worst = status.min(*worst);
    }

    fn status(&self, requirement: &Requirement) -> Status {
        let decided = self.decided.get(requirement.id.as_str());
        decided.copied().unwrap_or(Status::Undecided)
    }

    pub fn markup(&self) -> Option<Markup> {
        let scope = match (self.has_vectors, self.has_rules) {
            (true, _) => "Every MUST and SHOULD is listed, with any other rule that was checked.",
            (false, true) => "The rules that the checker judges are listed.",
            (false, false) => return None,
        };
        let is_listed = |it: &&Requirement| {
            let binds = matches!(it.level, Strength::Must | Strength::Should);
            self.has_vectors && binds
                || self.has_rules && Rule::named(&it.id).is_some()
                || self.status(it) != Status::Undecided
        };
        let listed = Vec::from_iter(Requirement::all().iter().filter(is_listed));
        let score = |level| {
            let all = || listed.iter().filter(move |it| it.level == level);
            let decided = all().filter(|it| self.status(it) != Status::Undecided);
            format!("{} of {}", decided.count(), all().count())
        };
        Some(html! {
            p {
                b { (score(Strength::Must)) " MUSTs" } " and "
                b { (score(Strength::Should)) " SHOULDs" } " were exercised. " (scope)
                " A MUST is in bold; point at a rule to read it."
            }
            p { @for (status, words) in LEGEND { span class={ "chip " (status.word()) } { (words) } } }
            div.areas {
                @for area in listed.chunk_by(|a, b| a.area() == b.area()) {
                    b { (area[0].area()) }
                    div { @for requirement in area { (self.chip(requirement)) } }
                }
            }
            details { summary { "As a table" } (self.table(&listed)) }
        })
    }

    fn chip(&self, it: &Requirement) -> Markup {
        html! {
            span class={ "chip " (self.status(it).word()) @if it.level == Strength::Must { " must" } }
                title={ (it.id) " (" (it.level) "; MRC " (it.section) "): " (it.text) } { (it.id) }
        }
    }

    fn table(&self, listed: &[&Requirement]) -> Markup {
        let words = |status| {
            LEGEND
                .iter()
                .find(|it| it.0 == status)
                .map_or("", |it| it.1)
        };
        html! {
            table.prose {
                thead { tr { td { "Rule" } td { "Level" } td { "Here" } td { "What it asks" } } }
                @for it in listed {
                    @let status = self.status(it);
                    tr {
                        td { (it.id) }
                        td { (it.level) }
                        td { span class={ "chip " (status.word()) } { (words(status)) } }
                        td {
                            (it.text)
                            @if let Some(reason) = &it.exception { i { " No vector can test it: " (reason) } }
                        }
                    }
                }
            }
        }
    }
}
