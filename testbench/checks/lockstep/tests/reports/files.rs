//! The capture.

use std::fs;
use std::path::Path;

use mrc_capture::{Direction, Reader, Record};
use mrc_lockstep::{Lockstep, Report};
use mrc_model::Engine;
use mrc_wire::{Frame, Icrc};

use crate::rig::{failure, faulty, flipping_tx_byte, late_sprayer, model};

fn saved(rtl: impl Engine + Send + 'static, stem: &Path) -> Report {
    failure(Lockstep::new(model(), rtl).unwrap(), Some(stem))
}

fn records(report: &Report) -> Vec<Record> {
    let reader = Reader::open(Path::new(report.capture.as_ref().unwrap())).unwrap();
    reader.map(Result::unwrap).collect()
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
    assert_eq!(report.capture, None);
    assert_eq!(report.to_string().matches("not saved").count(), 1);
}
