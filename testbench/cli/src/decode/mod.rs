//! `mrc decode`: the fields of each frame in a capture.

mod dissect;
mod json;
mod text;

use std::io::Write;
use std::path::PathBuf;

use mrc_capture::Reader;

use crate::outcome::{Outcome, Verdict};
use crate::output::{self, Output};
use dissect::{Dissector, FrameCounts};

#[derive(clap::Args)]
pub struct Args {
    /// A pcap or pcapng file, plain or compressed; `-` is standard input
    capture: PathBuf,

    #[command(flatten)]
    dissector: Dissector,

    /// Print one line for each frame
    #[arg(short, long)]
    brief: bool,
}

pub fn run(args: &Args, output: &mut Output) -> Outcome {
    // A pipe or a FIFO may be a live capture, whose frames should show as they come.
    let live = !args.capture.is_file();
    let mut counts = FrameCounts::default();
    let mut fault = None;
    for record in Reader::open(&args.capture)? {
        let record = match record {
            Ok(record) => record,
            Err(error) => {
                fault = Some(error);
                break;
            }
        };
        let packet = args.dissector.dissect(&record);
        counts.count(&packet);
        if output.wants_json() {
            output.json_line(&json::Line::new(&record, &packet))?;
        } else {
            text::write(output, &record, &packet, args.brief)?;
        }
        if live {
            output.flush()?;
        }
        if output.is_closed() {
            return Ok(Verdict { passed: true });
        }
    }
    output.flush()?;
    output::note(counts);
    match fault {
        Some(error) => Err(error.into()),
        None => Ok(Verdict { passed: true }),
    }
}
