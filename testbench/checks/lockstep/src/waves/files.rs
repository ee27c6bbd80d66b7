//! The files that a run's waveforms became.

use std::path::{Path, PathBuf};

use mrc_text::{one_line, shell_word};
use serde::Serialize;

use crate::Report;

/// One NIC's waveform.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Waveform {
    /// The NIC's number.
    pub nic: usize,
    /// The FST file.
    pub path: PathBuf,
    /// The GTKWave save file that chooses its signals.
    pub view: PathBuf,
    /// The first cycle in the file.
    pub first_cycle: u64,
    /// The last cycle in the file.
    pub last_cycle: u64,
}

impl Waveform {
    /// A shell command that opens the waveform with its view.
    pub fn command(&self) -> String {
        let word = |path: &Path| {
            let path = path.display().to_string();
            let guard = if path.starts_with('-') { "./" } else { "" };
            shell_word(&format!("{guard}{path}"))
        };
        format!("gtkwave {} {}", word(&self.path), word(&self.view))
    }

    /// The waveform's two lines in the text of a failure.
    pub fn rows(&self) -> [String; 2] {
        let (path, first, last) = (self.path.display(), self.first_cycle, self.last_cycle);
        [
            format!("waveform  {}, cycles {first} to {last}", one_line(path)),
            format!("view      {}", one_line(self.command())),
        ]
    }
}

/// The waveforms of one run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WaveFiles {
    /// The waveforms that were asked for.
    pub requested: Vec<Waveform>,
    /// The waveforms that show the failure. Some may also be in `requested`.
    pub of_failure: Vec<Waveform>,
    /// A sentence for each requested waveform that is cut short, or that the run never reached.
    pub notes: Vec<String>,
    /// The error of each waveform that could not be written.
    pub errors: Vec<String>,
}

impl Report {
    /// Names the waveform of this failure, or takes the errors that say why there is none.
    pub fn add_waves(&mut self, files: &mut WaveFiles) {
        let waveform = files.of_failure.first();
        self.waveform = waveform.map(|it| it.path.display().to_string());
        self.view = waveform.map(Waveform::command);
        if waveform.is_none() {
            self.file_errors.append(&mut files.errors);
        }
    }
}
