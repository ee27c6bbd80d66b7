//! Reads each packet's payload from host memory into staging.

use super::Shared;
use crate::parts::Queue;
use crate::ports::MemoryRequest;
use crate::queues::Queues;
use crate::{Inputs, Outputs};

#[derive(Clone, Debug)]
pub struct PayloadFetch {
    read_requests: Queue<MemoryRequest>,
    /// A beat of the read in progress had its error bit set.
    failed: bool,
}

impl PayloadFetch {
    pub fn new() -> Self {
        Self {
            read_requests: Queue::new(4),
            failed: false,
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
        if let Some((_, packet)) = queues.fetches.head(cycle)
            && let words = queues.staging.words(packet.payload.count())
            && queues.staging.has_free(words)
            && queues.staged.has_room(cycle)
            && self.read_requests.has_room(cycle)
        {
            if words > 0 {
                let read = MemoryRequest {
                    address: packet.local_address,
                    length: packet.payload.0 as u16,
                };
                self.read_requests.push(cycle, read);
            }
            queues.staging.reserve(words);
            queues.staged.accept(cycle, queues.fetches.pop(cycle));
            queues.motion.until(cycle + 1);
        }
        if let Some(data) = &inputs.read_data {
            queues
                .staging
                .write(&data.beat.data[..shared.config.beat_bytes]);
            self.failed |= data.error;
            queues.motion.until(cycle + 1);
            if data.beat.last {
                queues
                    .arrivals
                    .accept(cycle, Some(std::mem::take(&mut self.failed)));
            }
        }
        self.read_requests
            .drive(cycle, inputs.read_request_ready, &mut outputs.read_request);
    }
}
