//! The fuzz check of the capture reader, and of the rule checker behind it.

use mrc_capture::{Reader, Record};
use mrc_checker::{CapturedFrame, Checker, Direction, Profile, Trace};
use mrc_wire::Frame;

const NAME: &str = "fuzzed.pcap";

/// A small compressed file can hold a great many frames.
const MAX_FRAMES: usize = 2000;

/// Checks that frames come in order, a fault comes last and names the file, and the checker judges
/// them all.
pub fn capture(bytes: &[u8]) -> bool {
    let (records, fault) = read(bytes);
    assert!(fault.as_ref().is_none_or(|fault| fault.contains(NAME)));
    for complete in [false, true] {
        judge(&records, complete);
    }
    fault.is_none()
}

fn read(bytes: &[u8]) -> (Vec<Record>, Option<String>) {
    let mut records = Vec::new();
    let mut reader = match Reader::new(NAME, bytes) {
        Ok(reader) => reader.take(MAX_FRAMES),
        Err(fault) => return (records, Some(fault.to_string())),
    };
    let mut last_number = 0;
    while let Some(item) = reader.next() {
        match item {
            Ok(record) => {
                assert!(record.number > last_number);
                last_number = record.number;
                records.push(record);
            }
            Err(fault) => {
                assert!(fault.frames >= last_number);
                assert!(reader.next().is_none(), "something follows a fault");
                return (records, Some(fault.to_string()));
            }
        }
    }
    (records, None)
}

/// A complete trace gets its checksums corrected: else hardly a changed frame would reach the
/// rules.
fn judge(records: &[Record], complete: bool) {
    let trace = Trace {
        complete,
        ..Trace::default()
    };
    let mut checker = Checker::new(Profile::default(), trace);
    for record in records {
        let mut bytes = record.ethernet.clone().unwrap_or_default();
        if complete && let Ok(layout) = Frame::parse(&bytes).map(|frame| frame.layout()) {
            layout.refresh_ipv4_checksum(&mut bytes);
            layout.refresh_icrc(&mut bytes);
        }
        let captured = CapturedFrame {
            time: record.time.unwrap_or_default(),
            direction: record.direction.map(|direction| match direction {
                mrc_capture::Direction::In => Direction::In,
                mrc_capture::Direction::Out => Direction::Out,
            }),
            uncaptured: record.uncaptured,
            bad_fcs: record.bad_fcs,
            ..CapturedFrame::new(record.number, &bytes)
        };
        checker
            .frame(&captured)
            .expect("so few frames hold few connections");
    }
    let report = checker.report();
    assert!(!report.passed || report.violations.is_empty() && report.frames_checked > 0);
}
