//! The requester's state trace ports.

use mrc_protocol::Time;

use super::qp::{List, Qp, Source};
use crate::messages::Feedback;
use crate::parts::Cycle;
use crate::ports::state_trace::*;
use crate::queues::Queues;

/// The `step` of the step that `source` is about to begin, if the ports are on.
#[inline]
pub(super) fn step_code(source: Source, cycle: Cycle, queues: &Queues) -> Option<u8> {
    queues.state_trace.as_ref()?;
    Some(match source {
        Source::Command => 0,
        Source::Feedback => match queues.feedback.head(cycle)?.1 {
            Feedback::Sack { .. } => 1,
            Feedback::Ack(..) => 2,
            Feedback::Nack { .. } => 3,
        },
        Source::Outcome => 4,
        Source::Post => 5,
        Source::List(List::Send) => 6,
        Source::List(List::Retire) => 7,
        Source::List(List::LossScan) => 8,
        Source::TimerScan => 9,
        Source::Window => 10,
    })
}

impl Qp {
    /// Shows what the step that began at `now` has left.
    #[inline(never)]
    pub(super) fn trace_state(&mut self, step: u8, now: Time, ports: &mut StateTrace) {
        let qp = self.id.slot;
        ports.show(
            REQUESTER_STATE,
            RequesterStateTrace {
                step,
                qp,
                now: now.0,
                on_send_list: self.listed[List::Send as usize],
                on_retire_list: self.listed[List::Retire as usize],
                on_loss_scan_list: self.listed[List::LossScan as usize],
                ..self.protocol.state_trace()
            },
        );
        if let Some(packet) = self.protocol.take_packet_trace() {
            ports.show(PACKET_STATE, PacketStateTrace { qp, ..packet });
        }
    }
}
