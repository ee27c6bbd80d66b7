//! The sprayer's state trace ports.

use mrc_protocol::Ev;
use mrc_registers::{QpState, SprayAction};
use mrc_wire::Erth;

use super::state::{EndpointJob, FrameQueue, step_end_cycle};
use super::{Source, Sprayer};
use crate::blocks::Shared;
use crate::messages::{Command, RxEndpointFrame, Slot};
use crate::parts::Cycle;
use crate::ports::state_trace::{EV_STATE, EvStateTrace, SPRAYER_STATE, SprayerStateTrace};
use crate::queues::Queues;

impl Sprayer {
    /// If the ports are on, the `step` of the step that `source` is about to begin, and the slot
    /// that it is for, if any.
    #[inline]
    pub(super) fn traced_step(
        &self,
        source: Source,
        cycle: Cycle,
        queues: &Queues,
    ) -> Option<(u8, Option<Slot>)> {
        queues.state_trace.as_ref()?;
        Some(match source {
            Source::Command => (0, commanded_slot(queues)),
            Source::Score => match self.active_ev_count {
                Some(count) => (1, Some(count.id.slot)),
                None => (1, queues.scores.head(cycle).map(|(id, _)| id.slot)),
            },
            Source::Prober => (2, Some(self.prober.slot)),
            Source::Frame(queue) => (3, frame_slot(queue, cycle, queues)),
            Source::Endpoint => (4, self.slot_to_take_port_status(cycle, queues)),
        })
    }

    /// Shows what the step that has just run has left.
    #[inline(never)]
    pub(super) fn trace_state(
        &self,
        (step, slot): (u8, Option<Slot>),
        shared: &Shared,
        queues: &mut Queues,
    ) {
        let (last, now) = (step_end_cycle(shared), shared.clock.now.0);
        let Some(tracer) = &mut queues.state_trace else {
            return;
        };
        let ports = tracer.at(last);
        let Some(qp) = slot.map(|slot| &self.qps[usize::from(slot)]) else {
            ports.show(
                SPRAYER_STATE,
                SprayerStateTrace {
                    step,
                    now,
                    ..SprayerStateTrace::default()
                },
            );
            return;
        };
        let context = qp.rotation.state_trace(&qp.scorer);
        ports.show(
            SPRAYER_STATE,
            SprayerStateTrace {
                step,
                qp: qp.id.slot,
                now,
                state: qp.state as u8,
                random: context.random * u32::from(qp.state == QpState::Rts),
                waiting_for_path: qp.waiting_for_path,
                ..context
            },
        );

        let events = queues.trace.peek(last);
        let turns = [SprayAction::Data as u8, SprayAction::Skipped as u8];
        let picked = events.sprayer.filter(|it| turns.contains(&it.action));
        if let Some(ev) = (picked.map(|it| it.ev)).or(events.path_scorer.map(|it| it.ev)) {
            let (health, qp) = (
                qp.rotation.ev_trace(&qp.scorer, self.layout, Ev(ev)),
                qp.id.slot,
            );
            ports.show(EV_STATE, EvStateTrace { step, qp, ..health });
        }
    }

    /// The slot that the endpoint's next step gives a port status update, if it does.
    fn slot_to_take_port_status(&self, cycle: Cycle, queues: &Queues) -> Option<Slot> {
        let slot = match self.endpoint.job {
            None if !self.endpoint.announcement_is_wanted => 0,
            Some(EndpointJob::Scan { slot, .. }) => slot,
            _ => return None,
        };
        let RxEndpointFrame::Request(request) = queues.endpoint.head(cycle)? else {
            return None;
        };
        let qp = self.qps.get(usize::from(slot))?;
        (request.op == Erth::PORT_STATUS && qp.is_connected() && qp.route.peer() == request.source)
            .then_some(slot)
    }
}

/// The slot of the waiting command, if that changes a QP's state.
fn commanded_slot(queues: &Queues) -> Option<Slot> {
    use Command::{Error, Init, Reset, Rtr, Rts};
    let (slot, command) = queues.command.peek();
    matches!(
        command,
        Reset { .. } | Init(..) | Rtr(..) | Rts { .. } | Error
    )
    .then_some(slot)
}

fn frame_slot(queue: FrameQueue, cycle: Cycle, queues: &Queues) -> Option<Slot> {
    let qp = match queue {
        FrameQueue::Reply => queues.replies.head(cycle)?.qp,
        FrameQueue::Ack => queues.acks.head(cycle)?.qp,
        FrameQueue::Endpoint => queues.endpoint_frames.head(cycle)?.qp,
        FrameQueue::Data => queues.staged.head(cycle)?.qp,
    };
    Some(qp.slot)
}
