//! Output files that appear whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// Writes `contents` to `path`, as [`write_whole_with`] does.
pub fn write_whole(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> io::Result<()> {
    write_whole_with(path, |file| file.write_all(contents.as_ref()))
}

/// Creates the folders above `path`, lets `fill` write a temporary file beside it, and
/// renames that into place. On failure an earlier file is untouched, and the error names `path`.
///
/// A symbolic link is followed. A pipe or a device is written directly, never replaced.
pub fn write_whole_with(
    path: impl AsRef<Path>,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let path = path.as_ref();
    let outcome = match fs::metadata(path) {
        Ok(found) if found.is_file() => {
            fs::canonicalize(path).and_then(|real| replace(&real, fill))
        }
        Ok(_) => fs::File::create(path).and_then(|file| buffered(&file, fill)),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => replace(&link_target(path), fill),
        Err(cause) => Err(cause),
    };
    outcome.map_err(|cause| unwritable(path, &cause))
}

/// Checks that `path` can be written, and removes an earlier file, so that a run which is killed
/// leaves no result but its own. A symbolic link, a pipe or a device stays.
pub fn clear_output(path: &Path) -> io::Result<()> {
    // To open a pipe and close it would end its reader.
    if fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir()) {
        return Ok(());
    }
    write_whole(path, [])?;
    fs::remove_file(link_target(path)).map_err(|cause| unwritable(path, &cause))
}

fn unwritable(path: &Path, cause: &io::Error) -> io::Error {
    let message = format!(
        "{}: cannot write it: {cause}",
        crate::one_line(path.display())
    );
    io::Error::new(cause.kind(), message)
}

/// Where a chain of symbolic links ends, whether or not a file is there. It must not be a loop.
fn link_target(path: &Path) -> PathBuf {
    match fs::read_link(path) {
        Ok(target) => link_target(&path.with_file_name("").join(target)),
        Err(_) => path.to_owned(),
    }
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Opened by hand, since tempfile's own files are readable by their owner alone.
    let temporary = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
    if let Ok(earlier) = fs::metadata(path) {
        temporary.as_file().set_permissions(earlier.permissions())?;
    }
    buffered(temporary.as_file(), fill)?;
    temporary.as_file().sync_all()?;
    temporary
        .persist(path)
        .map(drop)
        .map_err(|failure| failure.error)
}

fn buffered(
    file: &fs::File,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut writer = BufWriter::new(file);
    fill(&mut writer)?;
    writer.flush()
}
