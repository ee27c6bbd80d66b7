//! Checks each packet's region, and reads its payload from host memory into staging.

use mrc_protocol::Bytes;
use mrc_protocol::packet::Data;
use mrc_protocol::regions::Domain;

use super::Shared;
use crate::event_queue::{PAYLOAD_FETCH, REQUESTER, SPRAYER};
use crate::messages::{QpId, Staged};
use crate::parts::{Cycle, Queue};
use crate::ports::MemoryRequest;
use crate::queues::Queues;
use crate::{Inputs, Outputs};

const STEP: Cycle = 3;
/// What the packet interval gains while feedback arrives faster than the requester takes it.
const BACKLOG_PAUSE: Cycle = 3;

#[derive(Clone, Debug)]
pub struct PayloadFetch {
    /// The first cycle in which the next step may begin.
    idle_from: Cycle,
    read_requests: Queue<MemoryRequest>,
    /// A beat of the read in progress had its error bit set.
    failed: bool,
}

impl PayloadFetch {
    pub fn new() -> Self {
        Self {
            idle_from: 0,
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
        if let Some(&(qp, domain, packet)) = queues.fetches.head(cycle)
            && self.idle_from <= cycle
            && (queues.staging).has_free(queues.staging.words(packet.payload.count()))
            && queues.staged.has_room(cycle)
            && self.read_requests.has_room(cycle)
        {
            self.fetch(qp, domain, packet, shared, queues);
        }
        let was_offering = outputs.read_request.is_some();
        self.read_requests
            .drive(cycle, inputs.read_request_ready, &mut outputs.read_request);
        if was_offering || outputs.read_request.is_some() {
            queues.wakeups.wake(cycle + 1, PAYLOAD_FETCH);
        }
    }

    fn fetch(
        &mut self,
        qp: QpId,
        domain: Domain,
        mut packet: Data,
        shared: &Shared,
        queues: &mut Queues,
    ) {
        let cycle = shared.clock.cycle;
        let last = cycle + STEP - 1;
        self.idle_from = cycle + interval(shared, queues).max(STEP);
        queues.wakeups.wake(self.idle_from, PAYLOAD_FETCH);
        let (address, length) = (packet.local_address, packet.payload);
        let region = shared.regions.holding(domain, packet.lkey, address, length);
        let refused = length > Bytes(0) && region.is_none();
        if refused {
            packet.payload = Bytes(0);
        } else if length > Bytes(0) {
            queues.staging.reserve(queues.staging.words(length.count()));
            queues.granted.reads += 1;
            let length = length.0 as u16;
            self.read_requests
                .push(last, MemoryRequest { address, length });
            // A port is driven in the cycle before it shows an entry.
            queues.wakeups.wake(last, PAYLOAD_FETCH);
        }
        queues.fetches.pop(last);
        queues.staged.push(
            last,
            Staged {
                qp,
                packet,
                refused,
            },
        );
        queues.wakeups.wake(last + 1, REQUESTER | SPRAYER);
    }

    /// Takes a beat of read data. The port has no ready, so this runs in every cycle.
    #[inline]
    pub fn take_data(&mut self, shared: &Shared, queues: &mut Queues, inputs: &Inputs) {
        let Some(data) = &inputs.read_data else {
            return;
        };
        queues.staging.write_word(&data.beat.data);
        self.failed |= data.error;
        if data.beat.last {
            let (cycle, failed) = (shared.clock.cycle, std::mem::take(&mut self.failed));
            queues.answered.reads += 1;
            queues.arrivals.accept(cycle, Some(failed));
            queues.wakeups.wake(cycle + 1, SPRAYER);
        }
    }
}

/// The least cycles from a step that begins now to the next.
fn interval(shared: &Shared, queues: &Queues) -> Cycle {
    let feedback = queues.feedback.backlog(shared.clock.cycle);
    let is_behind = 4 * feedback.used >= feedback.capacity;
    Cycle::from(shared.settings.packet_interval) + BACKLOG_PAUSE * Cycle::from(is_behind)
}
