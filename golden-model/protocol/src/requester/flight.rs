//! What a requester knows of the packets that it has issued.

use mrc_wire::{Entropy, Psn};

use super::send_queue::MessageId;
use crate::packet::{RCVD_BYTES_UNIT, reflects_port};
use crate::psn::{PsnBitmap, PsnOrder};
use crate::{Bytes, Ev, Time};

/// One packet. The last three fields describe its latest transmission.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Record {
    pub(super) message: MessageId,
    pub(super) size: Bytes,
    /// It is between the requester and the wire.
    pub(super) staged: bool,
    pub(super) sent: bool,
    pub(super) resent: bool,
    /// It has been resent more than once.
    pub(super) ambiguous: bool,
    pub(super) retries: u8,
    /// Timeouts since it last drew a NACK, which set the back-off.
    pub(super) timeouts: u8,
    pub(super) ev: Ev,
    pub(super) udp_port: u16,
    pub(super) time: Time,
}

impl Record {
    /// Whether feedback that reflects `rtx` and `entropy` is for the latest transmission. Only the
    /// first lacks `rtx`, so only a retransmission needs its path to tell it from the others.
    pub(crate) fn is_answered_by(&self, rtx: bool, entropy: Entropy) -> bool {
        self.sent && rtx == self.resent && (!rtx || reflects_port(entropy, self.udp_port))
    }
}

/// The last window of packets issued.
#[derive(Clone, Debug)]
pub(super) struct Flight {
    /// The next new PSN.
    pub next: Psn,
    /// The peer has this PSN and all before it.
    pub cack: Psn,
    /// The highest PSN known to have arrived.
    pub highest: Psn,
    /// Bytes believed to be in the network. SACKs count in rounded units, so it can dip below 0.
    pub inflight: i32,
    /// The peer's count of received bytes, as last heard.
    rcvd: u32,
    recorded: u32,
    records: Box<[Record]>,
    /// SACKed.
    marked: PsnBitmap,
    /// To be sent again.
    queued: PsnBitmap,
    /// The lowest and highest PSN of a range that holds all that are queued.
    resend: Option<(Psn, Psn)>,
}

impl Flight {
    pub fn new(window: usize) -> Self {
        Self {
            next: Psn::default(),
            cack: Psn::default(),
            highest: Psn::default(),
            inflight: 0,
            rcvd: 0,
            recorded: 0,
            records: vec![Record::default(); window].into(),
            marked: PsnBitmap::new(window),
            queued: PsnBitmap::new(window),
            resend: None,
        }
    }

    /// Forgets everything, as if all up to `cack` had been sent and had arrived.
    pub fn restart(&mut self, cack: Psn) {
        (self.next, self.cack, self.highest) = (cack + 1, cack, cack);
        (self.inflight, self.rcvd, self.recorded) = (0, 0, 0);
        self.queued.clear();
        self.resend = None;
    }

    /// The widest window that it can track, in packets.
    pub fn capacity(&self) -> u32 {
        self.records.len() as u32
    }

    pub fn record(&self, psn: Psn) -> &Record {
        &self.records[psn.get() as usize & (self.records.len() - 1)]
    }

    pub fn record_mut(&mut self, psn: Psn) -> &mut Record {
        &mut self.records[psn.get() as usize & (self.records.len() - 1)]
    }

    /// Whether the record of `psn` is still its own.
    pub fn is_recorded(&self, psn: Psn) -> bool {
        (1..=self.recorded).contains(&self.next.since(psn))
    }

    pub fn is_outstanding(&self, psn: Psn) -> bool {
        psn.is_between(self.cack, self.next)
    }

    pub fn is_marked(&self, psn: Psn) -> bool {
        self.marked.has(psn)
    }

    /// The PSN just above `cack` is never taken for delivered, whatever a SACK has claimed: if it
    /// were, `cack` would have passed it. So the oldest packet always has a timer.
    pub fn is_delivered(&self, psn: Psn) -> bool {
        !psn.is_after(self.cack) || self.is_marked(psn) && psn != self.cack + 1
    }

    /// Neither known to have arrived, nor already given up for lost.
    pub fn is_awaited(&self, psn: Psn) -> bool {
        !self.queued.has(psn) && !self.is_delivered(psn)
    }

    /// Records the packet with the next PSN.
    pub fn issue(&mut self, message: MessageId, size: Bytes) {
        let psn = self.next;
        *self.record_mut(psn) = Record {
            message,
            size,
            staged: true,
            ..Record::default()
        };
        self.marked.set(psn, false);
        self.inflight = self.inflight.wrapping_add_unsigned(size.0);
        self.recorded = (self.recorded + 1).min(self.capacity());
        self.next += 1;
    }

    /// A SACK says that `psn` has arrived.
    pub fn mark(&mut self, psn: Psn) {
        if self.is_outstanding(psn) {
            self.marked.set(psn, true);
            self.highest = self.highest.later(psn);
        }
    }

    /// Takes what the peer has received since its last count out of `inflight`. A count that has
    /// been overtaken changes nothing. Returns the rise of the count (CC-3).
    pub fn count_received(&mut self, rcvd_bytes: u32) -> u32 {
        const COUNT_MASK: u32 = 0xFF_FFFF;
        let news = rcvd_bytes.wrapping_sub(self.rcvd) & COUNT_MASK;
        if news > COUNT_MASK / 2 {
            return 0;
        }
        self.inflight = self.inflight.wrapping_sub_unsigned(news * RCVD_BYTES_UNIT);
        self.rcvd = rcvd_bytes;
        news
    }

    /// Takes `psn` for lost: it is no longer in flight, and is to be sent again.
    pub fn queue(&mut self, psn: Psn) {
        self.queued.set(psn, true);
        self.inflight = self.inflight.wrapping_sub_unsigned(self.record(psn).size.0);
        let (from, to) = self.resend.unwrap_or((psn, psn));
        self.resend = Some((from.earlier(psn), to.later(psn)));
    }

    pub fn is_resending(&self) -> bool {
        self.resend.is_some()
    }

    /// The lowest queued PSN, if it is in the first group of the range. If not, that group is
    /// dropped from the range.
    pub fn seek_queued(&mut self) -> Option<Psn> {
        let (from, _) = self.resend?;
        let found = self.queued.rest_of_group(from).first_one();
        if found.is_none() {
            self.resend_from(from.next_group());
        }
        found.map(|offset| from + offset as u32)
    }

    /// Undoes [`Flight::queue`] for the lowest queued PSN. Its bytes count again even if it has
    /// turned up meanwhile, since the peer's count has then taken them off a second time (CC-5).
    pub fn dequeue(&mut self, psn: Psn) {
        self.queued.set(psn, false);
        self.inflight = self.inflight.wrapping_add_unsigned(self.record(psn).size.0);
        self.resend_from(psn + 1);
    }

    fn resend_from(&mut self, from: Psn) {
        self.resend = self
            .resend
            .filter(|&(_, to)| !from.is_after(to))
            .map(|(_, to)| (from, to));
    }
}
