//! Tells a capture's format from its first bytes, and streams its frames.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use crate::compression::{Compression, Input};
use crate::link::Normaliser;
use crate::pcap::Pcap;
use crate::pcapng::{PcapNg, SECTION_HEADER};
use crate::record::Entry;
use crate::{Cause, Error, Record, foreign};

const PCAP_MICROSECONDS: u32 = 0xA1B2_C3D4;
const PCAP_NANOSECONDS: u32 = 0xA1B2_3C4D;

/// The frames of a pcap or pcapng capture, plain or in gzip, zstd or lz4, read in bounded memory.
///
/// A fault in the file comes as the last item, after all the frames before it.
pub struct Reader<'a> {
    name: String,
    frames: u64,
    normaliser: Normaliser,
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
                normaliser: Normaliser::default(),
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
        let cause = loop {
            let entry = match self.format.as_mut()? {
                Format::Pcap(file) => file.next().map(|packet| packet.map(Entry::Packet)),
                Format::PcapNg(file) => file.next(),
            };
            match entry {
                Ok(Some(entry)) => {
                    self.frames += 1;
                    if let Entry::Packet(packet) = entry {
                        return Some(Ok(self.normaliser.record(self.frames, packet)));
                    }
                }
                Ok(None) if self.normaliser.saw_only_sflow() => break Cause::Sflow,
                Ok(None) => return None,
                Err(cause) => break cause,
            }
        };
        self.format = None;
        Some(Err(Error {
            name: self.name.clone(),
            frames: self.frames,
            cause,
        }))
    }
}

impl<'a> Format<'a> {
    fn detect(input: Input<'a>) -> Result<Self, Cause> {
        let (mut magic, mut input) = peek(input)?;
        if let Some(compression) = Compression::from_magic(&magic) {
            (magic, input) = peek(compression.decompress(input))?;
        }
        let is = |number: u32| magic == number.to_be_bytes() || magic == number.to_le_bytes();
        if is(PCAP_MICROSECONDS) || is(PCAP_NANOSECONDS) {
            Pcap::new(input).map(Self::Pcap)
        } else if is(SECTION_HEADER) {
            Ok(Self::PcapNg(PcapNg::new(input)))
        } else {
            let mut head = Vec::new();
            input.take(foreign::HEAD_LEN).read_to_end(&mut head)?;
            Err(foreign::cause(&head))
        }
    }
}

/// The first four bytes of `input`, and all of it again: a pipe cannot be rewound.
fn peek(mut input: Input<'_>) -> io::Result<(Vec<u8>, Input<'_>)> {
    let mut magic = Vec::new();
    input.by_ref().take(4).read_to_end(&mut magic)?;
    Ok((magic.clone(), Box::new(Cursor::new(magic).chain(input))))
}
