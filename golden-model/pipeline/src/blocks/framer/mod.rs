//! Builds each frame whole when its first beat is fed, and feeds it out a beat at a time.

mod headers;

use mrc_protocol::Bytes;
use mrc_protocol::packet::{Nack, Reply};

use super::{Shared, srv6_insert};
use crate::event_queue::{PAYLOAD_FETCH, SPRAYER};
use crate::messages::{Content, Departure, Frame};
use crate::parts::{Buffer, Stream, Tracer};
use crate::queues::Queues;
use crate::{Config, Inputs, Outputs};

/// Cycles from feeding a beat to its push.
const LATENCY: usize = 12;

#[derive(Clone, Debug)]
pub struct Framer {
    tx_beats: Stream,
    /// The payload length of the frame being fed.
    payload: Bytes,
}

impl Framer {
    pub fn new(config: &Config) -> Self {
        Self {
            tx_beats: Stream::new(config.beat_bytes, LATENCY, 32),
            payload: Bytes(0),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.tx_beats.is_empty()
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
        let is_feeding = self.tx_beats.is_feeding();
        if (is_feeding || queues.frames.has_entry(cycle)) && self.tx_beats.has_slot(cycle) {
            if !is_feeding {
                self.begin(shared, queues);
            }
            if self.tx_beats.is_feeding() {
                self.tx_beats.feed(cycle);
            }
            if !self.tx_beats.is_feeding() {
                release(&mut queues.staging, self.payload);
                queues.wakeups.wake(cycle + 1, PAYLOAD_FETCH);
            }
        }
        self.tx_beats.drive(cycle, inputs.tx_ready, &mut outputs.tx);
    }

    /// Takes the head of the frames queue. A discard has no beat, and so is over at once.
    #[inline(never)]
    fn begin(&mut self, shared: &Shared, queues: &mut Queues) {
        let cycle = shared.clock.cycle;
        self.payload = match queues.frames.head(cycle) {
            Some(Departure::Frame(frame)) => {
                self.build(frame, shared, &mut queues.staging, &mut queues.trace)
            }
            Some(&Departure::Discard(payload)) => payload,
            None => Bytes(0),
        };
        queues.frames.pop(cycle);
        queues.wakeups.wake(cycle + 1, SPRAYER);
    }

    /// Builds `frame` into the TX stream, and returns the length of its payload.
    fn build(
        &mut self,
        frame: &Frame,
        shared: &Shared,
        staging: &mut Buffer,
        trace: &mut Tracer,
    ) -> Bytes {
        let headers = headers::headers(frame, shared);
        if let Some(srv6) = &headers.srv6 {
            trace.at(shared.clock.cycle + 1).srv6_insert =
                Some(srv6_insert::trace(frame.slot, srv6));
        }
        let (builder, payload) = match frame.content {
            Content::Data(packet) => {
                let payload = staging.peek(packet.payload.count());
                (headers.builder().payload(payload), packet.payload)
            }
            Content::Reply(Reply::Nack(Nack {
                udp_length: Some(length),
                ..
            })) => (headers.builder().udp_length(length), Bytes(0)),
            _ => (headers.builder(), Bytes(0)),
        };
        self.tx_beats.load(frame.plane.0, |room| {
            let layout = builder.write(room);
            layout
                .expect("a PMTU and every header fit in a frame")
                .end()
        });
        payload
    }
}

fn release(staging: &mut Buffer, payload: Bytes) {
    let words = staging.words(payload.count());
    staging.skip(words * staging.word_bytes());
    staging.free(words);
}
