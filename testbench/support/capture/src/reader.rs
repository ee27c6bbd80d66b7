//! Tells a capture's format from its first bytes, and streams its frames.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::pcap::Pcap;
use crate::pcapng::{PcapNg, SECTION_HEADER};
use crate::{Cause, Error, Record, link};

type Input<'a> = Box<dyn Read + 'a>;

const GZIP: [u8; 2] = [0x1F, 0x8B];
const PCAP_MICROSECONDS: u32 = 0xA1B2_C3D4;
const PCAP_NANOSECONDS: u32 = 0xA1B2_3C4D;

/// The frames of a pcap or pcapng capture, plain or gzipped, read in constant memory.
///
/// A fault in the file comes as the last item, after all the frames before it.
pub struct Reader<'a> {
    name: String,
    frames: u64,
    /// The format's own reader; `None` after a fault.
    format: Option<Format<'a>>,
}

enum Format<'a> {
    Pcap(Pcap<Input<'a>>),
    PcapNg(PcapNg<Input<'a>>),
}

impl<'a> Reader<'a> {
    /// Opens a file, or standard input if `path` is `-`.
    pub fn open(path: &Path) -> Result<Self, Error> {
        if path == Path::new("-") {
            return Self::new("standard input", io::stdin());
        }
        let name = path.display().to_string();
        match File::open(path) {
            Ok(file) => Self::new(name, file),
            Err(error) => Err(Error {
                name,
                frames: 0,
                cause: error.into(),
            }),
        }
    }

    /// Reads from `input`, which errors will call `name`.
    pub fn new(name: impl Into<String>, input: impl Read + 'a) -> Result<Self, Error> {
        let (name, frames) = (name.into(), 0);
        match Format::detect(Box::new(input)) {
            Ok(format) => Ok(Self {
                name,
                frames,
                format: Some(format),
            }),
            Err(cause) => Err(Error {
                name,
                frames,
                cause,
            }),
        }
    }
}

impl Iterator for Reader<'_> {
    type Item = Result<Record, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let packet = match self.format.as_mut()? {
            Format::Pcap(file) => file.next(),
            Format::PcapNg(file) => file.next(),
        };
        Some(match packet.transpose()? {
            Ok(packet) => {
                self.frames += 1;
                Ok(link::normalise(self.frames, packet))
            }
            Err(cause) => {
                self.format = None;
                Err(Error {
                    name: self.name.clone(),
                    frames: self.frames,
                    cause,
                })
            }
        })
    }
}

impl<'a> Format<'a> {
    fn detect(input: Input<'a>) -> Result<Self, Cause> {
        let (mut magic, mut input) = peek(input)?;
        if magic.starts_with(&GZIP) {
            (magic, input) = peek(Box::new(MultiGzDecoder::new(input)))?;
        }
        let is = |number: u32| magic == number.to_be_bytes() || magic == number.to_le_bytes();
        if is(PCAP_MICROSECONDS) || is(PCAP_NANOSECONDS) {
            Pcap::new(input).map(Self::Pcap)
        } else if is(SECTION_HEADER) {
            Ok(Self::PcapNg(PcapNg::new(input)))
        } else if magic.is_empty() {
            Err(Cause::Empty)
        } else {
            Err(Cause::NotACapture)
        }
    }
}

/// The first four bytes of `input`, and all of it again: a pipe cannot be rewound.
fn peek(mut input: Input<'_>) -> io::Result<(Vec<u8>, Input<'_>)> {
    let mut magic = Vec::new();
    input.by_ref().take(4).read_to_end(&mut magic)?;
    Ok((magic.clone(), Box::new(Cursor::new(magic).chain(input))))
}
