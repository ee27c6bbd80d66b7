//! The fuzz check of files of coverage.

use mrc_coverage::{Coverage, ProtocolSampler};

/// Checks that a file is refused in one line, or else merges, prints and is written back whole.
pub fn coverage(bytes: &[u8]) -> bool {
    let read = match Coverage::from_json(bytes) {
        Ok(read) => read,
        Err(message) => {
            assert!(!message.contains(char::is_control), "{message:?}");
            return false;
        }
    };
    assert_eq!(
        Coverage::from_json(read.to_json().as_bytes()).as_ref(),
        Ok(&read)
    );
    let merged = ProtocolSampler::default().coverage().joined(read.clone());
    assert_eq!(merged.score().0, read.score().0);
    assert!(
        !merged
            .to_string()
            .replace('\n', "")
            .contains(char::is_control)
    );
    true
}

pub fn seeds() -> Vec<Vec<u8>> {
    let file = r#"{"format":1,"coverage":{"counts":{"wrap.msn":2,"a.b":0},"waived":{"a.b":"c"}}}"#;
    vec![file.into()]
}
