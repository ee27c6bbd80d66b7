//! `--report`: the HTML page that several commands can write.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use mrc_bench::{Options, Run, Scenario};
use mrc_lockstep::BuildError;
use mrc_report::{Entry, Page, Recorder, Status};

use crate::destination;
use crate::output::{self, Output};
use crate::terminal::shown;

#[derive(clap::Args)]
pub struct PageArgs {
    /// Also write a self-contained HTML page of verdicts, plots and coverage to this file
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

impl PageArgs {
    /// Starts a page if one is wanted. A path that would not take it is refused now, before a run,
    /// and an earlier page is removed.
    pub fn begin(
        &self,
        title: &str,
        inputs: &[impl AsRef<Path>],
    ) -> Result<Option<Page>, Box<dyn std::error::Error>> {
        let Some(path) = &self.report else {
            return Ok(None);
        };
        destination::prepare("--report", path, &[".html", ".htm"], inputs)?;
        Ok(Some(Page::new(title)))
    }

    pub fn finish(&self, page: Option<Page>, passed: bool, output: &mut Output) -> io::Result<()> {
        if let Some((page, path)) = page.zip(self.report.as_ref()) {
            mrc_text::write_whole(path, page.html(passed))?;
            output.flush()?;
            output::note(format_args!("wrote {}", shown(path)));
        }
        Ok(())
    }
}

/// Runs a scenario, and with `has_report` records it as entries for the page.
pub fn run_scenario(
    scenario: &Scenario,
    options: &Options,
    has_report: bool,
) -> Result<(Run, Vec<Entry>), BuildError> {
    let mut recorder = Recorder::default();
    let run = match has_report {
        true => scenario.run_observed(options, &mut recorder)?,
        false => scenario.run(options)?,
    };
    Ok((run, recorder.into_entries()))
}

/// Gives a file that could not be read a failure of its own.
pub fn add_unreadable(page: &mut Page, error: &str) {
    let entry = Entry::new("unreadable file", Status::Failed);
    page.add("Files", entry.with_text("What is wrong", error));
}
