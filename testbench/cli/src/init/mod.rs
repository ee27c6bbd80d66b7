//! `mrc init`: a scenario to start from, and beside it the schema that its first line names.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::outcome::{Outcome, Verdict};
use crate::output::{self, NOTABLE, Output};
use crate::target::{path_word, shell_words};
use crate::terminal::shown;

const SCENARIO: &str = include_str!("scenario.toml");
const SCHEMA_NAME: &str = "scenario.schema.json";

#[derive(clap::Args)]
pub struct Args {
    /// The scenario file to write; it must end in .toml, and must not exist
    #[arg(default_value = "my-scenario.toml")]
    file: PathBuf,
}

pub fn run(args: &Args, output: &mut Output) -> Outcome {
    let word = path_word(&args.file);
    let file = mrc_text::one_line(&word);
    // Editors go by the ending, and `mrc cosim` could take a bare word for a built-in scenario.
    let ending = args.file.extension().unwrap_or_default();
    if !ending.eq_ignore_ascii_case("toml") {
        return Err(format!("{file}: give the scenario a name that ends in .toml").into());
    }
    if !write_new(&args.file, SCENARIO)? {
        return Err(format!("{file}: it exists already; give another name").into());
    }

    let (schema_path, schema) = (args.file.with_file_name(SCHEMA_NAME), mrc_bench::schema());
    let schema_word = path_word(&schema_path);
    let schema_file = mrc_text::one_line(&schema_word);
    if !write_new(&schema_path, &schema)? && fs::read(&schema_path).ok() != Some(schema.into()) {
        output::note(format_args!(
            "{NOTABLE}note:{NOTABLE:#} {schema_file} is not this version's, and was left as it \
             is. `mrc schema scenario` prints the current one."
        ));
    }

    if output.wants_json() {
        output.json_line(&json!({ "scenario": word, "schema": schema_word }))?;
    } else {
        let command = shell_words(&["mrc", "cosim", &word]);
        writeln!(output, "Wrote {file}; {schema_file} serves your editor.")?;
        writeln!(output, "Run it with: {command}")?;
    }
    Ok(Verdict { passed: true })
}

/// Writes a file whole, unless anything has that name already. Returns whether it did.
fn write_new(path: &Path, text: &str) -> Result<bool, String> {
    if path.symlink_metadata().is_ok() {
        return Ok(false);
    }
    let write = || -> io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new(""));
        fs::create_dir_all(folder)?;
        // Opened by hand, since tempfile's own files are readable by their owner alone.
        let mut draft = tempfile::Builder::new().make_in(folder, |it| fs::File::create_new(it))?;
        draft.write_all(text.as_bytes())?;
        draft.persist_noclobber(path)?;
        Ok(())
    };
    write().map_err(|cause| format!("{}: cannot write it: {cause}", shown(path)))?;
    Ok(true)
}
