//! A pair of QPs, as the applications at both ends manage it: actions, errors and resets.

use mrc_host::{Host, Qp, QpAttributes};
use mrc_model::Engine;
use mrc_registers::map;

use crate::scenario::actions::{Action, Busy, Deed};
use crate::scenario::roster::{End, Pairing};
use crate::scoreboard::Scoreboard;

/// A new connection starts this far from the last, so that old frames are far outside its window.
/// The directions go opposite ways: one sees them as duplicates, the other as beyond the window.
const PSN_JUMPS: [u32; 2] = [0x3c_0001, 0xc4_0001];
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
    index: usize,
    pairing: Pairing,
    reconnects: bool,
    qps: [Qp; 2],
    attributes: [QpAttributes; 2],
    phase: Phase,
}

impl Connection {
    /// Queues all that makes the next QP of each host, and connects the two.
    pub fn open<E: Engine>(
        index: usize,
        pairing: Pairing,
        reconnects: bool,
        attributes: [QpAttributes; 2],
        hosts: &mut [Host<E>],
    ) -> Self {
        let connection = Self {
            index,
            pairing,
            reconnects,
            qps: pairing.ends.map(|end| hosts[end.seat].create_qp()),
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
        hosts: &mut [Host<E>],
        scoreboard: &mut Scoreboard,
    ) {
        let is_meant = |end: &End| action.nic.is_none_or(|only| only == end.nic);
        if action.flow.is_some_and(|flow| flow != self.pairing.flow)
            || !self.pairing.ends.iter().any(is_meant)
        {
            return;
        }
        let is_running = self.is_running();
        for (side, end) in self
            .pairing
            .ends
            .into_iter()
            .enumerate()
            .filter(|(_, end)| is_meant(end))
        {
            let (host, qp) = (&mut hosts[end.seat], self.qps[side]);
            let QpAttributes { init, rtr, .. } = &mut self.attributes[side];
            let before = *rtr;
            match &action.deed {
                Deed::DenyEvs(evs) => evs.iter().for_each(|&ev| host.deny_ev(init.profile, ev)),
                Deed::AllowEvs(evs) => evs.iter().for_each(|&ev| host.allow_ev(init.profile, ev)),
                Deed::ProbeEvs(evs) if is_running => {
                    evs.iter()
                        .for_each(|&ev| host.probe_ev(qp, ev, scoreboard.probe_id(end.seat)));
                }
                Deed::Window(window) => rtr.mpr_dest = (window / 128) as u8,
                Deed::Penalty(penalty) => rtr.penalty = *penalty,
                Deed::Busy(Busy::No) => rtr.busy = mrc_registers::Busy::No,
                Deed::Busy(Busy::NoBitmap) => rtr.busy = mrc_registers::Busy::NoBitmap,
                Deed::Busy(Busy::NoResource) => rtr.busy = mrc_registers::Busy::NoResource,
                Deed::Error if is_running => {
                    host.fail_qp(qp);
                    scoreboard.allow_failure(self.index);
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
        hosts: &mut [Host<E>],
        scoreboard: &mut Scoreboard,
    ) -> Option<Order> {
        let index = self.index;
        let is_settled = self.ends().all(|(seat, _)| hosts[seat].is_settled());
        let (phase, order) = match self.phase {
            Phase::Broken { told_at } if now >= told_at => {
                self.ends().for_each(|(seat, qp)| hosts[seat].fail_qp(qp));
                scoreboard.expect_flush(index);
                (Phase::Failing, None)
            }
            Phase::Failing if is_settled && scoreboard.has_room(index) => {
                (Phase::Flushing, Some(Order::Drain))
            }
            Phase::Flushing if scoreboard.is_drained(index) => match self.reconnects {
                true => (Phase::Stopping, None),
                false => (Phase::Closed, Some(Order::Close)),
            },
            Phase::Stopping if scoreboard.is_answered(index) => {
                self.ends().for_each(|(seat, qp)| hosts[seat].reset_qp(qp));
                scoreboard.start_afresh(index);
                (Phase::Resetting, None)
            }
            Phase::Resetting if is_settled => {
                for (side, jump) in PSN_JUMPS.into_iter().enumerate() {
                    let psn = (self.attributes[side].rts.sq_psn + jump) & PSN_MASK;
                    self.attributes[side].rts.sq_psn = psn;
                    self.attributes[1 - side].rtr.rq_psn = psn;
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

    /// The seat and the QP of each side.
    fn ends(&self) -> impl Iterator<Item = (usize, Qp)> + use<> {
        self.pairing
            .ends
            .map(|end| end.seat)
            .into_iter()
            .zip(self.qps)
    }

    fn connect<E: Engine>(&self, hosts: &mut [Host<E>]) {
        for ((seat, qp), attributes) in self.ends().zip(&self.attributes) {
            let host = &mut hosts[seat];
            // The attributes leave this operand out, and a stray write may have changed it.
            host.set(map::QP_PEER_SERVICE_TIME, 0);
            host.connect(qp, attributes);
        }
    }
}
