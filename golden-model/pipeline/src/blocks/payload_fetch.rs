//! Reads each packet's payload from host memory into staging.

use super::Shared;
use crate::agenda::{PAYLOAD_FETCH, REQUESTER, SPRAYER};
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

    #[inline(never)]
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
            queues
                .agenda
                .wake(cycle + 1, PAYLOAD_FETCH | REQUESTER | SPRAYER);
        }
        let was_offering = outputs.read_request.is_some();
        self.read_requests
            .drive(cycle, inputs.read_request_ready, &mut outputs.read_request);
        if was_offering || outputs.read_request.is_some() {
            queues.agenda.wake(cycle + 1, PAYLOAD_FETCH);
        }
    }

    /// The port has no ready, so this runs in every cycle.
    #[inline]
    pub fn take_data(&mut self, shared: &Shared, queues: &mut Queues, inputs: &Inputs) {
        let Some(data) = &inputs.read_data else {
            return;
        };
        queues.staging.write_word(&data.beat.data);
        self.failed |= data.error;
        if data.beat.last {
            let (cycle, failed) = (shared.clock.cycle, std::mem::take(&mut self.failed));
            queues.arrivals.accept(cycle, Some(failed));
            queues.agenda.wake(cycle + 1, SPRAYER);
        }
    }
}
