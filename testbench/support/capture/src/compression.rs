//! Decompresses gzip, zstd and lz4 as a stream.

use std::io::{self, BufRead, BufReader, Chain, Cursor, ErrorKind, Read};
use std::{error, iter, mem};

use flate2::read::MultiGzDecoder;
use ruzstd::decoding::BlockDecodingStrategy::UptoBlocks;
use ruzstd::decoding::errors::FrameDecoderError;

pub(crate) type Input<'a> = Box<dyn Read + 'a>;

#[derive(Clone, Copy)]
pub(crate) enum Compression {
    Gzip,
    Zstd,
    Lz4,
    /// A frame of zstd or lz4 that holds no data; `pzstd` starts its files with one.
    Skippable,
}

impl Compression {
    pub fn from_magic(magic: &[u8]) -> Option<Self> {
        match magic {
            [0x1F, 0x8B, ..] => Some(Self::Gzip),
            [0x28, 0xB5, 0x2F, 0xFD, ..] => Some(Self::Zstd),
            [0x04, 0x22, 0x4D, 0x18, ..] | [0x02, 0x21, 0x4C, 0x18, ..] => Some(Self::Lz4),
            [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Some(Self::Skippable),
            _ => None,
        }
    }

    pub fn decompress(self, input: Input<'_>) -> Input<'_> {
        match self {
            Self::Gzip => Box::new(MultiGzDecoder::new(input)),
            _ => Box::new(Frames::Between(BufReader::new(input))),
        }
    }
}

/// The compressed input, behind the magic number that was read from it.
type Source<'a> = Chain<Cursor<[u8; 4]>, BufReader<Input<'a>>>;

/// A series of zstd or lz4 frames. Each library decodes just one.
enum Frames<'a> {
    Between(BufReader<Input<'a>>),
    Zstd(Box<Zstd<'a>>),
    Lz4(Box<lz4_flex::frame::FrameDecoder<Source<'a>>>),
    Ended,
}

impl<'a> Frames<'a> {
    fn next_frame(mut input: BufReader<Input<'a>>) -> io::Result<Self> {
        if input.fill_buf()?.is_empty() {
            return Ok(Self::Ended);
        }
        let mut word = [0; 4];
        input.read_exact(&mut word)?;
        let source = |input| Cursor::new(word).chain(input);
        match Compression::from_magic(&word) {
            Some(Compression::Zstd) => Ok(Self::Zstd(Zstd::new(source(input))?.into())),
            Some(Compression::Lz4) => {
                let decoder = lz4_flex::frame::FrameDecoder::new(source(input));
                Ok(Self::Lz4(decoder.into()))
            }
            Some(Compression::Skippable) => {
                input.read_exact(&mut word)?;
                let len = u32::from_le_bytes(word).into();
                match io::copy(&mut input.by_ref().take(len), &mut io::sink())? == len {
                    true => Ok(Self::Between(input)),
                    false => Err(ErrorKind::UnexpectedEof.into()),
                }
            }
            _ => Err(io::Error::other("other data follows the compressed data")),
        }
    }
}

impl Read for Frames<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let len = match self {
                Self::Zstd(frame) => frame.read(buffer)?,
                Self::Lz4(frame) => frame.read(buffer).map_err(|error| fault("lz4", &error))?,
                Self::Between(_) | Self::Ended => 0,
            };
            if len > 0 || buffer.is_empty() {
                return Ok(len);
            }
            *self = Self::next_frame(match mem::replace(self, Self::Ended) {
                Self::Between(input) => input,
                Self::Zstd(frame) => frame.source.into_inner().1,
                Self::Lz4(frame) => frame.into_inner().into_inner().1,
                Self::Ended => return Ok(0),
            })?;
        }
    }
}

/// One zstd frame.
struct Zstd<'a> {
    decoder: ruzstd::decoding::FrameDecoder,
    source: Source<'a>,
    /// The error to give once all that was decoded before it has been read.
    fault: Option<io::Error>,
}

impl<'a> Zstd<'a> {
    fn new(mut source: Source<'a>) -> io::Result<Self> {
        let mut decoder = ruzstd::decoding::FrameDecoder::new();
        decoder.init(&mut source).map_err(|error| match error {
            FrameDecoderError::WindowSizeTooBig { .. } => io::Error::other(
                "its zstd window is over 128 MiB; `zstd -dc --long=31 IN > OUT` unpacks it",
            ),
            FrameDecoderError::DictNotProvided { .. } => io::Error::other(
                "it needs a zstd dictionary; `zstd -dc -D DICTIONARY IN > OUT` unpacks it",
            ),
            other => fault("zstd", &other),
        })?;
        Ok(Self {
            decoder,
            source,
            fault: None,
        })
    }

    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        /// An empty last block, and room for a checksum.
        const END_OF_FRAME: &[u8] = &[1, 0, 0, 0, 0, 0, 0];

        let decoder = &mut self.decoder;
        while decoder.can_collect() == 0 && !decoder.is_finished() {
            if let Err(error) = decoder.decode_blocks(&mut self.source, UptoBlocks(1)) {
                let error = fault("zstd", &error);
                // The decoder keeps back a window of megabytes until its frame ends.
                if error.kind() != ErrorKind::UnexpectedEof
                    || decoder.decode_blocks(END_OF_FRAME, UptoBlocks(1)).is_err()
                {
                    return Err(error);
                }
                self.fault = Some(error);
            }
        }
        if decoder.can_collect() > 0 {
            return decoder.read(buffer);
        }
        match (self.fault.take(), decoder.get_checksum_from_data()) {
            (Some(fault), _) => Err(fault),
            (_, Some(sum)) if Some(sum) != decoder.get_calculated_checksum() => {
                Err(io::Error::other("its zstd data is damaged (bad checksum)"))
            }
            _ => Ok(0),
        }
    }
}

/// Tells input that ends too soon from input that is damaged.
fn fault(format: &str, error: &(dyn error::Error + 'static)) -> io::Error {
    let is_cut = iter::successors(Some(error), |error| error.source())
        .filter_map(|error| error.downcast_ref::<io::Error>())
        .any(|error| error.kind() == ErrorKind::UnexpectedEof);
    match is_cut {
        true => ErrorKind::UnexpectedEof.into(),
        false => io::Error::other(format!("its {format} data is damaged ({error})")),
    }
}
