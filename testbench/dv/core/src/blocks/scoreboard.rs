//! Makes a component of a block: queues the expected outputs, and matches a design's to them.

use std::collections::VecDeque;

use super::block::{Block, Expected, Role};
use super::findings::{Findings, Mismatches};
use crate::behaviour::Behaviour;
use crate::error::refuse;
use crate::{Error, Record};

pub(crate) struct BlockScoreboard<B: Block> {
    block: B,
    role: Role,
    /// The outputs still to come, each with the input that called for it, as text.
    expected: VecDeque<(Expected<B::Context>, String)>,
    findings: Findings,
}

impl<B: Block> Behaviour for BlockScoreboard<B> {
    fn open(settings: &Record) -> Result<Self, Error> {
        let roles = [("checker", Role::Checker), ("predictor", Role::Predictor)];
        settings.read(|fields| {
            let role = fields.choice("role", &roles)?.unwrap_or(Role::Checker);
            Ok(Self {
                block: B::new(fields, role)?,
                role,
                expected: VecDeque::new(),
                findings: Findings::default(),
            })
        })
    }

    fn accepted_kinds(&self) -> Vec<&'static str> {
        let outputs = B::OUTPUTS.iter().filter(|_| self.role == Role::Checker);
        (B::INPUTS.iter().copied().chain(outputs.map(|it| it.0))).collect()
    }

    fn push(&mut self, record: &Record) -> Result<(), Error> {
        let Some(rule) = Self::rule_for(record) else {
            let expected = self.block.handle_input(record)?;
            (self.expected).extend(
                expected
                    .into_iter()
                    .map(|expected| (expected, record.to_string())),
            );
            return Ok(());
        };
        let Some(index) = self.find_match(record)? else {
            let mismatches = Mismatches::broken(rule, "no input calls for it".into());
            return self.findings.add(mismatches, &format!("`{record}`"));
        };
        let (expected, input) = &self.expected[index];
        let mismatches = self.block.judge(record, expected)?;
        let context = format!("`{}` after `{input}`", record.kind());
        self.expected.remove(index);
        self.findings.add(mismatches, &context)
    }

    fn pull(&mut self) -> Result<Option<Record>, Error> {
        if self.role == Role::Checker {
            refuse!("a checker has nothing to pull; open the block with `role` = \"predictor\"");
        }
        while let Some((expected, _)) = self.expected.pop_front() {
            if !self.block.is_optional(&expected) {
                return Ok(Some(expected.predicted));
            }
        }
        Ok(None)
    }

    fn report(&self) -> Result<Record, Error> {
        if self.role == Role::Predictor {
            refuse!("a predictor judges nothing, so it has no report");
        }
        let mut findings = self.findings.clone();
        for (expected, input) in self
            .expected
            .iter()
            .filter(|it| !self.block.is_optional(&it.0))
        {
            let rule = Self::rule_for(&expected.predicted).unwrap_or_default();
            let context = format!("`{}` after `{input}`", expected.predicted.kind());
            _ = findings.add(Mismatches::broken(rule, "it never came".into()), &context);
        }
        Ok(findings.report())
    }

    fn verdict(&self) -> Result<Option<Record>, Error> {
        (self.role == Role::Checker)
            .then(|| self.report())
            .transpose()
    }
}

impl<B: Block> BlockScoreboard<B> {
    /// The rule that a missing or unexpected output of this kind breaks; `None` for an input.
    fn rule_for(record: &Record) -> Option<&'static str> {
        let output = B::OUTPUTS.iter().find(|(kind, _)| *kind == record.kind());
        output.map(|(_, rule)| *rule)
    }

    /// The index of the expected output that `output` is. A required one wins over an optional one.
    fn find_match(&self, output: &Record) -> Result<Option<usize>, Error> {
        let mut allowed = None;
        for (index, (expected, _)) in self.expected.iter().enumerate() {
            if expected.predicted.kind() == output.kind() && B::matches(output, expected)? {
                if !self.block.is_optional(expected) {
                    return Ok(Some(index));
                }
                allowed = allowed.or(Some(index));
            }
        }
        Ok(allowed)
    }
}
