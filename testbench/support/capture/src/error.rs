//! Why a capture could not be read, or read to its end.

use std::io;

use pcap_file::PcapError;

use crate::record::SFLOW_ADVICE;

/// A fault in a capture. The frames before it were delivered.
#[derive(Debug, thiserror::Error)]
#[error("{}: {}{cause}", .name.replace('\n', "\\n"), place(*.frames))]
pub struct Error {
    /// The file's name.
    pub name: String,
    /// The number of the last frame before the fault, or 0.
    pub frames: u64,
    /// What is wrong with the capture.
    pub cause: Cause,
}

fn place(frames: u64) -> String {
    match frames {
        0 => String::new(),
        _ => format!("after frame {frames}: "),
    }
}

/// What is wrong with a capture.
#[derive(Debug, thiserror::Error)]
pub enum Cause {
    /// The system, or the decompression, could not deliver the file's bytes.
    #[error("cannot be read: {0}")]
    Io(io::Error),
    /// The file is empty.
    #[error("is empty; expected a pcap or pcapng capture")]
    Empty,
    /// The file does not start with the magic number of pcap or pcapng.
    #[error(
        "is not a pcap or pcapng capture; `editcap -F pcapng IN OUT` converts other capture \
         formats, such as ERF, and `text2pcap IN OUT` a hex dump"
    )]
    NotACapture,
    /// The file is of a known format that another tool must convert first.
    #[error("is not a pcap or pcapng capture, but {format}; first run `{command}`")]
    OtherFormat {
        /// What the file is, such as "a hex dump".
        format: &'static str,
        /// The shell command that converts or unpacks the file `IN`.
        command: &'static str,
    },
    /// The capture holds sFlow datagrams, and no frame that could be MRC.
    #[error("the capture holds sFlow samples, not the frames themselves; {SFLOW_ADVICE}")]
    Sflow,
    /// The file ends in the middle of a header or a frame.
    #[error(
        "the capture is cut off in mid-record; \
         it is still being written, was not copied whole, or has a damaged length"
    )]
    Cut,
    /// The file's structure contradicts itself.
    #[error("the capture is damaged ({0}); `pcapfix` may recover the rest")]
    Damaged(String),
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Cut,
            _ => Self::Io(error),
        }
    }
}

impl Cause {
    pub(crate) fn from_pcap(error: PcapError) -> Self {
        match error {
            PcapError::IoError(error) => error.into(),
            PcapError::IncompleteBuffer => Self::Cut,
            PcapError::InvalidField(field) => Self::Damaged(field.into()),
            other => Self::Damaged(other.to_string()),
        }
    }
}
