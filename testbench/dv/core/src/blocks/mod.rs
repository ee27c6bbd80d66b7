//! Each of the five named blocks, alone and untimed.
//!
//! An input makes outputs due. A predictor hands out those that this project's NIC would give. A
//! checker waits for the design's, however late, and accepts any that the specification allows.

mod findings;
mod path_scorer;
mod reorder_buffer;
mod sprayer;
mod srv6_insert;
mod trim_nack;

use std::collections::VecDeque;

use crate::component::Behaviour;
use crate::error::refuse;
use crate::fields::Fields;
use crate::{Error, Record};
use findings::{Findings, Remarks};
pub(crate) use path_scorer::PathScorer;
pub(crate) use reorder_buffer::ReorderBuffer;
pub(crate) use sprayer::Sprayer;
pub(crate) use srv6_insert::Srv6Insert;
pub(crate) use trim_nack::TrimNack;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Checker,
    Predictor,
}

/// An output that an input calls for.
pub(crate) struct Due<G> {
    /// As this project's NIC would give it.
    predicted: Record,
    /// What it takes to judge another design's.
    grounds: G,
}

pub(crate) trait Block: Sized + Send {
    const INPUTS: &[&str];
    /// Each with the rule that is broken if one is missing, or comes unasked.
    const OUTPUTS: &[(&str, &str)];
    type Grounds: Send;

    fn new(settings: &mut Fields<'_>, role: Role) -> Result<Self, Error>;

    fn take(&mut self, input: &Record) -> Result<Vec<Due<Self::Grounds>>, Error>;

    fn judge(&mut self, output: &Record, due: &Due<Self::Grounds>) -> Result<Remarks, Error>;

    /// Whether `output`, which is of the right kind, can be this one. The oldest that can, is.
    fn is_answer(_output: &Record, _due: &Due<Self::Grounds>) -> Result<bool, Error> {
        Ok(true)
    }

    /// Whether a design may leave this one out.
    fn is_optional(&self, _due: &Due<Self::Grounds>) -> bool {
        false
    }
}

pub(crate) struct Alone<B: Block> {
    block: B,
    role: Role,
    /// Each with its input, as text.
    due: VecDeque<(Due<B::Grounds>, String)>,
    findings: Findings,
}

impl<B: Block> Behaviour for Alone<B> {
    fn open(settings: &Record) -> Result<Self, Error> {
        let roles = [("checker", Role::Checker), ("predictor", Role::Predictor)];
        settings.read(|fields| {
            let role = fields.choice("role", &roles)?.unwrap_or(Role::Checker);
            Ok(Self {
                block: B::new(fields, role)?,
                role,
                due: VecDeque::new(),
                findings: Findings::default(),
            })
        })
    }

    fn takes(&self) -> Vec<&'static str> {
        let outputs = B::OUTPUTS.iter().filter(|_| self.role == Role::Checker);
        (B::INPUTS.iter().copied().chain(outputs.map(|it| it.0))).collect()
    }

    fn push(&mut self, record: &Record) -> Result<(), Error> {
        let Some(rule) = Self::rule_for(record) else {
            let due = self.block.take(record)?;
            (self.due).extend(due.into_iter().map(|due| (due, record.to_string())));
            return Ok(());
        };
        let Some(index) = self.answered_by(record)? else {
            let remarks = Remarks::broken(rule, "no input calls for it".into());
            return self.findings.add(remarks, &format!("`{record}`"));
        };
        let (due, input) = &self.due[index];
        let remarks = self.block.judge(record, due)?;
        let context = format!("`{}` after `{input}`", record.kind());
        self.due.remove(index);
        self.findings.add(remarks, &context)
    }

    fn pull(&mut self) -> Result<Option<Record>, Error> {
        if self.role == Role::Checker {
            refuse!("a checker has nothing to pull; open the block with `role` = \"predictor\"");
        }
        while let Some((due, _)) = self.due.pop_front() {
            if !self.block.is_optional(&due) {
                return Ok(Some(due.predicted));
            }
        }
        Ok(None)
    }

    fn report(&self) -> Result<Record, Error> {
        if self.role == Role::Predictor {
            refuse!("a predictor judges nothing, so it has no report");
        }
        let mut findings = self.findings.clone();
        for (due, input) in self.due.iter().filter(|it| !self.block.is_optional(&it.0)) {
            let rule = Self::rule_for(&due.predicted).unwrap_or_default();
            let context = format!("`{}` after `{input}`", due.predicted.kind());
            _ = findings.add(Remarks::broken(rule, "it never came".into()), &context);
        }
        Ok(findings.report())
    }
}

impl<B: Block> Alone<B> {
    /// `None` if the record is an input.
    fn rule_for(record: &Record) -> Option<&'static str> {
        let output = B::OUTPUTS.iter().find(|(kind, _)| *kind == record.kind());
        output.map(|(_, rule)| *rule)
    }

    /// An output that is owed comes before one that is only allowed.
    fn answered_by(&self, output: &Record) -> Result<Option<usize>, Error> {
        let mut allowed = None;
        for (index, (due, _)) in self.due.iter().enumerate() {
            if due.predicted.kind() == output.kind() && B::is_answer(output, due)? {
                if !self.block.is_optional(due) {
                    return Ok(Some(index));
                }
                allowed = allowed.or(Some(index));
            }
        }
        Ok(allowed)
    }
}
