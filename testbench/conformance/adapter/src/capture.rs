//! The frames that pass a NIC's ports while a vector runs.

use std::io::{self, Write};
use std::time::Duration;

use mrc_capture::{Direction, Note, Writer};

/// Every frame that a NIC sent or was given, in order.
#[derive(Clone, Debug, Default)]
pub struct Capture {
    frames: Vec<(Duration, Direction, u8, Vec<u8>)>,
}

impl Capture {
    pub(crate) fn record(&mut self, time: Duration, direction: Direction, plane: u8, frame: &[u8]) {
        self.frames.push((time, direction, plane, frame.to_vec()));
    }

    /// Writes a pcapng with an interface for each plane. Time counts from reset.
    pub fn write(&self, file: &mut dyn Write) -> io::Result<()> {
        let mut writer = Writer::new(file)?;
        let last_plane = self.frames.iter().map(|(_, _, plane, _)| *plane).max();
        let planes = (0..=last_plane.unwrap_or(0))
            .map(|plane| writer.add_interface(&format!("plane{plane}")))
            .collect::<io::Result<Vec<_>>>()?;
        for (time, direction, plane, bytes) in &self.frames {
            let note = Note {
                direction: Some(*direction),
                comment: None,
            };
            writer.write(planes[usize::from(*plane)], *time, bytes, note)?;
        }
        Ok(())
    }
}
