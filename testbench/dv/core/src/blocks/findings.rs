//! What a block's checker has found.

use crate::behaviour::{heading, report};
use crate::fields::Fields;
use crate::{Error, Record, Value};

/// A report lists this many violations, and as many warnings, and counts the rest.
const MAX_LISTED: u64 = 20;

/// Whether breaking a check fails a design.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Level {
    Must,
    /// A SHOULD, or this project's reading.
    Should,
}

/// What is wrong with one output.
#[derive(Default)]
pub(crate) struct Mismatches(Vec<(Level, &'static str, String)>);

impl Mismatches {
    pub fn broken(rule: &'static str, message: String) -> Self {
        Self(vec![(Level::Must, rule, message)])
    }

    pub fn add(&mut self, level: Level, rule: &'static str, message: String) {
        self.0.push((level, rule, message));
    }

    /// Holds a number of the output to the one predicted. A design need not show every number.
    pub fn compare(
        &mut self,
        fields: &mut Fields<'_>,
        predicted: &Record,
        (name, level, rule): (&str, Level, &'static str),
    ) -> Result<(), Error> {
        let seen = fields.get::<u64>(name)?.map(Value::from);
        if let (Some(seen), Some(wanted)) = (seen, predicted.find(name))
            && seen != *wanted
        {
            self.add(
                level,
                rule,
                format!("expected {name} = {wanted}; saw {seen}"),
            );
        }
        Ok(())
    }
}

#[derive(Clone, Default)]
pub(crate) struct Findings {
    outputs: u64,
    violations: u64,
    warnings: u64,
    first_rule: Option<&'static str>,
    text: String,
}

impl Findings {
    /// Counts one output, and fails with the first MUST that it breaks.
    pub fn add(&mut self, mismatches: Mismatches, context: &str) -> Result<(), Error> {
        self.outputs += 1;
        let mut result = Ok(());
        for (level, rule, message) in mismatches.0 {
            let message = format!("{context}: {message}");
            let (label, count) = match level {
                Level::Must => ("violation", &mut self.violations),
                Level::Should => ("warning", &mut self.warnings),
            };
            *count += 1;
            if *count <= MAX_LISTED {
                self.text += &format!("{label} {rule}: {message}\n");
            }
            if level == Level::Must {
                self.first_rule.get_or_insert(rule);
                result = result.and(Err(Error::Violation { rule, message }));
            }
        }
        result
    }

    pub fn report(self) -> Record {
        let Self {
            outputs,
            violations,
            warnings,
            ..
        } = self;
        let passed = outputs > 0 && violations == 0;
        let counts = format!("outputs {outputs}, violations {violations}, warnings {warnings}");
        let text = format!("{}{}: {counts}", self.text, heading(passed));
        report(passed, outputs, self.first_rule, text).with("warnings", warnings)
    }
}
