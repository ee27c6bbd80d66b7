//! One direction of a connection, across the resets of its QPs. Each reset starts a generation.

use super::message::Message;
use super::qp::QpScoreboard;

/// The channels by which a NIC reaches its host. Each keeps its order, whatever the others do.
#[derive(Clone, Copy)]
pub(super) enum HostChannel {
    Sends,
    Receives,
    Writes,
}

/// A scoreboard for each generation.
///
/// What a NIC had finished before a reset may reach the host after it. But it comes before anything
/// newer on its channel, so an old frame that a new QP takes in is still caught.
#[derive(Default)]
pub(super) struct Generations {
    earlier: Vec<QpScoreboard>,
    pub current: QpScoreboard,
    /// For each channel, the oldest generation that its next event may belong to.
    oldest: [usize; 3],
}

impl Generations {
    pub fn reset(&mut self) {
        self.earlier.push(std::mem::take(&mut self.current));
    }

    /// The message that a write at `address` is for.
    pub fn message_at(&mut self, address: u64) -> Option<&mut Message> {
        let (qp, _) = self.find(HostChannel::Writes, |qp| qp.message_at(address).is_some());
        qp.message_at_mut(address)
    }

    /// The generation of an event on `channel`: the oldest possible one that `owns` accepts, or
    /// else the current one. The flag is true for the current one.
    pub fn find(
        &mut self,
        channel: HostChannel,
        owns: impl Fn(&QpScoreboard) -> bool,
    ) -> (&mut QpScoreboard, bool) {
        let (oldest, generations) = (&mut self.oldest[channel as usize], self.earlier.len());
        *oldest = (*oldest..generations)
            .find(|&generation| owns(&self.earlier[generation]))
            .unwrap_or(generations);
        match self.earlier.get_mut(*oldest) {
            Some(qp) => (qp, false),
            None => (&mut self.current, true),
        }
    }
}
