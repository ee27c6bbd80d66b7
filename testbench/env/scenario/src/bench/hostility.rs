//! Where the hostile peers meet the bench: at their NICs' ports, in front of the network.
//!
//! Only a pair has them, and there a NIC's seat is its number.

use mrc_capture::Direction;
use mrc_host::Activity;
use mrc_model::Engine;

use super::{Bench, Fault};
use crate::counters::HostileCounts;
use crate::{Check, Sight};

impl<E: Engine> Bench<'_, E> {
    /// Lets the hostile peers act, once the network has had the first use of each RX port.
    pub(super) fn torment(&mut self) -> Result<(), Fault> {
        for hostile in &mut self.hostiles {
            let (nic, host) = (hostile.nic, &mut self.hosts[hostile.nic]);
            let (cycle, frame) = (host.cycle(), hostile.step(self.now, host));
            if let Some(trace) = &host.engine().outputs().trace.rx_parser {
                let judged = hostile.forger.judge(trace);
                judged.map_err(|cause| fault(Check::Scoreboard, nic, cycle, cause))?;
            }
            if let Some(frame) = frame.map_err(|cause| fault(Check::Watchdog, nic, cycle, cause))? {
                self.taps[nic].record(cycle, Direction::In, &frame);
                if let Some(observer) = &mut self.observer {
                    observer.see(nic, cycle, Sight::Arrival(&frame));
                }
                host.deliver(frame);
            }
            host.set_ports_up(self.fabric.ports_up(nic) as u8 & hostile.ports_up);
        }
        Ok(())
    }

    /// Whether this is a hostile peer's business, and so neither the network's nor the scoreboard's.
    pub(super) fn divert(
        &mut self,
        nic: usize,
        cycle: u64,
        activity: &Activity,
    ) -> Result<bool, Fault> {
        let Some(hostile) = self.hostiles.iter_mut().find(|it| it.nic == nic) else {
            return Ok(false);
        };
        let is_claimed = hostile.claim(self.now, activity);
        if let Activity::Sent(frame) = activity
            && is_claimed != Ok(false)
        {
            self.taps[nic].record(cycle, Direction::Out, frame);
        }
        is_claimed.map_err(|cause| fault(Check::Scoreboard, nic, cycle, cause))
    }

    pub(super) fn is_at_peace(&self) -> bool {
        self.hostiles.iter().all(|hostile| hostile.is_over())
    }

    pub(super) fn hostile_counts(&self) -> HostileCounts {
        let mut counts = HostileCounts::default();
        (self.hostiles.iter()).for_each(|hostile| hostile.add_counts(&mut counts));
        counts
    }
}

fn fault(check: Check, nic: usize, cycle: u64, cause: String) -> Fault {
    Fault {
        check,
        nic: Some(nic),
        cycle,
        cause,
    }
}
