//! The `header!` macro: one declaration gives a header's struct, accessors and named fields.
//!
//! A member of a header fills whole bytes. Bit fields live in such words, and so do reserved bits,
//! which therefore survive a round trip.

use std::convert::identity;
use std::net::{Ipv4Addr, Ipv6Addr};

use crate::{Dscp, Ecn, Entropy, Kind, Mac, NackReason, Opcode, PathMark, Psn, Qpn, Syndrome};

/// A header of fixed length.
pub trait Header: Copy {
    /// The header's length in bytes.
    const LEN: usize;

    /// Reads the header from the front of `bytes`; `None` if they are too few.
    fn read(bytes: &[u8]) -> Option<Self>;

    /// Writes the header to the front of `bytes`.
    ///
    /// # Panics
    /// If `bytes` is shorter than [`Header::LEN`].
    fn write(&self, bytes: &mut [u8]);
}

/// One member of a header's struct, as the field table sees it.
pub(crate) struct Member {
    pub name: &'static str,
    pub len: usize,
    pub kind: Kind,
    /// The name, highest bit and lowest bit of each field; `None` if the member is one field.
    pub bits: Option<&'static [(&'static str, usize, usize)]>,
}

/// A type that fills whole bytes of a header, most significant first.
pub(crate) trait Word {
    const LEN: usize;
    const KIND: Kind = Kind::Unsigned;

    /// Takes the word off the front of `bytes`, which must hold it.
    fn take(bytes: &mut &[u8]) -> Self;

    /// Writes the word to the front of `bytes`, and returns the rest.
    fn put(self, bytes: &mut [u8]) -> &mut [u8];
}

impl<const N: usize> Word for [u8; N] {
    const LEN: usize = N;

    #[inline]
    fn take(bytes: &mut &[u8]) -> Self {
        let word;
        (word, *bytes) = bytes.split_first_chunk().expect("the header is whole");
        *word
    }

    #[inline]
    fn put(self, bytes: &mut [u8]) -> &mut [u8] {
        bytes[..N].copy_from_slice(&self);
        &mut bytes[N..]
    }
}

/// Declares each word as the low bytes of an integer, with its conversions from and to that.
macro_rules! words {
    ($($word:ty: $len:literal of $integer:ty, $from:expr, $to:expr $(, $kind:ident)?;)*) => {$(
        impl Word for $word {
            const LEN: usize = $len;
            $(const KIND: Kind = Kind::$kind;)?

            #[inline]
            fn take(bytes: &mut &[u8]) -> Self {
                let mut whole = [0; size_of::<$integer>()];
                <[u8; $len]>::take(bytes).put(&mut whole[size_of::<$integer>() - $len..]);
                $from(<$integer>::from_be_bytes(whole))
            }

            #[inline]
            fn put(self, bytes: &mut [u8]) -> &mut [u8] {
                let whole = <$integer>::to_be_bytes($to(self));
                <[u8; $len]>::take(&mut &whole[whole.len() - $len..]).put(bytes)
            }
        }
    )*};
}

words! {
    u8: 1 of u8, identity, identity;
    u16: 2 of u16, identity, identity;
    u32: 4 of u32, identity, identity;
    u64: 8 of u64, identity, identity, Wide;
    i16: 2 of i16, identity, identity, Signed;
    Opcode: 1 of u8, Opcode, |code: Opcode| code.0;
    NackReason: 1 of u8, NackReason, |code: NackReason| code.0;
    Psn: 3 of u32, Psn::new, Psn::get;
    Qpn: 3 of u32, Qpn::new, Qpn::get;
    Entropy: 4 of u32, Entropy::new, Entropy::get;
    Mac: 6 of u64, Mac::new, Mac::get, Mac;
    Ipv4Addr: 4 of u32, Ipv4Addr::from_bits, Ipv4Addr::to_bits, Ipv4;
    Ipv6Addr: 16 of u128, Ipv6Addr::from_bits, Ipv6Addr::to_bits, Ipv6;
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
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $header {
            $($(#[$member_doc])* pub $member: $word,)*
        }

        impl $crate::Header for $header {
            const LEN: usize = 0 $(+ <$word as $crate::codec::Word>::LEN)*;

            #[inline]
            fn read(bytes: &[u8]) -> Option<Self> {
                let mut rest = bytes.get(..Self::LEN)?;
                Some(Self { $($member: $crate::codec::Word::take(&mut rest),)* })
            }

            #[inline]
            fn write(&self, bytes: &mut [u8]) {
                let rest = &mut bytes[..Self::LEN];
                $(let rest = $crate::codec::Word::put(self.$member, rest);)*
                debug_assert!(rest.is_empty());
            }
        }

        /// All bits zero.
        impl Default for $header {
            #[inline]
            fn default() -> Self {
                let mut zeros = &[0; <Self as $crate::Header>::LEN][..];
                Self { $($member: $crate::codec::Word::take(&mut zeros),)* }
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
