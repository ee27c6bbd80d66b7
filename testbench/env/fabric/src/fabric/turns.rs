//! Lets NICs run at once, each on a thread of its own, for as long as none could reach another.

use mrc_text::Duration;

use super::Fabric;
use crate::NicPorts;
use crate::time_window::later;

impl Fabric {
    /// Gives a NIC its own side of its ports, before it sends anything. For each turn, which is no
    /// longer than [`max_turn`](Self::max_turn):
    ///
    /// 1. [`advance`](Self::advance) to its start, call [`begin_turn`](Self::begin_turn), and
    ///    [`collect`](Self::collect) each NIC's frames.
    /// 2. Run each NIC on its ports. [`run_ahead`](Self::run_ahead) may run beside them.
    /// 3. [`launch`](Self::launch) what they have sent.
    pub fn detach(&self, nic: usize) -> NicPorts {
        self.nics[nic].nic.clone()
    }

    /// The longest turn: no frame that is sent in it, or has yet to leave a queue, ends it at a NIC.
    pub fn max_turn(&self) -> Duration {
        if self.far_events.is_none() {
            return self.edge_delay;
        }
        let network = &self.plan.network;
        let delays = network.path.iter().filter_map(|rule| rule.delay);
        delays.fold(Duration(network.base_rtt.ps() / 2), Duration::min)
    }

    /// Works out which frames arrive in the turn whose last cycle begins at `last`.
    #[inline]
    pub fn begin_turn(&mut self, last: Duration) {
        self.advance_far_ends(last);
    }

    /// Moves the frames that are bound for a NIC to its detached ports.
    #[inline]
    pub fn collect(&mut self, nic: usize, ports: &mut NicPorts) {
        if !self.nics[nic].nic.arrivals.is_empty() {
            ports.arrivals.append(&mut self.nics[nic].nic.arrivals);
        }
    }

    /// Advances towards `end`, as far as no frame sent from `start` on could reach a switch.
    pub fn run_ahead(&mut self, start: Duration, end: Duration) {
        self.advance(end.min(later(start, self.edge_delay)));
    }
}
