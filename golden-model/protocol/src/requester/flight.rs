//! What a requester knows of the packets that it has issued.

use mrc_wire::{Entropy, Psn};

use super::send_queue::MessageId;
use crate::packet::{RCVD_BYTES_UNIT, reflects_port};
use crate::psn::{PAGE, PsnBitmap, PsnOrder, next_page, pages_between};
use crate::{Bytes, Ev, Time};

/// What the requester keeps of one packet. The last three fields describe its latest transmission.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PacketRecord {
    pub(super) message: MessageId,
    pub(super) nominal_pktsize: Bytes,
    /// The packet is between the requester and the wire.
    pub(super) staged: bool,
    pub(super) sent: bool,
    pub(super) resent: bool,
    /// The packet has been resent more than once, so `rtx` cannot tell which try was answered.
    pub(super) ambiguous: bool,
    pub(super) retries: u8,
    /// The timeouts since the packet was last NACKed, which set the back-off.
    pub(super) timeouts: u8,
    pub(super) ev: Ev,
    pub(super) udp_port: u16,
    pub(super) time: Time,
}

impl PacketRecord {
    /// Whether feedback that reflects `rtx` and `entropy` is for the latest transmission. Only the
    /// first lacks `rtx`, so only a retransmission needs its path to tell it from the others.
    pub(crate) fn is_answered_by(&self, rtx: bool, entropy: Entropy) -> bool {
        self.sent && rtx == self.resent && (!rtx || reflects_port(entropy, self.udp_port))
    }
}

/// The packets in flight: a record of each in the last window issued.
#[derive(Clone, Debug)]
pub(super) struct Flight {
    /// The PSN of the next new packet.
    pub next_psn: Psn,
    /// The peer has this PSN and all before it.
    pub cack_psn: Psn,
    /// The highest PSN known to have arrived.
    pub max_sacked_psn: Psn,
    /// The bytes believed to be in the network (MRC 8.3.1). SACKs count in rounded units, so this
    /// can dip below 0.
    pub inflight: i32,
    /// The peer's `rcvd_bytes` as last heard, in units of 256 bytes.
    pub prev_rcvd_bytes: u32,
    /// How many of the PSNs below `next_psn` have a record.
    recorded: u32,
    /// The pages of records held: those of the latest PSNs, and any from before a reset.
    pub pages: u32,
    records: Box<[PacketRecord]>,
    /// The packets that a SACK has reported.
    sacked: PsnBitmap,
    /// The packets that are to be sent again.
    queued: PsnBitmap,
    /// The lowest and highest PSN of a range that holds all that are queued.
    pub resend_range: Option<(Psn, Psn)>,
    /// The packet whose record or `queued` flag was last written, for the state trace.
    pub last_written: Option<Psn>,
}

impl Flight {
    pub fn new(window: usize) -> Self {
        Self {
            next_psn: Psn::default(),
            cack_psn: Psn::default(),
            max_sacked_psn: Psn::default(),
            inflight: 0,
            prev_rcvd_bytes: 0,
            recorded: 0,
            pages: 0,
            records: vec![PacketRecord::default(); window].into(),
            sacked: PsnBitmap::new(window),
            queued: PsnBitmap::new(window),
            resend_range: None,
            last_written: None,
        }
    }

    /// Forgets everything, as if all up to `cack_psn` had been sent and had arrived.
    pub fn restart(&mut self, cack_psn: Psn) {
        (self.next_psn, self.cack_psn, self.max_sacked_psn) = (cack_psn + 1, cack_psn, cack_psn);
        (self.inflight, self.prev_rcvd_bytes, self.recorded) = (0, 0, 0);
        self.queued.clear();
        self.resend_range = None;
    }

    /// The widest window that can be tracked, in packets.
    pub fn capacity(&self) -> u32 {
        self.records.len() as u32
    }

    pub fn record(&self, psn: Psn) -> &PacketRecord {
        &self.records[psn.get() as usize & (self.records.len() - 1)]
    }

    pub fn record_mut(&mut self, psn: Psn) -> &mut PacketRecord {
        self.last_written = Some(psn);
        &mut self.records[psn.get() as usize & (self.records.len() - 1)]
    }

    /// Whether the record of `psn` is still its own.
    pub fn is_recorded(&self, psn: Psn) -> bool {
        (1..=self.recorded).contains(&self.next_psn.since(psn))
            && pages_between(psn, self.next_psn - 1) < self.pages
    }

    /// Whether the next new packet needs a new page for its record.
    pub fn needs_page(&self) -> bool {
        self.recorded == 0 || self.next_psn.get().is_multiple_of(PAGE)
    }

    /// The pages of the outstanding PSNs, and the one that is being filled.
    pub fn pages_in_use(&self) -> u32 {
        match self.recorded {
            0 => 0,
            _ => pages_between(self.cack_psn + 1, next_page(self.next_psn - 1)),
        }
    }

    pub fn is_outstanding(&self, psn: Psn) -> bool {
        psn.is_between(self.cack_psn, self.next_psn)
    }

    pub fn is_sacked(&self, psn: Psn) -> bool {
        self.sacked.has(psn)
    }

    pub fn is_queued(&self, psn: Psn) -> bool {
        self.queued.has(psn)
    }

    /// Whether `psn` is known to have arrived. The PSN just above `cack_psn` never is, whatever a
    /// SACK has claimed, or `cack_psn` would have passed it. So the oldest one always has a timer.
    pub fn is_delivered(&self, psn: Psn) -> bool {
        !psn.is_after(self.cack_psn) || self.is_sacked(psn) && psn != self.cack_psn + 1
    }

    /// Whether `psn` is neither known to have arrived, nor already queued for a resend.
    pub fn is_awaited(&self, psn: Psn) -> bool {
        !self.queued.has(psn) && !self.is_delivered(psn)
    }

    /// Records the packet with the next PSN.
    pub fn issue(&mut self, message: MessageId, nominal_pktsize: Bytes) {
        let psn = self.next_psn;
        self.pages += u32::from(self.needs_page());
        *self.record_mut(psn) = PacketRecord {
            message,
            nominal_pktsize,
            staged: true,
            ..PacketRecord::default()
        };
        self.sacked.set(psn, false);
        self.inflight = self.inflight.wrapping_add_unsigned(nominal_pktsize.0);
        self.recorded = (self.recorded + 1).min(self.capacity());
        self.next_psn += 1;
    }

    /// Notes that a SACK has reported `psn`.
    pub fn mark_sacked(&mut self, psn: Psn) {
        if self.is_outstanding(psn) {
            self.sacked.set(psn, true);
            self.max_sacked_psn = self.max_sacked_psn.later(psn);
        }
    }

    /// Takes what the peer has received since its last count out of `inflight`. A count that has
    /// been overtaken changes nothing. Returns the rise of the count (MRC 8.3.1, 8.4, CC-3).
    pub fn count_received(&mut self, rcvd_bytes: u32) -> u32 {
        const COUNT_MASK: u32 = 0xFF_FFFF;
        let rise = rcvd_bytes.wrapping_sub(self.prev_rcvd_bytes) & COUNT_MASK;
        if rise > COUNT_MASK / 2 {
            return 0;
        }
        self.inflight = self.inflight.wrapping_sub_unsigned(rise * RCVD_BYTES_UNIT);
        self.prev_rcvd_bytes = rcvd_bytes;
        rise
    }

    /// Takes `psn` for lost: it is no longer in flight, and is to be sent again.
    pub fn queue_resend(&mut self, psn: Psn) {
        self.queued.set(psn, true);
        self.last_written = Some(psn);
        self.inflight = self
            .inflight
            .wrapping_sub_unsigned(self.record(psn).nominal_pktsize.0);
        let (from, to) = self.resend_range.unwrap_or((psn, psn));
        self.resend_range = Some((from.earlier(psn), to.later(psn)));
    }

    pub fn is_resending(&self) -> bool {
        self.resend_range.is_some()
    }

    /// The lowest queued PSN, if it is in the first page of the range. If not, that page is dropped
    /// from the range.
    pub fn next_resend(&mut self) -> Option<Psn> {
        let (from, _) = self.resend_range?;
        let page_end = next_page(from);
        let found = self.queued.rest_of_group(from)[..page_end.since(from) as usize].first_one();
        if found.is_none() {
            self.resend_from(page_end);
        }
        found.map(|offset| from + offset as u32)
    }

    /// Undoes [`Flight::queue_resend`] for the lowest queued PSN. The packet's bytes count again
    /// even if it has turned up meanwhile, since the peer's count has then taken them off a second
    /// time (MRC 8.4, 8.5, CC-5).
    pub fn dequeue_resend(&mut self, psn: Psn) {
        self.queued.set(psn, false);
        self.last_written = Some(psn);
        self.inflight = self
            .inflight
            .wrapping_add_unsigned(self.record(psn).nominal_pktsize.0);
        self.resend_from(psn + 1);
    }

    fn resend_from(&mut self, from: Psn) {
        self.resend_range = self
            .resend_range
            .filter(|&(_, to)| !from.is_after(to))
            .map(|(_, to)| (from, to));
    }
}
