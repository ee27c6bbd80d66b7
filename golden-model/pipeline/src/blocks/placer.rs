//! Moves payload from the RX buffer to host memory, or discards it.

use super::Shared;
use crate::event_queue::RESPONDER;
use crate::messages::Placement;
use crate::parts::{Cycle, Queue, Stream};
use crate::ports::MemoryRequest;
use crate::queues::Queues;
use crate::{Config, Inputs, Outputs};

/// Cycles from feeding a beat to its push.
const LATENCY: usize = 3;

#[derive(Clone, Debug)]
pub struct Placer {
    write_requests: Queue<MemoryRequest>,
    write_beats: Stream,
    /// The words of the RX buffer that the write in progress holds.
    words: usize,
}

impl Placer {
    pub fn new(config: &Config) -> Self {
        Self {
            write_requests: Queue::new(4),
            write_beats: Stream::new(config.beat_bytes, LATENCY, 8),
            words: 0,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.write_beats.is_empty() && self.write_requests.is_empty()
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
        if !self.write_beats.is_feeding() {
            if let Some(&placement) = queues.placements.head(cycle) {
                self.begin(placement, cycle, queues);
            }
        } else if self.write_beats.has_slot(cycle) {
            self.write_beats.feed(cycle);
            if !self.write_beats.is_feeding() {
                queues.rx_buffer.free(self.words);
            }
        }
        self.write_requests.drive(
            cycle,
            inputs.write_request_ready,
            &mut outputs.write_request,
        );
        self.write_beats
            .drive(cycle, inputs.write_data_ready, &mut outputs.write_data);
    }

    #[inline(never)]
    fn begin(
        &mut self,
        Placement { buffered, address }: Placement,
        cycle: Cycle,
        queues: &mut Queues,
    ) {
        let length = buffered.payload.count();
        let has_room = self.write_beats.has_slot(cycle) && self.write_requests.has_room(cycle);
        match address {
            None => queues.rx_buffer.free(buffered.words),
            Some(address) if has_room => {
                let request = MemoryRequest {
                    address,
                    length: length as u16,
                };
                self.write_requests.push(cycle, request);
                self.write_beats.load(0, |room| {
                    room[..length].copy_from_slice(queues.rx_buffer.peek(length));
                    length
                });
                self.words = buffered.words;
            }
            Some(_) => return,
        }
        queues.rx_buffer.skip(length);
        queues.placements.pop(cycle);
        queues.wakeups.wake(cycle + 1, RESPONDER);
    }
}
