//! A requester's latest packets, and what its feedback has said of them.

use std::collections::VecDeque;

use mrc_wire::{Entropy, EntropyOrder, Psn};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Phase {
    /// On its way from the requester to the sprayer.
    #[default]
    Staged,
    Sent,
    /// Waiting to be resent.
    Queued,
    /// Reported while it was queued, so it may have left the queue with no trace.
    MaybeQueued,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Packet {
    /// The nominal size, as the requester counted it.
    pub size: u32,
    pub phase: Phase,
    pub is_sacked: bool,
    /// It filled a window, so that only its SACK can let more go.
    pub needs_ack_request: bool,
    /// The transmissions that the requester has traced, and the tick of the latest.
    pub sends: u32,
    pub sent_at: u64,
    /// The transmissions that have left the TX port, and the EV and UDP port of the latest.
    pub frames: u32,
    pub path: (u8, u16),
    pub retries: u32,
    /// The timeouts since its last NACK.
    pub timeouts: u32,
}

impl Packet {
    /// The EV of the latest transmission, once that has left.
    pub fn ev(&self) -> Option<u8> {
        (self.sends > 0 && self.frames == self.sends).then_some(self.path.0)
    }

    /// Whether feedback is for the latest transmission; `None` if that cannot be told yet.
    pub fn is_answered_by(&self, rtx: bool, entropy: Entropy) -> Option<bool> {
        if self.sends == 0 || rtx != (self.sends > 1) {
            return Some(false);
        }
        let ports = [EntropyOrder::PortHigh, EntropyOrder::PortLow].map(|it| entropy.port(it));
        match rtx {
            true => self.ev().map(|_| ports.contains(&self.path.1)),
            false => Some(true),
        }
    }
}

pub(super) struct Flight {
    /// The packets just below `next_psn`, oldest first.
    packets: VecDeque<Packet>,
    /// The NIC's widest window, in PSNs.
    pub capacity: u32,
    pub next_psn: Psn,
    /// The highest cumulative PSN of any feedback, and of an ACK.
    pub cack: Psn,
    pub acked: Psn,
    pub max_sacked: Psn,
    /// The bytes issued less those that the peer has counted, modulo 2^32.
    pub unreceived: u32,
    /// The bytes of the packets in the two queued phases, which are not in flight.
    pub queued: u32,
    pub maybe_queued: u32,
}

impl Flight {
    pub fn new(first: Psn, capacity: u32) -> Self {
        Self {
            packets: VecDeque::new(),
            capacity,
            next_psn: first,
            cack: first - 1,
            acked: first - 1,
            max_sacked: first - 1,
            unreceived: 0,
            queued: 0,
            maybe_queued: 0,
        }
    }

    fn index(&self, psn: Psn) -> Option<usize> {
        (self.packets.len()).checked_sub(self.next_psn.since(psn) as usize)
    }

    pub fn get(&self, psn: Psn) -> Option<Packet> {
        self.packets.get(self.index(psn)?).copied()
    }

    pub fn get_mut(&mut self, psn: Psn) -> Option<&mut Packet> {
        let index = self.index(psn)?;
        self.packets.get_mut(index)
    }

    /// Whether `psn` has been issued, and lies above `floor`.
    pub fn is_above(&self, psn: Psn, floor: Psn) -> bool {
        (1..self.next_psn.since(floor)).contains(&psn.since(floor))
    }

    pub fn is_outstanding(&self, psn: Psn) -> bool {
        self.is_above(psn, self.cack)
    }

    /// The packet, unless it is known to have arrived. The one after `cack` never is.
    pub fn undelivered(&self, psn: Psn) -> Option<Packet> {
        let packet = self.get(psn).filter(|_| self.is_outstanding(psn));
        packet.filter(|it| !it.is_sacked || psn == self.cack + 1)
    }

    /// The packet, if its timer may be running. A reported packet whose payload cannot be read
    /// leaves the staged phase with no trace.
    pub fn awaited(&self, psn: Psn) -> Option<Packet> {
        (self.undelivered(psn)).filter(|it| it.phase == Phase::Sent || it.is_sacked)
    }

    /// Adds the next packet. Resends go first, so by now no packet is queued.
    pub fn issue(&mut self, packet: Packet) {
        if self.maybe_queued > 0 {
            let released = self
                .packets
                .iter_mut()
                .filter(|it| it.phase == Phase::MaybeQueued);
            released.for_each(|it| it.phase = Phase::Sent);
            self.maybe_queued = 0;
        }
        if self.packets.len() == self.capacity as usize {
            self.packets.pop_front();
        }
        self.packets.push_back(packet);
        self.unreceived = self.unreceived.wrapping_add(packet.size);
        self.next_psn += 1;
    }

    pub fn set_phase(&mut self, psn: Psn, phase: Phase) {
        let Some(packet) = self.get_mut(psn) else {
            return;
        };
        let phase = match phase {
            Phase::Queued if packet.is_sacked => Phase::MaybeQueued,
            phase => phase,
        };
        let (size, before) = (packet.size, std::mem::replace(&mut packet.phase, phase));
        for (of, bytes) in [
            (Phase::Queued, &mut self.queued),
            (Phase::MaybeQueued, &mut self.maybe_queued),
        ] {
            *bytes = *bytes + size * u32::from(phase == of) - size * u32::from(before == of);
        }
    }

    /// Notes that feedback has reported `psn`.
    pub fn report(&mut self, psn: Psn) {
        let is_outstanding = self.is_outstanding(psn);
        let Some(packet) = self.get_mut(psn).filter(|_| is_outstanding) else {
            return;
        };
        packet.is_sacked = true;
        if packet.phase == Phase::Queued {
            self.set_phase(psn, Phase::MaybeQueued);
        }
        if psn.offset_from(self.max_sacked) > 0 {
            self.max_sacked = psn;
        }
    }

    /// Notes that feedback has reported all up to `psn`.
    pub fn advance(&mut self, psn: Psn) {
        while self.is_outstanding(psn) {
            self.report(self.cack + 1);
            self.cack += 1;
        }
    }
}
