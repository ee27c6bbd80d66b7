use std::time::Duration;

use mrc_checker::{Checker, Profile, Sighting, Trace};
use mrc_report::Traffic;
use mrc_wire::*;

use crate::{between, html, peak};

/// A write of 1,000 bytes.
fn write(psn: u32, msn: u32) -> Vec<u8> {
    let write = WriteHeaders {
        meth: Meth {
            rqmsn: 0,
            msn: msn as u16,
        },
        reth: Reth {
            va: 0x1000,
            rkey: 1,
            dmalen: 1000,
        },
        ..WriteHeaders::default()
    };
    let headers = Headers {
        eth: Eth::default(),
        srv6: None,
        ip: Ip::new([10, 0, 0, 1].into(), [10, 0, 0, 2].into()).unwrap(),
        udp: Udp::new(0xC000, ROCE_PORT),
        bth: Bth::new(Opcode::WRITE_ONLY, Qpn::new(7), Psn::new(psn)),
        transport: Transport::Write(write),
    };
    headers.builder().payload(&[1; 1000]).to_vec().unwrap()
}

/// The page of frames that were captured at these times, up to a snap length.
fn page(frames: impl Iterator<Item = (Duration, Vec<u8>)>, snap: usize) -> String {
    let (profile, trace) = (Profile::default(), Trace::default());
    let (mut traffic, mut checker) = (Traffic::new(&profile, &trace), Checker::new(profile, trace));
    for (number, (time, bytes)) in (1..).zip(frames) {
        let (kept, lost) = bytes.split_at(snap.min(bytes.len()));
        let sighting = Sighting {
            time,
            uncaptured: lost.len(),
            ..Sighting::new(number, kept)
        };
        checker.frame(&sighting).unwrap();
        traffic.frame(&sighting, &checker);
    }
    let report = checker.report();
    html(
        traffic
            .findings(&report)
            .into_iter()
            .chain([traffic.entry("capture", &report)]),
    )
}

/// 80 Gb/s of payload.
fn steady(psn: u32) -> (Duration, Vec<u8>) {
    (
        Duration::from_nanos(100 * u64::from(psn)),
        write(psn, psn + 1),
    )
}

#[test]
fn goodput_is_the_same_if_frames_are_doubled_or_cut_by_the_capture() {
    let doubled = (0..4000).flat_map(|psn| [steady(psn), steady(psn)]);
    for page in [page(doubled, usize::MAX), page((0..4000).map(steady), 64)] {
        let gbps = peak(&page, "goodput");
        assert!((79.0..84.0).contains(&gbps), "{gbps}");
        assert!(!page.contains("trimmed ("));
    }
}

#[test]
fn an_early_violation_keeps_its_ladder() {
    let skips_msns = |psn| {
        (
            steady(psn).0,
            write(psn, if psn < 100 { psn + 1 } else { psn + 50 }),
        )
    };
    let page = page((0..9000).map(skips_msns), usize::MAX);
    let row = between(&page, "<rect class=\"culprit\"", "</g>");
    assert!(
        row.contains(">101<") && row.contains("psn=100 msn=150"),
        "{row}"
    );
}

#[test]
fn odd_times_are_drawn_or_explained() {
    let at = |times: [Duration; 3]| {
        let frames = (0..)
            .zip(times)
            .map(|(psn, time)| (time, write(psn, psn + 1)));
        page(frames, usize::MAX)
    };
    let (zero, second) = (Duration::ZERO, Duration::from_secs(1));
    assert!(at([zero; 3]).contains("No time passes"));
    for times in [[second, zero, 2 * second], [zero, Duration::MAX, second]] {
        assert!(at(times).contains("time from the first frame"));
    }
}
