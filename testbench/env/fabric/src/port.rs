//! A NIC's side of the network: a MAC for each plane, and the frames that have arrived.
//!
//! Each frame and credit has a timestamp, so that a NIC can run ahead of the switches.

use std::collections::VecDeque;

use mrc_text::Duration;

use crate::time_window::{NEVER, TimeWindow, later};
use crate::{Counters, Network};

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
    /// The NIC that sent the frame.
    pub from: usize,
    /// The plane, and so the port.
    pub plane: usize,
    /// An id of the path taken. For a path over one spine, it is that spine's number.
    pub path: usize,
    /// How many switches the frame crossed.
    pub switches: usize,
    /// Whether the MAC found the frame damaged.
    pub bad_fcs: bool,
    /// Whether the frame was neither trimmed nor corrupted.
    pub is_intact: bool,
    /// When the sender gave the frame to its MAC.
    pub sent_at: Duration,
    /// When the frame's last byte arrived.
    pub time: Duration,
}

/// A frame between a NIC and its leaf.
#[derive(Debug)]
pub(crate) struct Departure {
    pub bytes: Vec<u8>,
    pub sent_at: Duration,
    /// When the frame's last byte leaves the MAC.
    pub drains_at: Duration,
}

/// The transmit side of one port, and its counters.
#[derive(Debug, Default)]
pub(crate) struct Mac {
    pub departures: VecDeque<Departure>,
    pub counters: Counters,
    /// When each credit that the NIC has not taken falls due, in order.
    credits: VecDeque<Duration>,
}

/// All the ports of one NIC. Masks have a bit for each plane.
#[derive(Debug)]
pub(crate) struct Ports {
    /// The NIC's time, if it is ahead of the network's.
    pub clock: Duration,
    /// Frames for the NIC, in order of arrival time. Some may lie in the future.
    pub arrivals: VecDeque<(Vec<u8>, Arrival)>,
    /// When ports are down, each with its plane.
    pub outages: Vec<(usize, TimeWindow)>,
    /// The MAC of each plane, created on first use.
    macs: Vec<Mac>,
    next_credit: Duration,
}

impl Ports {
    pub fn new() -> Self {
        Self {
            clock: Duration(0),
            arrivals: VecDeque::new(),
            outages: Vec::new(),
            macs: Vec::new(),
            next_credit: NEVER,
        }
    }

    pub fn mac(&mut self, plane: usize) -> &mut Mac {
        if self.macs.len() <= plane {
            self.macs.resize_with(plane + 1, Mac::default);
        }
        &mut self.macs[plane]
    }

    /// The counters of each MAC, up to the last that has been used.
    pub fn counters(&self) -> impl Iterator<Item = Counters> {
        self.macs.iter().map(|mac| mac.counters)
    }

    #[inline]
    pub fn down(&self, now: Duration) -> u32 {
        let active = self
            .outages
            .iter()
            .filter(|(_, window)| window.is_active(now));
        active.fold(0, |mask, (plane, _)| mask | (1 << plane))
    }

    pub fn is_up(&self, plane: usize, now: Duration) -> bool {
        (self.down(now) >> plane) & 1 == 0
    }

    /// Reserves line time and a credit for `len` bytes. Returns when the frame has left the MAC, or
    /// `None` if the MAC is full.
    pub fn reserve(
        &mut self,
        plane: usize,
        len: usize,
        now: Duration,
        network: &Network,
    ) -> Option<Duration> {
        let mac = self.mac(plane);
        mac.counters.sent += 1;
        let drained = mac.credits.partition_point(|&due| due <= now);
        if mac.credits.len() - drained == network.mac_frames {
            mac.counters.mac_overflow += 1;
            mac.credits.insert(drained, now);
            self.next_credit = self.next_credit.min(now);
            return None;
        }
        let free_at = mac.credits.back().map_or(now, |&last| last.max(now));
        let drains_at = later(free_at, network.rate.time_for(wire_bytes(len)));
        mac.credits.push_back(drains_at);
        self.next_credit = self.next_credit.min(drains_at);
        Some(drains_at)
    }

    #[inline]
    pub fn take_credits(&mut self, now: Duration) -> u32 {
        if now < self.next_credit {
            return 0;
        }
        let mut taken = 0;
        self.next_credit = NEVER;
        for (plane, mac) in self.macs.iter_mut().enumerate() {
            if mac.credits.front().is_some_and(|&due| due <= now) {
                mac.credits.pop_front();
                taken |= 1 << plane;
            }
            self.next_credit = (self.next_credit).min(*mac.credits.front().unwrap_or(&NEVER));
        }
        taken
    }

    /// The times of the next credit, the next arrival and each port's next change after `now`. The
    /// first two may have passed.
    #[inline]
    pub fn next_times(&self, now: Duration) -> impl Iterator<Item = Duration> {
        let credit = Some(self.next_credit).filter(|&due| due != NEVER);
        let arrival = self.arrivals.front().map(|(_, arrival)| arrival.time);
        let changes = (self.outages.iter()).filter_map(move |(_, window)| window.next_change(now));
        credit.into_iter().chain(arrival).chain(changes)
    }

    /// Whether the NIC has taken every frame and credit.
    pub fn is_drained(&self) -> bool {
        self.arrivals.is_empty() && self.next_credit == NEVER
    }
}
