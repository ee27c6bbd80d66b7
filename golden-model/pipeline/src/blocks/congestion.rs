//! Runs every QP's NSCC, one sample at a time.

use mrc_protocol::Bytes;
use mrc_protocol::nscc::{Nscc, Sample};
use mrc_registers::CongestionAction;

use super::Shared;
use crate::Config;
use crate::event_queue::{CONGESTION, REQUESTER};
use crate::messages::{Command, QpId, Slot};
use crate::parts::Cycle;
use crate::ports::CongestionTrace;
use crate::ports::state_trace::{CONGESTION_STATE, CongestionStateTrace};
use crate::queues::{Queues, Recipient};

const COMMAND_STEP: Cycle = 4;
const SAMPLE_STEP: Cycle = 8;
/// The extra cycles of a division, which a decrease and an adjustment each need.
const DIVIDING_STEP: Cycle = 30;

#[derive(Clone, Debug)]
pub struct Congestion {
    idle_from: Cycle,
    /// The trace event of the current sample, which is due too far ahead for the tracer.
    trace: Option<CongestionTrace>,
    /// Each slot's generation and controller.
    qps: Box<[(u8, Nscc)]>,
}

impl Congestion {
    pub fn new(config: &Config) -> Self {
        Self {
            idle_from: 0,
            trace: None,
            qps: vec![Default::default(); config.qps].into(),
        }
    }

    #[inline(never)]
    pub fn step(&mut self, shared: &Shared, queues: &mut Queues) {
        let cycle = shared.clock.cycle;
        if cycle < self.idle_from {
            if let Some(trace) = self.trace.take_if(|_| cycle + 1 == self.idle_from) {
                queues.trace.at(cycle).congestion = Some(trace);
                self.trace_state(trace.qp, queues);
            }
            return;
        }
        let has_command = queues
            .command
            .waiting(cycle, Recipient::Congestion)
            .is_some();
        // Only this block fills the windows queue, so the room lasts for the steps that follow.
        if (has_command || queues.samples.has_entry(cycle)) && queues.windows.has_room(cycle) {
            if has_command {
                self.command(shared, queues);
            } else if let Some((id, sample)) = queues.samples.pop(cycle) {
                self.sample(id, sample, shared, queues);
            }
            queues.wakeups.wake(cycle + 1, REQUESTER);
            queues.wakeups.wake(self.idle_from - 1, CONGESTION);
            queues.wakeups.wake(self.idle_from, CONGESTION | REQUESTER);
        }
    }

    fn command(&mut self, shared: &Shared, queues: &mut Queues) {
        let clock = &shared.clock;
        self.idle_from = clock.cycle + COMMAND_STEP;
        let (slot, command) = queues.command.take(clock.cycle, Recipient::Congestion);
        if let Command::Rts {
            generation,
            sending,
            tuning,
        } = command
        {
            let nscc = Nscc::new(tuning, sending.cwnd, sending.full_packet(), clock.now);
            self.qps[usize::from(slot)] = (generation, nscc);
            self.trace_state(slot, queues);
        }
    }

    /// Shows the state of `qp` as the current step ends.
    fn trace_state(&self, qp: Slot, queues: &mut Queues) {
        if let Some(tracer) = &mut queues.state_trace {
            let state = self.qps[usize::from(qp)].1.state_trace();
            let ports = tracer.at(self.idle_from - 1);
            ports.show(CONGESTION_STATE, CongestionStateTrace { qp, ..state });
        }
    }

    fn sample(&mut self, id: QpId, sample: Sample, shared: &Shared, queues: &mut Queues) {
        self.idle_from = shared.clock.cycle + SAMPLE_STEP;
        let (generation, nscc) = &mut self.qps[usize::from(id.slot)];
        if *generation != id.generation {
            return;
        }
        let before = nscc.state().cwnd;
        let update = nscc.handle(sample, shared.clock.now);
        let decreased = update.action == CongestionAction::Decrease;
        self.idle_from += DIVIDING_STEP * (Cycle::from(decreased) + Cycle::from(update.adjusted));

        let state = nscc.state();
        if state.cwnd != before {
            queues
                .windows
                .push(self.idle_from - 1, (id, Bytes(state.cwnd)));
        }
        self.trace = Some(CongestionTrace {
            action: update.action as u8,
            qp: id.slot,
            cwnd: state.cwnd,
            average: state.avg_delay,
        });
    }
}
