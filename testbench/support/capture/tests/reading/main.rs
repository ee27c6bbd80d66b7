//! Each form of capture gives the same frames and times; each fault is named.

mod compression;
mod faults;
mod files;
mod formats;
mod links;
mod mirrors;
mod samples;
mod taps;

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use mrc_capture::{Error, Reader, Record};

/// The frames of a file, and the fault that ended it, if one did.
fn read_until_fault(file: &[u8]) -> (Vec<Record>, Option<Error>) {
    let mut records = Vec::new();
    let outcome = Reader::new("test", file)
        .and_then(|mut reader| reader.try_for_each(|record| record.map(|it| records.push(it))));
    (records, outcome.err())
}

fn read(file: &[u8]) -> Vec<Record> {
    let (records, fault) = read_until_fault(file);
    assert!(fault.is_none(), "{fault:?}");
    records
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
