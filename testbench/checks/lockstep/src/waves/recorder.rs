//! Makes the engines of a run so that they write its waveforms.

use std::ops::Range;
use std::path::{Path, PathBuf};

use mrc_model::Config;
use mrc_text::one_line;
use tracing::subscriber::{NoSubscriber, with_default};

use super::draft::{Draft, HAS_WAVES};
use super::files::WaveFiles;
use super::options::{FailurePoint, WaveRequest, Waves};
use crate::{AnyEngine, BuildError, EngineKind};

/// A replay halts this long after its waveforms end. By then every NIC has passed that end, though
/// the NICs and the sides of a lockstep take turns.
const REPLAY_TAIL_CYCLES: u64 = 4096;

/// Makes the engines of one run, and then saves their waveforms. The default records nothing.
#[derive(Default)]
pub struct WaveRecorder {
    /// The path to which `.nicN.fst` is added, and what to write there.
    wanted: Option<(PathBuf, WaveRequest)>,
    /// What comes between `.nicN` and `.fst`.
    infix: &'static str,
    is_replay: bool,
    drafts: Vec<(usize, Draft)>,
    files: WaveFiles,
}

impl WaveRecorder {
    /// Records what `waves` asks of every run, as `STEM.nicN.fst`.
    pub fn new(waves: &Waves, stem: &Path) -> Self {
        let wanted = match waves {
            Waves::Always(request) => Some((stem.to_owned(), request.clone())),
            Waves::Never | Waves::OnFailure => None,
        };
        Self {
            wanted,
            ..Self::default()
        }
    }

    /// Does what [`AnyEngine::new`] does, for the NIC with this number.
    pub fn engine(
        &mut self,
        nic: usize,
        kind: EngineKind,
        config: &Config,
        seed: u64,
    ) -> Result<AnyEngine, BuildError> {
        let wanted = (self.wanted.as_ref())
            .filter(|(_, request)| request.nics.is_empty() || request.nics.contains(&nic));
        let Some((stem, request)) = wanted.filter(|_| kind != EngineKind::Model) else {
            // In lockstep the model gives the outputs, so alone it gives the same run, sooner.
            return match self.is_replay && kind == EngineKind::Lockstep {
                true => AnyEngine::new(EngineKind::Model, config, seed),
                false => AnyEngine::new(kind, config, seed),
            };
        };
        let mut path = stem.clone().into_os_string();
        path.push(format!(".nic{nic}{}.fst", self.infix));
        let mut draft = match Draft::new(path.into()) {
            Ok(draft) => draft,
            Err(error) => {
                self.files.errors.push(error.to_string());
                return AnyEngine::new(kind, config, seed);
            }
        };
        let cycles = cycles_of(request);
        let halt_at = (self.is_replay).then(|| cycles.end.saturating_add(REPLAY_TAIL_CYCLES));
        let engine = draft.start(kind, config, seed, cycles, &request.scopes, halt_at)?;
        self.drafts.push((nic, draft));
        Ok(engine)
    }

    /// Writes the waveforms, whose engines must have been dropped. Views open on any `failure`.
    pub fn save(mut self, failure: Option<&FailurePoint>) -> WaveFiles {
        let has_limit = (self.wanted.as_ref()).is_some_and(|(_, it)| it.cycles.is_none());
        for (nic, draft) in self.drafts {
            let failure = failure.filter(|failure| failure.nics.contains(&nic));
            let (path, is_cut) = (one_line(draft.path().display()), draft.is_cut());
            match draft.save(nic, failure) {
                Ok(Some(waveform)) => {
                    if has_limit && is_cut {
                        self.files.notes.push(format!(
                            "{path}: it ends at cycle {}; --wave-cycles chooses others",
                            waveform.last_cycle
                        ));
                    }
                    let (first, last) = (waveform.first_cycle, waveform.last_cycle);
                    if failure.is_some_and(|it| first <= it.cycle && (it.cycle <= last || !is_cut))
                    {
                        self.files.of_failure.push(waveform.clone());
                    }
                    self.files.requested.push(waveform);
                }
                Ok(None) => (self.files.notes).push(format!(
                    "{path}: not written, as the run ended before the cycles that were asked for"
                )),
                Err(error) => self.files.errors.push(error.to_string()),
            }
        }
        self.files
    }
}

impl WaveFiles {
    /// Adds the waveforms of `failure`, unless there are some or `waves` wants none. For that, `run`
    /// repeats the run with engines from the recorder that it is given, and drops them.
    pub fn add_replay(
        &mut self,
        waves: &Waves,
        stem: &Path,
        failure: &FailurePoint,
        run: impl FnOnce(&mut WaveRecorder) -> Result<(), BuildError>,
    ) {
        let can_replay = HAS_WAVES && !failure.nics.is_empty();
        if !can_replay || *waves == Waves::Never || !self.of_failure.is_empty() {
            return;
        }
        let request = WaveRequest {
            nics: failure.nics.clone(),
            cycles: Some(failure.cycles.clone()),
            scopes: Vec::new(),
        };
        let mut recorder = WaveRecorder {
            wanted: Some((stem.to_owned(), request)),
            // It never replaces a waveform that was asked for.
            infix: if *waves == Waves::OnFailure {
                ""
            } else {
                ".last"
            },
            is_replay: true,
            ..WaveRecorder::default()
        };
        // The first run has logged all that this one would.
        let ran = with_default(NoSubscriber::default(), || run(&mut recorder));
        self.errors.extend(ran.err().map(|error| error.to_string()));
        let replayed = recorder.save(Some(failure));
        self.of_failure = replayed.requested;
        self.errors.extend(replayed.errors);
    }
}

fn cycles_of(request: &WaveRequest) -> Range<u64> {
    (request.cycles.clone()).unwrap_or(0..WaveRequest::DEFAULT_CYCLES)
}
