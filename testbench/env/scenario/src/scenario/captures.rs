//! The captures that a run leaves.

use std::path::PathBuf;

use mrc_text::Bytes;

use super::Scenario;
use super::options::Options;
use crate::results::outcome::FileProblems;
use crate::run::capture::Capture;
use crate::run::recorder::FrameRecorder;

/// The bytes of frames that each NIC's capture holds, when one is asked for.
const CAPTURE_BYTES: usize = 1 << 30;

impl Scenario {
    /// The files that [`Options::capture`] asks of the scenario and of its variants.
    pub fn capture_paths(&self, options: &Options) -> Vec<PathBuf> {
        let own = self
            .nics()
            .filter_map(|nic| self.capture_path(nic, options));
        let variants = (self.variants()).flat_map(|(_, variant)| variant.capture_paths(options));
        own.chain(variants).collect()
    }

    fn capture_path(&self, nic: usize, options: &Options) -> Option<PathBuf> {
        (self.file_path(nic, ".pcapng", options)).filter(|_| options.capture)
    }

    fn file_path(&self, nic: usize, ending: &str, options: &Options) -> Option<PathBuf> {
        let folder = options
            .out
            .as_ref()
            .filter(|_| self.plan.is_in_lockstep(nic))?;
        Some(folder.join(format!("{}.nic{nic}{ending}", self.name())))
    }

    /// Where a file of the moments before a failure goes. It never replaces a whole capture.
    pub(super) fn failure_path(
        &self,
        nic: usize,
        ending: &str,
        options: &Options,
    ) -> Option<PathBuf> {
        let infix = if options.capture { ".last" } else { "" };
        self.file_path(nic, &format!("{infix}{ending}"), options)
    }

    pub(super) fn start_captures(&self, recorders: &mut [FrameRecorder], options: &Options) {
        for (nic, recorder) in self.nics().zip(recorders) {
            let start = |path| Capture::new(path, &self.plan.config(), CAPTURE_BYTES);
            recorder.capture = self.capture_path(nic, options).map(start);
        }
    }

    /// Writes the captures that were asked for. If the run `has_failed`, each NIC whose last frames
    /// are in none gets a file of those.
    pub(super) fn save_captures(
        &self,
        recorders: &mut [FrameRecorder],
        has_failed: bool,
        options: &Options,
    ) -> (Vec<PathBuf>, FileProblems) {
        let (mut saved, mut problems) = (Vec::new(), FileProblems::default());
        for (nic, recorder) in self.nics().zip(recorders) {
            let mut has_last_frames = false;
            if let Some(capture) = recorder.capture.take() {
                has_last_frames = capture.frames_left_out == 0;
                if !has_last_frames {
                    problems.cut_captures.push(format!(
                        "{}: it reached the limit of {}, and lacks the last {} frames",
                        capture.path.display(),
                        Bytes(CAPTURE_BYTES as u64),
                        capture.frames_left_out
                    ));
                }
                saved.push(capture.finish());
            }
            if has_failed
                && !has_last_frames
                && let Some(path) = self.failure_path(nic, ".pcapng", options)
            {
                saved.push(recorder.save(&path, &self.plan.config()).map(|()| path));
            }
        }
        let errors = saved.iter().filter_map(|it| it.as_ref().err());
        problems.file_errors.extend(errors.map(ToString::to_string));
        (saved.into_iter().flatten().collect(), problems)
    }
}
