//! Output files appear whole or not at all.

use std::{fs, io};

use mrc_text::{write_whole, write_whole_with};

#[test]
fn missing_folders_are_created_and_an_earlier_file_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a/b/out.txt");
    write_whole(&path, "a first version").unwrap();
    write_whole(&path, "second").unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), "second");
}

#[test]
fn a_failed_write_keeps_the_earlier_file_and_leaves_no_litter() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.txt");
    write_whole(&path, "earlier").unwrap();
    let failure = write_whole_with(&path, |file| {
        file.write_all(&[0; 100_000])?;
        Err(io::Error::other("disk full"))
    });
    assert!(
        failure
            .unwrap_err()
            .to_string()
            .ends_with("out.txt: cannot write it: disk full")
    );
    assert_eq!(fs::read_to_string(path).unwrap(), "earlier");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_link_is_written_through() {
    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("real"), folder.path().join("link"));
    write_whole(&real, "earlier").unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    write_whole(&link, "later").unwrap();
    assert_eq!(fs::read_to_string(&real).unwrap(), "later");

    mrc_text::clear_output(&link).unwrap();
    assert!(!real.exists());
    write_whole(&link, "last").unwrap();
    assert_eq!(fs::read_to_string(real).unwrap(), "last");
}
