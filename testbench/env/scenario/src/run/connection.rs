//! A pair of QPs, as the applications at both ends manage it: actions, errors and resets.

use mrc_host::{Host, Qp, QpAttributes};
use mrc_model::Engine;
use mrc_registers::map;

use super::scoreboard::Scoreboard;
use crate::file::action::{Action, ActionKind, Busy};
use crate::plan::placement::{ConnectionPlan, End};

/// A new connection starts this far from the last, so that old frames are far outside its window.
/// The directions go opposite ways: one sees them as duplicates, the other as beyond the window.
const PSN_JUMPS: [u32; 2] = [0x3c_0001, 0xc4_0001];
const PSN_MASK: u32 = 0xff_ffff;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Running,
    /// One end has failed. The other is told at this cycle, if no NAK has done so.
    Broken {
        notify_at: u64,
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
pub(crate) enum SenderCommand {
    /// Post a last request, whose flush shows that all before it are done with.
    Drain,
    Resume,
    Close,
}

pub(crate) struct Connection {
    index: usize,
    connection_plan: ConnectionPlan,
    reconnects: bool,
    qps: [Qp; 2],
    attributes: [QpAttributes; 2],
    phase: Phase,
}

impl Connection {
    /// Queues all that makes the next QP of each host, and connects the two.
    pub fn open<E: Engine>(
        index: usize,
        connection_plan: ConnectionPlan,
        reconnects: bool,
        attributes: [QpAttributes; 2],
        hosts: &mut [Host<E>],
    ) -> Self {
        let connection = Self {
            index,
            connection_plan,
            reconnects,
            qps: connection_plan
                .ends
                .map(|end| hosts[end.host_index].create_qp()),
            attributes,
            phase: Phase::Running,
        };
        connection.connect(hosts);
        connection
    }

    pub fn is_running(&self) -> bool {
        self.phase == Phase::Running
    }

    pub fn attributes(&self, side: usize) -> QpAttributes {
        self.attributes[side]
    }

    /// Connects one end anew with other attributes, before it has any work.
    pub fn change<E: Engine>(
        &mut self,
        side: usize,
        hosts: &mut [Host<E>],
        change: impl FnOnce(&mut QpAttributes),
    ) {
        change(&mut self.attributes[side]);
        let host = &mut hosts[self.connection_plan.ends[side].host_index];
        host.reset_qp(self.qps[side]);
        host.connect(self.qps[side], &self.attributes[side]);
    }

    /// Leaves the connection out of the run, before it has any work.
    pub fn close(&mut self) {
        self.phase = Phase::Closed;
    }

    /// Whether the connection is part of the way through a teardown or a reset.
    pub fn is_in_transit(&self) -> bool {
        !matches!(self.phase, Phase::Running | Phase::Closed)
    }

    /// Notes that one end has failed. The other end is told in cycle `notify_at`.
    pub fn note_failure(&mut self, notify_at: u64) {
        if self.is_running() {
            self.phase = Phase::Broken { notify_at };
        }
    }

    /// Carries out this connection's part of an action. If that fails one end, the other is told in
    /// cycle `notify_at`.
    pub fn act<E: Engine>(
        &mut self,
        action: &Action,
        notify_at: u64,
        hosts: &mut [Host<E>],
        scoreboard: &mut Scoreboard,
    ) {
        let is_match = |end: &End| action.nic.is_none_or(|only| only == end.nic);
        if action
            .flow
            .is_some_and(|flow| flow != self.connection_plan.flow)
            || !self.connection_plan.ends.iter().any(is_match)
        {
            return;
        }
        let is_running = self.is_running();
        for (side, end) in self
            .connection_plan
            .ends
            .into_iter()
            .enumerate()
            .filter(|(_, end)| is_match(end))
        {
            let (host, qp) = (&mut hosts[end.host_index], self.qps[side]);
            let QpAttributes { init, rtr, .. } = &mut self.attributes[side];
            let before = *rtr;
            match &action.kind {
                ActionKind::DenyEvs(evs) => {
                    evs.iter().for_each(|&ev| host.deny_ev(init.profile, ev))
                }
                ActionKind::AllowEvs(evs) => {
                    evs.iter().for_each(|&ev| host.allow_ev(init.profile, ev))
                }
                ActionKind::ProbeEvs(evs) if is_running => {
                    evs.iter()
                        .for_each(|&ev| host.probe_ev(qp, ev, scoreboard.probe_id(end.host_index)));
                }
                ActionKind::Window(window) => rtr.mpr_dest = (window / 128) as u8,
                ActionKind::Penalty(penalty) => rtr.penalty = *penalty,
                ActionKind::Busy(Busy::No) => rtr.busy = mrc_registers::Busy::No,
                ActionKind::Busy(Busy::NoBitmap) => rtr.busy = mrc_registers::Busy::NoBitmap,
                ActionKind::Busy(Busy::NoResource) => rtr.busy = mrc_registers::Busy::NoResource,
                ActionKind::Error if is_running => {
                    host.fail_qp(qp);
                    scoreboard.allow_failure(self.index);
                    self.phase = Phase::Broken { notify_at };
                }
                ActionKind::Reset
                    if !matches!(self.phase, Phase::Resetting | Phase::Connecting) =>
                {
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
    ) -> Option<SenderCommand> {
        let index = self.index;
        let is_settled = self
            .ends()
            .all(|(host_index, _)| hosts[host_index].is_settled());
        let (phase, order) = match self.phase {
            Phase::Broken { notify_at } if now >= notify_at => {
                self.ends()
                    .for_each(|(host_index, qp)| hosts[host_index].fail_qp(qp));
                scoreboard.expect_flush(index);
                (Phase::Failing, None)
            }
            Phase::Failing if is_settled && scoreboard.has_room(index) => {
                (Phase::Flushing, Some(SenderCommand::Drain))
            }
            Phase::Flushing if scoreboard.is_drained(index) => match self.reconnects {
                true => (Phase::Stopping, None),
                false => (Phase::Closed, Some(SenderCommand::Close)),
            },
            Phase::Stopping if scoreboard.is_answered(index) => {
                self.ends()
                    .for_each(|(host_index, qp)| hosts[host_index].reset_qp(qp));
                scoreboard.reset(index);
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
            Phase::Connecting if is_settled => (Phase::Running, Some(SenderCommand::Resume)),
            phase => (phase, None),
        };
        self.phase = phase;
        order
    }

    /// The host index and the QP of each side.
    fn ends(&self) -> impl Iterator<Item = (usize, Qp)> + use<> {
        self.connection_plan
            .ends
            .map(|end| end.host_index)
            .into_iter()
            .zip(self.qps)
    }

    fn connect<E: Engine>(&self, hosts: &mut [Host<E>]) {
        for ((host_index, qp), attributes) in self.ends().zip(&self.attributes) {
            let host = &mut hosts[host_index];
            // The attributes leave this operand out, and a stray write may have changed it.
            host.set(map::QP_PEER_SERVICE_TIME, 0);
            host.connect(qp, attributes);
        }
    }
}
