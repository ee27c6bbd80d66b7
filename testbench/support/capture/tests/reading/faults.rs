//! Files that are cut, damaged or no captures at all.

use mrc_capture::{Cause, Reader};

use crate::files::Order::{Big, Little};
use crate::files::*;
use crate::{gzip, read, read_until_fault};

/// A pcap and a pcapng file, each as its header and two frames.
pub fn samples() -> [[Vec<u8>; 3]; 2] {
    let record = |len| Big.pcap_record([1, 2], &frame(len), len);
    let packet = |len| Little.packet(0, 1, &frame(len), &[(1, b"note")]);
    let interface = Little.interface(ETHERNET, 0, &[(2, b"eth0"), (9, &[9])]);
    let pcapng_header = [Little.section(), interface].concat();
    let pcap_header = Big.pcap_header(NANOSECONDS, ETHERNET);
    [
        [pcap_header, record(61), record(90)],
        [pcapng_header, packet(61), packet(90)],
    ]
}

pub fn message(file: &[u8]) -> String {
    read_until_fault(file).1.expect("a fault").to_string()
}

#[test]
fn a_cut_anywhere_in_a_frame_keeps_those_before_and_is_reported() {
    for parts in samples() {
        let file = parts.concat();
        for len in file.len() - parts[2].len() + 1..file.len() {
            let (records, fault) = read_until_fault(&file[..len]);
            assert_eq!(records, read(&file)[..1]);
            let fault = fault.expect("a fault");
            assert!(matches!(fault.cause, Cause::Cut), "{fault}");
            assert!(fault.to_string().starts_with("test: after frame 1: "));
        }
    }
}

#[test]
fn no_damaged_byte_costs_an_earlier_frame_or_panics() {
    for parts in samples() {
        let file = parts.concat();
        let first = &read(&file)[..1];
        for (at, byte) in (0..file.len()).flat_map(|at| [0, 3, 0x7F, 0xFF].map(|it| (at, it))) {
            let mut damaged = file.clone();
            damaged[at] = byte;
            let (records, _) = read_until_fault(&damaged);
            assert!(at < file.len() - parts[2].len() || records.starts_with(first));
        }
    }
}

#[test]
fn damage_to_pcapng_is_named() {
    let cases = [
        (Little.packet(4, 0, &frame(60), &[]), "names interface 4"),
        (
            Little.words(&[6, 0xFFFF_FFF0, 0]),
            "claims 4294967280 bytes",
        ),
        (Little.words(&[6, 16, 0, 20]), "two lengths differ"),
        (
            Little.block(6, &Little.words(&[0, 0, 0, 9, 9])),
            "too short",
        ),
        (Little.words(&[0x0A0D_0D0A, 28, 0]), "no byte-order mark"),
    ];
    for (block, cause) in cases {
        let message = message(&[Little.section(), block].concat());
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn what_is_no_capture_is_refused() {
    assert!(message(b"").starts_with("test: is empty"));
    for file in [b"hi".to_vec(), b"format = 1".to_vec(), gzip(b"format = 1")] {
        assert!(message(&file).starts_with("test: is not a pcap or pcapng capture"));
    }
}

#[test]
fn another_format_is_named_with_the_command_that_converts_it() {
    let tar = [&[b'a'; 257][..], b"ustar"].concat();
    let cases: [(&[u8], &str); 10] = [
        (b"\xFD7zXZ\0\0", "`xz -dc"),
        (b"BZh91AY", "`bzip2 -dc"),
        (b"PK\x03\x04", "`unzip"),
        (b"snoop\0\0\0", "snoop capture; first run `editcap"),
        (&gzip(&tar), "`tar -xf"),
        (&gzip(&gzip(b"twice")), "compressed twice"),
        (b"0200000000020200000000010800456a\r\n", "s/^/0000/"),
        (b"02 00 00 00 00 02 02 00 00 00 00 01 08 00", "s/^/0000/"),
        (
            b"# one\n0000  02 00 00 00 00 02 02 00 00 00 00 01 08 00  ....",
            "run `text2pcap IN OUT`",
        ),
        (
            b"12:00:00.1 IP a > b\n\t0x0000:  0200 0000 0002 0200 0000 0001 0800",
            "run `sed -E",
        ),
    ];
    for (file, advice) in cases {
        assert!(message(file).contains(advice), "{}", message(file));
    }
}

#[test]
fn interfaces_cannot_fill_the_memory() {
    let interface = Little.interface(ETHERNET, 0, &[(2, &[b'x'; 60_000])]);
    let section = |count| [Little.section(), interface.repeat(count)].concat();
    assert_eq!(read(&section(200).repeat(2)), []);
    assert!(message(&section(300)).contains("interfaces take over 16 MiB"));
}

#[test]
fn a_missing_file_or_a_folder_is_named() {
    let folder = tempfile::tempdir().unwrap();
    for path in [folder.path(), &folder.path().join("missing.pcap")] {
        let message = Reader::open(path).err().unwrap().to_string();
        assert!(message.starts_with(&format!("{}: cannot be read", path.display())));
    }
}
