//! Checks on a file that a command will write, made before it starts on its work.

use std::error::Error;
use std::fs;
use std::path::Path;

use crate::terminal::shown;

/// Refuses a path for `option` that lacks one of its `endings`, is one of the command's `inputs`,
/// or cannot be written. Otherwise it removes the file of an earlier run.
pub fn prepare(
    option: &str,
    path: &Path,
    endings: &[&str],
    inputs: &[impl AsRef<Path>],
) -> Result<(), Box<dyn Error>> {
    // A forgotten file name must not turn the next argument, such as a capture, into the output.
    let (name, ending) = (shown(path), endings[0]);
    if !(endings.iter()).any(|ending| name.to_ascii_lowercase().ends_with(ending)) {
        let fix = format!("give one, as in `{option} report{ending}`");
        return Err(format!("{name}: {option} needs a name that ends in {ending}; {fix}").into());
    }
    if is_among(path, inputs) {
        return Err(format!("{name}: it is also an input; give {option} another name").into());
    }
    Ok(mrc_text::clear_output(path)?)
}

/// Whether `path` leads to the same file as any of `others`.
pub fn is_among(path: &Path, others: &[impl AsRef<Path>]) -> bool {
    let is_it = |real| (others.iter()).any(|it| fs::canonicalize(it).is_ok_and(|it| it == real));
    fs::canonicalize(path).is_ok_and(is_it)
}

/// Refuses a folder in which no file could be written, without creating it.
pub fn check_folder(folder: &Path) -> Result<(), String> {
    let path = Path::new(".").join(folder);
    let nearest = path.ancestors().find(|it| it.symlink_metadata().is_ok());
    let probe = tempfile::tempfile_in(nearest.unwrap_or(&path));
    (probe.map(drop)).map_err(|cause| format!("{}: cannot write it: {cause}", shown(folder)))
}
