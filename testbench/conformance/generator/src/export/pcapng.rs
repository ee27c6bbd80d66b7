//! The injected frames as a capture, with an interface for each plane.

use std::collections::HashMap;
use std::io;
use std::time::Duration;

use mrc_capture::{Direction, Note, Writer};

use super::Options;
use super::script::{Action, Script, Watch};

/// The pcapng file. A frame has the time at which it is due if each window before it runs out.
pub(super) fn stimulus(script: &Script, options: &Options) -> io::Result<Vec<u8>> {
    let mut writer = Writer::new(Vec::new())?;
    let planes = (0..options.profile.planes)
        .map(|plane| writer.add_interface(&format!("plane{plane}")))
        .collect::<io::Result<Vec<_>>>()?;
    let (mut now, mut last_stimulus) = (0u64, 0);
    let mut captures = HashMap::new();
    for line in &script.0 {
        match &line.action {
            Action::PostWrite { .. } | Action::PostReceive { .. } => last_stimulus = now,
            Action::Inject { plane, hex, .. } => {
                let comment = line.line.map(|line| format!("line {line}"));
                let note = Note {
                    direction: Some(Direction::In),
                    comment: comment.as_deref(),
                };
                let plane = planes[usize::from(*plane)];
                writer.write(plane, Duration::from_nanos(now), &hex.0, note)?;
                last_stimulus = now;
            }
            Action::Pause { ns } | Action::Wait { ns } => now = now.saturating_add(*ns),
            Action::Expect {
                watch: Watch { window, .. },
                ..
            }
            | Action::ExpectNone(Watch { window, .. })
            | Action::Inspect { window, .. } => {
                let from = window.from.as_ref().and_then(|name| captures.get(name));
                now = now.max(from.unwrap_or(&last_stimulus).saturating_add(window.ns));
            }
            _ => {}
        }
        if let Action::Inject { capture, .. } | Action::Expect { capture, .. } = &line.action {
            captures.extend(capture.as_ref().map(|name| (name, now)));
        }
    }
    Ok(writer.into_inner())
}
