//! Checks on a file that a command will write, made before it starts on its work.

use std::error::Error;
use std::path::Path;
use std::{fs, io};

/// Refuses a path for `option` that lacks one of its `endings`, is one of the command's `inputs`,
/// or cannot be written.
pub fn check(
    option: &str,
    path: &Path,
    endings: &[&str],
    inputs: &[impl AsRef<Path>],
) -> Result<(), Box<dyn Error>> {
    // A forgotten file name must not turn the next argument, such as a capture, into the output.
    let (name, ending) = (path.display().to_string(), endings[0]);
    if !(endings.iter()).any(|ending| name.to_ascii_lowercase().ends_with(ending)) {
        let fix = format!("give one, as in `{option} report{ending}`");
        return Err(format!("{name}: {option} needs a name that ends in {ending}; {fix}").into());
    }
    let is_it = |real| (inputs.iter()).any(|it| fs::canonicalize(it).is_ok_and(|it| it == real));
    if fs::canonicalize(path).is_ok_and(is_it) {
        return Err(format!("{name}: it is also an input; give {option} another name").into());
    }
    Ok(check_writable(path)?)
}

/// Begins to write the file and gives up, which leaves an earlier one as it was.
pub fn check_writable(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        // To open a pipe and close it would end its reader.
        Ok(found) if !found.is_file() && !found.is_dir() => return Ok(()),
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            let message = format!("{}: cannot write it: {cause}", path.display());
            return Err(io::Error::new(cause.kind(), message));
        }
        _ => {}
    }
    let mut has_opened = false;
    let attempt = mrc_text::write_whole_with(path, |_| {
        has_opened = true;
        Err(io::ErrorKind::Other.into())
    });
    if has_opened { Ok(()) } else { attempt }
}
