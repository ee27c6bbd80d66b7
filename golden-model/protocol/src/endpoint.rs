//! EV probes and port status updates, which belong to a node and not to a QP (EP-1).

use crate::packet::Timestamp;
use crate::{Plane, Set, Ticks, Time};

/// An endpoint frame to be sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Message {
    /// Asks for an answer, and nothing else.
    EvProbe {
        /// Comes back in the response.
        id: u16,
    },
    /// Says which of the sender's ports can be reached.
    PortStatus {
        /// Comes back in the response.
        id: u16,
        /// The ports.
        mask: u32,
    },
    /// Answers either.
    Response {
        /// The request's id.
        id: u16,
        /// Its operation.
        op: u8,
        /// Its timestamp.
        timestamp: Timestamp,
    },
}

/// Where planes sit in a port mask, which the specification leaves open.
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

/// Decides when a node tells its peers of its ports: at each change, and again and again while one
/// is down, as an update may be lost.
#[derive(Clone, Debug)]
pub struct Announcer {
    all: Set,
    announced: Set,
    due: Time,
    next_id: u16,
}

impl Announcer {
    /// Peers begin by taking all `planes` for reachable.
    pub fn new(planes: u8) -> Self {
        let all = Set::below(planes.into());
        Self {
            all,
            announced: all,
            due: Time(0),
            next_id: 0,
        }
    }

    /// Looks at the ports, and says whether an announcement is wanted. A `period` of 0 wants none.
    pub fn watch(&mut self, up: Set, period: Ticks, now: Time) -> bool {
        let is_repeat = up != self.all && now.is_after(self.due);
        let is_wanted = period > Ticks(0) && (up != self.announced || is_repeat);
        if is_wanted {
            (self.announced, self.due) = (up, now + period);
        }
        is_wanted
    }

    /// The time until which [`Announcer::watch`] would want nothing, if that is not for ever.
    pub fn alarm(&self, up: Set, period: Ticks, now: Time) -> Option<Time> {
        if period == Ticks(0) {
            None
        } else if up != self.announced {
            Some(now.previous())
        } else {
            (up != self.all).then_some(self.due)
        }
    }

    /// The id and mask of the next update. Ids from 2^15 up are left to software.
    pub fn next_update(&mut self, numbering: PortNumbering) -> (u16, u32) {
        let id = self.next_id;
        self.next_id = (id + 1) % (1 << 15);
        (id, numbering.mask(self.announced))
    }
}

/// The planes in which a QP's peer cannot be reached, by its own word. That may be out of date, as
/// updates are neither reliable nor ordered (MRC 7.3).
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PeerPorts {
    down: Set,
    until: Time,
}

impl PeerPorts {
    /// An update is believed for so many periods, in case its next repetitions are lost.
    const PERIODS_BELIEVED: u32 = 4;

    /// Takes an update about `all` our planes, from a peer that is taken to repeat it each `period`.
    pub fn update(&mut self, reachable: Set, all: Set, period: Ticks, now: Time) {
        // The update came by some port, so a mask that names none of ours says nothing about them.
        let down = Some(all - reachable).filter(|&down| down != all);
        self.down = down.unwrap_or_default();
        self.until = now + Ticks(period.0.wrapping_mul(Self::PERIODS_BELIEVED));
    }

    /// The time after which the update is too old, if it calls any plane down.
    pub fn expiry(self) -> Option<Time> {
        (!self.down.is_empty()).then_some(self.until)
    }

    /// `plane` has carried a probe to the peer.
    pub fn reached(&mut self, plane: Plane) {
        self.down.set(plane.0, false);
    }

    pub fn down(self) -> Set {
        self.down
    }
}
