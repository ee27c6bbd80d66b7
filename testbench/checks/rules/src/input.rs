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
    /// Where the frames were captured.
    pub vantage: Vantage,
    /// The trace holds each frame that passed there, once and in order, from each connection's
    /// start.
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
        /// The device is this project's NIC, so breaking a check of level `Ours` is a violation.
        ours: bool,
    },
}

/// Which way a frame passed a NIC's port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// The NIC received the frame.
    In,
    /// The NIC sent the frame.
    Out,
}

/// The number by which findings refer to a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct FrameId {
    /// The frame's number in its file, from 1.
    pub frame: u64,
    /// The frame's file, from 1, where there are several.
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

/// A frame, with what the capture says about it.
#[derive(Clone, Copy, Debug)]
pub struct CapturedFrame<'a> {
    /// The number by which findings refer to the frame.
    pub id: FrameId,
    /// When the frame was seen, from any fixed origin.
    pub time: Duration,
    /// Which way the frame went, if that is known.
    pub direction: Option<Direction>,
    /// The Ethernet frame, with no VLAN tag and no FCS.
    pub bytes: &'a [u8],
    /// The number of bytes at the frame's end that the capture left out.
    pub uncaptured: usize,
    /// The FCS was wrong, so a link damaged the frame.
    pub bad_fcs: bool,
}

impl<'a> CapturedFrame<'a> {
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
    /// The QP's number.
    pub qpn: Qpn,
    /// The peer's QP number.
    pub peer_qpn: Qpn,
    /// The first PSN that the QP sends.
    pub sq_psn: Psn,
    /// The first PSN that the QP expects.
    pub rq_psn: Psn,
    /// The settings for the writes that the QP sends.
    pub sending: QpSettings,
    /// The settings for the writes that the QP receives.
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

/// The most connections in one trace, each direction counting as one.
pub const MAX_CONNECTIONS: usize = 16_384;

/// The trace has more than [`MAX_CONNECTIONS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there are more than {MAX_CONNECTIONS} connections")]
pub struct TooManyConnections;
