//! `mrc doctor`: what this build holds, and which of the tools that go with it are here.
//!
//! A built `mrc` runs without any of them, so a missing one is no failure.

mod tools;

use std::io::{self, Write};

use mrc_bench::Scenario;
use mrc_vectors::Suite;
use serde::Serialize;

use crate::outcome::{Outcome, Verdict};
use crate::output::{FAINT, GOOD, NOTABLE, Output, STRONG};
use tools::{Finding, Status, TOOLS};

const FASTER_COMPILER: &str =
    "clang makes faster RTL, and sooner: install it, and build again with CXX=clang++";

#[derive(Serialize)]
struct Report {
    version: &'static str,
    rtl: Option<Rtl>,
    scenarios: usize,
    vectors: usize,
    tools: Vec<Finding>,
}

/// The RTL that this program runs.
#[derive(Serialize)]
struct Rtl {
    verilator: &'static str,
    /// The version of the C++ compiler.
    compiler: &'static str,
    configs: Vec<&'static str>,
    /// Whether a configuration is built when it is first run, and so may be any.
    on_demand: bool,
    /// The user's copy, if it was built from one.
    folder: Option<&'static str>,
}

#[cfg(feature = "rtl")]
fn rtl() -> Option<Rtl> {
    Some(Rtl {
        verilator: mrc_sim::VERILATOR,
        compiler: mrc_sim::COMPILER,
        configs: mrc_sim::BUILDS.split(", ").collect(),
        on_demand: mrc_sim::IS_ON_DEMAND,
        folder: mrc_sim::RTL_COPY,
    })
}

#[cfg(not(feature = "rtl"))]
fn rtl() -> Option<Rtl> {
    None
}

pub fn run(output: &mut Output) -> Outcome {
    let report = Report {
        version: env!("CARGO_PKG_VERSION"),
        rtl: rtl(),
        scenarios: Scenario::built_in_names()
            .chain(Scenario::large_names())
            .count(),
        vectors: Suite::built_in().vectors.len(),
        tools: TOOLS.iter().map(|tool| tool.find()).collect(),
    };
    if output.wants_json() {
        output.json_line(&report)?;
    } else {
        write_build(&report, output)?;
        writeln!(
            output,
            "\n{STRONG}Tools{STRONG:#}, none of which `mrc cosim` needs once it is built"
        )?;
        for finding in &report.tools {
            write_finding(finding, output)?;
        }
    }
    Ok(Verdict { passed: true })
}

fn write_build(report: &Report, output: &mut Output) -> io::Result<()> {
    writeln!(output, "{STRONG}mrc {}{STRONG:#}", report.version)?;
    if let Some(rtl) = &report.rtl {
        let source = rtl.folder.unwrap_or("this version's own");
        writeln!(output, "  RTL        {source}")?;
        let configs = match rtl.on_demand {
            true => "any, each built on demand from the RTL as it then stands".into(),
            false => rtl.configs.join(", "),
        };
        writeln!(output, "  configs    {configs}")?;
        writeln!(output, "  built by   {}", rtl.verilator)?;
        writeln!(output, "  C++        {}", rtl.compiler)?;
        if !rtl.compiler.contains("clang") {
            writeln!(output, "{:13}{FAINT}{FASTER_COMPILER}{FAINT:#}", "")?;
        }
    } else {
        writeln!(
            output,
            "  RTL        {NOTABLE}none{NOTABLE:#}, so the model runs alone. For lockstep, get \
             verilator and c++,\n             and install mrc again without --no-default-features"
        )?;
    }
    writeln!(output, "  scenarios  {}", report.scenarios)?;
    writeln!(output, "  vectors    {}", report.vectors)
}

fn write_finding(finding: &Finding, output: &mut Output) -> io::Result<()> {
    let Finding { tool, status, .. } = finding;
    let (style, word) = match status {
        Status::Found => (GOOD, "found"),
        Status::Old => (NOTABLE, "old"),
        Status::Broken => (NOTABLE, "broken"),
        Status::Missing => (NOTABLE, "missing"),
    };
    writeln!(
        output,
        "  {:9}  {style}{word:7}{style:#}  {}",
        tool.name, tool.purpose
    )?;
    let mut detail = |text: String| {
        writeln!(
            output,
            "{:22}{FAINT}{}{FAINT:#}",
            "",
            mrc_text::one_line(text)
        )
    };
    match (&finding.path, &finding.version) {
        (Some(path), Some(version)) => detail(format!("{version}, at {path}"))?,
        (Some(path), None) if *status == Status::Missing => {
            detail(format!("the environment names {path}, which is no program"))?
        }
        (Some(path), None) => detail(format!("at {path}"))?,
        (None, _) => {}
    }
    match (status, tool.oldest) {
        (Status::Found, _) => Ok(()),
        (_, Some(oldest)) => detail(format!("for {oldest} or later: {}", tool.install)),
        (_, None) => detail(format!("to get it: {}", tool.install)),
    }
}
