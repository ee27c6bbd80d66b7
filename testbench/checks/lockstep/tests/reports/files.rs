//! The waveform and the capture.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;

use mrc_capture::{Direction, Reader, Record};
use mrc_lockstep::{Lockstep, Report};
use mrc_model::Engine;
use mrc_wire::{Frame, Icrc};
use vcd::{Command, Value};

use crate::rig::{CONFIG, failure, faulty, flipping_tx_byte, late_sprayer, model};

fn saved(rtl: impl Engine + 'static, stem: &Path) -> Report {
    failure(Lockstep::new(model(), rtl).unwrap(), Some(stem))
}

fn records(report: &Report) -> Vec<Record> {
    let reader = Reader::open(Path::new(report.capture.as_ref().unwrap())).unwrap();
    reader.map(Result::unwrap).collect()
}

/// The cycles in which a one-bit variable rises.
fn rises(report: &Report, scope: &str, name: &str) -> Vec<u64> {
    let file = File::open(report.waveform.as_ref().unwrap()).unwrap();
    let mut parser = vcd::Parser::new(BufReader::new(file));
    let header = parser.parse_header().unwrap();
    let wanted = header.find_var(&["nic0", scope, name]).unwrap().code;
    let (mut time, mut cycles) = (0, Vec::new());
    for command in parser {
        match command.unwrap() {
            Command::Timestamp(now) => time = now,
            Command::ChangeScalar(code, Value::V1) if code == wanted => {
                cycles.push(time / u64::from(CONFIG.cycle_ps));
            }
            _ => {}
        }
    }
    cycles
}

#[test]
fn waveform_has_the_model_beside_the_rtl() {
    let folder = tempfile::tempdir().unwrap();
    let report = saved(late_sprayer(2), &folder.path().join("new/run.nic0"));
    let first_rise = |scope, name| rises(&report, scope, name)[0];
    assert_eq!(first_rise("bench", "failed"), report.cycle);
    assert_eq!(first_rise("sprayer", "sprayer_differs"), report.cycle);
    assert_eq!(first_rise("sprayer", "sprayer_valid_model"), report.cycle);
    assert_eq!(first_rise("sprayer", "sprayer_valid_rtl"), report.cycle + 2);
    assert!(first_rise("inputs", "work_valid") < report.cycle);
    assert_eq!(rises(&report, "framer", "tx_differs"), [0; 0]);
}

#[test]
fn capture_ends_with_each_side_of_the_mismatched_frame() {
    let folder = tempfile::tempdir().unwrap();
    let records = records(&saved(flipping_tx_byte(150), &folder.path().join("run")));
    let sent = records
        .iter()
        .filter(|record| record.direction == Some(Direction::Out));
    let frames = sent.map(|record| Frame::parse(record.ethernet.as_ref().unwrap()).unwrap());
    let found: Vec<_> = frames
        .map(|frame| (frame.headers.bth.psn.get(), frame.icrc() == Icrc::Good))
        .collect();
    assert_eq!(found, [(40, true), (41, true), (41, false)]);
}

#[test]
fn capture_has_both_directions() {
    let folder = tempfile::tempdir().unwrap();
    let rtl = faulty(|outputs| outputs.r = None);
    let records = records(&saved(rtl, &folder.path().join("run")));
    let going = |way| {
        let records = records
            .iter()
            .filter(|record| record.direction == Some(way));
        records
            .map(|record| (&record.interface, &record.ethernet))
            .collect::<Vec<_>>()
    };
    // Two writes, each with its SACK and its ACK, all looped back.
    assert_eq!(going(Direction::Out).len(), 6);
    assert_eq!(going(Direction::In), going(Direction::Out));
}

#[test]
fn report_survives_files_that_cannot_be_written() {
    let folder = tempfile::tempdir().unwrap();
    let obstacle = folder.path().join("file");
    fs::write(&obstacle, "").unwrap();
    let report = saved(late_sprayer(1), &obstacle.join("run"));
    assert_eq!((&report.waveform, &report.capture), (&None, &None));
    assert_eq!(report.to_string().matches("not saved").count(), 2);
}
