//! A switch's output: two queues, a wire, and the faults of both.

use std::collections::VecDeque;

use mrc_text::{Bytes, Duration, Probability};
use mrc_wire::Dscp;

use crate::packet::{Damage, Packet, Pool};
use crate::settings::{LinkId, Settings};
use crate::{Counters, Network, wire_bytes};

#[derive(Debug, Default)]
struct Queue {
    packets: VecDeque<Packet>,
    bytes: u64,
}

impl Queue {
    fn push(&mut self, packet: Packet) {
        self.bytes += packet.bytes.len() as u64;
        self.packets.push_back(packet);
    }

    fn pop(&mut self) -> Option<Packet> {
        let packet = self.packets.pop_front()?;
        self.bytes -= packet.bytes.len() as u64;
        Some(packet)
    }
}

/// A path or a last hop, in one direction.
#[derive(Debug)]
pub(crate) struct Link {
    pub id: LinkId,
    pub settings: Settings,
    pub counters: Counters,
    /// Its own, so that traffic elsewhere does not change this link's luck.
    pub rng: fastrand::Rng,
    control: Queue,
    data: Queue,
    sending: Option<Packet>,
}

impl Link {
    pub fn new(id: LinkId, rng: fastrand::Rng) -> Self {
        Self {
            id,
            settings: Settings::default(),
            counters: Counters::default(),
            rng,
            control: Queue::default(),
            data: Queue::default(),
            sending: None,
        }
    }

    pub fn waiting_data(&self) -> Bytes {
        Bytes(self.data.bytes)
    }

    /// Takes a packet in. If that sets an idle link going, returns how long the sending takes.
    pub fn accept(
        &mut self,
        packet: Packet,
        network: &Network,
        pool: &mut Pool,
    ) -> Option<Duration> {
        if self.loses(&packet) {
            pool.recycle(packet.bytes);
            return None;
        }
        let copy = (self.happens(self.settings.duplicate)).then(|| packet.duplicate(pool));
        self.counters.duplicated += u64::from(copy.is_some());
        let mut started = None;
        for packet in [Some(packet), copy].into_iter().flatten() {
            self.enqueue(packet, network, pool);
            started = started.or_else(|| self.start());
        }
        self.counters.peak_queue_bytes = self.counters.peak_queue_bytes.max(self.data.bytes);
        started
    }

    /// If the link is idle, starts on the next packet and returns how long the sending takes.
    pub fn start(&mut self) -> Option<Duration> {
        if self.sending.is_some() {
            return None;
        }
        let packet = self.control.pop().or_else(|| self.next_data())?;
        let time = self.settings.rate.time_for(wire_bytes(packet.bytes.len()));
        self.sending = Some(packet);
        Some(time)
    }

    /// Ends the sending of a packet, and returns it unless the link has failed meanwhile.
    pub fn finish(&mut self, pool: &mut Pool) -> Option<Packet> {
        let mut packet = self.sending.take()?;
        if self.settings.failed {
            self.counters.lost_to_failure += 1;
            pool.recycle(packet.bytes);
            return None;
        }
        if self.happens(self.settings.corrupt) {
            self.counters.corrupted += 1;
            packet.damage = Damage::BadFcs;
        } else if !packet.is_trimmed && self.happens(self.settings.corrupt_silently) {
            self.counters.corrupted_silently += 1;
            packet.damage = packet.damage.max(Damage::Silent);
        }
        Some(packet)
    }

    /// How long the packet just sent takes to reach the far end.
    pub fn flight_time(&mut self) -> Duration {
        let jitter = match self.settings.jitter.ps() {
            0 => 0,
            most => self.rng.u64(..=most),
        };
        Duration(self.settings.delay.ps() + jitter)
    }

    fn happens(&mut self, chance: Probability) -> bool {
        chance != Probability::NEVER && self.rng.f64() < chance.fraction()
    }

    fn loses(&mut self, packet: &Packet) -> bool {
        let counter = if self.settings.failed {
            &mut self.counters.lost_to_failure
        } else if packet.is_feedback && self.happens(self.settings.feedback_loss) {
            &mut self.counters.lost_feedback
        } else if !packet.is_feedback && self.happens(self.settings.data_loss) {
            &mut self.counters.lost_data
        } else {
            return false;
        };
        *counter += 1;
        true
    }

    fn enqueue(&mut self, mut packet: Packet, network: &Network, pool: &mut Pool) {
        if network.dscp.is_trimmable(packet.dscp) {
            let crowded_out = self.settings.trimming && !self.has_room(&packet, false);
            if crowded_out || self.happens(self.settings.trim) {
                self.trim(&mut packet, network);
            }
        }
        let urgent = network.dscp.is_urgent(packet.dscp);
        if !self.has_room(&packet, urgent) {
            self.counters.queue_overflow += 1;
            pool.recycle(packet.bytes);
        } else if urgent {
            self.control.push(packet);
        } else {
            self.data.push(packet);
        }
    }

    /// A packet that finds the link idle does not wait, and so needs no room.
    fn has_room(&self, packet: &Packet, urgent: bool) -> bool {
        let (queue, limit) = if urgent {
            (&self.control, self.settings.control_queue)
        } else {
            (&self.data, self.settings.queue)
        };
        self.sending.is_none() || queue.bytes + packet.bytes.len() as u64 <= limit.0
    }

    fn trim(&mut self, packet: &mut Packet, network: &Network) {
        let (dscp, counter) = match self.id.path {
            Some(_) => (network.dscp.trimmed, &mut self.counters.trimmed),
            None => (
                network.dscp.trimmed_last_hop,
                &mut self.counters.trimmed_last_hop,
            ),
        };
        *counter += 1;
        packet.trim(network.stub.0 as usize, Dscp::new(dscp));
    }

    /// Marks on leaving, by what waits behind: that news is one queueing delay fresher.
    fn next_data(&mut self) -> Option<Packet> {
        let mut packet = self.data.pop()?;
        let ((Bytes(min), Bytes(max)), waiting) = (self.settings.ecn_ramp(), self.data.bytes);
        let on_ramp = self.settings.ecn && waiting > min && packet.is_markable();
        if on_ramp && (waiting >= max || self.rng.u64(min..max) < waiting) {
            self.counters.marked += 1;
            packet.mark();
        }
        Some(packet)
    }
}
