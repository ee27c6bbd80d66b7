//! What a checker is told: how the trace was taken, its frames, and the host's events.

use std::fmt;
use std::net::IpAddr;
use std::time::Duration;

use mrc_verbs::{Completion, Work};
use mrc_wire::{Psn, Qpn};
use serde::Serialize;

use crate::QpSettings;

/// How a trace was taken.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    /// Where.
    pub vantage: Vantage,
    /// It holds each frame that passed there, once and in order, from each connection's start.
    pub complete: bool,
    /// Only frames for these destination QPs, and the replies to them, are judged. Empty is all.
    pub qps: Vec<Qpn>,
}

/// Where frames were seen. Only at its sender is a frame known to be as it was sent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Vantage {
    /// At a NIC for a frame that has a [`Direction`], and anywhere for one that has none.
    #[default]
    ByDirection,
    /// At the NIC that has these addresses.
    Nic(Vec<IpAddr>),
    /// Somewhere between the NICs.
    Network,
    /// At the ports of one device, whose QPs are declared with [`Checker::connect`]. Only what it
    /// sends is judged, since a bench may feed it anything.
    ///
    /// [`Checker::connect`]: crate::Checker::connect
    Device {
        /// It is this project's NIC, which this project's readings bind.
        ours: bool,
    },
}

/// Which way a frame passed a NIC's port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// The NIC received it.
    In,
    /// The NIC sent it.
    Out,
}

/// What findings call a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct FrameId {
    /// Its number in its file, from 1.
    pub frame: u64,
    /// Its file, from 1, where there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<u16>,
}

impl fmt::Display for FrameId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.file {
            Some(file) => write!(f, "{} of file {file}", self.frame),
            None => self.frame.fmt(f),
        }
    }
}

/// One frame, as it was seen.
#[derive(Clone, Copy, Debug)]
pub struct Sighting<'a> {
    /// What to call it.
    pub id: FrameId,
    /// When, from any fixed origin.
    pub time: Duration,
    /// Which way it went, if that is known.
    pub direction: Option<Direction>,
    /// The Ethernet frame, with no VLAN tag and no FCS.
    pub bytes: &'a [u8],
    /// Bytes at its end that the capture left out.
    pub uncaptured: usize,
    /// A link damaged it.
    pub bad_fcs: bool,
}

impl<'a> Sighting<'a> {
    /// A whole frame of which only the number is known.
    pub fn new(frame: u64, bytes: &'a [u8]) -> Self {
        Self {
            id: FrameId { frame, file: None },
            time: Duration::ZERO,
            direction: None,
            bytes,
            uncaptured: 0,
            bad_fcs: false,
        }
    }
}

/// A QP of the device at [`Vantage::Device`].
#[derive(Clone, Copy, Debug)]
pub struct Qp {
    /// Its number.
    pub qpn: Qpn,
    /// Its peer's number.
    pub peer_qpn: Qpn,
    /// The first PSN that it sends.
    pub sq_psn: Psn,
    /// The first PSN that it expects.
    pub rq_psn: Psn,
    /// What holds for the writes that it sends.
    pub sending: QpSettings,
    /// What holds for the writes that it receives.
    pub receiving: QpSettings,
}

/// Something that passed between a declared QP and its host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostEvent {
    /// The device accepted a work request.
    Posted(Work),
    /// The device completed a work request.
    Completed(Completion),
}
