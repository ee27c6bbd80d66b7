//! A pair of QPs, as the applications at both ends manage it: actions, errors and resets.

use mrc_fabric::NICS;
use mrc_host::{Host, Qp, QpAttributes};
use mrc_model::Engine;
use mrc_registers::map;

use crate::scenario::actions::{Action, Busy, Deed};
use crate::scoreboard::Scoreboard;
use crate::setup::peer;

/// A new connection starts this far from the last, so that old frames are far outside its window.
/// The directions go opposite ways: one sees them as duplicates, the other as beyond the window.
const PSN_JUMPS: [u32; NICS] = [0x3c_0001, 0xc4_0001];
const PSN_MASK: u32 = 0xff_ffff;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Running,
    /// One end has failed. The other is told at this cycle, if no NAK has done so.
    Broken {
        told_at: u64,
    },
    /// Both ends are on their way to ERROR.
    Failing,
    /// All posted work is being flushed.
    Flushing,
    /// Work requests that are on their way to the NICs must get there before the reset.
    Stopping,
    Resetting,
    Connecting,
    Closed,
}

/// What a connection's senders are to do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    /// Post a last request, whose flush shows that all before it are done with.
    Drain,
    Resume,
    Close,
}

pub(crate) struct Connection {
    flow: usize,
    reconnects: bool,
    qps: [Qp; NICS],
    attributes: [QpAttributes; NICS],
    phase: Phase,
}

impl Connection {
    /// Queues all that makes the next QP of each host, and connects the two.
    pub fn open<E: Engine>(
        flow: usize,
        reconnects: bool,
        attributes: [QpAttributes; NICS],
        hosts: &mut [Host<E>; NICS],
    ) -> Self {
        let connection = Self {
            flow,
            reconnects,
            qps: hosts.each_mut().map(Host::create_qp),
            attributes,
            phase: Phase::Running,
        };
        connection.connect(hosts);
        connection
    }

    pub fn is_running(&self) -> bool {
        self.phase == Phase::Running
    }

    /// Whether it is between two states in which it could stay for ever.
    pub fn is_in_transit(&self) -> bool {
        !matches!(self.phase, Phase::Running | Phase::Closed)
    }

    /// An end has failed.
    pub fn break_down(&mut self, told_at: u64) {
        if self.is_running() {
            self.phase = Phase::Broken { told_at };
        }
    }

    /// Carries out its part of an action. `told_at` is as for [`Self::break_down`].
    pub fn act<E: Engine>(
        &mut self,
        action: &Action,
        told_at: u64,
        hosts: &mut [Host<E>; NICS],
        scoreboard: &mut Scoreboard,
    ) {
        if action.flow.is_some_and(|flow| flow != self.flow) {
            return;
        }
        let is_running = self.is_running();
        for nic in (0..NICS).filter(|&nic| action.nic.is_none_or(|only| only == nic)) {
            let (host, qp) = (&mut hosts[nic], self.qps[nic]);
            let QpAttributes { init, rtr, .. } = &mut self.attributes[nic];
            let before = *rtr;
            match &action.deed {
                Deed::DenyEvs(evs) => evs.iter().for_each(|&ev| host.deny_ev(init.profile, ev)),
                Deed::AllowEvs(evs) => evs.iter().for_each(|&ev| host.allow_ev(init.profile, ev)),
                Deed::ProbeEvs(evs) if is_running => {
                    evs.iter()
                        .for_each(|&ev| host.probe_ev(qp, ev, scoreboard.probe_id(nic)));
                }
                Deed::Window(window) => rtr.mpr_dest = (window / 128) as u8,
                Deed::Penalty(penalty) => rtr.penalty = *penalty,
                Deed::Busy(Busy::No) => rtr.busy = mrc_registers::Busy::No,
                Deed::Busy(Busy::NoBitmap) => rtr.busy = mrc_registers::Busy::NoBitmap,
                Deed::Busy(Busy::NoResource) => rtr.busy = mrc_registers::Busy::NoResource,
                Deed::Error if is_running => {
                    host.fail_qp(qp);
                    scoreboard.allow_failure(qp.slot.into());
                    self.phase = Phase::Broken { told_at };
                }
                Deed::Reset if !matches!(self.phase, Phase::Resetting | Phase::Connecting) => {
                    self.phase = Phase::Stopping;
                }
                _ => {}
            }
            // At any other time the change waits for the next connection.
            if *rtr != before && matches!(self.phase, Phase::Running | Phase::Connecting) {
                host.update_qp(qp, rtr);
            }
        }
    }

    /// Takes the next step of a teardown or a reset, if it is due.
    pub fn advance<E: Engine>(
        &mut self,
        now: u64,
        hosts: &mut [Host<E>; NICS],
        scoreboard: &mut Scoreboard,
    ) -> Option<Order> {
        let slot = self.qps[0].slot.into();
        let is_settled = hosts.iter().all(Host::is_settled);
        let (phase, order) = match self.phase {
            Phase::Broken { told_at } if now >= told_at => {
                hosts
                    .iter_mut()
                    .zip(self.qps)
                    .for_each(|(host, qp)| host.fail_qp(qp));
                scoreboard.expect_flush(slot);
                (Phase::Failing, None)
            }
            Phase::Failing if is_settled && scoreboard.has_room(slot) => {
                (Phase::Flushing, Some(Order::Drain))
            }
            Phase::Flushing if scoreboard.is_drained(slot) => match self.reconnects {
                true => (Phase::Stopping, None),
                false => (Phase::Closed, Some(Order::Close)),
            },
            Phase::Stopping if scoreboard.is_answered(slot) => {
                hosts
                    .iter_mut()
                    .zip(self.qps)
                    .for_each(|(host, qp)| host.reset_qp(qp));
                scoreboard.start_afresh(slot);
                (Phase::Resetting, None)
            }
            Phase::Resetting if is_settled => {
                for (nic, jump) in PSN_JUMPS.into_iter().enumerate() {
                    let psn = (self.attributes[nic].rts.sq_psn + jump) & PSN_MASK;
                    self.attributes[nic].rts.sq_psn = psn;
                    self.attributes[peer(nic)].rtr.rq_psn = psn;
                }
                self.connect(hosts);
                (Phase::Connecting, None)
            }
            Phase::Connecting if is_settled => (Phase::Running, Some(Order::Resume)),
            phase => (phase, None),
        };
        self.phase = phase;
        order
    }

    fn connect<E: Engine>(&self, hosts: &mut [Host<E>; NICS]) {
        for (nic, host) in hosts.iter_mut().enumerate() {
            // The attributes leave this operand out, and a stray write may have changed it.
            host.set(map::QP_PEER_SERVICE_TIME, 0);
            host.connect(self.qps[nic], &self.attributes[nic]);
        }
    }
}
