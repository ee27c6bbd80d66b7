//! One transfer of an AXI4-Stream.

/// Bytes in the widest beat. A narrower NIC uses the first lanes.
pub const MAX_BEAT_BYTES: usize = 128;

/// `tdata`, `tkeep` and `tlast`.
///
/// On an output, lanes that are not kept are 0. On an input they may hold anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Beat {
    /// Lane 0 comes first on the wire.
    pub data: [u8; MAX_BEAT_BYTES],
    /// Bit n is set if lane n holds a byte.
    pub keep: u128,
    /// The beat ends a frame, or the data of a memory request.
    pub last: bool,
}

impl Beat {
    /// A beat of up to [`MAX_BEAT_BYTES`] bytes, from lane 0.
    pub fn new(bytes: &[u8], last: bool) -> Self {
        let length = bytes.len().min(MAX_BEAT_BYTES);
        let mut data = [0; MAX_BEAT_BYTES];
        data[..length].copy_from_slice(&bytes[..length]);
        let keep = u128::MAX.unbounded_shr((MAX_BEAT_BYTES - length) as u32);
        Self { data, keep, last }
    }

    /// The run of kept bytes that starts at lane 0.
    pub fn bytes(&self) -> &[u8] {
        &self.data[..self.keep.trailing_ones() as usize]
    }
}

/// A beat of a frame that the NIC sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TxBeat {
    /// The bytes.
    pub beat: Beat,
    /// `tdest`.
    pub plane: u8,
}

/// A beat of a frame that the NIC receives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RxBeat {
    /// The bytes.
    pub beat: Beat,
    /// `tid`.
    pub plane: u8,
    /// `tuser`: the MAC found the frame bad.
    pub bad: bool,
}

/// A beat of data from host memory. The port has no `tkeep`: the request gave the length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReadBeat {
    /// The bytes.
    pub beat: Beat,
    /// `tuser`: the read failed.
    pub error: bool,
}
