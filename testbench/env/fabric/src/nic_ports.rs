//! What a NIC sees of the network: its ports' states, its MACs' credits, and arriving frames.
//!
//! Each frame and credit has a timestamp, so that a NIC can run ahead of the switches.

use std::collections::VecDeque;

use mrc_text::{Duration, Rate};

use crate::envelope::Envelope;
use crate::packet::Packet;
use crate::time_window::{NEVER, TimeWindow, later};
use crate::{Arrival, Network, wire_bytes};

/// A frame's place in a MAC, which [`Fabric::launch`](crate::Fabric::launch) fills.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Reservation {
    pub(crate) plane: usize,
    pub(crate) sent_at: Duration,
    /// When the frame's last byte leaves the MAC; `None` if the MAC is full or does not exist.
    pub(crate) drains_at: Option<Duration>,
    pub(crate) envelope: Option<Envelope>,
}

/// The NIC's side of its ports, which [`Fabric::detach`](crate::Fabric::detach) hands to another
/// thread. Masks have a bit for each plane.
#[derive(Clone, Debug)]
pub struct NicPorts {
    /// Frames for the NIC, each with its arrival time, in order. Some may lie in the future.
    pub(crate) arrivals: VecDeque<(Duration, Packet)>,
    /// When ports are down, each with its plane.
    pub(crate) outages: Vec<(usize, TimeWindow)>,
    /// For each plane that has been used, when each credit that the NIC has not taken falls due.
    credits: Vec<VecDeque<Duration>>,
    next_credit: Duration,
    planes: usize,
    rate: Rate,
    mac_frames: usize,
}

impl NicPorts {
    pub(crate) fn new(network: &Network) -> Self {
        Self {
            arrivals: VecDeque::new(),
            outages: Vec::new(),
            credits: Vec::new(),
            next_credit: NEVER,
            planes: network.planes,
            rate: network.rate,
            mac_frames: network.mac_frames,
        }
    }

    /// A bit for each plane whose port is up.
    #[inline]
    pub fn up(&self, now: Duration) -> u32 {
        let outages = self.outages.iter();
        let active = outages.filter(|(_, window)| window.is_active(now));
        active.fold((1 << self.planes) - 1, |up, (plane, _)| up & !(1 << plane))
    }

    /// Reserves line time for a whole frame, without FCS. It earns one credit, even if it is
    /// dropped, unless the plane does not exist.
    pub fn reserve(&mut self, plane: usize, frame: &[u8], now: Duration) -> Reservation {
        let drains_at = (plane < self.planes).then(|| self.drain_time(plane, frame.len(), now));
        Reservation {
            plane,
            sent_at: now,
            drains_at: drains_at.flatten(),
            envelope: Envelope::read(frame),
        }
    }

    fn drain_time(&mut self, plane: usize, len: usize, now: Duration) -> Option<Duration> {
        if self.credits.len() <= plane {
            self.credits.resize_with(plane + 1, VecDeque::new);
        }
        let credits = &mut self.credits[plane];
        let drained = credits.partition_point(|&due| due <= now);
        if credits.len() - drained == self.mac_frames {
            credits.insert(drained, now);
            self.next_credit = self.next_credit.min(now);
            return None;
        }
        let free_at = credits.back().map_or(now, |&last| last.max(now));
        let drains_at = later(free_at, self.rate.time_for(wire_bytes(len)));
        credits.push_back(drains_at);
        self.next_credit = self.next_credit.min(drains_at);
        Some(drains_at)
    }

    /// Takes the oldest frame that has arrived by `now`, on any plane.
    #[inline]
    pub fn receive(&mut self, now: Duration) -> Option<(Vec<u8>, Arrival)> {
        self.arrivals.front().filter(|(time, _)| *time <= now)?;
        let (time, packet) = self.arrivals.pop_front()?;
        Some(packet.arrive(time))
    }

    /// When the oldest frame that the NIC has not taken arrived, or will.
    pub fn oldest_arrival(&self) -> Option<Duration> {
        self.arrivals.front().map(|&(time, _)| time)
    }

    /// A bit for each plane whose MAC has drained a frame. Further credits wait for later calls.
    #[inline]
    pub fn take_credits(&mut self, now: Duration) -> u32 {
        if now < self.next_credit {
            return 0;
        }
        let mut taken = 0;
        self.next_credit = NEVER;
        for (plane, credits) in self.credits.iter_mut().enumerate() {
            if credits.front().is_some_and(|&due| due <= now) {
                credits.pop_front();
                taken |= 1 << plane;
            }
            self.next_credit = self.next_credit.min(*credits.front().unwrap_or(&NEVER));
        }
        taken
    }

    /// When there is next a frame or a credit to take, which may have passed, or a port goes up or
    /// down after `now`.
    #[inline]
    pub fn next_news(&self, now: Duration) -> Option<Duration> {
        let credit = Some(self.next_credit).filter(|&due| due != NEVER);
        let arrival = self.oldest_arrival();
        let changes = (self.outages.iter()).filter_map(|(_, window)| window.next_change(now));
        credit.into_iter().chain(arrival).chain(changes).min()
    }

    /// Whether the NIC has taken every frame and credit.
    pub fn is_drained(&self) -> bool {
        self.arrivals.is_empty() && self.next_credit == NEVER
    }
}
