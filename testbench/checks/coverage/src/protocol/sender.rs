//! One QP's packets in flight, as its frames and their feedback show them.

use std::collections::BTreeMap;

use mrc_wire::{Bth, CcState, Headers, NackReason, Neth, PathMark, Psn, Seth};

use super::frames::{envelope, reason, trigger};
use super::paths::{Path, Paths};
use super::seq::{MAX_WINDOW, PSNS_PER_MPR, Seq, near, wraps};
use crate::bins::Bins;
use crate::plan::protocol::Group;

/// What the sender knew of a packet that it resent.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Loss {
    Trimmed,
    TrimmedLasthop,
    Refused,
    Hole,
    Timeout,
}

impl Loss {
    fn name(self) -> &'static str {
        ["trimmed", "trimmed_lasthop", "refused", "hole", "timeout"][self as usize]
    }
}

/// A packet that is not known to have arrived.
struct Packet {
    /// The path of the latest try.
    path: Path,
    /// The places of the first and the latest try among all that the QP has sent.
    first_try: u64,
    last_try: u64,
    resends: u8,
    /// The outstanding packets spanned the wrap at the latest resend.
    is_across_wrap: bool,
    /// The last two losses, the later first.
    losses: [Option<Loss>; 2],
    /// A NACK for the latest try.
    nack: Option<Loss>,
}

impl Packet {
    fn is_recovering(&self) -> bool {
        self.resends > 0 || self.nack.is_some()
    }
}

pub struct Sender {
    /// The low 16 bits of the QP's own number, once they are known.
    pub local: Option<u16>,
    /// The phase in which the QP's last connection ended.
    pub last_phase: Option<&'static str>,
    cack: Seq,
    /// The highest PSNs that an ACK has covered, and that was sent.
    acked: Seq,
    max_sent: Seq,
    /// How many tries were sent, and the place of the latest that is known to have arrived.
    tries: u64,
    arrived_try: u64,
    /// The peer's PSN window, if it is known.
    window: Option<Seq>,
    penalty: u8,
    packets: BTreeMap<Seq, Packet>,
    /// How many of `packets` were NACKed or resent.
    recovering: usize,
    paths: Paths,
}

impl Sender {
    pub fn new(first: Psn, mpr: Option<u8>) -> Self {
        let before = Seq::from(first.get()) - 1;
        Self {
            local: None,
            last_phase: None,
            cack: before,
            acked: before,
            max_sent: before,
            tries: 0,
            arrived_try: 0,
            window: mpr.map(|mpr| PSNS_PER_MPR * Seq::from(mpr)),
            penalty: 0,
            packets: BTreeMap::new(),
            recovering: 0,
            paths: Paths::default(),
        }
    }

    /// Whether a write can be of this connection.
    pub fn owns(&self, bth: &Bth) -> bool {
        let seq = near(self.max_sent, bth.psn);
        (seq - self.max_sent).abs() <= MAX_WINDOW && (bth.rtx() || seq > self.acked)
    }

    pub fn is_recovering(&self) -> bool {
        self.recovering > 0
    }

    fn is_full(&self) -> bool {
        (self.window).is_some_and(|window| self.max_sent - self.cack >= window)
    }

    fn spans_wrap(&self) -> bool {
        self.cack < self.max_sent && wraps(self.cack + 1, self.max_sent)
    }

    pub fn phase(&self) -> &'static str {
        match self.max_sent {
            _ if self.is_full() => "window_full",
            _ if self.is_recovering() => "recovering",
            newest if newest > self.cack => "in_flight",
            newest if newest > self.acked => "ack_owed",
            _ => "idle",
        }
    }

    /// Returns the loss, if the write is a resend for one. `others` QPs are recovering.
    pub fn write(
        &mut self,
        headers: &Headers,
        plane: u8,
        others: usize,
        bins: &mut Bins<Group>,
    ) -> Option<&'static str> {
        let (bth, path) = (&headers.bth, Path::of(headers, plane));
        let seq = near(self.max_sent, bth.psn);
        let mut loss = None;
        self.tries += 1;
        if bth.rtx() && seq <= self.max_sent {
            loss = self.resend(seq, path, others, bins);
            let cause = loss.unwrap_or("delivered");
            bins.hit(Group::Resend, (cause, bth.opcode.0, envelope(headers)));
        } else if seq > self.cack && !self.packets.contains_key(&seq) {
            let packet = Packet {
                path,
                first_try: self.tries,
                last_try: self.tries,
                resends: 0,
                is_across_wrap: false,
                losses: [None; 2],
                nack: None,
            };
            self.packets.insert(seq, packet);
            self.max_sent = self.max_sent.max(seq);
            bins.each(Group::Wrap, [("new_psn", bth.psn == Psn::MAX)]);
            // A capture may lack the feedback, which must have come.
            self.advance(self.max_sent - MAX_WINDOW, None, bins);
        }
        self.paths.send(path, bins);
        loss
    }

    pub fn probe(&mut self, path: Path) {
        self.paths.probe(path);
    }

    fn resend(
        &mut self,
        seq: Seq,
        path: Path,
        others: usize,
        bins: &mut Bins<Group>,
    ) -> Option<&'static str> {
        let (is_full, spans_wrap) = (self.is_full(), self.spans_wrap());
        let packet = self.packets.get_mut(&seq)?;
        self.recovering += usize::from(!packet.is_recovering());
        let loss = packet.nack.take().unwrap_or_else(|| {
            self.paths.blame(packet.path, "lost", bins);
            match packet.last_try < self.arrived_try {
                true => Loss::Hole,
                false => Loss::Timeout,
            }
        });
        let name = loss.name();
        packet.resends = packet.resends.saturating_add(1);
        (packet.last_try, packet.is_across_wrap) = (self.tries, spans_wrap);
        bins.hit(Group::Retries, (name, packet.resends));
        bins.hit(Group::QpsRecovering, (name, others));
        if let Some(phase) = self.last_phase {
            bins.hit(Group::SenderReused, (phase, name));
        }

        if let [Some(last), earlier] = packet.losses {
            bins.hit(Group::ResendTwice, (last.name(), name));
            if let Some(earlier) = earlier {
                let [first, second, third] = [earlier, last, loss].map(Loss::name);
                bins.hit(Group::ResendThrice, (first, second, third));
            }
        }
        packet.losses = [Some(loss), packet.losses[0]];

        let change = match std::mem::replace(&mut packet.path, path) {
            before if before == path => "same_ev",
            before if before.plane == path.plane => "same_plane",
            _ => "other_plane",
        };
        bins.hit(Group::ResendPath, (name, change));

        let place = match (seq == self.cack + 1, seq == self.max_sent) {
            (true, true) => "alone",
            (true, false) => "oldest",
            (false, true) => "newest",
            (false, false) => "middle",
        };
        bins.hit(Group::ResendWindow, (name, place, is_full, spans_wrap));
        bins.each(Group::Wrap, [("resend_across", wraps(self.cack, seq))]);
        Some(name)
    }

    pub fn sack(&mut self, rtx: bool, seth: &Seth, state: &CcState, bins: &mut Bins<Group>) {
        let cack = near(self.cack, seth.cack_psn);
        let advance = match cack - self.cack {
            _ if cack > self.max_sent => "unsent",
            ..0 => "stale",
            0 => "0",
            1 => "1",
            2..64 => "2_to_63",
            64.. => "64_or_more",
        };
        let point = (advance, trigger(seth.pr(), rtx), self.spans_wrap());
        bins.hit(Group::SackReceived, point);
        if cack > self.max_sent || cack < self.cack - MAX_WINDOW {
            return;
        }
        self.control_flow(cack, seth.mpr, state, bins);

        let seq = cack + Seq::from(seth.ack_psn_offset);
        if let Some(packet) = self.packets.get(&seq).filter(|_| !seth.pr()) {
            let is_latest = rtx == (packet.resends > 0);
            match seth.m() {
                PathMark::SkipOnce if is_latest => self.paths.blame(packet.path, "marked", bins),
                PathMark::AlwaysSkip if is_latest => {
                    self.paths.blame(packet.path, "called_bad", bins)
                }
                _ => {}
            }
            self.deliver(seq, Some(if rtx { "own_sack" } else { "was_late" }), bins);
        }
        self.advance(cack, Some("cack"), bins);
        let base = cack + Seq::from(seth.sack_offset);
        let mut from = base;
        while seth.sack_bitmap != 0
            && let Some((&seq, _)) = self.packets.range(from..base + 64).next()
        {
            if seth.sack_bitmap >> (seq - base) & 1 == 1 {
                self.deliver(seq, Some("bitmap"), bins);
            }
            from = seq + 1;
        }
    }

    fn control_flow(&mut self, cack: Seq, mpr: u8, state: &CcState, bins: &mut Bins<Group>) {
        let (phase, new) = (self.phase(), state.rcv_cwnd_pen());
        let old = std::mem::replace(&mut self.penalty, new);
        let before = self.window;
        if mpr > 0 && cack > self.cack {
            self.window = Some(PSNS_PER_MPR * Seq::from(mpr));
        }
        let shrinks = self.window < before;
        let is_too_narrow = self.window.is_some_and(|it| self.max_sent - cack > it);
        let ends = old > 0 && new == 0;
        let changes = [
            ("mpr_grows", before.is_some() && self.window > before),
            ("mpr_shrinks", shrinks && !is_too_narrow),
            ("mpr_below_flight", shrinks && is_too_narrow),
            ("penalty_begins", old == 0 && new > 0),
            ("penalty_rises", 0 < old && old < new),
            ("penalty_falls", 0 < new && new < old),
            ("penalty_ends", ends && !state.restore_cwnd()),
            ("penalty_restores", ends && state.restore_cwnd()),
        ];
        let points = changes.map(|(change, holds)| ((change, phase), holds));
        bins.each(Group::FlowControl, points);
    }

    pub fn nack(&mut self, rtx: bool, neth: &Neth, bins: &mut Bins<Group>) {
        let loss = match neth.nack_reason {
            NackReason::TRIMMED => Some(Loss::Trimmed),
            NackReason::TRIMMED_LASTHOP => Some(Loss::TrimmedLasthop),
            NackReason::UNEXP_EVENT => None,
            reason if reason.name().is_some() => Some(Loss::Refused),
            _ => return,
        };
        let seq = near(self.cack, neth.nack_psn);
        let known = match self.packets.get_mut(&seq) {
            None if seq > self.max_sent => "unsent",
            None if seq > self.cack => "sacked",
            None => "below_cack",
            Some(packet) if rtx != (packet.resends > 0) => "earlier_try",
            Some(packet) if packet.nack.is_some() => "nacked",
            Some(packet) => {
                self.recovering += usize::from(loss.is_some() && !packet.is_recovering());
                packet.nack = loss;
                if loss == Some(Loss::Trimmed) {
                    self.paths.blame(packet.path, "trimmed", bins);
                }
                trigger(false, rtx)
            }
        };
        let point = (reason(neth.nack_reason), known, self.spans_wrap());
        bins.hit(Group::NackReceived, point);
    }

    /// Takes a transport ACK or NAK, by the name of its syndrome.
    pub fn ack(&mut self, psn: Psn, syndrome: &str, bins: &mut Bins<Group>) {
        let place = match near(self.cack, psn) {
            seq if seq > self.max_sent => "unsent",
            seq if seq <= self.acked => "acked",
            seq if seq <= self.cack => "sacked",
            seq if seq == self.cack + 1 => "oldest",
            _ => "ahead",
        };
        bins.hit(Group::AckReceived, (syndrome, place, self.spans_wrap()));
        if syndrome == "ack" && !matches!(place, "unsent" | "acked") {
            self.acked = near(self.cack, psn);
            self.advance(self.acked, Some("ack"), bins);
        }
    }

    /// Ends the recovery of each packet, as the QP ends.
    pub fn end(self, end: &str, bins: &mut Bins<Group>) {
        (self.packets.values()).for_each(|packet| sample_recovery(packet, end, bins));
    }

    fn advance(&mut self, cack: Seq, end: Option<&str>, bins: &mut Bins<Group>) {
        if cack > self.cack {
            bins.each(Group::Wrap, [("requester_cack", wraps(self.cack, cack))]);
            self.cack = cack;
            while let Some((&seq, _)) = self.packets.first_key_value().filter(|it| *it.0 <= cack) {
                self.deliver(seq, end, bins);
            }
        }
    }

    fn deliver(&mut self, seq: Seq, end: Option<&str>, bins: &mut Bins<Group>) {
        if let Some(packet) = self.packets.remove(&seq) {
            let arrived = match end {
                Some("own_sack") => packet.last_try,
                _ => packet.first_try,
            };
            self.arrived_try = self.arrived_try.max(arrived);
            self.recovering -= usize::from(packet.is_recovering());
            (end.iter()).for_each(|end| sample_recovery(&packet, end, bins));
        }
    }
}

fn sample_recovery(packet: &Packet, end: &str, bins: &mut Bins<Group>) {
    if let Some(loss) = packet.losses[0] {
        bins.hit(
            Group::Recovery,
            (loss.name(), end, packet.resends, packet.is_across_wrap),
        );
    }
}
