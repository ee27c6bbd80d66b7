//! `--report`: the HTML page that several commands can write.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use mrc_bench::{Options, Run, Scenario};
use mrc_lockstep::BuildError;
use mrc_report::{Entry, Page, Recorder};

use crate::output::{self, Output};

#[derive(clap::Args)]
pub struct PageArgs {
    /// Also write a self-contained HTML page of verdicts, plots and coverage to this file
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

impl PageArgs {
    /// Starts a page if one is wanted. A path that would not take it is refused now, before a run.
    pub fn begin(&self, title: &str) -> Result<Option<Page>, Box<dyn std::error::Error>> {
        let Some(path) = &self.report else {
            return Ok(None);
        };
        // A forgotten file name must not turn the next argument, such as a capture, into the page.
        let name = path.display().to_string();
        let has_ending = |ending| name.to_ascii_lowercase().ends_with(ending);
        if ![".html", ".htm"].into_iter().any(has_ending) {
            let fix = "give one, as in `--report report.html`";
            return Err(format!("{name}: --report needs a name that ends in .html; {fix}").into());
        }
        check_writable(path)?;
        Ok(Some(Page::new(title)))
    }

    pub fn finish(&self, page: Option<Page>, passed: bool, output: &mut Output) -> io::Result<()> {
        if let Some((page, path)) = page.zip(self.report.as_ref()) {
            mrc_text::write_whole(path, page.html(passed))?;
            output.flush()?;
            output::note(format_args!("wrote {}", path.display()));
        }
        Ok(())
    }
}

/// Begins to write the file and gives up, which leaves an earlier one as it was.
fn check_writable(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        // To open a pipe and close it would end its reader.
        Ok(found) if !found.is_file() && !found.is_dir() => return Ok(()),
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            let message = format!("{}: cannot write it: {cause}", path.display());
            return Err(io::Error::new(cause.kind(), message));
        }
        _ => {}
    }
    let mut has_opened = false;
    let attempt = mrc_text::write_whole_with(path, |_| {
        has_opened = true;
        Err(io::ErrorKind::Other.into())
    });
    if has_opened { Ok(()) } else { attempt }
}

/// Runs a scenario. It has entries for a page only if it `is_drawn`.
pub fn run_scenario(
    scenario: &Scenario,
    options: &Options,
    is_drawn: bool,
) -> Result<(Run, Vec<Entry>), BuildError> {
    let mut recorder = Recorder::default();
    let run = match is_drawn {
        true => scenario.run_observed(options, &mut recorder)?,
        false => scenario.run(options)?,
    };
    Ok((run, recorder.into_entries()))
}

/// States which NIC ran, and from which seed.
pub fn describe_target(page: &mut Page, engine: &str, config: &str, seed: u64) {
    page.fact("engine", engine);
    page.fact("configuration", config);
    page.fact("seed", &seed.to_string());
}
