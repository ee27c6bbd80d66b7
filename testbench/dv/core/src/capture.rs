//! A capture of the frames at a component's ports, in the bench's own time.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::time::Duration;

use mrc_bench::internal::{Capture, FrameInfo};
use mrc_capture::Direction;
use mrc_model::Config;
use mrc_text::Bytes;

use crate::Error;

/// The bytes of frames that a capture holds.
const MAX_BYTES: usize = 1 << 30;

/// The file is written when it is [saved](Self::save), which a report does without changing it.
pub(crate) struct PortCapture {
    capture: RefCell<Capture>,
    /// The file has every frame so far.
    is_saved: Cell<bool>,
}

impl PortCapture {
    /// A path that cannot be written is refused now, and an earlier file there is removed.
    pub fn new(path: &Path, planes: u8) -> Result<Self, Error> {
        mrc_text::clear_output(path)?;
        // A cycle of a nanosecond lets `time_ns` stand for the cycle.
        let mut config = Config::ASIC800;
        (config.planes, config.cycle_ps) = (planes.into(), 1000);
        Ok(Self {
            capture: Capture::new(path.into(), &config, MAX_BYTES).into(),
            is_saved: false.into(),
        })
    }

    pub fn record(
        &mut self,
        time: Duration,
        direction: Direction,
        plane: u8,
        bad: bool,
        bytes: &[u8],
    ) {
        let frame = FrameInfo {
            cycle: time.as_nanos() as u64,
            direction,
            plane,
            bad,
            length: bytes.len(),
        };
        self.capture.get_mut().record(&frame, bytes);
        self.is_saved.set(false);
    }

    /// Writes the frames so far.
    pub fn save(&self) -> Result<(), Error> {
        if !self.is_saved.get() {
            self.capture.borrow_mut().save()?;
        }
        self.is_saved.set(true);
        Ok(())
    }

    /// A sentence for a report, if the capture is full.
    pub fn note(&self) -> Option<String> {
        let (frames, limit) = (
            self.capture.borrow().frames_left_out,
            Bytes(MAX_BYTES as u64),
        );
        (frames > 0)
            .then(|| format!("the capture ends at {limit}, and lacks the last {frames} frames"))
    }
}

/// A bench that never asks for a report still gets its capture, if it closes the component.
impl Drop for PortCapture {
    fn drop(&mut self) {
        // No one is left to tell of an error.
        let _ = self.save();
    }
}
