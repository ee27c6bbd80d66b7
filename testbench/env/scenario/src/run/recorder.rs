//! Keeps the latest frames at one NIC's ports, for the capture of a failure.

use std::collections::VecDeque;
use std::io;
use std::path::Path;

use mrc_capture::Direction;
use mrc_host::Frame;
use mrc_model::Config;

use super::capture::{Capture, FrameInfo, PlaneWriter};

pub(crate) struct FrameRecorder {
    /// The frames that are kept, oldest first.
    frames: VecDeque<FrameInfo>,
    /// The frames' bytes, end to end: a ring that is written in order costs few cache misses.
    bytes: VecDeque<u8>,
    capacity: usize,
    /// The capture, if one was asked for. It takes every frame.
    pub capture: Option<Capture>,
}

impl FrameRecorder {
    /// Keeps the latest `capacity` bytes of frames.
    pub fn new(capacity: usize) -> Self {
        Self {
            frames: VecDeque::new(),
            bytes: VecDeque::new(),
            capacity,
            capture: None,
        }
    }

    pub fn record(&mut self, cycle: u64, direction: Direction, frame: &Frame) {
        if self.capacity == 0 {
            return;
        }
        let length = frame.bytes.len();
        let info = FrameInfo {
            cycle,
            direction,
            plane: frame.plane,
            bad: frame.bad,
            length,
        };
        if let Some(capture) = &mut self.capture {
            capture.record(&info, &frame.bytes);
        }
        while self.bytes.len() + length > self.capacity
            && let Some(oldest) = self.frames.pop_front()
        {
            self.bytes.drain(..oldest.length);
        }
        // Left to itself, the ring could grow to nearly twice the capacity.
        let room = (self.bytes.len() + length).next_power_of_two();
        self.bytes.reserve_exact(room - self.bytes.len());
        self.bytes.extend(&frame.bytes);
        self.frames.push_back(info);
    }

    /// Writes the latest frames as pcapng.
    pub fn save(&self, path: &Path, config: &Config) -> io::Result<()> {
        mrc_text::write_whole_with(path, |file| {
            let (mut writer, mut ring) = (PlaneWriter::new(file, config)?, self.bytes.iter());
            for frame in &self.frames {
                writer.write(
                    frame,
                    &Vec::from_iter(ring.by_ref().take(frame.length).copied()),
                )?;
            }
            Ok(())
        })
    }
}
