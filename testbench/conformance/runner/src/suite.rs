//! Finding and loading vectors.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use include_dir::{Dir, include_dir};
use mrc_text::Error;

use crate::{Outcome, Vector, Verdict};

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/vectors");

/// The list of rules lives among the vectors, and is not one.
const REQUIREMENTS: &str = "requirements.toml";

/// A set of vectors. A file that cannot be read does not keep the others from running.
#[derive(Clone, Debug, Default)]
pub struct Suite {
    /// The vectors that were read. No two have one name.
    pub vectors: Vec<Vector>,
    /// What is wrong with each file, folder or name that gave none.
    pub broken: Vec<Error>,
}

impl Suite {
    /// The vectors that are compiled into the program.
    pub fn built_in() -> Self {
        let mut suite = Self::default();
        suite.add_embedded(&BUILT_IN);
        suite.vectors.sort_by(|a, b| a.name().cmp(b.name()));
        suite
    }

    /// The vectors in these files, and in the `.toml` files at any depth under these folders.
    pub fn load(paths: &[impl AsRef<Path>]) -> Self {
        let (mut suite, mut visited) = (Self::default(), HashSet::new());
        for path in paths {
            suite.add_argument(path.as_ref(), &mut visited);
        }
        suite
    }

    /// What a command line asks for. Each word is a built-in vector (`trim/stub-draws-a-nack`),
    /// a built-in area (`trim`), or else a path; `./trim` is always a path. No words mean all
    /// the built-in vectors.
    pub fn select(words: &[impl AsRef<Path>]) -> Self {
        if words.is_empty() {
            return Self::built_in();
        }
        // To parse them all takes longer than to run one file.
        let built_in = LazyCell::new(Self::built_in);
        let (mut suite, mut visited) = (Self::default(), HashSet::new());
        for path in words.iter().map(AsRef::as_ref) {
            let word = path.to_string_lossy();
            let is_meant = |vector: &&Vector| {
                word.eq_ignore_ascii_case(vector.name()) || word.eq_ignore_ascii_case(vector.area())
            };
            let meant: Vec<&Vector> = match word.ends_with(".toml") {
                true => Vec::new(),
                false => built_in.vectors.iter().filter(is_meant).collect(),
            };
            if !meant.is_empty() {
                meant.into_iter().for_each(|v| suite.add(Ok(v.clone())));
            } else if path.exists() {
                suite.add_argument(path, &mut visited);
            } else {
                suite.broken.push(built_in.unknown(&word));
            }
        }
        suite
    }

    /// Whether a run of this suite passed: no file was broken, no vector failed, and at least
    /// one passed.
    pub fn passed(&self, outcomes: &[Outcome]) -> bool {
        self.broken.is_empty()
            && outcomes.iter().all(|run| run.verdict != Verdict::Fail)
            && outcomes.iter().any(Outcome::passed)
    }

    fn unknown(&self, word: &str) -> Error {
        let names = self.vectors.iter().flat_map(|v| [v.area(), v.name()]);
        let error = Error::new(format!("{word}: no such vector, area, file or folder"));
        match mrc_text::nearest(word, names) {
            Some(name) => error.with_fix(format!("did you mean `{name}`?")),
            None => error,
        }
    }

    fn add(&mut self, vector: Result<Vector, Error>) {
        let vector = match vector {
            Ok(vector) => vector,
            Err(error) => return self.broken.push(error),
        };
        let is_namesake = |other: &&Vector| other.name().eq_ignore_ascii_case(vector.name());
        match self.vectors.iter().find(is_namesake) {
            None => self.vectors.push(vector),
            Some(first) if first.file() == vector.file() => {}
            Some(first) => {
                let cause = format!("{} already has the name {:?}", first.file(), first.name());
                let error = vector.name_place.error(cause);
                self.broken.push(error.with_fix("rename one of the two"));
            }
        }
    }

    fn add_embedded(&mut self, folder: &Dir<'_>) {
        for file in folder.files().filter(|file| is_vector(file.path())) {
            let name = format!("vectors/{}", file.path().display());
            self.add(Vector::parse(&name, file.contents()));
        }
        folder.dirs().for_each(|inner| self.add_embedded(inner));
    }

    fn add_argument(&mut self, path: &Path, visited: &mut HashSet<PathBuf>) {
        if !self.add_path(path, visited) {
            let cause = format!("{}: the folder holds no .toml file", path.display());
            self.broken.push(Error::new(cause));
        }
    }

    /// False if there was nothing to read. `visited` ends a loop of symbolic links.
    fn add_path(&mut self, path: &Path, visited: &mut HashSet<PathBuf>) -> bool {
        if !visited.insert(fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())) {
            return true;
        }
        if !path.is_dir() {
            let name = path.display().to_string();
            self.add(mrc_text::read_file(path).and_then(|bytes| Vector::parse(&name, &bytes)));
            return true;
        }
        let mut found = false;
        match entries(path) {
            Ok(paths) => (paths.iter()).for_each(|path| found |= self.add_path(path, visited)),
            Err(cause) => {
                let cause = format!("{}: cannot read it: {cause}", path.display());
                self.broken.push(Error::new(cause));
                found = true;
            }
        }
        found
    }
}

/// The folders and vector files in `folder`, in order.
fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| is_vector(path) || (path.is_dir() && !is_hidden(path)));
    paths.sort();
    Ok(paths)
}

fn is_vector(path: &Path) -> bool {
    let is_toml = (path.extension()).is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
    is_toml && !is_hidden(path) && !path.ends_with(REQUIREMENTS)
}

fn is_hidden(path: &Path) -> bool {
    (path.file_name()).is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
