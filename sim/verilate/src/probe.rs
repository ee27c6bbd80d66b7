//! Builds that measure: for `make coverage` and `make mutate`. Their C++ is in `sim/probes/`.

use std::fs;
use std::path::Path;

use crate::Result;
use crate::sources::{children, has_extension};

/// What a build measures in the RTL.
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq)]
pub enum Probe {
    /// Counts lines, branches and toggles.
    Coverage,
    /// Serves a copy of the RTL that has mutants behind a selector.
    Mutants,
}

const COVERAGE_FLAGS: &[&str] = &[
    "--coverage-line",
    "--coverage-toggle",
    // Wider than any bus or struct. It leaves out the large RAMs.
    "--coverage-max-width",
    "4096",
    // A random first state would take branches and toggle bits that no test did.
    "--x-initial",
    "0",
    "--x-assign",
    "0",
];

impl Probe {
    /// Every probe.
    pub const ALL: [Self; 2] = [Self::Coverage, Self::Mutants];

    /// The probe's name in `MRC_RTL_PROBE`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Coverage => "coverage",
            Self::Mutants => "mutants",
        }
    }

    pub(crate) fn verilator_flags(self) -> &'static [&'static str] {
        match self {
            Self::Coverage => COVERAGE_FLAGS,
            Self::Mutants => &[],
        }
    }

    /// The name of one of the probe's files. Its header is included before all that Verilator wrote.
    pub(crate) fn file(self, extension: &str) -> String {
        format!("{}.{extension}", self.name())
    }

    /// Changes what Verilator wrote to `draft`.
    pub(crate) fn adapt(self, draft: &Path) -> Result<()> {
        match self {
            Self::Coverage => share_counters(draft),
            Self::Mutants => Ok(()),
        }
    }
}

/// Makes all NICs count in the same counters, which only the first one registers. To register
/// them takes longer than most tests do.
fn share_counters(draft: &Path) -> Result<()> {
    let shared = rewrite(draft, "h", |line| {
        let is_counters = line.starts_with("uint32_t __Vcoverage[");
        is_counters.then(|| format!("static inline {line}"))
    })?;
    let registered = rewrite(draft, "cpp", |line| {
        let call = line.strip_suffix(';')?;
        let registers = call.contains(".__Vconfigure(");
        registers.then(|| format!("{{ static const bool once = ({call}, true); }}"))
    })?;
    if shared == 0 || registered == 0 {
        return Err("coverage needs Verilator 5.052; `make coverage` finds or installs it".into());
    }
    Ok(())
}

/// Replaces each line for which `change` gives another, and counts them.
fn rewrite(
    draft: &Path,
    extension: &str,
    change: impl Fn(&str) -> Option<String>,
) -> Result<usize> {
    let mut changes = 0;
    for path in children(draft)? {
        if has_extension(&path, &[extension]) {
            let mut text = String::new();
            for line in fs::read_to_string(&path)?.lines() {
                let changed = change(line.trim()).inspect(|_| changes += 1);
                text += changed.as_deref().unwrap_or(line);
                text.push('\n');
            }
            fs::write(&path, text)?;
        }
    }
    Ok(changes)
}
