//! One line on standard error that follows a fuzzing campaign, shown only on a terminal.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use mrc_fuzz::Findings;

use crate::output::grouped;

const PERIOD: Duration = Duration::from_millis(100);

pub struct Progress {
    began: Instant,
    /// When to redraw the line; `None` if standard error is not a terminal.
    due: Option<Instant>,
    failures: u64,
    /// The length of the line on show.
    width: usize,
}

impl Progress {
    pub fn new() -> Self {
        let began = Instant::now();
        Self {
            began,
            due: io::stderr().is_terminal().then_some(began),
            failures: 0,
            width: 0,
        }
    }

    pub fn show(&mut self, findings: &Findings) {
        let (now, failures) = (
            Instant::now(),
            findings.groups.iter().map(|it| it.count).sum(),
        );
        // A failure shows at once, as shrinking its case may delay the next redraw.
        let has_failed = std::mem::replace(&mut self.failures, failures) < failures;
        if self.due.is_none_or(|due| now < due && !has_failed) {
            return;
        }
        self.due = Some(now + PERIOD);
        let (cases, cycles) = (grouped(findings.cases), grouped(findings.cycles));
        let ((hit, bins), seconds) = (findings.coverage.score(), (now - self.began).as_secs());
        self.draw(&format!(
            "{seconds}s  {cases} cases  {cycles} cycles  {hit}/{bins} bins  {} kept  {failures} failed",
            findings.kept
        ));
    }

    fn draw(&mut self, line: &str) {
        let width = std::mem::replace(&mut self.width, line.len());
        _ = write!(io::stderr(), "\r{line:width$}\r");
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.width > 0 {
            self.draw("");
        }
    }
}
