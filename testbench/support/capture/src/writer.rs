//! Writes Ethernet frames as pcapng, with times in nanoseconds.

use std::io::{self, Write};
use std::time::Duration;

use pcap_file::pcapng::PcapNgWriter;
use pcap_file::pcapng::blocks::enhanced_packet::{EnhancedPacketBlock, EnhancedPacketOption};
use pcap_file::pcapng::blocks::interface_description::{
    InterfaceDescriptionBlock, InterfaceDescriptionOption,
};
use pcap_file::{DataLink, Endianness, PcapError};

use crate::Direction;
use crate::pcapng::CRC_ERROR;

/// The `if_tsresol` that means 10^-9 seconds.
const NANOSECONDS: u8 = 9;
const NO_SNAP_LENGTH: u32 = 0;

/// A pcapng file being written. It makes many small writes, so give it a buffered output.
pub struct Writer<W: Write> {
    file: PcapNgWriter<W>,
}

/// An interface that [`Writer::add_interface`] has described.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interface(u32);

/// The optional direction and comment of a frame that is written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Note<'a> {
    /// Which way the frame went.
    pub direction: Option<Direction>,
    /// Text that Wireshark shows with the frame, of up to 65,535 bytes.
    pub comment: Option<&'a str>,
}

impl<W: Write> Writer<W> {
    /// Starts a file. Its byte order is fixed, so that a run gives the same bytes on any machine.
    pub fn new(output: W) -> io::Result<Self> {
        let file = PcapNgWriter::with_endianness(output, Endianness::Little).map_err(to_io)?;
        Ok(Self { file })
    }

    /// Describes an Ethernet interface whose frames have no FCS.
    pub fn add_interface(&mut self, name: &str) -> io::Result<Interface> {
        let interface = Interface(self.file.interfaces().len() as u32);
        let block = InterfaceDescriptionBlock {
            linktype: DataLink::ETHERNET,
            snaplen: NO_SNAP_LENGTH,
            options: vec![
                InterfaceDescriptionOption::IfName(option_text(name)?.into()),
                InterfaceDescriptionOption::IfTsResol(NANOSECONDS),
                InterfaceDescriptionOption::IfFcsLen(0),
            ],
        };
        self.file.write_pcapng_block(block).map_err(to_io)?;
        Ok(interface)
    }

    /// Appends a frame.
    pub fn write(
        &mut self,
        interface: Interface,
        time: Duration,
        frame: &[u8],
        note: Note<'_>,
    ) -> io::Result<()> {
        self.write_with_flags(interface, time, frame, note, 0)
    }

    /// Appends a frame that arrived with a bad FCS.
    pub fn write_damaged(
        &mut self,
        interface: Interface,
        time: Duration,
        frame: &[u8],
        note: Note<'_>,
    ) -> io::Result<()> {
        self.write_with_flags(interface, time, frame, note, CRC_ERROR)
    }

    fn write_with_flags(
        &mut self,
        interface: Interface,
        time: Duration,
        frame: &[u8],
        note: Note<'_>,
        flags: u32,
    ) -> io::Result<()> {
        let flags = flags | note.direction.map_or(0, |way| way as u32);
        let comment = note.comment.map(option_text).transpose()?;
        let options = [
            comment.map(|text| EnhancedPacketOption::Comment(text.into())),
            (flags != 0).then_some(EnhancedPacketOption::Flags(flags)),
        ];
        let block = EnhancedPacketBlock {
            interface_id: interface.0,
            timestamp: time,
            original_len: frame.len() as u32,
            data: frame.into(),
            options: options.into_iter().flatten().collect(),
        };
        self.file.write_pcapng_block(block).map(drop).map_err(to_io)
    }

    /// The output, to flush or to read back. Leave it at its end.
    pub fn get_mut(&mut self) -> &mut W {
        self.file.get_mut()
    }

    /// Gives the output back, unflushed. The file needs no ending.
    pub fn into_inner(self) -> W {
        self.file.into_inner()
    }
}

fn option_text(text: &str) -> io::Result<&str> {
    if text.len() > usize::from(u16::MAX) {
        let message = "a pcapng name or comment holds at most 65,535 bytes";
        return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
    }
    Ok(text)
}

fn to_io(error: PcapError) -> io::Error {
    match error {
        PcapError::IoError(error) => error,
        other => io::Error::other(other),
    }
}
