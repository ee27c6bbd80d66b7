//! The NIC's memory read and write ports.

use std::collections::VecDeque;
use std::ops::Range;

use fastrand::Rng;
use mrc_model::ports::{Beat, MemoryRequest, ReadBeat, WriteResponse};
use mrc_model::{Inputs, Outputs};

use crate::channel::{BeatJoiner, BeatSplitter, Sink, StallGenerator};
use crate::protection::Protection;
use crate::{Activity, Error, HostConfig, Memory};

const MAX_ACCESS_BYTES: u16 = 4096;
const NEVER: u64 = u64::MAX;

fn checked_length(port: &'static str, request: &MemoryRequest) -> Result<usize, Error> {
    match request.length {
        length @ 1..=MAX_ACCESS_BYTES => Ok(length.into()),
        length => Err(Error::port(port, format!("a request for {length} bytes"))),
    }
}

pub(crate) struct Reader {
    latency: u64,
    requests: Sink<MemoryRequest>,
    data: StallGenerator,
    splitter: BeatSplitter,
    /// Each read's due cycle, address and length, oldest first.
    pending: VecDeque<(u64, u64, usize)>,
    /// The due cycle of the oldest read. It is kept apart, as every cycle asks for it.
    due: u64,
    /// The bytes of the read being answered, and the address of the first.
    answer: Vec<u8>,
    address: u64,
    answered: usize,
}

impl Reader {
    pub fn new(width: usize, config: &HostConfig, seeds: &mut Rng) -> Self {
        Self {
            latency: config.read_latency,
            requests: Sink::new("read_request", config.stalls.read_request, seeds),
            data: StallGenerator::new(config.stalls.read_data, seeds),
            splitter: BeatSplitter::new(width, seeds),
            pending: VecDeque::new(),
            due: NEVER,
            answer: Vec::new(),
            address: 0,
            answered: 0,
        }
    }

    pub fn stalls(&self) -> u64 {
        self.requests.stalls() + self.data.stalls
    }

    pub fn is_idle(&self) -> bool {
        self.pending.is_empty()
    }

    /// The cycle from which the oldest read may be answered.
    #[inline]
    pub fn due(&self) -> u64 {
        self.due
    }

    pub fn skip(&mut self, cycles: Range<u64>) {
        self.requests.skip(cycles);
    }

    #[inline(always)]
    pub fn step(
        &mut self,
        cycle: u64,
        memory: &Memory,
        protection: &Protection,
        outputs: &Outputs,
        inputs: &mut Inputs,
    ) -> Result<(), Error> {
        if cycle < self.due || !self.data.admits(cycle) {
            inputs.read_data = None;
        } else if self.drive_data(memory, &mut inputs.read_data) {
            self.finish(protection)?;
        }
        let ready = &mut inputs.read_request_ready;
        if let Some(request) = self.requests.take(cycle, &outputs.read_request, ready)? {
            let length = checked_length("read_request", request)?;
            let due = cycle.saturating_add(self.latency);
            self.pending.push_back((due, request.address, length));
            self.due = self.due.min(due);
        }
        Ok(())
    }

    /// Drives the next beat of the oldest read, and returns whether that is its last.
    #[inline(always)]
    fn drive_data(&mut self, memory: &Memory, port: &mut Option<ReadBeat>) -> bool {
        if self.answered == 0 {
            self.begin(memory);
        }
        let ReadBeat { beat, error } = port.get_or_insert_with(|| ReadBeat {
            beat: Beat::new(&[], false),
            error: false,
        });
        let kept = self.splitter.next_beat(&self.answer, beat);
        // Only the beats that touch a fault carry the error, so the NIC must remember it.
        *error = memory.read_fails(self.address.wrapping_add(self.answered as u64), kept);
        self.answered += kept;
        beat.last
    }

    fn begin(&mut self, memory: &Memory) {
        let (_, address, length) = self.pending[0];
        self.address = address;
        self.answer.resize(length, 0);
        memory.read(address, &mut self.answer);
    }

    fn finish(&mut self, protection: &Protection) -> Result<(), Error> {
        self.answered = 0;
        self.pending.pop_front();
        self.due = self.pending.front().map_or(NEVER, |&(due, ..)| due);
        protection.check_read(self.address, self.answer.len())
    }
}

pub(crate) struct Writer {
    latency: u64,
    requests: Sink<MemoryRequest>,
    data: Sink<Beat>,
    responses: StallGenerator,
    /// Each request's due cycle, address and length. Its payload arrives apart, in `payloads`.
    pending: VecDeque<(u64, u64, usize)>,
    payloads: VecDeque<(u64, Vec<u8>)>,
    joiner: BeatJoiner,
    /// The cycle from which the oldest write may be answered, once it has both of its parts.
    due: u64,
}

impl Writer {
    pub fn new(width: usize, config: &HostConfig, seeds: &mut Rng) -> Self {
        Self {
            latency: config.write_latency,
            requests: Sink::new("write_request", config.stalls.write_request, seeds),
            data: Sink::new("write_data", config.stalls.write_data, seeds),
            responses: StallGenerator::new(config.stalls.write_response, seeds),
            pending: VecDeque::new(),
            payloads: VecDeque::new(),
            joiner: BeatJoiner::new("write_data", width),
            due: NEVER,
        }
    }

    pub fn stalls(&self) -> u64 {
        self.requests.stalls() + self.data.stalls() + self.responses.stalls
    }

    pub fn is_idle(&self) -> bool {
        self.pending.is_empty() && self.payloads.is_empty() && self.joiner.is_empty()
    }

    /// The cycle from which the oldest write may be answered.
    #[inline]
    pub fn due(&self) -> u64 {
        self.due
    }

    fn update_due(&mut self) {
        let oldest = self.pending.front().zip(self.payloads.front());
        self.due = oldest.map_or(NEVER, |(request, payload)| request.0.max(payload.0));
    }

    pub fn skip(&mut self, cycles: Range<u64>) {
        self.requests.skip(cycles.clone());
        self.data.skip(cycles);
    }

    /// Drives one cycle, and gives `answered` the write that ends in it.
    #[inline(always)]
    pub fn step(
        &mut self,
        cycle: u64,
        memory: &mut Memory,
        protection: &Protection,
        outputs: &Outputs,
        inputs: &mut Inputs,
        answered: impl FnOnce(Activity),
    ) -> Result<(), Error> {
        inputs.write_response = None;
        if cycle >= self.due && self.responses.admits(cycle) {
            let write = self.finish(memory, protection)?;
            let error = matches!(write, Activity::WriteFailed { .. });
            inputs.write_response = Some(WriteResponse { error });
            answered(write);
        }

        let due = cycle.saturating_add(self.latency);
        let ready = &mut inputs.write_request_ready;
        if let Some(request) = self.requests.take(cycle, &outputs.write_request, ready)? {
            let length = checked_length("write_request", request)?;
            self.pending.push_back((due, request.address, length));
            self.update_due();
        }
        let ready = &mut inputs.write_data_ready;
        match self.data.take(cycle, &outputs.write_data, ready)? {
            Some(beat) if beat.last => {
                let payload = self.joiner.finish(beat, <[u8]>::to_vec)?;
                self.payloads.push_back((due, payload));
                self.update_due();
            }
            Some(beat) => self.joiner.push(beat)?,
            None => {}
        }
        Ok(())
    }

    /// Carries out the oldest write, which is due.
    fn finish(&mut self, memory: &mut Memory, protection: &Protection) -> Result<Activity, Error> {
        let oldest = self.pending.pop_front().zip(self.payloads.pop_front());
        let ((_, address, length), (_, bytes)) = oldest.expect("a write is due");
        self.update_due();
        if bytes.len() != length {
            let fault = format!("{} bytes for a request of {length}", bytes.len());
            return Err(Error::port("write_data", fault));
        }
        protection.check_write(address, length)?;
        if memory.write_fails(address, length) {
            return Ok(Activity::WriteFailed { address, length });
        }
        memory.write(address, &bytes);
        Ok(Activity::Written { address, bytes })
    }
}
