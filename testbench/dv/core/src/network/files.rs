//! What a run leaves in its `out` folder: a page, the results and a capture.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use mrc_capture::Direction;
use mrc_checker::{CapturedFrame, Checker, Profile, Report, Trace};
use mrc_report::{Entry, Page, Traffic};

use crate::Error;
use crate::capture::PortCapture;

const PAGE: &str = "report.html";
const RESULTS: &str = "results.json";
const CAPTURE: &str = "design.pcapng";

pub(super) struct Files {
    folder: PathBuf,
    pub capture: PortCapture,
    traffic: Traffic,
    frames: u64,
}

impl Files {
    /// Removes the files of an earlier run, so that they cannot be taken for this one's.
    pub fn new(folder: &Path, profile: &Profile) -> Result<Self, Error> {
        for name in [PAGE, RESULTS] {
            mrc_text::clear_output(&folder.join(name))?;
        }
        Ok(Self {
            // A simulator often runs in a folder other than the user's.
            folder: std::path::absolute(folder)?,
            capture: PortCapture::new(&folder.join(CAPTURE), profile.planes)?,
            traffic: Traffic::new(profile, &Trace::default()),
            frames: 0,
        })
    }

    /// Takes a frame at the design's ports. They are numbered as the rule checker numbers them.
    pub fn record(
        &mut self,
        time: Duration,
        direction: Direction,
        plane: u8,
        bytes: &[u8],
        checker: &Checker,
    ) {
        self.frames += 1;
        self.capture.record(time, direction, plane, false, bytes);
        let frame = CapturedFrame {
            time,
            ..CapturedFrame::new(self.frames, bytes)
        };
        self.traffic.frame(&frame, checker);
    }

    pub fn paths(&self) -> [(&'static str, PathBuf); 3] {
        [("page", PAGE), ("results", RESULTS), ("capture", CAPTURE)]
            .map(|(what, name)| (what, self.folder.join(name)))
    }

    /// Adds the scenario's entries and the checker's to `page`, and writes every file.
    pub fn save(
        &self,
        mut page: Page,
        entries: Vec<Entry>,
        rules: &Report,
        passed: bool,
        json: &str,
    ) -> Result<(), Error> {
        for entry in entries {
            page.add("Scenario", entry);
        }
        page.add("The design's ports", self.traffic.entry(CAPTURE, rules));
        for finding in self.traffic.findings(rules) {
            page.add("Findings", finding);
        }
        page.count_rules(rules);
        let write = |name, text: &str| -> io::Result<()> {
            mrc_text::write_whole(self.folder.join(name), text)
        };
        write(PAGE, &page.html(passed))?;
        write(RESULTS, &format!("{json}\n"))?;
        self.capture.save()
    }
}
