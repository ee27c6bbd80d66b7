//! The pcapng format.
//!
//! pcap-file's reader is not used: it takes all times for nanoseconds, and refuses a legal file
//! over a time zone, a comment that is not UTF-8, or a list of options with no end mark.

mod body;
mod interface;

use std::io::{BufRead, BufReader, Read};

use crate::record::{Entry, Packet};
use crate::{Cause, Direction};
use body::{Body, ByteOrder};
use interface::Interface;

pub(crate) const SECTION_HEADER: u32 = 0x0A0D_0D0A;
const INTERFACE_DESCRIPTION: u32 = 1;
const OBSOLETE_PACKET: u32 = 2;
const SIMPLE_PACKET: u32 = 3;
const ENHANCED_PACKET: u32 = 6;
/// The blocks that hold no packet, yet have a frame number in Wireshark: a systemd journal entry,
/// three forms of Sysdig event, and both custom blocks.
const NUMBERED: [u32; 6] = [9, 0x204, 0x216, 0x221, 0xBAD, 0x4000_0BAD];

const BUFFER_LEN: usize = 1 << 16;
const BYTE_ORDER_MAGIC: u32 = 0x1A2B_3C4D;
/// The bit of a packet's flags that reports a bad FCS.
pub(crate) const CRC_ERROR: u32 = 1 << 24;
const FLAGS_OPTION: u16 = 2;

/// Bytes in a block's type and its two length fields.
const FRAMING_LEN: usize = 12;
const MAX_BLOCK_LEN: usize = 16 << 20;
/// A section's interfaces stay in memory, and a small compressed file can describe any number.
const MAX_INTERFACES_LEN: usize = 16 << 20;

pub(crate) struct PcapNg<R> {
    input: BufReader<R>,
    /// The body of the latest block.
    block: Vec<u8>,
    /// The current section's byte order and interfaces.
    order: ByteOrder,
    interfaces: Vec<Interface>,
    /// Bytes in the blocks that described `interfaces`.
    interfaces_len: usize,
}

impl<R: Read> PcapNg<R> {
    pub fn new(input: R) -> Self {
        Self {
            input: BufReader::with_capacity(BUFFER_LEN, input),
            block: Vec::new(),
            order: ByteOrder::Little,
            interfaces: Vec::new(),
            interfaces_len: 0,
        }
    }

    pub fn next(&mut self) -> Result<Option<Entry>, Cause> {
        let overrun = || Cause::Damaged("a block is too short for what it holds".into());
        while !self.input.fill_buf()?.is_empty() {
            let kind = self.read_block()?;
            let mut body = Body::new(&self.block, self.order);
            let block = match kind {
                ENHANCED_PACKET => PacketBlock::enhanced(body),
                OBSOLETE_PACKET => PacketBlock::obsolete(body),
                SIMPLE_PACKET => PacketBlock::simple(body),
                INTERFACE_DESCRIPTION => {
                    let interface = Interface::read(body).ok_or_else(overrun)?;
                    self.add_interface(interface)?;
                    continue;
                }
                SECTION_HEADER => {
                    let major = body.u32().and_then(|_magic| body.u16());
                    self.start_section(major.ok_or_else(overrun)?)?;
                    continue;
                }
                _ if NUMBERED.contains(&kind) => return Ok(Some(Entry::Other)),
                _ => continue,
            };
            let packet = self.resolve(block.ok_or_else(overrun)?)?;
            return Ok(Some(Entry::Packet(packet)));
        }
        Ok(None)
    }

    /// Reads the next block, and returns its type.
    fn read_block(&mut self) -> Result<u32, Cause> {
        let mut head = [[0; 4]; 3];
        self.input.read_exact(head.as_flattened_mut())?;
        let [kind, len, first_word] = head;
        // This type reads the same in both orders.
        let kind = self.order.u32(kind);
        if kind == SECTION_HEADER {
            let fits = |order: &ByteOrder| order.u32(first_word) == BYTE_ORDER_MAGIC;
            let order = [ByteOrder::Little, ByteOrder::Big].into_iter().find(fits);
            let unmarked = || Cause::Damaged("a section has no byte-order mark".into());
            self.order = order.ok_or_else(unmarked)?;
        }
        let total = self.order.u32(len) as usize;
        if !(FRAMING_LEN..=MAX_BLOCK_LEN).contains(&total) || !total.is_multiple_of(4) {
            return Err(Cause::Damaged(format!(
                "a block claims {total} bytes, not a multiple of 4 from 12 bytes to 16 MiB"
            )));
        }
        let body = &mut self.block;
        body.resize(first_word.len() + total - FRAMING_LEN, 0);
        body[..first_word.len()].copy_from_slice(&first_word);
        self.input.read_exact(&mut body[first_word.len()..])?;
        if !body.ends_with(&len) {
            return Err(Cause::Damaged("a block's two lengths differ".into()));
        }
        body.truncate(total - FRAMING_LEN);
        Ok(kind)
    }

    fn add_interface(&mut self, interface: Interface) -> Result<(), Cause> {
        self.interfaces.push(interface);
        self.interfaces_len += FRAMING_LEN + self.block.len();
        match self.interfaces_len {
            ..=MAX_INTERFACES_LEN => Ok(()),
            _ => Err(Cause::Damaged("its interfaces take over 16 MiB".into())),
        }
    }

    fn start_section(&mut self, major_version: u16) -> Result<(), Cause> {
        self.interfaces.clear();
        self.interfaces_len = 0;
        match major_version {
            1 => Ok(()),
            other => Err(Cause::Damaged(format!("pcapng version {other} is not 1"))),
        }
    }

    fn resolve(&self, mut block: PacketBlock<'_>) -> Result<Packet, Cause> {
        let id = block.interface_id;
        let unknown = || Cause::Damaged(format!("a packet names interface {id}, which is unknown"));
        let interface = self.interfaces.get(id as usize).ok_or_else(unknown)?;
        if block.ticks.is_none() && interface.snap_len != 0 {
            // A simple block states no captured length, so its padding looks like data.
            block.bytes = &block.bytes[..interface.snap_len.min(block.bytes.len())];
        }
        let fcs_in_flags = Some((block.flags >> 5) as usize & 0xF).filter(|&len| len != 0);
        Ok(Packet {
            time: block.ticks.map(|ticks| interface.time(ticks)),
            interface: interface.name.clone(),
            direction: match block.flags & 3 {
                1 => Some(Direction::In),
                2 => Some(Direction::Out),
                _ => None,
            },
            link_type: interface.link_type,
            fcs_len: fcs_in_flags.or(interface.fcs_len),
            bad_fcs: block.flags & CRC_ERROR != 0,
            original_len: block.original_len,
            bytes: block.bytes.to_vec(),
        })
    }
}

/// What the three kinds of packet block have in common.
#[derive(Default)]
struct PacketBlock<'a> {
    interface_id: u32,
    ticks: Option<u64>,
    original_len: usize,
    bytes: &'a [u8],
    flags: u32,
}

impl<'a> PacketBlock<'a> {
    fn enhanced(mut body: Body<'a>) -> Option<Self> {
        Self::timed(body.u32()?, body)
    }

    fn obsolete(mut body: Body<'a>) -> Option<Self> {
        let (interface_id, _drops) = (body.u16()?, body.u16()?);
        Self::timed(interface_id.into(), body)
    }

    fn timed(interface_id: u32, mut body: Body<'a>) -> Option<Self> {
        let (high, low) = (body.u32()?, body.u32()?);
        let (captured_len, original_len) = (body.u32()?, body.u32()?);
        let bytes = body.padded(captured_len as usize)?;
        let mut options = body.options()?.into_iter();
        let flags = options.find(|(code, _)| *code == FLAGS_OPTION);
        Some(Self {
            interface_id,
            ticks: Some((u64::from(high) << 32) | u64::from(low)),
            original_len: original_len as usize,
            bytes,
            flags: flags.map_or(Some(0), |(_, mut value)| value.u32())?,
        })
    }

    fn simple(mut body: Body<'a>) -> Option<Self> {
        let original_len = body.u32()? as usize;
        let rest = body.rest();
        Some(Self {
            original_len,
            bytes: &rest[..original_len.min(rest.len())],
            ..Self::default()
        })
    }
}
