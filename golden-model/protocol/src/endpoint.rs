//! EV probes and port status updates, which belong to a node and not to a QP (MRC 7.3, EP-1).

use crate::packet::Timestamp;
use crate::{Plane, Set, Ticks, Time};

/// An endpoint frame to be sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Message {
    /// An EV probe, which asks the peer only for a response.
    EvProbe {
        /// The request's id, which the response returns.
        id: u16,
    },
    /// A port status update, which says which of the sender's ports can be reached.
    PortStatus {
        /// The request's id, which the response returns.
        id: u16,
        /// A bit for each reachable port.
        mask: u32,
    },
    /// The response to an EV probe or a port status update.
    Response {
        /// The request's id.
        id: u16,
        /// The request's operation.
        op: u8,
        /// The request's timestamp.
        timestamp: Timestamp,
    },
}

/// Where planes sit in a port mask, which the specification leaves open (MRC table 7-21, A-20).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PortNumbering {
    /// Plane 0 is bit 0.
    FromZero = 0,
    /// Plane 0 is bit 1.
    FromOne = 1,
}

impl PortNumbering {
    /// The mask that calls `planes` reachable.
    pub fn mask(self, planes: Set) -> u32 {
        planes.0 << self as u32
    }

    /// The planes that `mask` calls reachable.
    pub fn planes(self, mask: u32) -> Set {
        Set(mask >> self as u32)
    }
}

/// Decides when a node sends port status updates (MRC 7.4.8, EP-6): at each change of
/// its ports, and periodically while one is down, as an update may be lost.
#[derive(Clone, Debug)]
pub struct Announcer {
    all: Set,
    announced: Set,
    due: Time,
    next_id: u16,
}

impl Announcer {
    /// A node with `planes` ports, which its peers at first take to be reachable.
    pub fn new(planes: u8) -> Self {
        let all = Set::below(planes.into());
        Self {
            all,
            announced: all,
            due: Time(0),
            next_id: 0,
        }
    }

    /// Whether an update is due, now that the ports in `up` work. A `period` of 0 sends none.
    pub fn poll(&mut self, up: Set, period: Ticks, now: Time) -> bool {
        let is_repeat = self.next_repeat().is_some_and(|due| now.is_after(due));
        let is_wanted = period > Ticks(0) && (up != self.announced || is_repeat);
        if is_wanted {
            (self.announced, self.due) = (up, now + period);
        }
        is_wanted
    }

    /// The ports that the last update called reachable.
    pub fn announced(&self) -> Set {
        self.announced
    }

    /// The time after which the last update is repeated; `None` if it called no port down.
    pub fn next_repeat(&self) -> Option<Time> {
        (self.announced != self.all).then_some(self.due)
    }

    /// The id and mask of the next update. Ids from 2^15 up are left to software.
    pub fn next_update(&mut self, numbering: PortNumbering) -> (u16, u32) {
        let id = self.next_id;
        self.next_id = (id + 1) % (1 << 15);
        (id, numbering.mask(self.announced))
    }
}

/// The planes that a QP's peer has reported as down. The report may be out of date, as updates are
/// neither reliable nor ordered (MRC 7.3).
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PeerPorts {
    down: Set,
    until: Time,
}

impl PeerPorts {
    /// The periods for which an update holds, in case its next repeats are lost.
    const VALID_PERIODS: u32 = 4;

    /// Takes an update about `all` our planes, from a peer that is assumed to repeat it each
    /// `period`.
    pub fn update(&mut self, reachable: Set, all: Set, period: Ticks, now: Time) {
        // The update came by some port, so a mask that names none of ours says nothing about them.
        let down = Some(all - reachable).filter(|&down| down != all);
        self.down = down.unwrap_or_default();
        self.until = now + Ticks(period.0.wrapping_mul(Self::VALID_PERIODS));
    }

    /// The time after which the update is too old, if it calls any plane down.
    pub fn expiry(self) -> Option<Time> {
        (!self.down.is_empty()).then_some(self.until)
    }

    /// Clears the report on `plane`, which has carried a probe to the peer.
    pub fn reached(&mut self, plane: Plane) {
        self.down.set(plane.0, false);
    }

    pub fn down(self) -> Set {
        self.down
    }
}
