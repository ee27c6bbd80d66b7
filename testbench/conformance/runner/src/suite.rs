//! Finding and loading vectors.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use include_dir::{Dir, include_dir};
use mrc_text::{Error, Source};

use crate::{Outcome, Requirement, Vector, Verdict};

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/vectors");

/// The file of rules, which lies among the vectors and is not one.
const REQUIREMENTS: &str = "requirements.toml";

/// A set of vectors. A file that cannot be read does not keep the others from running.
#[derive(Clone, Debug, Default)]
pub struct Suite {
    /// The vectors that were read. No two have one name.
    pub vectors: Vec<Vector>,
    /// What is wrong with each file, folder or name that gave none.
    pub broken: Vec<Error>,
    /// For the user: each path that was taken in place of a built-in name, and the rule ids that
    /// are not the specification's.
    pub notes: Vec<String>,
}

/// A suite while it is read.
#[derive(Default)]
struct Loader {
    suite: Suite,
    /// The index of each vector, by its name in lower case.
    indices: HashMap<String, usize>,
    /// The paths that have been read, which ends a loop of symbolic links.
    visited: HashSet<PathBuf>,
}

impl Suite {
    /// The vectors that are compiled into the program.
    pub fn built_in() -> Self {
        let mut loader = Loader::default();
        loader.add_embedded(&BUILT_IN);
        let mut suite = loader.finish();
        suite.vectors.sort_by(|a, b| a.name().cmp(b.name()));
        suite
    }

    /// The vectors in these files, and in the `.toml` files at any depth under these folders.
    pub fn load(paths: &[impl AsRef<Path>]) -> Self {
        let mut loader = Loader::default();
        for path in paths {
            loader.add_argument(path.as_ref());
        }
        loader.finish()
    }

    /// What a command line asks for. Each word is a file or a folder, or else a built-in vector
    /// (`trim/stub-draws-a-nack`) or area (`trim`); `built-in:trim` is never a path. No words mean
    /// all the built-in vectors.
    pub fn select(words: &[impl AsRef<Path>]) -> Self {
        if words.is_empty() {
            return Self::built_in();
        }
        // To parse them all takes longer than to run one file.
        let built_in = LazyCell::new(Self::built_in);
        let mut loader = Loader::default();
        for path in words.iter().map(AsRef::as_ref) {
            let word = path.to_string_lossy();
            match path.to_str().map_or(Source::Path(path.into()), Source::of) {
                Source::Path(path) => {
                    if is_built_in(&word) {
                        (loader.suite.notes).push(mrc_text::shadowing_note(&word, &path));
                    }
                    loader.add_argument(&path);
                }
                Source::Name(name) if is_built_in(name) => {
                    let is_meant = |it: &&Vector| {
                        name.eq_ignore_ascii_case(it.name()) || name.eq_ignore_ascii_case(it.area())
                    };
                    let meant = built_in.vectors.iter().filter(is_meant);
                    meant.for_each(|vector| loader.add(Ok(vector.clone())));
                }
                Source::Name(name) => loader.suite.broken.push(built_in.unknown(name)),
            }
        }
        loader.finish()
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
}

impl Loader {
    fn finish(mut self) -> Suite {
        let rules = self.suite.vectors.iter().flat_map(Vector::rules);
        let mut ids = BTreeSet::from_iter(rules.map(|rule| rule.id.as_str()));
        ids.retain(|id| Requirement::find(id).is_none());
        if !ids.is_empty() {
            let ids = Vec::from_iter(ids).join(", ");
            (self.suite.notes).push(format!(
                "these rules are taken for your own, as MRC has none such: {ids}"
            ));
        }
        self.suite
    }

    fn add(&mut self, vector: Result<Vector, Error>) {
        let Suite {
            vectors, broken, ..
        } = &mut self.suite;
        let vector = match vector {
            Ok(vector) => vector,
            Err(error) => return broken.push(error),
        };
        let index = self.indices.entry(vector.name().to_ascii_lowercase());
        match vectors.get(*index.or_insert(vectors.len())) {
            None => vectors.push(vector),
            Some(first) if first.file() == vector.file() && first.bytes() == vector.bytes() => {}
            Some(first) => {
                let cause = format!("{} already has the name {:?}", first.file(), first.name());
                let error = vector.parsed().name_place.error(cause);
                broken.push(error.with_fix("rename one of the two"));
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

    fn add_argument(&mut self, path: &Path) {
        if !self.add_path(path) {
            let cause = format!("{}: the folder holds no .toml file", path.display());
            self.suite.broken.push(Error::new(cause));
        }
    }

    /// Reads a file, or a folder at any depth. Returns false if there was nothing to read.
    fn add_path(&mut self, path: &Path) -> bool {
        if !self
            .visited
            .insert(fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()))
        {
            return true;
        }
        if !path.is_dir() {
            let name = path.display().to_string();
            self.add(mrc_text::read_file(path).and_then(|bytes| Vector::parse(&name, &bytes)));
            return true;
        }
        let mut found = false;
        match entries(path) {
            Ok(paths) => (paths.iter()).for_each(|path| found |= self.add_path(path)),
            Err(cause) => {
                let cause = format!("{}: cannot read it: {cause}", path.display());
                self.suite.broken.push(Error::new(cause));
                found = true;
            }
        }
        found
    }
}

/// Whether `word` names a built-in area or vector, each of which is named after its folder or file.
fn is_built_in(word: &str) -> bool {
    let is_it = |path: &Path| {
        path.with_extension("")
            .as_os_str()
            .eq_ignore_ascii_case(word)
    };
    (BUILT_IN.dirs()).any(|area| is_it(area.path()) || area.files().any(|it| is_it(it.path())))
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
