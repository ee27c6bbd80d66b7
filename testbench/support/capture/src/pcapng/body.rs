//! Reads the inside of a block. Each method gives `None` if the block ends too soon.

const END_OF_OPTIONS: u16 = 0;

/// A section's byte order.
#[derive(Clone, Copy)]
pub(super) enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    pub fn u32(self, bytes: [u8; 4]) -> u32 {
        u32::from_be_bytes(self.big_endian(bytes))
    }

    fn big_endian<const N: usize>(self, mut bytes: [u8; N]) -> [u8; N] {
        if let Self::Little = self {
            bytes.reverse();
        }
        bytes
    }
}

/// The unread part of a block, or of an option's value.
pub(super) struct Body<'a> {
    rest: &'a [u8],
    order: ByteOrder,
}

impl<'a> Body<'a> {
    pub fn new(rest: &'a [u8], order: ByteOrder) -> Self {
        Self { rest, order }
    }

    pub fn rest(self) -> &'a [u8] {
        self.rest
    }

    pub fn u8(&mut self) -> Option<u8> {
        self.take().map(u8::from_be_bytes)
    }

    pub fn u16(&mut self) -> Option<u16> {
        self.take().map(u16::from_be_bytes)
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.take().map(u32::from_be_bytes)
    }

    pub fn i64(&mut self) -> Option<i64> {
        self.take().map(i64::from_be_bytes)
    }

    /// The next `len` bytes, which are padded to a multiple of 4.
    pub fn padded(&mut self, len: usize) -> Option<&'a [u8]> {
        let padded = self.rest.split_off(..len.checked_next_multiple_of(4)?)?;
        Some(&padded[..len])
    }

    /// The code and value of each option.
    pub fn options(mut self) -> Option<Vec<(u16, Self)>> {
        let mut options = Vec::new();
        while let Some(code) = self.u16().filter(|&code| code != END_OF_OPTIONS) {
            let len = self.u16()?;
            options.push((code, Self::new(self.padded(len.into())?, self.order)));
        }
        Some(options)
    }

    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let bytes = *self.rest.split_off(..N)?.first_chunk()?;
        Some(self.order.big_endian(bytes))
    }
}
