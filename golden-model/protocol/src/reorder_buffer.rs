//! What a responder has received (MRC 6.3.1, 7.5, RSP-1).
//!
//! Payload is placed as it arrives, so none is held here. What must happen in order is the
//! acknowledgement, which follows the cumulative PSN `cack_psn`, and the delivery of immediates,
//! which wait in a stash until `cack_psn` reaches them.

use arrayvec::ArrayVec;
use mrc_wire::{Bth, Psn};

use crate::Bytes;
use crate::psn::{GROUP, PsnBitmap, PsnOrder};
use crate::state_trace::ReorderStateTrace;

/// The most immediates that a stash can be built to hold.
const MAX_STASHED: usize = 32;

/// Where a PSN falls relative to the tracking window (MRC 6.3.1, RSP-3).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// The expected PSN, `cack_psn + 1`.
    InOrder,
    /// New, and above a hole.
    OutOfOrder,
    /// Received before.
    Duplicate,
    /// Too far ahead to be tracked.
    BeyondWindow,
}

/// What the last packet of a WriteIMM leaves for its completion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Immediate {
    /// The sender's 32 bits.
    pub value: u32,
    /// The length of the message.
    pub length: Bytes,
    /// The sender asked for an event.
    pub solicited: bool,
}

/// Why `cack_psn` stopped moving.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The next PSN is missing.
    Hole,
    /// The next PSN has an immediate to deliver.
    Immediate,
    /// The next PSN is in another group.
    GroupEnd,
}

/// The 64 PSNs that one SACK reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SackWindow {
    /// The PSN of bit 0.
    pub sack_base: Psn,
    /// A one for each PSN that has arrived.
    pub bitmap: u64,
}

/// The receive state of one QP (MRC table 7-5).
#[derive(Clone, Debug)]
pub struct ReorderBuffer {
    /// This PSN and all before it have arrived.
    cack_psn: Psn,
    /// The highest PSN received whole.
    max_rcv_psn: Psn,
    /// The lowest PSN that no SACK has reported, where the next bitmap would best begin.
    lowest_unsacked_psn: Psn,
    /// The size of the tracking window, in packets.
    max_psn_range: u32,
    /// The packets received above `cack_psn`.
    rx_ooo_count: u16,
    /// The number of the last message that `cack_psn` has passed.
    msn: u32,
    received: PsnBitmap,
    ack_requested: PsnBitmap,
    ends_message: PsnBitmap,
    stash: ArrayVec<(Psn, Immediate), MAX_STASHED>,
}

impl ReorderBuffer {
    /// A buffer whose window can grow to `capacity` packets, a power of two from 128.
    pub fn new(capacity: usize) -> Self {
        Self {
            cack_psn: Psn::default(),
            max_rcv_psn: Psn::default(),
            lowest_unsacked_psn: Psn::default(),
            max_psn_range: 0,
            rx_ooo_count: 0,
            msn: 0,
            received: PsnBitmap::new(capacity),
            ack_requested: PsnBitmap::new(capacity),
            ends_message: PsnBitmap::new(capacity),
            stash: ArrayVec::new(),
        }
    }

    /// Forgets everything, and expects `first_psn`, of the message numbered `first_msn`.
    pub fn start(&mut self, first_psn: Psn, first_msn: u32, max_psn_range: u32) {
        self.cack_psn = first_psn - 1;
        self.max_rcv_psn = self.cack_psn;
        self.lowest_unsacked_psn = self.cack_psn;
        self.max_psn_range = max_psn_range;
        self.rx_ooo_count = 0;
        self.msn = first_msn.wrapping_sub(1);
        self.received.clear();
        self.stash.clear();
    }

    /// Raises `max_psn_range`. It never shrinks, since packets sent under the old one are still on
    /// their way (MRC 7.5.4).
    pub fn widen(&mut self, max_psn_range: u32) {
        self.max_psn_range = self.max_psn_range.max(max_psn_range);
    }

    /// This PSN and all before it have arrived.
    pub fn cack_psn(&self) -> Psn {
        self.cack_psn
    }

    /// How many packets have been received above `cack_psn` (MRC 7.5.2.2, 7.5.5.4, SACK-11).
    pub fn rx_ooo_count(&self) -> u16 {
        self.rx_ooo_count
    }

    /// The number of the last message that `cack_psn` has passed. An AETH carries its low 24 bits.
    pub fn msn(&self) -> u32 {
        self.msn
    }

    /// How many immediates wait for `cack_psn`.
    pub fn stashed(&self) -> usize {
        self.stash.len()
    }

    /// The size of the tracking window, in packets.
    pub fn max_psn_range(&self) -> u32 {
        self.max_psn_range
    }

    /// The buffer's state, but for its bitmap and its stash.
    pub fn state_trace(&self) -> ReorderStateTrace {
        ReorderStateTrace {
            qp: 0,
            cack: self.cack_psn.get(),
            max_rcv_psn: self.max_rcv_psn.get(),
            lowest_unsacked_psn: self.lowest_unsacked_psn.get(),
            rx_ooo_count: self.rx_ooo_count,
            msn: self.msn & 0xFF_FFFF,
        }
    }

    /// Where `psn` falls relative to the tracking window (MRC 6.3.1, RSP-3).
    pub fn classify(&self, psn: Psn) -> Arrival {
        const HALF_CIRCLE: u32 = 1 << 23;
        match psn.since(self.cack_psn + 1) {
            ahead if ahead > HALF_CIRCLE => Arrival::Duplicate,
            ahead if ahead >= self.max_psn_range => Arrival::BeyondWindow,
            _ if self.received.has(psn) => Arrival::Duplicate,
            0 => Arrival::InOrder,
            _ => Arrival::OutOfOrder,
        }
    }

    /// Notes a packet that is new and within the window. This does not move `cack_psn`.
    ///
    /// # Panics
    /// If the packet has an immediate and 32 are stashed.
    pub fn receive(&mut self, bth: &Bth, immediate: Option<Immediate>) {
        self.received.set(bth.psn, true);
        self.ack_requested.set(bth.psn, bth.ackreq());
        self.ends_message.set(bth.psn, bth.opcode.is_last());
        self.stash
            .extend(immediate.map(|immediate| (bth.psn, immediate)));
        self.max_rcv_psn = self.max_rcv_psn.later(bth.psn);
        self.rx_ooo_count += 1;
    }

    /// Moves `cack_psn` over what has arrived, within one group. Also says whether it passed an AR.
    pub fn advance(&mut self) -> (Stop, bool) {
        let group_end = (self.cack_psn + 1).next_group();
        let mut ack_requested = false;
        let stop = loop {
            let epsn = self.cack_psn + 1;
            if epsn == group_end {
                break Stop::GroupEnd;
            } else if !self.received.has(epsn) {
                break Stop::Hole;
            } else if self.next_immediate().is_some() {
                break Stop::Immediate;
            }
            ack_requested |= self.advance_one();
        };
        (stop, ack_requested)
    }

    /// Moves `cack_psn` over the immediate that stopped it (MRC 6.3.2, table 6-13, RSP-12). Also
    /// says whether that had AR.
    pub fn release(&mut self) -> Option<(Immediate, bool)> {
        let (_, immediate) = self.stash.swap_remove(self.next_immediate()?);
        Some((immediate, self.advance_one()))
    }

    /// Chooses what a SACK reports (MRC 7.5.2.2, SACK-5). Successive bitmaps move up from
    /// `lowest_unsacked_psn`, and stay just under `max_rcv_psn` once they get there.
    pub fn sack(&mut self) -> SackWindow {
        let mut sack_base = self.lowest_unsacked_psn.later(self.cack_psn);
        if !(sack_base + GROUP).is_before(self.max_rcv_psn) {
            sack_base = (self.max_rcv_psn - GROUP).later(self.cack_psn);
        }
        self.lowest_unsacked_psn = sack_base + GROUP;
        let bitmap = self.received.word(sack_base) | u64::from(sack_base == self.cack_psn);
        SackWindow { sack_base, bitmap }
    }

    /// Makes the next SACK start no higher than `psn`, which triggered none (MRC 7.5.2.2, SACK-4).
    pub fn defer_sack(&mut self, psn: Psn) {
        self.lowest_unsacked_psn = if psn.is_after(self.cack_psn) {
            self.lowest_unsacked_psn.earlier(psn)
        } else {
            self.lowest_unsacked_psn.later(self.cack_psn)
        };
    }

    fn next_immediate(&self) -> Option<usize> {
        self.stash
            .iter()
            .position(|&(psn, _)| psn == self.cack_psn + 1)
    }

    /// Moves `cack_psn` by one, and says whether that packet had AR.
    fn advance_one(&mut self) -> bool {
        self.cack_psn += 1;
        self.received.set(self.cack_psn, false);
        self.rx_ooo_count -= 1;
        self.msn = self
            .msn
            .wrapping_add(self.ends_message.has(self.cack_psn).into());
        self.ack_requested.has(self.cack_psn)
    }
}
