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
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::json;

/// Short frames of every kind, since libFuzzer does best with small inputs.
const TRAFFIC: &str = include_str!("traffic.toml");
const FRAMES_PER_CAPTURE: usize = 16;
/// Sessions of `mrc serve`, with a blank line between.
const SESSIONS: &str = include_str!("sessions.jsonl");

const ETHERNET: u32 = 1;
const RAW_IP: u32 = 101;
const LINUX_COOKED: u32 = 113;
const ERF: u32 = 197;

const GRE: u8 = 47;
const UDP: u8 = 17;
const ETHERNET_IN_IP: u8 = 143;

/// Each IP protocol, with the headers that go before a mirrored frame, in hex.
const TUNNELS: [(u8, &str); 12] = [
    (GRE, "000088be"),                         // ERSPAN I
    (GRE, "100088be000000071000000100000000"), // ERSPAN II
    (
        GRE,
        "100022eb00000007200000010000000500000005140000000000004d",
    ), // ERSPAN III
    (GRE, "0000894900000000000000000000000000000000000000000000"), // Mellanox
    (GRE, "200065580000002a"),                 // Bridging, with a key
    (UDP, "c35012b5000000000800000000002a00"), // VXLAN
    (UDP, "c35012b6000000000c00000300002a00"), // VXLAN-GPE
    (UDP, "c35017c1000000000100655800002a0001080100"), // Geneve
    (UDP, "c350909000000000010000012902004001"), // TZSP
    (UDP, "c35012920000000000006558"),         // GRE
    (UDP, "c35019eb000000000001014000000000"), // MPLS
    (ETHERNET_IN_IP, ""),
];
/// Tags that go after a frame's MAC addresses, in hex.
const TAGS: [&str; 8] = [
    "81000007",                                     // VLAN
    "88a8000781000008",                             // QinQ
    "892600010002",                                 // VN-Tag
    "893f000100020003",                             // E-tag
    "88e70000002a020000000002020000000001",         // I-tag
    "d28b0001002047c000000005",                     // Arista, with a 48-bit timestamp
    "d28b000100100000000700000005",                 // Arista, with a 64-bit timestamp
    "88470001014000000000020000000002020000000001", // MPLS pseudowire
];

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
    let manual = String::from_utf8(read(in_repository("docs/reference/profile.md"))).unwrap();
    let examples = manual.split("```toml\n").skip(1);
    examples
        .filter_map(|rest| Some(rest.split_once("```")?.0.into()))
        .collect()
}

/// The built-in requirements, a few at a time.
pub fn requirements() -> Vec<Vec<u8>> {
    const HEADING: &str = "\n[[requirement]]";
    let all = String::from_utf8(read(in_repository("vectors/requirements.toml"))).unwrap();
    let entries = Vec::from_iter(all.split(HEADING).skip(1));
    let list = |entries: &[&str]| format!("format = 1{HEADING}{}", entries.join(HEADING)).into();
    entries.chunks(4).map(list).collect()
}

/// Requests to `mrc serve`: a session for each block, and each frame for the rule checker.
pub fn sessions() -> Vec<Vec<u8>> {
    let with_frame = |frame: Vec<u8>| {
        let data = json!({ "hex": hex::encode(frame) });
        let fields = json!({ "time_ns": 5, "data": data });
        let push = json!({ "op": "push", "kind": "sent", "fields": fields });
        format!("{push}\n{}", json!({ "op": "decode", "data": data })).into()
    };
    let blocks = SESSIONS.split("\n\n").map(Vec::from);
    blocks.chain(frames().into_iter().map(with_frame)).collect()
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
    type FileForm = fn(&[Record]) -> Vec<u8>;
    type Form = Box<dyn Fn(&[Record]) -> Vec<u8>>;
    fn zstd(bytes: &[u8]) -> Vec<u8> {
        compress_to_vec(bytes, CompressionLevel::Fastest)
    }
    let files: [FileForm; 10] = [
        pcapng,
        |records| pcap(records, ETHERNET, |frame| frame.to_vec()),
        |records| {
            pcap(records, LINUX_COOKED, |frame| {
                [&[0, 0, 0, 1], &frame[2..]].concat()
            })
        },
        |records| pcap(records, RAW_IP, |frame| frame[14..].to_vec()),
        |records| gzip(&pcapng(records)),
        |records| zstd(&pcapng(records)),
        |records| lz4(&pcapng(records)),
        |records| {
            let skippable = [0x184D_2A50, 4, 0].map(u32::to_le_bytes).concat();
            let file = pcapng(records);
            [skippable, zstd(&file[..40]), zstd(&file[40..])].concat()
        },
        |records| {
            let custom_block = [0xBAD, 16, 32_473, 16].map(u32::to_le_bytes).concat();
            [pcapng(records), custom_block, pcapng(&records[..1])].concat()
        },
        |records| pcap(records, ERF, erf),
    ];
    let mut forms = Vec::from(files.map(|form| -> Form { Box::new(form) }));
    forms.extend(TAGS.map(|tag| -> Form {
        Box::new(move |records| pcap(records, ETHERNET, |frame| tagged(tag, frame)))
    }));
    forms.extend(TUNNELS.map(|(protocol, header)| -> Form {
        Box::new(move |records| pcap(records, RAW_IP, |frame| tunnel(protocol, header, frame)))
    }));
    let traffic = traffic();
    let pieces = traffic.chunks(FRAMES_PER_CAPTURE);
    let count = pieces.len().max(forms.len());
    let pieces = pieces.cycle().zip(forms.iter().cycle()).take(count);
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

fn pcap(records: &[Record], link_type: u32, wrap: impl Fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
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

fn tagged(tag: &str, frame: &[u8]) -> Vec<u8> {
    [&frame[..12], &hex::decode(tag).unwrap(), &frame[12..]].concat()
}

/// Arguments of `--set`.
pub fn settings() -> Vec<Vec<u8>> {
    let arguments = [
        "qp.spray=score,blind",
        "flow.a.size=4KiB,[1, 1..9KiB]",
        "network.path.0={ loss = 1%, planes = [0] }",
        "network.topology={ clos = { leaves = 2, nics_per_leaf = 1, spines = 2 } }",
        "variant.b.flow.1.count=3",
        "expect.flow.a.latency.'p99'=\"<= 5 round trips\"",
    ];
    arguments.map(Vec::from).into()
}

/// An IPv4 packet of `protocol` that holds `header` and `frame`.
fn tunnel(protocol: u8, header: &str, frame: &[u8]) -> Vec<u8> {
    let header = hex::decode(header).unwrap();
    let [high, low] = ((20 + header.len() + frame.len()) as u16).to_be_bytes();
    let ip = [0x45, 0, high, low, 0, 0, 0, 0, 64, protocol];
    [&ip[..], &[1; 10], &header, frame].concat()
}

/// An Ethernet record with one extension header.
fn erf(frame: &[u8]) -> Vec<u8> {
    let len = frame.len() as u16;
    let header = [0x8204, 26 + len, 0, len].map(u16::to_be_bytes);
    [&[1; 8], header.as_flattened(), &[0; 10], frame].concat()
}

fn lz4(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = lz4_flex::frame::FrameEncoder::new(Vec::new());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
