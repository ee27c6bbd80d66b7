//! The exported files, which are a stored format.

use std::io::Cursor;

use mrc_generator::export::{Cause, Exporter, File, Manifest, Options};
use mrc_vectors::{Profile, Vector};

const HEADER: &str = "format = 1\nname = 'a/b'\nrole = 'both'\npsn_origin = 0xFFFFFF\nqp.evs = 1\n";

const STEPS: &str = r#"
[[peer.write]]
length = 3

[[step]]
post = "write"
length = 2

[[step]]
expect = "write"
as = "sent"
arrives = "must.REQ-5"
match.bth.psn = ">= +0"
must.REQ-2.bth.pad = [2, "0..1"]
should.REQ-3.payload.hex = "truthful"

[[step]]
inject = "write"
bth.psn = "+0"
plane = 1
gap = "50ns"

[[step]]
expect_none = "write"
from = "sent"
during = "3us"
match.meth.msn = "!= sent.meth.msn + 1"
rule = "ours.REQ-6"

[[step]]
inject = "ack"
bth.psn = "+0"

[[step]]
expect = "memory"
must.RSP-3.placed = "+0"
"#;

fn export(steps: &str, beat_bytes: usize) -> (Vec<File>, Manifest) {
    let vector = Vector::parse("b.toml", format!("{HEADER}{steps}").as_bytes()).unwrap();
    let profile = Profile {
        planes: 2,
        ..Profile::default()
    };
    let mut exporter = Exporter::new(Options {
        profile,
        beat_bytes,
        seed: 1,
    });
    let mut files = exporter.add(&vector).unwrap();
    let (manifest, last) = exporter.finish().unwrap();
    files.extend(last);
    (files, manifest)
}

fn named<'a>(files: &'a [File], name: &str) -> &'a [u8] {
    &files
        .iter()
        .find(|it| it.path.ends_with(name))
        .unwrap()
        .bytes
}

/// A change here that an older reader could misread needs a new `FORMAT`.
#[test]
fn format_1() {
    let (files, _) = export(STEPS, 32);
    let show = |it: &File| {
        Some(format!(
            "== {}\n{}",
            it.path,
            str::from_utf8(&it.bytes).ok()?
        ))
    };
    insta::assert_snapshot!(files.iter().filter_map(show).collect::<String>());
}

#[test]
fn the_beats_at_any_width_are_the_frames_of_the_capture() {
    for width in [1, 3, 8, 49, 64, 512] {
        let (files, _) = export(STEPS, width);
        let (mut frames, mut frame) = (Vec::new(), Vec::new());
        for row in str::from_utf8(named(&files, "rx.memh")).unwrap().lines() {
            let [last, plane, keep, data] = row.split('_').collect::<Vec<_>>()[..] else {
                panic!("{row}");
            };
            let (keep, data) = (hex::decode(keep).unwrap(), hex::decode(data).unwrap());
            assert_eq!(data.len(), width);
            let is_kept = |lane: &usize| keep[keep.len() - 1 - lane / 8] >> (lane % 8) & 1 == 1;
            frame.extend(
                (0..width)
                    .filter(is_kept)
                    .map(|lane| data[width - 1 - lane]),
            );
            if last == "1" {
                frames.push((format!("plane{}", &plane[1..]), std::mem::take(&mut frame)));
            }
        }
        let capture = Cursor::new(named(&files, "stimulus.pcapng").to_vec());
        let records = mrc_capture::Reader::new("capture", capture).unwrap();
        let records: Vec<_> = records.map(Result::unwrap).collect();
        let times = records.iter().map(|it| it.time.unwrap().as_nanos());
        assert_eq!(times.collect::<Vec<_>>(), [1000, 4000]);
        let captured = (records.into_iter())
            .map(|it| (it.interface.unwrap().to_string(), it.ethernet.unwrap()));
        assert_eq!(captured.collect::<Vec<_>>(), frames);
    }
}

#[test]
fn a_step_that_cannot_be_exported_leaves_its_vector_out_and_is_named() {
    use Cause::*;
    let check = |test: &str| format!("expect = 'write'\narrives = 'must.REQ-5'\nmust.REQ-5.{test}");
    for (step, cause, words) in [
        ("inject = 'sack'".into(), Interactive, "line 43: the sack"),
        (
            "inject = 'ack'\nreply_to = 'sent'".into(),
            Interactive,
            "the ack",
        ),
        (
            "inject = 'probe'\nentropy = 'sent.entropy'".into(),
            Interactive,
            "a field",
        ),
        ("wait = 'sent.time'".into(), Unsupported, "a length of time"),
        (
            check("meth.msn = '2 * sent.meth.msn'"),
            Unsupported,
            "adding a number",
        ),
        (
            check("meth.msn = 'sent.meth.rqmsn'"),
            Unsupported,
            "`meth.msn`",
        ),
        (
            check("udp.length = '> sent.udp.length'"),
            Unsupported,
            "`udp.length`",
        ),
        (check("icrc.value = 1"), Unsupported, "`icrc.value`"),
        (
            "inject = 'write'\nbth.psn = '+9'".into(),
            Broken,
            "no [[peer.write]]",
        ),
    ] {
        let (files, manifest) = export(&format!("{STEPS}\n[[step]]\n{step}\n"), 8);
        let omission = &manifest.left_out[0];
        assert_eq!((omission.cause, files.len()), (cause, 2), "{step}");
        assert!(omission.reason.contains(words), "{step}: {omission:?}");
    }
    let (_, manifest) = export(&format!("needs.min_planes = 3\n{STEPS}"), 8);
    assert_eq!(manifest.left_out[0].cause, Skipped);
}
