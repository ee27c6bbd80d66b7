use std::time::Duration;

use mrc_checker::{CapturedFrame, Checker, Profile, Trace};
use mrc_report::Traffic;

use crate::{between, frames, html, peak};

/// A write of 1,000 bytes.
fn write(psn: u32, msn: u32) -> Vec<u8> {
    frames::write(1, 7, psn, msn as u16, 1000)
}

/// The page of frames that were captured at these times, up to a snap length.
fn page(frames: impl Iterator<Item = (Duration, Vec<u8>)>, snap: usize) -> String {
    let (profile, trace) = (Profile::default(), Trace::default());
    let (mut traffic, mut checker) = (Traffic::new(&profile, &trace), Checker::new(profile, trace));
    for (number, (time, bytes)) in (1..).zip(frames) {
        let (kept, lost) = bytes.split_at(snap.min(bytes.len()));
        let captured = CapturedFrame {
            time,
            uncaptured: lost.len(),
            ..CapturedFrame::new(number, kept)
        };
        checker.frame(&captured).unwrap();
        traffic.frame(&captured, &checker);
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
fn damaged_frames_and_those_from_before_the_first_are_not_drawn() {
    let with_others = |psn: u32| {
        let (time, frame) = steady(psn + 1);
        let mut damaged = frame.clone();
        // The top byte of the PSN.
        damaged[51] ^= 0x40;
        let early = frames::write(1, 8, psn, psn as u16 + 1, 1000);
        [(time, frame), (time, damaged), (Duration::ZERO, early)]
    };
    let page = page((0..4000).flat_map(with_others), usize::MAX);
    let gbps = peak(&page, "goodput");
    assert!((79.0..84.0).contains(&gbps), "{gbps}");
    assert!(page.contains("sent (4,000)") && !page.contains("afresh"));
    assert!(page.contains("4,000 frames with a time before that of the first"));
}

#[test]
fn each_of_the_first_32_findings_has_a_ladder_however_early_it_came() {
    let with_fault = |psn: u32| {
        let (time, sender) = (steady(psn).0, (10 + psn / 400) as u8);
        let skips = [0, 1].map(|psn| (time, frames::write(sender, 7, psn, 1 + 9 * psn as u16, 4)));
        let count = if psn.is_multiple_of(400) { 2 } else { 0 };
        skips.into_iter().take(count).chain([steady(psn)])
    };
    let page = page((0..16_000).flat_map(with_fault), usize::MAX);
    assert_eq!(page.matches("<rect class=\"culprit\"").count(), 32);
    assert_eq!(page.matches("Only the first 32 findings").count(), 8);
}

#[test]
fn connections_that_rank_alike_give_the_same_page_each_time() {
    let frame = |sender: u8| (steady(sender.into()).0, frames::write(sender, 7, 0, 1, 4));
    let page = || page((10..40).map(frame), usize::MAX);
    let first = page();
    assert!(first.contains("10.0.0.10 → 10.0.0.2 qp"));
    assert!(first == page());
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
