//! Good inputs for each parser, made from the files of this repository.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use flate2::{Compression, write::GzEncoder};
use mrc_bench::{Options, Preset, Scenario};
use mrc_capture::{Note, Reader, Record, Writer};
use mrc_lockstep::EngineKind;
use mrc_vectors::Suite;
use mrc_wire::Frame;

/// Short frames of every kind, since libFuzzer does best with small inputs.
const TRAFFIC: &str = include_str!("traffic.toml");
const FRAMES_PER_CAPTURE: usize = 16;

const ETHERNET: u32 = 1;
const RAW_IP: u32 = 101;
const LINUX_COOKED: u32 = 113;

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../..")
        .join(path)
}

fn read(path: impl AsRef<Path>) -> Vec<u8> {
    fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}

pub fn scenarios() -> Vec<Vec<u8>> {
    let folder = fs::read_dir(in_repository("testbench/scenarios/built-in")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "toml")
    });
    paths.push(in_repository(
        "testbench/env/scenario/tests/scenarios/format-1.toml",
    ));
    paths.sort();
    paths.iter().map(read).collect()
}

pub fn vectors() -> Vec<Vec<u8>> {
    let paths = [
        "vectors",
        "testbench/conformance/runner/tests/vectors/format-1.toml",
    ];
    let suite = Suite::load(&paths.map(in_repository));
    suite
        .vectors
        .iter()
        .map(|vector| read(vector.file()))
        .collect()
}

pub fn profiles() -> Vec<Vec<u8>> {
    let manual = String::from_utf8(read(in_repository("docs/reference/captures.md"))).unwrap();
    let examples = manual.split("```toml\n").skip(1);
    examples
        .filter_map(|rest| Some(rest.split_once("```")?.0.into()))
        .collect()
}

/// A frame of each opcode in each envelope.
pub fn frames() -> Vec<Vec<u8>> {
    let mut kinds = BTreeMap::new();
    for bytes in traffic()
        .into_iter()
        .filter_map(|record| record.ethernet.ok())
    {
        let frame = Frame::parse(&bytes).unwrap();
        let kind = (frame.headers.bth.opcode.to_string(), frame.layout().bth());
        kinds.entry(kind).or_insert(bytes);
    }
    kinds.into_values().collect()
}

/// The traffic in pieces, each in the next of the forms that a capture can take.
pub fn captures() -> Vec<Vec<u8>> {
    type Form = fn(&[Record]) -> Vec<u8>;
    let forms: [Form; 6] = [
        pcapng,
        |records| pcap(records, ETHERNET, |frame| frame.to_vec()),
        |records| {
            pcap(records, ETHERNET, |frame| {
                [&frame[..12], &[0x81, 0, 0, 7], &frame[12..]].concat()
            })
        },
        |records| {
            pcap(records, LINUX_COOKED, |frame| {
                [&[0, 0, 0, 1], &frame[2..]].concat()
            })
        },
        |records| pcap(records, RAW_IP, |frame| frame[14..].to_vec()),
        |records| gzip(&pcapng(records)),
    ];
    let traffic = traffic();
    let pieces = traffic.chunks(FRAMES_PER_CAPTURE).zip(forms.iter().cycle());
    pieces.map(|(records, form)| form(records)).collect()
}

fn traffic() -> Vec<Record> {
    let folder = tempfile::tempdir().unwrap();
    let scenario = Scenario::parse("traffic.toml", TRAFFIC.as_bytes(), Preset::FPGA100).unwrap();
    let options = Options {
        engine: EngineKind::Model,
        out: Some(folder.path().into()),
        capture: true,
        ..Options::default()
    };
    let run = scenario.run(&options).unwrap();
    assert_eq!(run.failure, None);
    Reader::open(&run.captures[0])
        .unwrap()
        .map(Result::unwrap)
        .collect()
}

fn pcapng(records: &[Record]) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new()).unwrap();
    let port = writer.add_interface("nic0").unwrap();
    for record in records {
        let note = Note {
            direction: record.direction,
            comment: None,
        };
        let frame = record.ethernet.as_ref().unwrap();
        writer
            .write(port, record.time.unwrap(), frame, note)
            .unwrap();
    }
    writer.into_inner()
}

fn pcap(records: &[Record], link_type: u32, wrap: fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
    let header = [0xA1B2_3C4D, 0x0004_0002, 0, 0, 65_535, link_type];
    let mut file = header.map(u32::to_le_bytes).concat();
    for record in records {
        let packet = wrap(record.ethernet.as_ref().unwrap());
        let len = packet.len() as u32;
        let header = [0, record.time.unwrap().subsec_nanos(), len, len];
        file.extend(header.map(u32::to_le_bytes).concat());
        file.extend(packet);
    }
    file
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
