//! What a responder has received (RSP-1).
//!
//! Payload is placed as it arrives, so none is held here. What must happen in order is the
//! acknowledgement, which follows the cumulative PSN `cack`, and the delivery of immediates, which
//! wait in a stash until `cack` reaches them.

use arrayvec::ArrayVec;
use mrc_wire::{Bth, Psn};

use crate::Bytes;
use crate::psn::{GROUP, PsnBitmap, PsnOrder};

/// The most immediates that a stash can be built to hold.
const STASH: usize = 32;

/// Where a PSN falls (RSP-3).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// Just above `cack`.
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

/// Why `cack` stopped moving.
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
    pub base: Psn,
    /// A one for each PSN that has arrived.
    pub bitmap: u64,
}

/// The receive state of one QP.
#[derive(Clone, Debug)]
pub struct ReorderBuffer {
    cack: Psn,
    max_received: Psn,
    /// Where the next SACK's bitmap would best begin.
    low: Psn,
    window: u32,
    out_of_order: u16,
    messages: u32,
    received: PsnBitmap,
    ack_requested: PsnBitmap,
    ends_message: PsnBitmap,
    stash: ArrayVec<(Psn, Immediate), STASH>,
}

impl ReorderBuffer {
    /// A buffer whose window can grow to `capacity` packets, a power of two from 128.
    pub fn new(capacity: usize) -> Self {
        Self {
            cack: Psn::default(),
            max_received: Psn::default(),
            low: Psn::default(),
            window: 0,
            out_of_order: 0,
            messages: 0,
            received: PsnBitmap::new(capacity),
            ack_requested: PsnBitmap::new(capacity),
            ends_message: PsnBitmap::new(capacity),
            stash: ArrayVec::new(),
        }
    }

    /// Forgets everything, and expects `first_psn`, of the message numbered `first_msn`.
    pub fn start(&mut self, first_psn: Psn, first_msn: u32, window: u32) {
        self.cack = first_psn - 1;
        self.max_received = self.cack;
        self.low = self.cack;
        self.window = window;
        self.out_of_order = 0;
        self.messages = first_msn.wrapping_sub(1);
        self.received.clear();
        self.stash.clear();
    }

    /// The window never shrinks, since packets sent under the old one are still on their way.
    pub fn widen(&mut self, window: u32) {
        self.window = self.window.max(window);
    }

    /// This PSN and all before it have arrived.
    pub fn cack(&self) -> Psn {
        self.cack
    }

    /// The PSNs received above `cack`.
    pub fn out_of_order(&self) -> u16 {
        self.out_of_order
    }

    /// The number of the last message that `cack` has passed. An AETH carries its low 24 bits.
    pub fn messages(&self) -> u32 {
        self.messages
    }

    /// The immediates that wait for `cack`.
    pub fn stashed(&self) -> usize {
        self.stash.len()
    }

    /// Where `psn` falls (RSP-3).
    pub fn classify(&self, psn: Psn) -> Arrival {
        const HALF_CIRCLE: u32 = 1 << 23;
        match psn.since(self.cack + 1) {
            ahead if ahead > HALF_CIRCLE => Arrival::Duplicate,
            ahead if ahead >= self.window => Arrival::BeyondWindow,
            _ if self.received.has(psn) => Arrival::Duplicate,
            0 => Arrival::InOrder,
            _ => Arrival::OutOfOrder,
        }
    }

    /// Notes a packet that is new and within the window. It does not move `cack`.
    ///
    /// # Panics
    /// If it has an immediate and 32 are stashed.
    pub fn receive(&mut self, bth: &Bth, immediate: Option<Immediate>) {
        self.received.set(bth.psn, true);
        self.ack_requested.set(bth.psn, bth.ackreq());
        self.ends_message.set(bth.psn, bth.opcode.is_last());
        self.stash
            .extend(immediate.map(|immediate| (bth.psn, immediate)));
        self.max_received = self.max_received.later(bth.psn);
        self.out_of_order += 1;
    }

    /// Moves `cack` over what has arrived, within one group. Also says whether it passed an AR.
    pub fn advance(&mut self) -> (Stop, bool) {
        let group_end = (self.cack + 1).next_group();
        let mut ack_requested = false;
        let stop = loop {
            let next = self.cack + 1;
            if next == group_end {
                break Stop::GroupEnd;
            } else if !self.received.has(next) {
                break Stop::Hole;
            } else if self.next_immediate().is_some() {
                break Stop::Immediate;
            }
            ack_requested |= self.pass();
        };
        (stop, ack_requested)
    }

    /// Moves `cack` over the immediate that stopped it (RSP-12). Also says whether that had AR.
    pub fn release(&mut self) -> Option<(Immediate, bool)> {
        let (_, immediate) = self.stash.swap_remove(self.next_immediate()?);
        Some((immediate, self.pass()))
    }

    /// Chooses what a SACK reports. Successive SACKs sweep upwards from the lowest news, and the
    /// sweep stays just under the highest PSN once it gets there.
    pub fn sack(&mut self) -> SackWindow {
        let mut base = self.low.later(self.cack);
        if !(base + GROUP).is_before(self.max_received) {
            base = (self.max_received - GROUP).later(self.cack);
        }
        self.low = base + GROUP;
        let bitmap = self.received.word(base) | u64::from(base == self.cack);
        SackWindow { base, bitmap }
    }

    /// Makes the next SACK start no higher than a packet that drew none.
    pub fn defer_sack(&mut self, psn: Psn) {
        self.low = if psn.is_after(self.cack) {
            self.low.earlier(psn)
        } else {
            self.low.later(self.cack)
        };
    }

    fn next_immediate(&self) -> Option<usize> {
        self.stash.iter().position(|&(psn, _)| psn == self.cack + 1)
    }

    /// Moves `cack` by one, and says whether that packet had AR.
    fn pass(&mut self) -> bool {
        self.cack += 1;
        self.received.set(self.cack, false);
        self.out_of_order -= 1;
        self.messages = self
            .messages
            .wrapping_add(self.ends_message.has(self.cack).into());
        self.ack_requested.has(self.cack)
    }
}
