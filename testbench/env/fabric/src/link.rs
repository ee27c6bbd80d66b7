//! A switch's output: two queues, a wire, and the faults of both.

use std::collections::VecDeque;
use std::sync::Arc;

use mrc_text::{Bytes, Duration, Probability};
use mrc_wire::Dscp;

use crate::packet::{Corruption, Packet};
use crate::settings::LinkSettings;
use crate::time_window::NEVER;
use crate::{AddressPlan, Counters, LinkId, Network, wire_bytes};

/// A snapshot of one link's queue and counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkState {
    /// The link's plane and ends.
    pub id: LinkId,
    /// The bytes waiting in the link's data queue.
    pub queue: Bytes,
    /// The line time that the link has used, in [`wire_bytes`].
    pub sent: Bytes,
    /// The link's counters.
    pub counters: Counters,
}

#[derive(Debug, Default)]
struct Queue {
    packets: VecDeque<Box<Packet>>,
    bytes: u64,
}

impl Queue {
    fn push(&mut self, packet: Box<Packet>) {
        self.bytes += packet.bytes.len() as u64;
        self.packets.push_back(packet);
    }

    fn pop(&mut self) -> Option<Box<Packet>> {
        let packet = self.packets.pop_front()?;
        self.bytes -= packet.bytes.len() as u64;
        Some(packet)
    }
}

/// One direction of a link that leaves a switch.
///
/// The members that every packet needs come first, so that they take few cache lines.
#[derive(Debug)]
#[repr(C, align(64))]
pub(crate) struct Link {
    /// When `settings` go stale: the next time that a rule for this link starts or ends.
    settings_expire: Duration,
    /// Most links share theirs with many others.
    settings: Arc<LinkSettings>,
    sending: Option<Box<Packet>>,
    sent: u64,
    data: Queue,
    peak_queue_bytes: u64,
    control: Queue,
    pub id: LinkId,
    /// All but `peak_queue_bytes`.
    pub counters: Counters,
    /// Each link has its own generator, so that traffic elsewhere does not change its faults.
    pub rng: fastrand::Rng,
}

impl Link {
    pub fn new(id: LinkId, settings: Arc<LinkSettings>, rng: fastrand::Rng) -> Self {
        Self {
            id,
            counters: Counters::default(),
            rng,
            settings,
            settings_expire: Duration(0),
            control: Queue::default(),
            data: Queue::default(),
            sending: None,
            sent: 0,
            peak_queue_bytes: 0,
        }
    }

    pub fn state(&self) -> LinkState {
        LinkState {
            id: self.id,
            queue: Bytes(self.data.bytes),
            sent: Bytes(self.sent),
            counters: Counters {
                peak_queue_bytes: self.peak_queue_bytes,
                ..self.counters
            },
        }
    }

    /// Reads what [`Link::finish`] will need, to bring it into the cache.
    pub fn preload(&self) {
        let packet = (self.sending.as_ref()).map(|it| (it.bytes.len(), it.is_trimmed));
        std::hint::black_box((packet, self.peak_queue_bytes, self.id.plane));
    }

    /// Applies the rules that are active at `now`. It is lazy, so an unused link costs nothing.
    #[inline]
    pub fn refresh(&mut self, plan: &AddressPlan, now: Duration) {
        if now >= self.settings_expire {
            self.apply_rules(plan, now);
        }
    }

    #[cold]
    fn apply_rules(&mut self, plan: &AddressPlan, now: Duration) {
        let mut settings = LinkSettings::without_rules(self.id, plan).unwrap_or(*self.settings);
        let (is_dark, until) = plan
            .wiring
            .dark_state(self.id, now)
            .unwrap_or((false, NEVER));
        self.settings_expire = until;
        for (_, rule) in plan.network.rules_for(self.id) {
            let window = rule.window();
            if window.is_active(now) {
                settings.apply(rule);
            }
            self.settings_expire =
                (self.settings_expire).min(window.next_change(now).unwrap_or(NEVER));
        }
        // No rule can light a circuit that is not patched.
        settings.failed |= is_dark;
        if settings != *self.settings {
            self.settings = Arc::new(settings);
        }
    }

    /// Queues a packet. If an idle link starts to send, returns the serialisation time.
    pub fn accept(&mut self, packet: Box<Packet>, network: &Network) -> Option<Duration> {
        if self.loses(&packet) {
            return None;
        }
        let copy = (self.happens(self.settings.duplicate)).then(|| packet.clone());
        let started = self.enqueue(packet, network);
        if let Some(copy) = copy {
            self.counters.duplicated += 1;
            self.enqueue(copy, network);
        }
        self.peak_queue_bytes = self.peak_queue_bytes.max(self.data.bytes);
        started
    }

    /// If the link is idle, starts the next packet and returns its serialisation time.
    pub fn start(&mut self) -> Option<Duration> {
        if self.sending.is_some() {
            return None;
        }
        let packet = self.control.pop().or_else(|| self.next_data())?;
        Some(self.send(packet))
    }

    fn send(&mut self, packet: Box<Packet>) -> Duration {
        let time = self.settings.rate.time_for(wire_bytes(packet.bytes.len()));
        self.sending = Some(packet);
        time
    }

    /// Ends the sending of a packet, and returns it unless the link has failed meanwhile.
    pub fn finish(&mut self) -> Option<Box<Packet>> {
        let mut packet = self.sending.take()?;
        self.sent += wire_bytes(packet.bytes.len());
        if self.settings.failed {
            self.counters.lost_to_failure += 1;
            return None;
        }
        if self.happens(self.settings.corrupt) {
            self.counters.corrupted += 1;
            packet.corruption = Corruption::BadFcs;
        } else if !packet.is_trimmed && self.happens(self.settings.corrupt_silently) {
            self.counters.corrupted_silently += 1;
            packet.corruption = packet.corruption.max(Corruption::Silent);
        }
        Some(packet)
    }

    /// How long the packet just sent takes to reach the far end.
    pub fn flight_time(&mut self) -> Duration {
        let jitter = match self.settings.jitter.ps() {
            0 => 0,
            max => self.rng.u64(..=max),
        };
        Duration(self.settings.delay.ps() + jitter)
    }

    fn happens(&mut self, chance: Probability) -> bool {
        chance != Probability::NEVER && self.rng.f64() < chance.fraction()
    }

    fn loses(&mut self, packet: &Packet) -> bool {
        let counter = if self.settings.failed {
            &mut self.counters.lost_to_failure
        } else if packet.envelope.is_feedback && self.happens(self.settings.feedback_loss) {
            &mut self.counters.lost_feedback
        } else if !packet.envelope.is_feedback && self.happens(self.settings.data_loss) {
            &mut self.counters.lost_data
        } else {
            return false;
        };
        *counter += 1;
        true
    }

    /// Queues a packet, or sends it at once if the link is idle.
    fn enqueue(&mut self, mut packet: Box<Packet>, network: &Network) -> Option<Duration> {
        if network.dscp.is_trimmable(packet.dscp()) {
            let is_full = self.settings.trimming && !self.has_room(&packet, false);
            if is_full || self.happens(self.settings.trim) {
                self.trim(&mut packet, network);
            }
        }
        if self.sending.is_none() {
            return Some(self.send(packet));
        }
        let is_control = network.dscp.is_high_priority(packet.dscp());
        if !self.has_room(&packet, is_control) {
            self.counters.queue_overflow += 1;
        } else if is_control {
            self.control.push(packet);
        } else {
            self.data.push(packet);
        }
        None
    }

    /// A packet that finds the link idle does not wait, and so needs no room.
    fn has_room(&self, packet: &Packet, is_control: bool) -> bool {
        let (queue, limit) = if is_control {
            (&self.control, self.settings.control_queue)
        } else {
            (&self.data, self.settings.queue)
        };
        self.sending.is_none() || queue.bytes + packet.bytes.len() as u64 <= limit.0
    }

    fn trim(&mut self, packet: &mut Packet, network: &Network) {
        let (dscp, counter) = match self.id.is_last_hop() {
            false => (network.dscp.trimmed, &mut self.counters.trimmed),
            true => (
                network.dscp.trimmed_last_hop,
                &mut self.counters.trimmed_last_hop,
            ),
        };
        *counter += 1;
        packet.trim(network.stub.0 as usize, Dscp::new(dscp));
    }

    /// Dequeues data, ECN-marking by the bytes behind it: that is one queueing delay fresher.
    fn next_data(&mut self) -> Option<Box<Packet>> {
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
