//! Writes one NIC's frames as pcapng.

use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use mrc_capture::{Direction, Interface, Note, Writer};
use mrc_model::Config;

/// When and where a frame passed a NIC's port.
pub struct FrameInfo {
    /// The cycle of its last byte, from reset.
    pub cycle: u64,
    /// Whether it entered or left.
    pub direction: Direction,
    /// The port.
    pub plane: u8,
    /// Its FCS was wrong.
    pub bad: bool,
    /// Its bytes, without the FCS.
    pub length: usize,
}

/// A pcapng with an interface for each plane. Time counts from reset.
pub(crate) struct PlaneWriter<W: Write> {
    writer: Writer<W>,
    planes: Vec<Interface>,
    cycle_ps: u64,
}

impl<W: Write> PlaneWriter<W> {
    pub fn new(output: W, config: &Config) -> io::Result<Self> {
        let mut writer = Writer::new(output)?;
        let planes = (0..config.planes).map(|n| writer.add_interface(&format!("plane{n}")));
        Ok(Self {
            planes: planes.collect::<io::Result<_>>()?,
            writer,
            cycle_ps: config.cycle_ps.into(),
        })
    }

    pub fn write(&mut self, frame: &FrameInfo, bytes: &[u8]) -> io::Result<()> {
        let time = Duration::from_nanos(frame.cycle * self.cycle_ps / 1000);
        let note = Note {
            direction: Some(frame.direction),
            comment: frame.bad.then_some("bad FCS"),
        };
        let plane = self.planes[usize::from(frame.plane) % self.planes.len()];
        match frame.bad {
            true => self.writer.write_damaged(plane, time, bytes, note),
            false => self.writer.write(plane, time, bytes, note),
        }
    }
}

/// A capture from the start of a run. It grows on disk, in a file with no name, so that a run that
/// is killed leaves nothing behind.
pub struct Capture {
    /// Where it is saved.
    pub path: PathBuf,
    /// The frames that came after the limit was reached.
    pub frames_left_out: u64,
    /// The bytes of frames that the capture may still take.
    room: usize,
    draft: io::Result<PlaneWriter<BufWriter<File>>>,
}

impl Capture {
    /// Starts a capture that takes frames until one would bring their bytes above `limit`.
    pub fn new(path: PathBuf, config: &Config, limit: usize) -> Self {
        let folder = Path::new(".").join(path.with_file_name(""));
        let file = std::fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(folder));
        Self {
            path,
            frames_left_out: 0,
            room: limit,
            draft: file.and_then(|file| PlaneWriter::new(BufWriter::new(file), config)),
        }
    }

    /// Appends a frame, if there is room.
    pub fn record(&mut self, frame: &FrameInfo, bytes: &[u8]) {
        if self.frames_left_out > 0 || bytes.len() > self.room {
            self.frames_left_out += 1;
            return;
        }
        self.room -= bytes.len();
        if let Ok(Err(cause)) = self.draft.as_mut().map(|draft| draft.write(frame, bytes)) {
            self.draft = Err(cause);
        }
    }

    /// Writes the file with the frames so far, or gives the first error that the capture met.
    pub fn save(&mut self) -> io::Result<()> {
        mrc_text::write_whole_with(&self.path, |file| {
            let draft = match &mut self.draft {
                Ok(draft) => draft.writer.get_mut(),
                Err(cause) => return Err(io::Error::new(cause.kind(), cause.to_string())),
            };
            // Seeking flushes it.
            draft.rewind()?;
            let copied = io::copy(draft.get_mut(), file);
            draft.seek(SeekFrom::End(0)).and(copied).map(drop)
        })
    }

    /// [Saves](Self::save) the file, and returns its path.
    pub fn finish(mut self) -> io::Result<PathBuf> {
        self.save().map(|()| self.path)
    }
}

#[test]
fn a_capture_ends_at_its_limit_with_no_gap() {
    let folder = tempfile::tempdir().unwrap();
    let config = crate::Preset::FPGA100.config();
    let mut capture = Capture::new(folder.path().join("a.pcapng"), &config, 300);
    for length in [100, 100, 200, 60] {
        let frame = FrameInfo {
            cycle: 0,
            direction: Direction::In,
            plane: 0,
            bad: false,
            length,
        };
        capture.record(&frame, &vec![0; length]);
    }
    assert_eq!(capture.frames_left_out, 2);
    let frames = mrc_capture::Reader::open(&capture.finish().unwrap()).unwrap();
    assert_eq!(frames.count(), 2);
}
