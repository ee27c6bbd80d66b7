//! The fuzz check of the frame parser and builder.

use mrc_wire::{Frame, Icrc, Part};

/// Checks that a frame lies within its bytes, its fields survive being printed, and it can be built
/// again.
pub fn frame(bytes: &[u8]) -> bool {
    let whole = match Frame::parse(bytes) {
        Ok(frame) => frame,
        Err(reason) => {
            assert!(!reason.to_string().is_empty());
            return false;
        }
    };
    for frame in [whole, whole.into_trimmed()] {
        let layout = frame.layout();
        let mut parts = Part::ALL.iter().filter_map(|&part| layout.range(part));
        assert!(parts.all(|part| part.start <= part.end && part.end <= layout.end()));
        assert!(layout.end() <= bytes.len());
        assert!(frame.to_string().contains("qp="));
        assert!(frame.payload().is_none() || frame.icrc() != Icrc::Absent);
    }
    fields_read_back(&whole);
    builds_again(&whole);
    true
}

fn fields_read_back(frame: &Frame<'_>) {
    let mut copy = frame.bytes().to_vec();
    for (field, value) in frame.fields() {
        let name = field.name();
        assert_eq!(
            field.parse(&value.to_string()).as_ref(),
            Ok(&value),
            "{name}"
        );
        assert_eq!(
            field.set(&frame.layout(), &mut copy, &value),
            Ok(()),
            "{name}"
        );
    }
    assert_eq!(copy, frame.bytes(), "setting each field to itself");
}

/// The builder corrects lengths and drops options, so it is the second round that changes no byte.
fn builds_again(frame: &Frame<'_>) {
    let Some(built) = rebuilt(frame) else { return };
    let again = Frame::parse(&built).expect("what was built parses");
    assert_eq!(again.icrc(), Icrc::Good);
    assert!(again.ipv4_checksum_ok());
    assert_eq!(again.headers.bth.psn, frame.headers.bth.psn);
    assert_eq!(again.headers.transport, frame.headers.transport);
    if frame.headers.bth.opcode.is_write() {
        // Only a write is padded, and a pad that does not end on 4 bytes is corrected too.
        assert_eq!(again.payload(), frame.payload());
    }
    assert_eq!(rebuilt(&again), Some(built.clone()));
}

fn rebuilt(frame: &Frame<'_>) -> Option<Vec<u8>> {
    frame
        .headers
        .builder()
        .payload(frame.payload()?)
        .to_vec()
        .ok()
}
