//! `--corpus`: a folder of scenario files that carries cases from one campaign to the next.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{fs, io};

use mrc_bench::Preset;
use mrc_fuzz::Case;

use crate::terminal::shown;

pub struct Corpus {
    folder: PathBuf,
    /// The cases that the folder held, in order of name.
    pub cases: Vec<Case>,
    /// The first error in saving a case. The campaign goes on, and reports it at the end.
    fault: Option<io::Error>,
}

impl Corpus {
    /// A case fits one configuration, so each has a folder of its own within `root`.
    pub fn open(root: &Path, preset: Preset) -> Result<Self, Box<dyn Error>> {
        let folder = root.join(preset.to_string());
        if let Some(stray) = scenario_files(root).unwrap_or_default().first() {
            let (stray, folder) = (shown(stray), shown(&folder));
            return Err(format!("{stray}: it would never run there; move it to {folder}").into());
        }
        let paths = fs::create_dir_all(&folder).and_then(|()| scenario_files(&folder));
        let paths = paths
            .map_err(|cause| format!("{}: cannot use this folder: {cause}", shown(&folder)))?;
        crate::destination::check_folder(&folder)?;
        let cases = paths.iter().map(|path| Case::load(path, preset));
        Ok(Self {
            cases: cases.collect::<Result<_, _>>()?,
            folder,
            fault: None,
        })
    }

    /// Saves a case. A hash of its text is in the file's name, since a reused seed can give another
    /// case of the same name.
    pub fn keep(&mut self, case: &Case) {
        let text = case.text();
        let name = format!(
            "{:08x}.{}.toml",
            crc32fast::hash(text.as_bytes()),
            case.name()
        );
        let written = mrc_text::write_whole(self.folder.join(name), text);
        self.fault = self.fault.take().or(written.err());
    }

    pub fn close(self) -> io::Result<()> {
        self.fault.map_or(Ok(()), Err)
    }
}

/// The TOML files in `folder`, in order of name.
fn scenario_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| (path.extension()).is_some_and(|it| it.eq_ignore_ascii_case("toml")));
    paths.sort();
    Ok(paths)
}
