//! Turns the arguments of `mrc cosim` into the scenarios and vectors to run.

use std::fs;
use std::path::{Path, PathBuf};

use mrc_bench::Scenario;
use mrc_text::{Source, built_in_word};

use crate::output;

/// The word for the conformance vectors.
pub const VECTORS: &str = "vectors";
/// The word for all that is built in but the large scenarios.
const ALL: &str = "all";
const LARGE: &str = "large";
const UNTUNED: &str = "untuned";

#[derive(Default)]
pub struct Selection {
    /// Words for [`Scenario::find`].
    pub scenarios: Vec<String>,
    /// Words for [`mrc_vectors::Suite::select`], if vectors are to run.
    pub vectors: Option<Vec<PathBuf>>,
}

impl Selection {
    /// With no words, selects the vectors and the quick scenarios, or all of them if it
    /// `is_listed`.
    pub fn new(words: &[String], is_listed: bool) -> Self {
        let mut selection = Self::default();
        if words.is_empty() && is_listed {
            selection.add_name(ALL);
            selection.add_name(LARGE);
        } else if words.is_empty() {
            selection.add_built_in(Scenario::quick_names());
            selection.add_name(VECTORS);
        }
        words.iter().for_each(|word| selection.add(word));
        selection
    }

    /// Leaves out the vectors, which have no settings and take one seed.
    pub fn drop_vectors(&mut self) -> Result<(), String> {
        let cause = "vectors take neither --set nor several seeds";
        match (self.vectors.take(), self.scenarios.is_empty()) {
            (Some(_), true) => return Err(format!("{cause}; name a scenario")),
            (Some(_), false) => output::remark(format_args!("{cause}, so they do not run")),
            (None, _) => {}
        }
        Ok(())
    }

    fn add(&mut self, word: &str) {
        let path = match Source::of(word) {
            Source::Name(name) if is_built_in(name) => return self.add_name(name),
            Source::Path(path) if is_built_in(word) => path,
            _ => return self.scenarios.push(word.to_owned()),
        };
        let is_vectors = path.is_dir() && word.eq_ignore_ascii_case(VECTORS);
        // As after `mrc cosim loss --out loss`.
        if !is_vectors
            && is_folder_without_scenarios(&path)
            && !path.with_extension("toml").exists()
        {
            return self.add_name(word);
        }
        output::remark(mrc_text::shadowing_note(word, &path));
        match is_vectors {
            true => self.vectors = Some(vec![path]),
            false => self.scenarios.push(word.to_owned()),
        }
    }

    fn add_name(&mut self, name: &str) {
        match name.to_ascii_lowercase().as_str() {
            ALL => {
                self.add_built_in(Scenario::built_in_names());
                self.add_name(VECTORS);
            }
            LARGE => self.add_built_in(Scenario::large_names()),
            UNTUNED => self.add_built_in(Scenario::untuned_names()),
            VECTORS => _ = self.vectors.get_or_insert_default(),
            name => self.add_built_in([name].into_iter()),
        }
    }

    fn add_built_in<'a>(&mut self, names: impl Iterator<Item = &'a str>) {
        self.scenarios.extend(names.map(built_in_word));
    }
}

fn is_built_in(word: &str) -> bool {
    let names = Scenario::built_in_names().chain(Scenario::large_names());
    (names.chain([ALL, LARGE, UNTUNED, VECTORS])).any(|name| name.eq_ignore_ascii_case(word))
}

/// Whether `path` is a folder with no scenario file in it.
fn is_folder_without_scenarios(path: &Path) -> bool {
    let is_toml =
        |path: PathBuf| (path.extension()).is_some_and(|it| it.eq_ignore_ascii_case("toml"));
    fs::read_dir(path).is_ok_and(|entries| !entries.flatten().any(|it| is_toml(it.path())))
}
