//! The network's side of a NIC's ports: a MAC for each plane.

use std::collections::VecDeque;

use mrc_text::Duration;

use crate::packet::Packet;
use crate::{Counters, Network, NicPorts};

/// A frame between a NIC and its leaf.
#[derive(Clone, Debug)]
pub(crate) struct Departure {
    /// `None` if no switch could route the frame.
    pub packet: Option<Packet>,
    /// When the frame's last byte leaves the MAC.
    pub drains_at: Duration,
}

/// The transmit side of one port, and its counters.
#[derive(Clone, Debug, Default)]
#[repr(C, align(64))] // The queue shares a cache line with the first counters.
pub(crate) struct Mac {
    pub departures: VecDeque<Departure>,
    pub counters: Counters,
}

/// All the ports of one NIC.
#[derive(Clone, Debug)]
pub(crate) struct Ports {
    /// The NIC's time, if it is ahead of the network's.
    pub clock: Duration,
    /// The NIC's side. Once that is detached, this holds the arrivals that are not yet collected.
    pub nic: NicPorts,
    /// The MAC of each plane, created on first use.
    macs: Vec<Mac>,
}

impl Ports {
    pub fn new(network: &Network) -> Self {
        Self {
            clock: Duration(0),
            nic: NicPorts::new(network),
            macs: Vec::new(),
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

    pub fn is_up(&self, plane: usize, now: Duration) -> bool {
        (self.nic.up(now) >> plane) & 1 == 1
    }
}
