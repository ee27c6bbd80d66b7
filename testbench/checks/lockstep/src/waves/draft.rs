//! A waveform while the RTL writes it, under a name of its own, and then its saving.

use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use mrc_model::{Config, Engine, Inputs, Nic};
pub(super) use mrc_sim::HAS_WAVES;
use mrc_sim::{Dump, Dumped, Traced};
use tempfile::TempDir;
use tracing::subscriber::{NoSubscriber, with_default};

use super::files::Waveform;
use super::hierarchy::Node;
use super::options::FailurePoint;
use super::view::View;
use crate::{AnyEngine, BuildError, EngineKind, Lockstep};

const DRAFT_NAME: &str = "draft.fst";

/// The full names of the instances that `names` mean. A name is the end of an instance's path, in
/// which `u_` may be left out: `requester`, or `u_requester.u_timer`.
///
/// It fails if this build can write no waveform, even when there are no names.
pub fn find_wave_scopes(config: &Config, names: &[String]) -> Result<Vec<String>, BuildError> {
    let top = with_default(NoSubscriber::default(), || hierarchy(config))?;
    let mut scopes = Vec::new();
    for name in names {
        let found = top.find(name);
        if found.is_empty() {
            let advice = mrc_text::suggest(name, top.instance_names());
            let name = mrc_text::one_line(name);
            return Err(failed(format!(
                "the RTL has no instance `{name}`; {advice}"
            )));
        }
        scopes.extend(found.into_iter().map(|(path, _)| path));
    }
    Ok(scopes)
}

/// Reads the hierarchy from a waveform of one cycle, so that it is that of the RTL that was built.
fn hierarchy(config: &Config) -> Result<Node, BuildError> {
    let mut draft = Draft::new(std::env::temp_dir().join(DRAFT_NAME)).map_err(failed)?;
    let mut engine = draft.start(EngineKind::Rtl, config, 0, 0..1, &[], None)?;
    engine.step(&Inputs::default()).map_err(failed)?;
    drop(engine);
    Node::read(&draft.file()).map_err(failed)
}

fn failed(cause: impl ToString) -> BuildError {
    BuildError::Rtl(cause.to_string())
}

pub(super) struct Draft {
    path: PathBuf,
    /// A folder beside `path`, since some Verilators put files of their own beside the one named.
    folder: TempDir,
    /// The first scope that was asked for, on which the view opens.
    scope: Option<String>,
    receipt: Arc<OnceLock<Dumped>>,
}

impl Draft {
    /// Makes room for the waveform that is to become `path`.
    pub fn new(path: PathBuf) -> io::Result<Self> {
        let beside = Path::new(".").join(path.with_file_name(""));
        let folder = fs::create_dir_all(&beside).and_then(|()| TempDir::new_in(beside));
        Ok(Self {
            folder: folder.map_err(|cause| unwritable(&path, cause))?,
            path,
            scope: None,
            receipt: Arc::default(),
        })
    }

    /// Makes the engine that writes `cycles` of `scopes`.
    pub fn start(
        &mut self,
        kind: EngineKind,
        config: &Config,
        seed: u64,
        cycles: Range<u64>,
        scopes: &[String],
        halt_at: Option<u64>,
    ) -> Result<AnyEngine, BuildError> {
        if !HAS_WAVES {
            return Err(failed(
                "this build cannot write waveforms: build without MRC_RTL_WAVES=off",
            ));
        }
        let dump = Dump {
            path: self.file(),
            cycles,
            scopes: scopes.to_vec(),
            model_leads: kind == EngineKind::Lockstep,
            halt_at,
        };
        let rtl = Traced::new(config, seed, dump).map_err(failed)?;
        (self.receipt, self.scope) = (rtl.receipt(), scopes.first().cloned());
        Ok(match kind {
            EngineKind::Lockstep => Lockstep::new(Nic::new(config)?, rtl)?.into(),
            _ => Lockstep::alone(rtl).into(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the run went on after the waveform's last cycle.
    pub fn is_cut(&self) -> bool {
        self.receipt.get().is_some_and(|dumped| dumped.is_cut)
    }

    /// Writes the waveform and its view, unless the run never reached the first cycle.
    pub fn save(self, nic: usize, failure: Option<&FailurePoint>) -> io::Result<Option<Waveform>> {
        let Some(dumped) = self.receipt.get().filter(|it| !it.cycles.is_empty()) else {
            return Ok(None);
        };
        // Verilator reports no error of its own, but a file that is not whole cannot be read.
        let top = Node::read(&self.file()).map_err(|cause| unwritable(&self.path, cause))?;
        let (first_cycle, last_cycle) = (dumped.cycles.start, dumped.cycles.end - 1);
        let cycle = failure.map_or(first_cycle, |it| it.cycle.clamp(first_cycle, last_cycle));
        let view = View {
            top: &top,
            block: (self.scope.as_deref()).or(failure.and_then(|failure| failure.block)),
            differing: &dumped.differing,
            first_cycle,
            cycle,
        };
        let waveform = Waveform {
            nic,
            path: self.path.clone(),
            view: self.path.with_extension("gtkw"),
            first_cycle,
            last_cycle,
        };
        mrc_text::write_whole_with(&waveform.path, |file| {
            io::copy(&mut File::open(self.file())?, file).map(drop)
        })?;
        mrc_text::write_whole(&waveform.view, view.to_string())?;
        Ok(Some(waveform))
    }

    fn file(&self) -> PathBuf {
        self.folder.path().join(DRAFT_NAME)
    }
}

fn unwritable(path: &Path, cause: io::Error) -> io::Error {
    let path = mrc_text::one_line(path.display());
    io::Error::new(cause.kind(), format!("{path}: cannot write it: {cause}"))
}
