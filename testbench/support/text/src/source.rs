//! Whether a word on the command line means the user's file or something built in.

use std::path::{Path, PathBuf};

/// Makes a word mean what is built in, whatever files there are.
const BUILT_IN_PREFIX: &str = "built-in:";

/// What a word names. The user's file or folder wins over a built-in name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source<'a> {
    /// A file or folder that exists under the word, or under the word plus `.toml`.
    Path(PathBuf),
    /// A built-in name: no such file exists, or the word started with `built-in:`, which is
    /// removed.
    Name(&'a str),
}

impl<'a> Source<'a> {
    /// Looks for `word` from the working directory.
    pub fn of(word: &'a str) -> Self {
        if let Some(name) = word.strip_prefix(BUILT_IN_PREFIX) {
            return Self::Name(name);
        }
        // A dangling link is the user's too, and gets its error.
        let exists = |path: &PathBuf| path.symlink_metadata().is_ok();
        let paths = [word.into(), format!("{word}.toml").into()];
        (paths.into_iter().find(exists)).map_or(Self::Name(word), Self::Path)
    }
}

/// The word that means the built-in `name` in the working directory.
pub fn built_in_word(name: &str) -> String {
    match Source::of(name) {
        Source::Name(_) => name.to_owned(),
        Source::Path(_) => format!("{BUILT_IN_PREFIX}{name}"),
    }
}

/// Tells the user that `path` was taken for `word`, which is also a built-in name.
pub fn shadowing_note(word: &str, path: &Path) -> String {
    let path = Path::new(".").join(path);
    format!(
        "`{word}` is your {}; for the built-in one, write `{BUILT_IN_PREFIX}{word}`",
        path.display()
    )
}
