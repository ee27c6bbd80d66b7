//! The `header!` macro: one declaration gives a header's struct, accessors and named fields.
//!
//! deku moves whole bytes only, because its bit-level fields are a hundred times slower. Bit
//! fields live in words, and so do reserved bits, which therefore survive a round trip.

use std::io::Cursor;
use std::net::{Ipv4Addr, Ipv6Addr};

use deku::{DekuReader, DekuWriter, reader::Reader, writer::Writer};

use crate::{Dscp, Ecn, Entropy, Kind, Mac, NackReason, Opcode, PathMark, Psn, Qpn, Syndrome};

/// A header of fixed length.
pub trait Header: Copy + for<'a> DekuReader<'a> + DekuWriter {
    /// The header's length in bytes.
    const LEN: usize;

    /// Reads the header from the front of `bytes`; `None` if they are too few.
    #[inline(always)]
    fn read(bytes: &[u8]) -> Option<Self> {
        let mut reader = Reader::new(Cursor::new(bytes.get(..Self::LEN)?));
        Self::from_reader_with_ctx(&mut reader, ()).ok()
    }

    /// Writes the header to the front of `bytes`.
    ///
    /// # Panics
    /// If `bytes` is shorter than [`Header::LEN`].
    #[inline(always)]
    fn write(&self, bytes: &mut [u8]) {
        let mut writer = Writer::new(Cursor::new(&mut bytes[..Self::LEN]));
        let written = self.to_writer(&mut writer, ());
        written.expect("every member fits its width by construction");
    }
}

/// One member of a header's struct, as the field table sees it.
pub(crate) struct Member {
    pub name: &'static str,
    pub len: usize,
    pub kind: Kind,
    /// The name, highest bit and lowest bit of each field; `None` if the member is one field.
    pub bits: Option<&'static [(&'static str, usize, usize)]>,
}

/// A type that fills whole bytes of a header.
pub(crate) trait Word {
    const LEN: usize;
    const ZERO: Self;
    const KIND: Kind = Kind::Unsigned;
}

impl<const N: usize> Word for [u8; N] {
    const LEN: usize = N;
    const ZERO: Self = [0; N];
}

macro_rules! words {
    ($($word:ty: $len:literal bytes, $zero:expr $(, $kind:ident)?;)*) => {$(
        impl Word for $word {
            const LEN: usize = $len;
            const ZERO: Self = $zero;
            $(const KIND: Kind = Kind::$kind;)?
        }
    )*};
}

words! {
    u8: 1 bytes, 0;
    u16: 2 bytes, 0;
    u32: 4 bytes, 0;
    u64: 8 bytes, 0, Wide;
    i16: 2 bytes, 0, Signed;
    Opcode: 1 bytes, Opcode(0);
    NackReason: 1 bytes, NackReason(0);
    Psn: 3 bytes, Psn::new(0);
    Qpn: 3 bytes, Qpn::new(0);
    Entropy: 4 bytes, Entropy::new(0);
    Mac: 6 bytes, Mac::new(0), Mac;
    Ipv4Addr: 4 bytes, Ipv4Addr::UNSPECIFIED, Ipv4;
    Ipv6Addr: 16 bytes, Ipv6Addr::UNSPECIFIED, Ipv6;
}

/// A type that fills some of a word's bits.
pub(crate) trait Bits {
    fn from_bits(bits: u32) -> Self;
    fn to_bits(self) -> u32;
}

macro_rules! bits {
    ($($type:ty: $from:expr, $to:expr;)*) => {$(
        impl Bits for $type {
            #[inline]
            fn from_bits(bits: u32) -> Self {
                $from(bits)
            }
            #[inline]
            fn to_bits(self) -> u32 {
                $to(self).into()
            }
        }
    )*};
}

bits! {
    bool: |bits| bits != 0, u32::from;
    u8: |bits| bits as u8, u32::from;
    u16: |bits| bits as u16, u32::from;
    u32: u32::from, u32::from;
    Syndrome: |bits| Syndrome(bits as u8), |code: Syndrome| code.0;
    Dscp: |bits| Dscp::new(bits as u8), Dscp::get;
    Ecn: |bits| Ecn::new(bits as u8), Ecn::get;
    PathMark: |bits| PathMark::new(bits as u8), PathMark::get;
}

/// Ones from bit `high` down to bit `low`.
pub(crate) const fn mask(high: u32, low: u32) -> u32 {
    (u32::MAX >> (31 - high + low)) << low
}

/// Declares a header. A member is one field, or with braces a word of the bit fields listed
/// there, as `getter / setter: Type [high:low]`. Bits that no field names are reserved.
macro_rules! header {
    ($(#[$doc:meta])* $header:ident { $(
        $(#[$member_doc:meta])* $member:ident: $word:ty $({ $(
            $(#[$bits_doc:meta])* $get:ident / $set:ident: $bits:ty [$high:literal : $low:literal],
        )* })?,
    )* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, deku::DekuRead, deku::DekuWrite)]
        #[deku(endian = "big")]
        pub struct $header {
            $($(#[$member_doc])* pub $member: $word,)*
        }

        impl $crate::Header for $header {
            const LEN: usize = 0 $(+ <$word as $crate::codec::Word>::LEN)*;
        }

        /// All bits zero.
        impl Default for $header {
            fn default() -> Self {
                Self { $($member: $crate::codec::Word::ZERO,)* }
            }
        }

        impl $header {
            pub(crate) const MEMBERS: &[$crate::codec::Member] = &[$($crate::codec::Member {
                name: stringify!($member),
                len: <$word as $crate::codec::Word>::LEN,
                kind: <$word as $crate::codec::Word>::KIND,
                bits: header!(@option $(&[$((stringify!($get), $high, $low)),*])?),
            }),*];

            $($($(
                $(#[$bits_doc])*
                #[inline]
                pub fn $get(&self) -> $bits {
                    let bits = u32::from(self.$member) & $crate::codec::mask($high, $low);
                    $crate::codec::Bits::from_bits(bits >> $low)
                }

                #[doc = concat!("Sets [`Self::", stringify!($get), "`] to the bits that fit.")]
                #[inline]
                pub fn $set(&mut self, value: $bits) -> &mut Self {
                    let mask = $crate::codec::mask($high, $low);
                    let bits = ($crate::codec::Bits::to_bits(value) << $low) & mask;
                    let word = (u32::from(self.$member) & !mask) | bits;
                    self.$member = $crate::codec::Bits::from_bits(word);
                    self
                }
            )*)?)*
        }
    };
    (@option) => { None };
    (@option $some:expr) => { Some($some) };
}

pub(crate) use header;
