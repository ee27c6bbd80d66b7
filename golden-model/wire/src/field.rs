//! Fields by name, such as `bth.psn`. The table comes from the declarations of the headers.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::ops::Range;
use std::sync::LazyLock;

use crate::{Kind, Layout, Mac, Part, Srh, Value};

static FIELDS: LazyLock<Vec<Field>> =
    LazyLock::new(|| Part::ALL.iter().copied().flat_map(fields_of).collect());

/// A named field of some header, or of the payload or the iCRC.
#[derive(Debug, PartialEq, Eq)]
pub struct Field {
    name: String,
    part: Part,
    kind: Kind,
    position: Position,
}

/// Where in its part a field lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Position {
    /// Big-endian bits, counted from the part's first.
    Bits { offset: usize, width: usize },
    /// The whole part, least significant byte first.
    LittleEndian32,
    /// The whole part, however long.
    Whole,
    /// Nowhere: the value is the part's length.
    Length,
}

/// Why a field could not take a value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FieldError {
    /// The frame lacks the field's header.
    #[error("this frame has no {0}")]
    Absent(&'static str),
    /// The value is of another type, or out of range.
    #[error("{field} takes {}, not `{value}`", field.expects())]
    Unfit {
        /// The field that was to be set.
        field: &'static Field,
        /// The value, as text.
        value: String,
    },
    /// The value would move the bytes that follow.
    #[error("setting {0} cannot change the length of a built frame")]
    Resize(&'static str),
}

fn fields_of(part: Part) -> Vec<Field> {
    let field = |name: &str, kind, position| {
        let name = format!("{part}.{}", name.trim_start_matches("r#"));
        Field {
            name,
            part,
            kind,
            position,
        }
    };
    let mut fields = match part {
        Part::Segments => vec![field("segments", Kind::Segments, Position::Whole)],
        Part::Payload => vec![
            field("len", Kind::Unsigned, Position::Length),
            field("hex", Kind::Bytes, Position::Whole),
        ],
        Part::Icrc => vec![field("value", Kind::Unsigned, Position::LittleEndian32)],
        _ => Vec::new(),
    };
    let mut end = 0;
    for member in part.members() {
        end += member.len * 8;
        let whole = [(member.name, member.len * 8 - 1, 0)];
        for &(name, high, low) in member.bits.unwrap_or(&whole) {
            let position = Position::Bits {
                offset: end - 1 - high,
                width: high - low + 1,
            };
            fields.push(field(name, member.kind, position));
        }
    }
    fields
}

impl Field {
    /// Every field, in wire order.
    pub fn all() -> &'static [Self] {
        &FIELDS
    }

    /// The field called `name`, in any letter case.
    pub fn named(name: &str) -> Option<&'static Self> {
        FIELDS
            .iter()
            .find(|field| field.name.eq_ignore_ascii_case(name))
    }

    /// The field's name, such as `bth.psn`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The part of a frame that holds the field.
    pub fn part(&self) -> Part {
        self.part
    }

    /// The type of the field's value.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The field's width in bits, if that is fixed.
    pub fn width(&self) -> Option<usize> {
        match self.position {
            Position::Bits { width, .. } => Some(width),
            Position::LittleEndian32 => Some(32),
            Position::Whole | Position::Length => None,
        }
    }

    /// The field's offset in bits within its part, if it is a run of big-endian bits.
    pub fn bit_offset(&self) -> Option<usize> {
        match self.position {
            Position::Bits { offset, .. } => Some(offset),
            _ => None,
        }
    }

    /// The bytes of a frame that hold the field.
    pub fn range(&self, layout: &Layout) -> Option<Range<usize>> {
        let part = layout.range(self.part)?;
        Some(match self.position {
            Position::Bits { offset, width } => {
                part.start + offset / 8..part.start + (offset + width).div_ceil(8)
            }
            Position::LittleEndian32 | Position::Whole => part,
            Position::Length => part.start..part.start,
        })
    }

    /// Reads a value for this field from text, in the form that [`Value`] prints.
    pub fn parse(&'static self, text: &str) -> Result<Value, FieldError> {
        let value = self.kind.parse(text).filter(|value| self.fits(value));
        value.ok_or_else(|| self.unfit(text))
    }

    /// The field's value in `frame`, if `layout` has its part.
    pub fn get(&self, layout: &Layout, frame: &[u8]) -> Option<Value> {
        let bytes = frame.get(self.range(layout)?)?;
        Some(match self.position {
            Position::Bits { offset, width } => {
                self.value_of((big_endian(bytes) >> trailing_bits(offset, width)) & ones(width))
            }
            Position::LittleEndian32 => {
                self.value_of(u32::from_le_bytes(*bytes.first_chunk()?).into())
            }
            Position::Length => Value::Unsigned(layout.range(self.part)?.len() as u64),
            Position::Whole if self.kind == Kind::Bytes => Value::Bytes(bytes.to_vec()),
            Position::Whole => {
                let (segments, _) = bytes.as_chunks::<{ Srh::SEGMENT_LEN }>();
                Value::Segments(segments.iter().copied().map(Ipv6Addr::from).collect())
            }
        })
    }

    /// Overwrites the field's bits in `frame` and no others, however illegal the result.
    ///
    /// Any numeric [`Value`] suits a numeric field if it is in range. Checksums go stale: see
    /// [`Layout::refresh_icrc`] and [`Layout::refresh_ipv4_checksum`].
    pub fn set(
        &'static self,
        layout: &Layout,
        frame: &mut [u8],
        value: &Value,
    ) -> Result<(), FieldError> {
        let bytes = self.range(layout).and_then(|range| frame.get_mut(range));
        let bytes = bytes.ok_or(FieldError::Absent(self.name()))?;
        let bits = || self.bits_of(value).ok_or_else(|| self.unfit(value));
        let new = match self.position {
            Position::Bits { offset, width } => {
                let shift = trailing_bits(offset, width);
                let word = (big_endian(bytes) & !(ones(width) << shift)) | (bits()? << shift);
                word.to_be_bytes()[size_of::<u128>() - bytes.len()..].to_vec()
            }
            Position::LittleEndian32 => bits()?.to_le_bytes()[..bytes.len()].to_vec(),
            Position::Whole => self.bytes_of(value).ok_or_else(|| self.unfit(value))?,
            Position::Length => {
                let same = layout.range(self.part).map(|part| part.len() as u128) == Some(bits()?);
                return same.then_some(()).ok_or(FieldError::Resize(self.name()));
            }
        };
        if new.len() != bytes.len() {
            return Err(FieldError::Resize(self.name()));
        }
        bytes.copy_from_slice(&new);
        Ok(())
    }

    fn value_of(&self, bits: u128) -> Value {
        match self.kind {
            Kind::Signed => {
                let unused = 128 - self.number_width();
                Value::Signed(((bits << unused).cast_signed() >> unused) as i64)
            }
            Kind::Wide => Value::Wide(bits as u64),
            Kind::Mac => Value::Mac(Mac::new(bits as u64)),
            Kind::Ipv4 => Value::Ipv4(Ipv4Addr::from_bits(bits as u32)),
            Kind::Ipv6 => Value::Ipv6(Ipv6Addr::from_bits(bits)),
            _ => Value::Unsigned(bits as u64),
        }
    }

    fn bits_of(&self, value: &Value) -> Option<u128> {
        match (self.kind, value) {
            (Kind::Mac, Value::Mac(address)) => Some(address.get().into()),
            (Kind::Ipv4, Value::Ipv4(address)) => Some(address.to_bits().into()),
            (Kind::Ipv6, Value::Ipv6(address)) => Some(address.to_bits()),
            (Kind::Unsigned | Kind::Signed | Kind::Wide, _) => {
                let number = value.as_integer().filter(|n| self.numbers().contains(n))?;
                Some(number.cast_unsigned() & ones(self.number_width()))
            }
            _ => None,
        }
    }

    fn bytes_of(&self, value: &Value) -> Option<Vec<u8>> {
        match (self.kind, value) {
            (Kind::Bytes, Value::Bytes(bytes)) => Some(bytes.clone()),
            (Kind::Segments, Value::Segments(list)) => {
                Some(list.iter().flat_map(Ipv6Addr::octets).collect())
            }
            _ => None,
        }
    }

    fn fits(&self, value: &Value) -> bool {
        self.bits_of(value).is_some() || self.bytes_of(value).is_some()
    }

    /// The width of a numeric field. An IP length bounds the payload's.
    fn number_width(&self) -> usize {
        self.width().unwrap_or(16)
    }

    fn numbers(&self) -> Range<i128> {
        let count = 1 << self.number_width();
        match self.kind {
            Kind::Signed => -count / 2..count / 2,
            _ => 0..count,
        }
    }

    fn expects(&self) -> String {
        match self.kind {
            Kind::Unsigned | Kind::Signed | Kind::Wide => {
                let Range { start, end } = self.numbers();
                format!("a number from {start} to {}", end - 1)
            }
            Kind::Mac => "an address such as 02:00:00:00:00:01".into(),
            Kind::Ipv4 => "an IPv4 address".into(),
            Kind::Ipv6 => "an IPv6 address".into(),
            Kind::Segments => "a list of IPv6 addresses".into(),
            Kind::Bytes => "pairs of hex digits".into(),
        }
    }

    fn unfit(&'static self, value: impl fmt::Display) -> FieldError {
        FieldError::Unfit {
            field: self,
            value: value.to_string(),
        }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

fn big_endian(bytes: &[u8]) -> u128 {
    bytes
        .iter()
        .fold(0, |word, &byte| (word << 8) | u128::from(byte))
}

fn ones(width: usize) -> u128 {
    u128::MAX >> (128 - width)
}

/// The bits between a field's end and the end of its last byte.
fn trailing_bits(offset: usize, width: usize) -> usize {
    (offset + width).wrapping_neg() % 8
}
