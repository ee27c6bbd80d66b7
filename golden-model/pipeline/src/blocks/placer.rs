//! Moves payload from the RX buffer to host memory, or discards it.

use super::Shared;
use crate::messages::{Kept, Placement};
use crate::parts::{Cycle, Queue};
use crate::ports::{Beat, MAX_BEAT_BYTES, MemoryRequest};
use crate::queues::Queues;
use crate::{Inputs, Outputs};

/// Cycles from a slot to the push of its beat.
const LATENCY: usize = 3;

#[derive(Clone, Debug)]
pub struct Placer {
    /// The write in progress, with the payload that is left of it.
    writing: Option<Kept>,
    write_requests: Queue<MemoryRequest>,
    write_beats: Queue<Beat>,
}

impl Placer {
    pub fn new() -> Self {
        Self {
            writing: None,
            write_requests: Queue::new(4),
            write_beats: Queue::new(8),
        }
    }

    #[inline]
    pub fn step(
        &mut self,
        shared: &Shared,
        queues: &mut Queues,
        inputs: &Inputs,
        outputs: &mut Outputs,
    ) {
        let cycle = shared.clock.cycle;
        if self.writing.is_some() {
            self.write_beat(shared, queues);
        } else if let Some(&placement) = queues.placements.head(cycle) {
            self.begin(placement, cycle, queues);
        }
        self.write_requests.drive(
            cycle,
            inputs.write_request_ready,
            &mut outputs.write_request,
        );
        self.write_beats
            .drive(cycle, inputs.write_data_ready, &mut outputs.write_data);
    }

    fn has_slot(&self, cycle: Cycle) -> bool {
        self.write_beats.has_free(cycle, LATENCY + 1)
    }

    fn begin(&mut self, Placement { kept, address }: Placement, cycle: Cycle, queues: &mut Queues) {
        match address {
            None => {
                queues.rx_buffer.skip(kept.payload.count());
                queues.rx_buffer.free(kept.words);
            }
            Some(address) if self.has_slot(cycle) && self.write_requests.has_room(cycle) => {
                self.write_requests.push(
                    cycle,
                    MemoryRequest {
                        address,
                        length: kept.payload.0 as u16,
                    },
                );
                self.writing = Some(kept);
            }
            Some(_) => return,
        }
        queues.placements.pop(cycle);
        queues.motion.until(cycle + 1);
    }

    fn write_beat(&mut self, shared: &Shared, queues: &mut Queues) {
        let cycle = shared.clock.cycle;
        let has_slot = self.has_slot(cycle);
        let Some(left) = self.writing.as_mut().filter(|_| has_slot) else {
            return;
        };
        let bytes = &mut [0; MAX_BEAT_BYTES][..left.payload.count().min(shared.config.beat_bytes)];
        queues.rx_buffer.peek(bytes);
        queues.rx_buffer.skip(bytes.len());
        left.payload.0 -= bytes.len() as u32;
        let is_last = left.payload.0 == 0;
        self.write_beats
            .push(cycle + LATENCY as Cycle, Beat::new(bytes, is_last));
        queues.motion.until(cycle + LATENCY as Cycle + 1);
        if is_last {
            queues.rx_buffer.free(left.words);
            self.writing = None;
        }
    }
}
