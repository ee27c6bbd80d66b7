//! Stands for `draft.rs` in a build that has no RTL, and so no waveforms.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use mrc_model::Config;

use super::files::Waveform;
use super::options::FailurePoint;
use crate::{AnyEngine, BuildError, EngineKind};

pub(super) const HAS_WAVES: bool = false;

/// Fails, as this build has no RTL.
pub fn find_wave_scopes(_: &Config, _: &[String]) -> Result<Vec<String>, BuildError> {
    Err(BuildError::NoRtl)
}

pub(super) enum Draft {}

impl Draft {
    pub fn new(_: PathBuf) -> io::Result<Self> {
        Err(io::Error::other(BuildError::NoRtl))
    }

    pub fn start(
        &mut self,
        _: EngineKind,
        _: &Config,
        _: u64,
        _: Range<u64>,
        _: &[String],
        _: Option<u64>,
    ) -> Result<AnyEngine, BuildError> {
        match *self {}
    }

    pub fn path(&self) -> &Path {
        match *self {}
    }

    pub fn is_cut(&self) -> bool {
        match *self {}
    }

    pub fn save(self, _: usize, _: Option<&FailurePoint>) -> io::Result<Option<Waveform>> {
        match self {}
    }
}
