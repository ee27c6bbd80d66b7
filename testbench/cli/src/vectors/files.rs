//! The waveform and the capture that a vector leaves.

use std::path::PathBuf;

use mrc_conformance::Run;
use mrc_lockstep::{BuildError, EngineKind, FailurePoint, Origin, WaveFiles, WaveRecorder, Waves};
use mrc_lockstep::{WaveRequest, Waveform};
use mrc_text::one_line;
use mrc_vectors::{Vector, Verdict};
use serde::Serialize;

use crate::target::TargetArgs;

/// The cycles after a failure that its waveform may have.
const CYCLES_AFTER: u64 = 100;

/// What to record of each vector.
pub struct Recording<'a> {
    pub target: &'a TargetArgs,
    pub waves: &'a Waves,
    /// Whether even a vector that passes leaves a capture.
    pub capture: bool,
    pub coverage: bool,
}

/// The files that a vector has left, but for those that its lockstep report names.
#[derive(Clone, Default, Serialize)]
pub struct Files {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    waveforms: Vec<Waveform>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    captures: Vec<PathBuf>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub file_errors: Vec<String>,
    #[serde(skip)]
    pub notes: Vec<String>,
}

impl Files {
    /// A line for each file.
    pub fn rows(&self) -> impl Iterator<Item = String> {
        let capture = |path: &PathBuf| format!("capture   {}", one_line(path.display()));
        let error = |error: &String| format!("not saved {}", one_line(error));
        (self.waveforms.iter().flat_map(Waveform::rows))
            .chain(self.captures.iter().map(capture))
            .chain(self.file_errors.iter().map(error))
    }
}

impl Recording<'_> {
    /// Whether files were asked for, so that the command fails without them.
    pub fn is_asked_for(&self) -> bool {
        self.capture || matches!(self.waves, Waves::Always(_))
    }

    /// Plays a vector, and saves the waveform that was asked for.
    pub fn run(&self, vector: &Vector, replay: &str) -> Result<(Run, WaveFiles), BuildError> {
        let stem = self.stem(vector);
        let origin = Origin {
            nic: "nic0",
            replay,
            files: Some(&stem),
        };
        let mut recorder = WaveRecorder::new(self.waves, &stem);
        let run = self.play(vector, &origin, &mut recorder)?;
        let files = recorder.save(self.failure_point(&run).as_ref());
        Ok((run, files))
    }

    /// Saves the other files of a `run`: its capture, and if it `may_replay`, a failure's waveform.
    pub fn save(
        &self,
        vector: &Vector,
        run: &mut Run,
        mut waves: WaveFiles,
        may_replay: bool,
    ) -> Files {
        let stem = self.stem(vector);
        if let Some(failure) = self.failure_point(run).filter(|_| may_replay) {
            let origin = Origin {
                nic: "nic0",
                replay: "",
                files: None,
            };
            let replay = |recorder: &mut _| self.play(vector, &origin, recorder).map(drop);
            waves.add_replay(self.waves, &stem, &failure, replay);
        }
        let mut waveforms = std::mem::take(&mut waves.requested);
        waveforms.retain(|it| !waves.of_failure.contains(it));
        match &mut run.report {
            Some(report) => report.add_waves(&mut waves),
            None => waveforms.append(&mut waves.of_failure),
        }
        let mut files = Files {
            waveforms,
            captures: Vec::new(),
            file_errors: waves.errors,
            notes: waves.notes,
        };
        // A lockstep report has saved the frames before it.
        if self.capture || (run.outcome.verdict == Verdict::Fail && run.report.is_none()) {
            let mut path = stem.into_os_string();
            path.push(".nic0.pcapng");
            match mrc_text::write_whole_with(&path, |file| run.capture.write(file)) {
                Ok(()) => files.captures.push(path.into()),
                Err(error) => files.file_errors.push(error.to_string()),
            }
        }
        files
    }

    fn play(
        &self,
        vector: &Vector,
        origin: &Origin<'_>,
        recorder: &mut WaveRecorder,
    ) -> Result<Run, BuildError> {
        let (target, profile) = (self.target.target(), self.target.profile());
        mrc_conformance::run_recorded(vector, &target, profile, origin, self.coverage, recorder)
    }

    /// A vector's NIC is mostly idle, which costs little room, so nearly all are shown from reset.
    fn failure_point(&self, run: &Run) -> Option<FailurePoint> {
        let cycle = run.report.as_ref().map_or(run.ended, |report| report.cycle);
        let end = cycle + CYCLES_AFTER;
        (run.outcome.verdict == Verdict::Fail).then(|| FailurePoint {
            nics: Vec::from_iter((self.target.engine != EngineKind::Model).then_some(0)),
            cycle,
            cycles: end.saturating_sub(WaveRequest::DEFAULT_CYCLES)..end,
            block: run.report.as_ref().and_then(|report| report.block()),
        })
    }

    /// The start of a vector's file names. Its name is its author's text, and must not lead out of
    /// the output folder.
    fn stem(&self, vector: &Vector) -> PathBuf {
        let is_unsafe = |letter: char| !letter.is_alphanumeric() && letter != '-';
        let name = vector.name().replace(is_unsafe, ".");
        self.target.out.join(format!("vector.{name}"))
    }
}
