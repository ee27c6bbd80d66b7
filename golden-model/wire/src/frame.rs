//! A parsed frame.

use crate::{Field, Headers, Layout, Part, Value, checksum};

/// An Ethernet frame (without its FCS) that holds an MRC packet, whole or cut short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) layout: Layout,
    /// The frame's parsed headers.
    pub headers: Headers,
}

/// The verdict on a frame's iCRC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Icrc {
    /// The iCRC is present and correct.
    Good,
    /// The iCRC is present and wrong.
    Bad {
        /// The iCRC in the frame.
        sent: u32,
        /// The iCRC computed from the frame's bytes.
        computed: u32,
    },
    /// The frame ends before the inner IP length does, or that leaves no room after the BTH.
    Absent,
}

impl<'a> Frame<'a> {
    /// Reinterprets the frame as trimmed, which the caller knows from its DSCP (MRC 7.5.3).
    ///
    /// A trimmed frame has no payload. A switch corrects the IP length, so only `udp.length` tells
    /// whether the last four bytes are still the iCRC.
    pub fn into_trimmed(mut self) -> Self {
        self.layout.remove(Part::Payload);
        if usize::from(self.headers.udp.length) > self.udp_bytes() {
            self.layout.remove(Part::Icrc);
        }
        self
    }

    /// All the bytes that were parsed, Ethernet padding included.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The byte range of each of the frame's parts.
    #[inline]
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The bytes really present from the UDP header on, whatever `udp.length` says.
    #[inline]
    pub fn udp_bytes(&self) -> usize {
        self.layout.end() - self.layout.udp()
    }

    /// The bytes between the headers and the pad. Only a write should have any.
    ///
    /// `None` unless the packet holds all its headers, its pad and an iCRC.
    #[inline]
    pub fn payload(&self) -> Option<&'a [u8]> {
        Some(&self.bytes[self.layout.range(Part::Payload)?])
    }

    /// Computes the iCRC and compares it with the frame's.
    pub fn icrc(&self) -> Icrc {
        let Some(at) = self.layout.offset(Part::Icrc) else {
            return Icrc::Absent;
        };
        let computed = checksum::icrc(&self.bytes[self.layout.ip()..at], self.layout.is_ipv4());
        match u32::from_le_bytes(std::array::from_fn(|index| self.bytes[at + index])) {
            sent if sent == computed => Icrc::Good,
            sent => Icrc::Bad { sent, computed },
        }
    }

    /// False only if there is an IPv4 header and its checksum is wrong.
    pub fn ipv4_checksum_ok(&self) -> bool {
        let header = self.layout.range(Part::Ipv4);
        header.is_none_or(|header| checksum::ipv4_residue(&self.bytes[header]) == 0)
    }

    /// The value of the field called `name`, if this frame has it.
    pub fn get(&self, name: &str) -> Option<Value> {
        Field::named(name)?.get(&self.layout, self.bytes)
    }

    /// Every field that this frame has, in wire order. Other packets than writes list a payload
    /// only if they have stray bytes.
    pub fn fields(&self) -> impl Iterator<Item = (&'static Field, Value)> {
        let has_payload = self.headers.bth.opcode.is_write() || self.payload() != Some(&[]);
        Field::all()
            .iter()
            .filter(move |field| has_payload || field.part() != Part::Payload)
            .filter_map(|field| Some((field, field.get(&self.layout, self.bytes)?)))
    }

    /// The fields with a bit in the byte at `offset`: none for reserved bytes and padding.
    pub fn fields_at(&self, offset: usize) -> impl Iterator<Item = &'static Field> {
        Field::all().iter().filter(move |field| {
            let range = field.range(&self.layout);
            range.is_some_and(|range| range.contains(&offset))
        })
    }

    /// The first field, in wire order, that `other` lacks or holds another value in.
    pub fn first_difference(&self, other: &Frame<'_>) -> Option<&'static Field> {
        Field::all().iter().find(|field| {
            field.get(&self.layout, self.bytes) != field.get(&other.layout, other.bytes)
        })
    }
}
