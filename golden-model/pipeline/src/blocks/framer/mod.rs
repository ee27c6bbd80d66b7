//! Builds each frame whole when its first beat is fed, and feeds it out a beat at a time.

mod headers;

use mrc_protocol::packet::{Nack, Reply};
use mrc_protocol::{Bytes, Plane};

use super::{MAX_FRAME_BYTES, Shared, srv6_insert};
use crate::messages::{Content, Departure, Frame};
use crate::parts::{Buffer, Cycle, Queue};
use crate::ports::{Beat, TxBeat};
use crate::queues::Queues;
use crate::{Inputs, Outputs};

/// Cycles from feeding a beat to its push.
const LATENCY: usize = 12;

/// The frame being fed.
#[derive(Clone, Copy, Debug)]
struct Feeding {
    fed: usize,
    length: usize,
    payload: Bytes,
    plane: Plane,
}

#[derive(Clone, Debug)]
pub struct Framer {
    feeding: Option<Feeding>,
    tx_beats: Queue<TxBeat>,
    payload: Box<[u8]>,
    frame: Box<[u8]>,
}

impl Framer {
    pub fn new() -> Self {
        let scratch = || vec![0; MAX_FRAME_BYTES].into();
        Self {
            feeding: None,
            tx_beats: Queue::new(32),
            payload: scratch(),
            frame: scratch(),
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
        let has_work = self.feeding.is_some() || queues.frames.has_entry(cycle);
        if has_work && self.tx_beats.has_free(cycle, LATENCY + 1) {
            if self.feeding.is_none() {
                match queues.frames.pop(cycle) {
                    Some(Departure::Frame(frame)) => self.build(&frame, shared, queues),
                    Some(Departure::Discard(payload)) => release(&mut queues.staging, payload),
                    None => {}
                }
            }
            self.feed(shared, &mut queues.staging);
            queues.motion.until(cycle + LATENCY as Cycle + 1);
        }
        self.tx_beats.drive(cycle, inputs.tx_ready, &mut outputs.tx);
    }

    fn build(&mut self, frame: &Frame, shared: &Shared, queues: &mut Queues) {
        let headers = headers::headers(frame, shared);
        if let Some(srv6) = &headers.srv6 {
            queues.trace.at(shared.clock.cycle + 1).srv6_insert =
                Some(srv6_insert::trace(frame.slot, srv6));
        }
        let (builder, payload) = match frame.content {
            Content::Data(packet) => {
                let payload = &mut self.payload[..packet.payload.count()];
                queues.staging.peek(payload);
                (headers.builder().payload(payload), packet.payload)
            }
            Content::Reply(Reply::Nack(Nack {
                udp_length: Some(length),
                ..
            })) => (headers.builder().udp_length(length), Bytes(0)),
            _ => (headers.builder(), Bytes(0)),
        };
        let layout = builder
            .write(&mut self.frame)
            .expect("a PMTU and every header fit in a frame");
        self.feeding = Some(Feeding {
            fed: 0,
            length: layout.end(),
            payload,
            plane: frame.plane,
        });
    }

    fn feed(&mut self, shared: &Shared, staging: &mut Buffer) {
        let Some(feeding) = &mut self.feeding else {
            return;
        };
        let end = (feeding.fed + shared.config.beat_bytes).min(feeding.length);
        let beat = Beat::new(&self.frame[feeding.fed..end], end == feeding.length);
        self.tx_beats.push(
            shared.clock.cycle + LATENCY as Cycle,
            TxBeat {
                beat,
                plane: feeding.plane.0,
            },
        );
        feeding.fed = end;
        if beat.last {
            release(staging, feeding.payload);
            self.feeding = None;
        }
    }
}

fn release(staging: &mut Buffer, payload: Bytes) {
    let words = staging.words(payload.count());
    staging.skip(words * staging.word_bytes());
    staging.free(words);
}
