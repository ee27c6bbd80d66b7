//! `mrc merge --coverage`: the coverage of any runs, added up.

use std::io::Write;
use std::path::Path;

use mrc_coverage::Coverage;
use mrc_report::Page;

use crate::output::{self, Output, counted};
use crate::terminal::shown;

/// The name of the merged file.
pub const FILE: &str = "coverage.json";

/// Adds up the coverage in each file, given with its bytes. Returns whether any bin was hit.
pub fn run<'a>(
    files: impl Iterator<Item = Result<(&'a Path, Vec<u8>), String>>,
    out: &Path,
    page: Option<&mut Page>,
    output: &mut Output,
) -> Result<bool, Box<dyn std::error::Error>> {
    let (mut total, mut count) = (Coverage::default(), 0);
    for file in files {
        let (path, bytes) = file?;
        let part = Coverage::from_json(&bytes);
        total.add(&part.map_err(|cause| format!("{}: {cause}", shown(path)))?);
        count += 1;
    }
    let (json, passed) = (total.to_json(), total.score().0 > 0);
    mrc_text::write_whole(out.join(FILE), &json)?;
    if output.wants_json() {
        output.write_all(json.as_bytes())?;
    } else {
        let (verdict, files) = (output::verdict("merge", passed), counted(count, "file"));
        let file = out.join(FILE);
        writeln!(output, "{total}\n{verdict}: {files}, in {}", shown(&file))?;
    }
    if let Some(page) = page {
        page.fact("files", &count.to_string());
        page.set_coverage(&total);
    }
    Ok(passed)
}
