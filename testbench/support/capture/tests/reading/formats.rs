//! File formats: pcap, pcapng and gzip.

use std::io::{self, Read};
use std::time::Duration;

use mrc_capture::{Direction, Note, Reader, Record, Writer};

use crate::files::Order::{Big, Little};
use crate::files::*;
use crate::{gzip, read};

const SECONDS: u32 = 1_700_000_000;
/// A time that decimal and binary resolutions can both state.
const TIME: Duration = Duration::new(SECONDS as u64, 250_000_000);

fn assert_frames(records: &[Record], lengths: &[usize]) {
    assert_eq!(records.len(), lengths.len());
    for ((record, &len), number) in records.iter().zip(lengths).zip(1..) {
        assert_eq!(record.number, number);
        assert_eq!(record.time, Some(TIME), "frame {number}");
        assert_eq!(record.ethernet, Ok(frame(len)));
        assert_eq!(record.uncaptured, 0);
    }
}

fn pcap(order: Order, magic: u32, fraction: u32) -> Vec<u8> {
    let record = |len| order.pcap_record([SECONDS, fraction], &frame(len), len);
    [order.pcap_header(magic, ETHERNET), record(61), record(90)].concat()
}

fn ticks(per_second: u64) -> u64 {
    u64::from(SECONDS) * per_second + per_second / 4
}

#[test]
fn pcap_reads_alike_in_both_resolutions_and_byte_orders() {
    for order in ORDERS {
        assert_frames(&read(&pcap(order, MICROSECONDS, 250_000)), &[61, 90]);
        assert_frames(&read(&pcap(order, NANOSECONDS, 250_000_000)), &[61, 90]);
    }
}

#[test]
fn each_pcapng_interface_has_its_own_clock() {
    for order in ORDERS {
        let offset = order.number(8, SECONDS.into());
        let file = [
            order.section(),
            order.interface(ETHERNET, 0, &[]),
            order.interface(ETHERNET, 0, &[(9, &[9])]),
            order.interface(ETHERNET, 0, &[(9, &[0x80 | 20])]),
            order.interface(ETHERNET, 0, &[(9, &[12]), (14, &offset)]),
            order.packet(3, 250_000_000_000, &frame(60), &[]),
            order.packet(2, ticks(1 << 20), &frame(61), &[]),
            order.packet(1, ticks(1_000_000_000), &frame(62), &[]),
            order.packet(0, ticks(1_000_000), &frame(63), &[]),
        ];
        assert_frames(&read(&file.concat()), &[60, 61, 62, 63]);
    }
}

#[test]
fn a_new_section_has_its_own_byte_order_and_interfaces() {
    let file = [
        Little.section(),
        Little.interface(ETHERNET, 0, &[(2, b"first"), (9, &[3])]),
        Little.packet(0, ticks(1_000), &frame(60), &[]),
        Big.section(),
        Big.interface(ETHERNET, 0, &[(2, b"second\0")]),
        Big.packet(0, ticks(1_000_000), &frame(70), &[]),
    ];
    let records = read(&file.concat());
    assert_frames(&records, &[60, 70]);
    assert_eq!(records[0].interface.as_deref(), Some("first"));
    assert_eq!(records[1].interface.as_deref(), Some("second"));
}

#[test]
fn unknown_blocks_and_odd_options_are_passed_over() {
    let not_utf8: &[u8] = b"caf\xE9";
    let (time_zone, inbound) = (Big.words(&[3600]), Big.words(&[1]));
    let options = [(1, not_utf8), (2, &inbound)];
    let file = [
        Big.section(),
        Big.interface(ETHERNET, 0, &[(1, not_utf8), (10, &time_zone)]),
        Big.block(0x8000_0001, b"local"),
        Big.block(0x7777, &[]),
        Big.packet(0, ticks(1_000_000), &frame(61), &options),
    ];
    let records = read(&file.concat());
    assert_frames(&records, &[61]);
    assert_eq!(records[0].direction, Some(Direction::In));
}

#[test]
fn blocks_that_wireshark_numbers_take_a_frame_number() {
    let numbered = [9, 0x204, 0x216, 0x221, 0xBAD, 0x4000_0BAD].map(|kind| (kind, 3));
    let unnumbered = [4, 5, 10, 0x201].map(|kind| (kind, 2));
    for (kind, number) in numbered.into_iter().chain(unnumbered) {
        let packet = Big.packet(0, 0, &frame(60), &[]);
        let header = [Big.section(), Big.interface(ETHERNET, 0, &[])].concat();
        let file = [header, packet.clone(), Big.block(kind, &[0; 40]), packet];
        let numbers: Vec<_> = read(&file.concat()).iter().map(|it| it.number).collect();
        assert_eq!(numbers, [1, number], "block {kind:#x}");
    }
}

#[test]
fn obsolete_packet_blocks_are_read() {
    let time = ticks(1_000_000);
    let (interface_and_drops, high, low) = (7, (time >> 32) as u32, time as u32);
    let fixed = Big.words(&[interface_and_drops, high, low, 61, 61]);
    let file = [
        Big.section(),
        Big.interface(ETHERNET, 0, &[]),
        Big.block(2, &[fixed, frame(61)].concat()),
    ];
    assert_frames(&read(&file.concat()), &[61]);
}

#[test]
fn the_padding_of_a_simple_block_is_not_data() {
    let simple = |len, kept| Little.block(3, &[Little.words(&[len]), frame(kept)].concat());
    let interface = Little.interface(ETHERNET, 70, &[]);
    let records = read(&[Little.section(), interface, simple(61, 61), simple(99, 70)].concat());
    assert_eq!(records[0].ethernet, Ok(frame(61)));
    assert_eq!(records[1].ethernet, Ok(frame(70)));
    assert_eq!((records[1].time, records[1].uncaptured), (None, 29));
}

#[test]
fn gzip_is_read_in_one_member_or_several() {
    let file = pcap(Little, MICROSECONDS, 250_000);
    assert_frames(&read(&gzip(&file)), &[61, 90]);
    let (front, back) = file.split_at(50);
    assert_frames(&read(&[gzip(front), gzip(back)].concat()), &[61, 90]);
}

#[test]
fn a_pipe_may_deliver_one_byte_at_a_time() {
    struct Trickle<'a>(&'a [u8]);
    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.by_ref().take(1).read(buffer)
        }
    }
    let pcap = pcap(Big, MICROSECONDS, 250_000);
    let packet = |len| Big.packet(0, ticks(1_000_000), &frame(len), &[]);
    let interface = Big.interface(ETHERNET, 0, &[]);
    let pcapng = [Big.section(), interface, packet(61), packet(90)].concat();
    for file in [gzip(&pcapng), pcapng, pcap] {
        let records: Result<Vec<_>, _> = Reader::new("pipe", Trickle(&file)).unwrap().collect();
        assert_frames(&records.unwrap(), &[61, 90]);
    }
}

#[test]
fn what_the_writer_writes_reads_back() {
    let mut writer = Writer::new(Vec::new()).unwrap();
    let ports = ["nic0", "nic1"].map(|name| writer.add_interface(name).unwrap());
    let note = Note {
        direction: Some(Direction::Out),
        comment: Some("cycle 7"),
    };
    writer.write(ports[1], TIME, &frame(61), note).unwrap();
    let plain = Note::default();
    writer.write(ports[0], TIME, &frame(90), plain).unwrap();
    let file = writer.into_inner();

    let records = read(&file);
    assert_frames(&records, &[61, 90]);
    let origin = |index: usize| {
        (
            records[index].interface.as_deref(),
            records[index].direction,
        )
    };
    assert_eq!(origin(0), (Some("nic1"), Some(Direction::Out)));
    assert_eq!(origin(1), (Some("nic0"), None));
    assert!(file.windows(7).any(|bytes| bytes == b"cycle 7"));
}

#[test]
fn the_writer_refuses_text_that_an_option_cannot_hold() {
    let mut writer = Writer::new(Vec::new()).unwrap();
    let error = writer.add_interface(&"x".repeat(65_536)).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::InvalidInput);
}
