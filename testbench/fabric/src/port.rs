//! A NIC's side of the network: a MAC for each plane, and the frames that have arrived.

use std::collections::VecDeque;

use mrc_text::Duration;

use crate::Counters;

/// A MAC pads shorter frames with zeros.
pub(crate) const MIN_FRAME_LEN: usize = 60;
/// The FCS (4), the preamble (8) and the gap between frames (12).
const FRAMING: u64 = 24;

/// How many bytes of line time a frame of `len` bytes takes.
pub fn wire_bytes(len: usize) -> u64 {
    len.max(MIN_FRAME_LEN) as u64 + FRAMING
}

/// How a frame reached a NIC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrival {
    /// The plane, and so the port.
    pub plane: usize,
    /// The path within that plane.
    pub path: usize,
    /// Whether the MAC found the frame damaged.
    pub bad_fcs: bool,
    /// When the sender gave it to its MAC.
    pub sent_at: Duration,
    /// When its last byte came in.
    pub time: Duration,
}

/// One port.
#[derive(Debug, Default)]
pub(crate) struct Mac {
    /// Each frame with the time at which it came. The first is being sent.
    pub queue: VecDeque<(Vec<u8>, Duration)>,
    pub counters: Counters,
    /// Frames drained that the NIC has not yet been told of.
    credits: u64,
}

/// All the ports of one NIC. Masks have a bit for each plane.
#[derive(Debug)]
pub(crate) struct Ports {
    pub macs: Vec<Mac>,
    pub arrivals: VecDeque<(Vec<u8>, Arrival)>,
    pub up: u32,
    with_credit: u32,
}

impl Ports {
    pub fn new(planes: usize) -> Self {
        Self {
            macs: (0..planes).map(|_| Mac::default()).collect(),
            arrivals: VecDeque::new(),
            up: 0,
            with_credit: 0,
        }
    }

    pub fn is_up(&self, plane: usize) -> bool {
        (self.up >> plane) & 1 == 1
    }

    pub fn give_credit(&mut self, plane: usize) {
        self.macs[plane].credits += 1;
        self.with_credit |= 1 << plane;
    }

    #[inline]
    pub fn take_credits(&mut self) -> u32 {
        let taken = self.with_credit;
        let mut rest = taken;
        while rest != 0 {
            let plane = rest.trailing_zeros();
            rest &= rest - 1;
            let credits = &mut self.macs[plane as usize].credits;
            *credits -= 1;
            if *credits == 0 {
                self.with_credit &= !(1 << plane);
            }
        }
        taken
    }

    /// Whether the NIC has taken every frame and credit.
    pub fn is_collected(&self) -> bool {
        self.arrivals.is_empty() && self.with_credit == 0
    }
}
