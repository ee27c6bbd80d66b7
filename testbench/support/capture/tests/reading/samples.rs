//! The files in `tests/captures`, which other programs wrote.

use std::path::Path;

use mrc_capture::Record;

use crate::faults::message;
use crate::read;

fn file(name: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/captures");
    std::fs::read(folder.join(name)).unwrap()
}

fn frames(name: &str) -> Vec<Vec<u8>> {
    let ethernet = |record: Record| record.ethernet.unwrap();
    read(&file(name)).into_iter().map(ethernet).collect()
}

#[test]
fn each_mirror_and_tap_of_one_run_gives_the_same_frames() {
    let expected = frames("mirror-gre-6558.pcap");
    assert_eq!(expected.len(), 23);
    assert!(expected.iter().all(|frame| frame[12..14] == [0x86, 0xDD]));
    for name in [
        "mirror-gre-8949",
        "mirror-vxlan",
        "arista-timestamp",
        "erf-ethernet",
    ] {
        assert_eq!(frames(&format!("{name}.pcap")), expected, "{name}");
    }
}

#[test]
fn what_the_zstd_and_lz4_commands_write_is_read() {
    assert_eq!(frames("run.pcapng.zst").len(), 30);
    assert_eq!(frames("run.pcapng.lz4"), frames("run.pcapng.zst"));
}

#[test]
fn a_custom_block_is_frame_1() {
    let records = read(&file("custom-block.pcapng"));
    assert!(records.iter().map(|record| record.number).eq(2..=5));
}

#[test]
fn sflow_and_a_hex_dump_are_refused_with_their_tools() {
    assert!(message(&file("sflow.pcap")).contains("sflowtool"));
    assert!(message(&file("frames.hex")).contains("| text2pcap - OUT"));
}
