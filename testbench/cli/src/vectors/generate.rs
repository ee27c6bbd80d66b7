//! `mrc vectors generate`: writes variants of given vectors, or new random ones.

use std::io::{self, Write};
use std::path::PathBuf;

use mrc_generator::generate::{self, Axes, FAULTS, Fault, Generated, NarrowedAxis, PMTUS};
use mrc_text::Bytes;
use mrc_vectors::{Envelope, Vector};
use serde::Serialize;

use super::selection::select;
use crate::destination::is_among;
use crate::outcome::{Outcome, unless_errors};
use crate::output::{NOTABLE, Output};
use crate::terminal::shown;

const MAX_VECTORS: u32 = 100_000;
const MAX_PSNS: usize = 64;

#[derive(clap::Args)]
pub struct Args {
    /// Vectors to make variants of: files, folders, or names of built-in vectors or areas [default:
    /// make random vectors]
    #[arg(value_name = "VECTOR")]
    words: Vec<PathBuf>,

    /// The number of random vectors to make
    #[arg(long, default_value_t = 120, conflicts_with = "words")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_VECTORS)))]
    count: u32,

    /// The seed of the random vectors
    #[arg(long, default_value_t = 1, conflicts_with = "words")]
    seed: u64,

    /// Use only these envelopes: ipv4, ipv6, srv6, srv6-srh
    #[arg(long, value_delimiter = ',', value_parser = |word: &str| named(word, &Envelope::NAMES))]
    envelope: Vec<Envelope>,

    /// Use only these PMTUs, in bytes: 256, 512, 1024, 2048, 4096
    #[arg(long, value_delimiter = ',', value_parser = pmtu)]
    pmtu: Vec<u16>,

    /// Use only these starting PSNs, in decimal or 0x hex
    #[arg(long, value_delimiter = ',', value_parser = psn)]
    psn: Vec<u32>,

    /// Use only these network faults: none, loss, reorder, duplicate, trim, corrupt
    #[arg(long, value_delimiter = ',', value_parser = |word: &str| named(word, &FAULTS))]
    fault: Vec<Fault>,

    /// The folder for the new vector files
    #[arg(long, value_name = "FOLDER", default_value = "mrc-out/generated")]
    out: PathBuf,
}

#[derive(Default, Serialize)]
struct Summary {
    generated: Vec<String>,
    held: Vec<NarrowedAxis>,
}

pub fn run(args: &Args, output: &mut Output) -> Outcome {
    if args.psn.len() > MAX_PSNS {
        return Err(format!("--psn takes {MAX_PSNS} values at most").into());
    }
    let axes = Axes {
        envelopes: args.envelope.clone(),
        pmtus: args.pmtu.clone(),
        psns: args.psn.clone(),
        faults: args.fault.clone(),
    };
    let (mut summary, mut faults) = (Summary::default(), Vec::new());
    let path_of = |vector: &Generated| args.out.join(format!("{}.toml", vector.name));
    let mut keep = |vector: Generated, faults: &mut Vec<String>| {
        let path = path_of(&vector);
        // A sweep can take a vector past a limit of the format.
        match Vector::parse(&path.display().to_string(), vector.text.as_bytes()) {
            Ok(_) => mrc_text::write_whole(path, vector.text)
                .map(|()| summary.generated.push(vector.name)),
            Err(error) => {
                faults.push(error.to_string());
                Ok(())
            }
        }
    };
    if args.words.is_empty() {
        for index in 0..args.count {
            keep(generate::draw(args.seed, index, &axes), &mut faults)?;
        }
    } else {
        let suite = select(&args.words);
        faults.extend(suite.broken.iter().map(ToString::to_string));
        for vector in &suite.vectors {
            let sweep = generate::sweep(vector, &axes);
            summary.held.extend(sweep.narrowed);
            for copy in sweep.vectors {
                // Where every axis is held, the copy has the name of the original.
                if is_among(&path_of(&copy), &[vector.file()]) {
                    let file = vector.file();
                    return Err(
                        format!("{file}: its copy would replace it; give another --out").into(),
                    );
                }
                keep(copy, &mut faults)?;
            }
        }
    }
    report(&summary, args, output)?;
    unless_errors(!summary.generated.is_empty(), &faults)
}

fn report(summary: &Summary, args: &Args, output: &mut Output) -> io::Result<()> {
    if output.wants_json() {
        return output.json_line(summary);
    }
    for NarrowedAxis { name, axis, reason } in &summary.held {
        writeln!(output, "{NOTABLE}held{NOTABLE:#}  {name}: {axis}: {reason}")?;
    }
    let (count, folder) = (summary.generated.len(), shown(&args.out));
    writeln!(output, "{count} written to {folder}")
}

fn named<T: Copy>(word: &str, known: &[(&'static str, T)]) -> Result<T, String> {
    let found = known.iter().find(|it| it.0.eq_ignore_ascii_case(word));
    let hint = || mrc_text::suggest(word, known.iter().map(|it| it.0));
    found.map(|it| it.1).ok_or_else(hint)
}

fn pmtu(word: &str) -> Result<u16, String> {
    let bytes = word
        .parse()
        .ok()
        .or(word.parse().ok().map(|Bytes(count)| count));
    let found = PMTUS.into_iter().find(|&pmtu| bytes == Some(pmtu.into()));
    found.ok_or_else(|| "a PMTU is 256, 512, 1024, 2048 or 4096 bytes".into())
}

fn psn(word: &str) -> Result<u32, String> {
    let digits = word.replace('_', "").to_ascii_lowercase();
    let number = match digits.strip_prefix("0x") {
        Some(hex) => u32::from_str_radix(hex, 16),
        None => digits.parse(),
    };
    let psn = number.ok().filter(|&number| number < 1 << 24);
    psn.ok_or_else(|| "a PSN is 0 to 0xFFFFFF".into())
}
