//! Compressed files: whole, in several frames, cut and damaged.

use std::io::Write;

use mrc_capture::Cause;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use crate::faults::{message, samples};
use crate::files::Order::Little;
use crate::files::*;
use crate::{gzip, read, read_until_fault};

fn zstd(bytes: &[u8]) -> Vec<u8> {
    compress_to_vec(bytes, CompressionLevel::Fastest)
}

fn lz4(bytes: &[u8]) -> Vec<u8> {
    let info = lz4_flex::frame::FrameInfo::new().content_checksum(true);
    let mut encoder = lz4_flex::frame::FrameEncoder::with_frame_info(info, Vec::new());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn stored_zstd(bytes: &[u8]) -> Vec<u8> {
    compress_to_vec(bytes, CompressionLevel::Uncompressed)
}

#[test]
fn zstd_and_lz4_are_read_in_several_frames_among_skippable_ones() {
    let skippable = Little.words(&[0x184D_2A5E, 4, 0]);
    for file in samples().map(|parts| parts.concat()) {
        let (front, back) = file.split_at(50);
        for compress in [zstd, lz4] {
            assert_eq!(read(&compress(&file)), read(&file));
            let frames = [
                vec![],
                compress(front),
                compress(&[]),
                compress(back),
                vec![],
            ];
            assert_eq!(read(&frames.concat()), read(&file));
            assert_eq!(read(&frames.join(&skippable[..])), read(&file));
        }
        let cut = [&zstd(&file), &skippable[..10]].concat();
        assert!(message(&cut).contains("cut off"));
    }
}

#[test]
fn a_cut_anywhere_in_a_compressed_stream_is_reported() {
    for plain in samples().map(|parts| parts.concat()) {
        for file in [gzip, zstd, stored_zstd, lz4].map(|compress| compress(&plain)) {
            for len in 4..file.len() {
                let (records, fault) = read_until_fault(&file[..len]);
                assert!(read(&plain).starts_with(&records));
                let fault = fault.expect("a fault");
                assert!(matches!(fault.cause, Cause::Cut), "{len} bytes: {fault}");
            }
        }
    }
}

#[test]
fn a_cut_zstd_stream_gives_the_frames_of_all_its_whole_blocks() {
    let [[header, first, second], _] = samples();
    let raw_block = |bytes: &[u8]| [&Little.number(3, bytes.len() as u64 * 8), bytes].concat();
    let with_2_mib_window = vec![0x28, 0xB5, 0x2F, 0xFD, 0, 0x58];
    let blocks = [&header, &first, &second].map(|bytes| raw_block(bytes));
    let file = [with_2_mib_window, blocks.concat()].concat();
    for cut in 1..blocks[2].len() {
        let (records, fault) = read_until_fault(&file[..file.len() - cut]);
        assert_eq!(records, read(&[&header[..], &first].concat()));
        assert!(matches!(fault.unwrap().cause, Cause::Cut));
    }
}

#[test]
fn no_damaged_byte_of_zstd_or_lz4_goes_unnoticed() {
    for plain in samples().map(|parts| parts.concat()) {
        for file in [zstd(&plain), lz4(&plain)] {
            for (at, bit) in (0..file.len()).flat_map(|at| (0..8).map(move |bit| (at, bit))) {
                let mut damaged = file.clone();
                damaged[at] ^= 1 << bit;
                let (records, fault) = read_until_fault(&damaged);
                assert!(fault.is_some() || records == read(&plain), "byte {at}");
            }
        }
    }
}

#[test]
fn what_zstd_cannot_read_is_named() {
    let with_2_gib_window = [0x28, 0xB5, 0x2F, 0xFD, 0, 0xA8];
    assert!(message(&with_2_gib_window).contains("--long=31"));
    assert!(message(&[0x28, 0xB5, 0x2F, 0xFD, 1, 0x58, 7]).contains("dictionary"));
    let file = zstd(&Little.pcap_header(MICROSECONDS, ETHERNET));
    assert!(message(&[&file, &b"more"[..]].concat()).contains("other data follows"));
}
