//! The fuzz check of the lines that `mrc serve` reads.

use mrc_dv_core::json_lines::Session;
use mrc_dv_core::{Component, Record};
use serde_json::Value;

/// Those that simulate no NIC, which one line could keep busy for a minute.
const COMPONENTS: [&str; 6] = [
    "checker",
    "reorder_buffer",
    "sprayer",
    "path_scorer",
    "trim_nack",
    "srv6_insert",
];

/// Checks that each line gets one reply, and that the other replies and the report are the same
/// without the lines that were refused. Returns whether any component refuses none.
pub fn json_lines(bytes: &[u8]) -> bool {
    let mut lines = Vec::from_iter(bytes.split(|&byte| byte == b'\n'));
    lines.push(br#"{"op": "report"}"#);
    let takes_all = |component| {
        let answered = lines.iter().copied().zip(replies(component, &lines));
        let (taken, expected): (Vec<_>, Vec<_>) =
            answered.filter(|(_, it)| it["status"] != "error").unzip();
        assert_eq!(replies(component, &taken), expected, "{component}");
        taken.len() == lines.len()
    };
    COMPONENTS.map(takes_all).contains(&true)
}

/// The replies, without their line numbers.
fn replies(component: &str, lines: &[&[u8]]) -> Vec<Value> {
    let mut session = Session::new(Component::open(&Record::new(component)).unwrap());
    let joined = lines.join(&b'\n');
    let (mut input, mut replies) = (joined.as_slice(), Vec::new());
    while let Some(text) = session.answer(&mut input).unwrap() {
        assert!(text.bytes().all(|it| (b' '..=b'~').contains(&it)), "{text}");
        let mut reply: Value = serde_json::from_str(&text).unwrap();
        assert_eq!(reply["line"].take(), replies.len() + 1);
        replies.push(reply);
    }
    assert_eq!(replies.len(), lines.len());
    replies
}
