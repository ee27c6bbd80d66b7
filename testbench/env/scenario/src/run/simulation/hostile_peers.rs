//! Joins the hostile peers to their NICs' ports, in front of the network.
//!
//! Only a pair has hostile peers, and there a host's index is its NIC's number.

use mrc_capture::Direction;
use mrc_host::Activity;
use mrc_model::Engine;

use super::Simulation;
use crate::counters::HostileCounts;
use crate::run::abort::{Abort, Check};
use crate::run::monitor::NicEvent;

impl<E: Engine> Simulation<'_, E> {
    /// Lets the hostile peers act, once the network has had the first use of each RX port.
    pub(super) fn step_hostile_peers(&mut self) -> Result<(), Abort> {
        for hostile in &mut self.hostiles {
            let (nic, host) = (hostile.nic, &mut self.hosts[hostile.nic]);
            let (cycle, frame) = (host.cycle(), hostile.step(self.now, host));
            if let Some(trace) = &host.engine().outputs().trace.rx_parser {
                let judged = hostile.forger.judge(trace);
                judged.map_err(|cause| abort(Check::Scoreboard, nic, cycle, cause))?;
            }
            if let Some(frame) = frame.map_err(|cause| abort(Check::Watchdog, nic, cycle, cause))? {
                self.recorders[nic].record(cycle, Direction::In, &frame);
                if let Some(monitor) = &mut self.monitor {
                    monitor.nic_event(nic, cycle, NicEvent::Arrival(&frame));
                }
                host.deliver(frame);
            }
            host.set_ports_up(self.fabric.ports_up(nic) as u8 & hostile.ports_up);
        }
        Ok(())
    }

    /// Returns whether a hostile peer took `activity`, which the network and the scoreboard then
    /// skip.
    pub(super) fn offer_to_hostile_peer(
        &mut self,
        nic: usize,
        cycle: u64,
        activity: &Activity,
    ) -> Result<bool, Abort> {
        let Some(hostile) = self.hostiles.iter_mut().find(|it| it.nic == nic) else {
            return Ok(false);
        };
        let is_claimed = hostile.claim(self.now, activity);
        if let Activity::Sent(frame) = activity
            && is_claimed != Ok(false)
        {
            self.recorders[nic].record(cycle, Direction::Out, frame);
        }
        is_claimed.map_err(|cause| abort(Check::Scoreboard, nic, cycle, cause))
    }

    pub(super) fn are_hostile_peers_done(&self) -> bool {
        self.hostiles.iter().all(|hostile| hostile.is_over())
    }

    pub(super) fn hostile_counts(&self) -> HostileCounts {
        let mut counts = HostileCounts::default();
        (self.hostiles.iter()).for_each(|hostile| hostile.add_counts(&mut counts));
        counts
    }
}

fn abort(check: Check, nic: usize, cycle: u64, cause: String) -> Abort {
    Abort {
        check,
        nic: Some(nic),
        cycle,
        cause,
    }
}
