//! Where each part of a frame lies.

use std::fmt;
use std::ops::Range;

use crate::codec::Member;
use crate::headers::*;
use crate::{Header, checksum};

/// Declares [`Part`] from its names, in wire order, and the header struct of each.
macro_rules! parts {
    ($($part:ident $name:literal $($header:ident)?,)*) => {
        /// A stretch of a frame: a header, the segment list, the payload or the iCRC.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Part {
            $(#[doc = concat!("Its fields are named `", $name, ".*`.")] $part,)*
        }

        impl Part {
            /// Every part, in wire order.
            pub const ALL: &[Self] = &[$(Self::$part),*];

            /// The prefix of the part's field names, such as `bth`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$part => $name,)*
                }
            }

            pub(crate) fn members(self) -> &'static [Member] {
                match self {
                    $($(Self::$part => $header::MEMBERS,)?)*
                    _ => &[],
                }
            }
        }
    };
}

parts! {
    Eth "eth" Eth,
    Outer "outer" Ipv6,
    Srh "srh" Srh,
    Segments "srh",
    Ipv4 "ipv4" Ipv4,
    Ipv6 "ipv6" Ipv6,
    Udp "udp" Udp,
    Bth "bth" Bth,
    Meth "meth" Meth,
    Tseth "tseth" Tseth,
    Reth "reth" Reth,
    ImmDt "immdt" ImmDt,
    Aeth "aeth" Aeth,
    Seth "seth" Seth,
    CcState "cc_state" CcState,
    Neth "neth" Neth,
    Peth "peth" Peth,
    Erth "erth" Erth,
    Eeth "eeth" Eeth,
    Payload "payload",
    Icrc "icrc",
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The byte range of each part that a frame wholly holds.
///
/// A layout borrows nothing, so it can guide edits to the frame: see [`crate::Field::set`]. Methods
/// that take a frame panic if it is shorter than the one that the layout came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// Start and end, by part. No part ends at 0, so that marks an absent one.
    spans: [(u32, u32); Part::ALL.len()],
    pub(crate) end: usize,
}

impl Layout {
    /// Leaves an SRH, if there is one, with no segment left, as the switches on its path would.
    pub fn exhaust_segments(&self, bytes: &mut [u8]) {
        const SEGMENTS_LEFT: usize = 3;
        if let Some(srh) = self.range(Part::Srh) {
            bytes[srh.start + SEGMENTS_LEFT] = 0;
        }
    }

    /// The bytes of `part`.
    #[inline]
    pub fn range(&self, part: Part) -> Option<Range<usize>> {
        let (start, end) = self.spans[part as usize];
        (end != 0).then_some(start as usize..end as usize)
    }

    /// The first byte of `part`.
    #[inline]
    pub fn offset(&self, part: Part) -> Option<usize> {
        self.range(part).map(|range| range.start)
    }

    /// The first byte of the inner IP header.
    #[inline]
    pub fn ip(&self) -> usize {
        let ip = self.offset(Part::Ipv4).or(self.offset(Part::Ipv6));
        ip.unwrap_or_default()
    }

    /// The first byte of the UDP header.
    #[inline]
    pub fn udp(&self) -> usize {
        self.offset(Part::Udp).unwrap_or_default()
    }

    /// The first byte of the BTH.
    #[inline]
    pub fn bth(&self) -> usize {
        self.udp() + Udp::LEN
    }

    /// Where the packet ends: at an IP length or the frame's end, whichever comes first.
    pub fn end(&self) -> usize {
        self.end
    }

    /// Makes the iCRC of `frame` right again after an edit, if it has one.
    pub fn refresh_icrc(&self, frame: &mut [u8]) {
        if let Some(icrc) = self.range(Part::Icrc) {
            let value = checksum::icrc(&frame[self.ip()..icrc.start], self.is_ipv4());
            frame[icrc].copy_from_slice(&value.to_le_bytes());
        }
    }

    /// Makes the IPv4 header checksum of `frame` right again after an edit, if it has one.
    pub fn refresh_ipv4_checksum(&self, frame: &mut [u8]) {
        if let Some(header) = self.range(Part::Ipv4) {
            checksum::fill_ipv4(&mut frame[header]);
        }
    }

    #[inline]
    pub(crate) fn is_ipv4(&self) -> bool {
        self.range(Part::Ipv4).is_some()
    }

    #[inline]
    pub(crate) fn insert(&mut self, part: Part, range: Range<usize>) {
        self.spans[part as usize] = (range.start as u32, range.end as u32);
    }

    pub(crate) fn remove(&mut self, part: Part) {
        self.spans[part as usize] = (0, 0);
    }
}
