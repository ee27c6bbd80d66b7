//! `mrc vectors export`: vectors as files for another testbench.

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use mrc_bench::Preset;
use mrc_conformance::Adapter;
use mrc_generator::export::{Cause, Exporter, File, Manifest, Options};
use mrc_lockstep::{AnyEngine, EngineKind};
use mrc_vectors::Device;

use super::selection::{Selection, select};
use crate::outcome::{Outcome, unless_errors};
use crate::output::{NOTABLE, Output};
use crate::terminal::shown;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,

    /// The NIC that gives the device's limits, and the defaults of --bus-width, --planes and
    /// --response-time: asic800 or fpga100
    #[arg(long, default_value_t)]
    config: Preset,

    /// The width of the RX bus: a multiple of 8, up to 4096
    #[arg(long, value_name = "BITS", value_parser = beat_bytes)]
    bus_width: Option<usize>,

    /// The number of ports that the device has
    #[arg(long, value_parser = clap::value_parser!(u8).range(1..))]
    planes: Option<u8>,

    /// The longest that the device takes to react, such as 2us
    #[arg(long, value_name = "TIME", value_parser = response_time)]
    response_time: Option<Duration>,

    /// The seed of every random choice; the same seed gives the same run
    #[arg(long, default_value_t = 1)]
    seed: u64,

    /// The folder for the exported files and their manifest
    #[arg(long, value_name = "FOLDER", default_value = "mrc-out/export")]
    out: PathBuf,

    /// A device profile, which gives the limits and code points in place of --config
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
}

pub fn run(args: &Args, output: &mut Output) -> Outcome {
    let suite = select(&args.selection.words);
    let write = |file: &File| mrc_text::write_whole(args.out.join(&file.path), &file.bytes);
    let options = options(args)?;
    let mut exporter = Exporter::new(options.clone());
    // An export that is killed must not pass for whole, under the manifest of an earlier one.
    if !suite.vectors.is_empty() {
        let (_, manifests) = Exporter::new(options).finish()?;
        (manifests.iter()).try_for_each(|it| mrc_text::clear_output(&args.out.join(&it.path)))?;
    }
    for vector in &suite.vectors {
        exporter.add(vector)?.iter().try_for_each(write)?;
    }
    let (manifest, files) = exporter.finish()?;
    // A mistyped name must not empty the manifest of an earlier export.
    if !suite.vectors.is_empty() {
        files.iter().try_for_each(write)?;
        report(&manifest, args, output)?;
    }
    let unplayable = (manifest.left_out.iter()).filter(|it| it.cause == Cause::Broken);
    let unplayable = unplayable.map(|it| format!("{}: {}", it.name, it.reason));
    let unread = suite.broken.iter().map(ToString::to_string);
    let faults: Vec<String> = unread.chain(unplayable).collect();
    unless_errors(!manifest.exported.is_empty(), &faults)
}

fn options(args: &Args) -> Result<Options, Box<dyn Error>> {
    let config = args.config.config();
    let mut profile = match &args.profile {
        Some(path) => mrc_vectors::load_profile_for_vectors(path)?,
        None => {
            // The engine is never stepped: its adapter knows the preset's limits.
            let engine = AnyEngine::new(EngineKind::Model, &config, args.seed)?;
            Adapter::new(engine, args.seed).profile()
        }
    };
    profile.planes = args.planes.unwrap_or(profile.planes);
    profile.response_time = args.response_time.or(profile.response_time);
    Ok(Options {
        profile,
        beat_bytes: args.bus_width.unwrap_or(config.beat_bytes),
        seed: args.seed,
    })
}

fn report(manifest: &Manifest, args: &Args, output: &mut Output) -> io::Result<()> {
    if output.wants_json() {
        return output.json_line(manifest);
    }
    for omission in &manifest.left_out {
        let (name, reason) = (&omission.name, &omission.reason);
        writeln!(output, "{NOTABLE}left out{NOTABLE:#}  {name}: {reason}")?;
    }
    let (exported, left_out) = (manifest.exported.len(), manifest.left_out.len());
    let folder = shown(&args.out);
    writeln!(
        output,
        "{exported} exported to {folder}, {left_out} left out"
    )
}

fn beat_bytes(word: &str) -> Result<usize, String> {
    match word.parse::<usize>() {
        Ok(bits @ 8..=4096) if bits.is_multiple_of(8) => Ok(bits / 8),
        _ => Err("a bus has a multiple of 8 bits, from 8 to 4096".into()),
    }
}

fn response_time(word: &str) -> Result<Duration, String> {
    match word.parse::<mrc_text::Duration>()?.ps() / 1000 {
        ns @ 1..=1_000_000_000 => Ok(Duration::from_nanos(ns)),
        _ => Err("a response time is from 1ns to 1s".into()),
    }
}
