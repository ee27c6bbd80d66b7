//! The NIC's memory read and write ports.

use std::collections::VecDeque;
use std::ops::Range;

use fastrand::Rng;
use mrc_model::ports::{Beat, MemoryRequest, ReadBeat, WriteResponse};
use mrc_model::{Inputs, Outputs};

use crate::channel::{BeatSplitter, Sink, StallGenerator, append_beat};
use crate::protection::Protection;
use crate::{Activity, Error, HostConfig, Memory};

const MAX_ACCESS_BYTES: u16 = 4096;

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
    /// The bytes of the read being answered.
    answer: Vec<u8>,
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
            answer: Vec::new(),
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
    pub fn due(&self) -> u64 {
        self.pending.front().map_or(u64::MAX, |&(due, ..)| due)
    }

    pub fn skip(&mut self, cycles: Range<u64>) {
        self.requests.skip(cycles);
    }

    #[inline]
    pub fn step(
        &mut self,
        cycle: u64,
        memory: &Memory,
        protection: &Protection,
        outputs: &Outputs,
        inputs: &mut Inputs,
    ) -> Result<(), Error> {
        if let Some((address, length)) = self.drive_data(cycle, memory, &mut inputs.read_data) {
            protection.check_read(address, length)?;
        }
        let ready = &mut inputs.read_request_ready;
        if let Some(request) = self.requests.take(cycle, &outputs.read_request, ready)? {
            let length = checked_length("read_request", request)?;
            let due = cycle.saturating_add(self.latency);
            self.pending.push_back((due, request.address, length));
        }
        Ok(())
    }

    /// Drives the read data port. On a read's last beat, returns the read's address and length.
    fn drive_data(
        &mut self,
        cycle: u64,
        memory: &Memory,
        port: &mut Option<ReadBeat>,
    ) -> Option<(u64, usize)> {
        let is_due = |&&(due, ..): &&(u64, _, _)| cycle >= due && self.data.admits(cycle);
        let Some(&(_, address, length)) = self.pending.front().filter(is_due) else {
            *port = None;
            return None;
        };
        if self.answered == 0 {
            self.answer.resize(length, 0);
            memory.read(address, &mut self.answer);
        }
        let ReadBeat { beat, error } = port.get_or_insert_with(|| ReadBeat {
            beat: Beat::new(&[], false),
            error: false,
        });
        let kept = self.splitter.next_beat(&self.answer, beat);
        // Only the beats that touch a fault carry the error, so the NIC must remember it.
        *error = memory.read_fails(address.wrapping_add(self.answered as u64), kept);
        self.answered += kept;
        if beat.last {
            self.answered = 0;
            self.pending.pop_front();
        }
        beat.last.then_some((address, length))
    }
}

pub(crate) struct Writer {
    width: usize,
    latency: u64,
    requests: Sink<MemoryRequest>,
    data: Sink<Beat>,
    responses: StallGenerator,
    /// Each request's due cycle, address and length. Its payload arrives apart, in `payloads`.
    pending: VecDeque<(u64, u64, usize)>,
    payloads: VecDeque<(u64, Vec<u8>)>,
    partial_payload: Vec<u8>,
}

impl Writer {
    pub fn new(width: usize, config: &HostConfig, seeds: &mut Rng) -> Self {
        Self {
            width,
            latency: config.write_latency,
            requests: Sink::new("write_request", config.stalls.write_request, seeds),
            data: Sink::new("write_data", config.stalls.write_data, seeds),
            responses: StallGenerator::new(config.stalls.write_response, seeds),
            pending: VecDeque::new(),
            payloads: VecDeque::new(),
            partial_payload: Vec::new(),
        }
    }

    pub fn stalls(&self) -> u64 {
        self.requests.stalls() + self.data.stalls() + self.responses.stalls
    }

    pub fn is_idle(&self) -> bool {
        self.pending.is_empty() && self.payloads.is_empty() && self.partial_payload.is_empty()
    }

    /// The cycle from which the oldest write may be answered.
    #[inline]
    pub fn due(&self) -> u64 {
        let oldest = self.pending.front().zip(self.payloads.front());
        oldest.map_or(u64::MAX, |(request, payload)| request.0.max(payload.0))
    }

    pub fn skip(&mut self, cycles: Range<u64>) {
        self.requests.skip(cycles.clone());
        self.data.skip(cycles);
    }

    /// Drives one cycle, and returns the write that is answered in it.
    #[inline]
    pub fn step(
        &mut self,
        cycle: u64,
        memory: &mut Memory,
        protection: &Protection,
        outputs: &Outputs,
        inputs: &mut Inputs,
    ) -> Result<Option<Activity>, Error> {
        let finished = match cycle >= self.due() {
            true => self.finish(cycle, memory, protection)?,
            false => None,
        };
        inputs.write_response = finished.as_ref().map(|activity| WriteResponse {
            error: matches!(activity, Activity::WriteFailed { .. }),
        });

        let due = cycle.saturating_add(self.latency);
        let ready = &mut inputs.write_request_ready;
        if let Some(request) = self.requests.take(cycle, &outputs.write_request, ready)? {
            let length = checked_length("write_request", request)?;
            self.pending.push_back((due, request.address, length));
        }
        let ready = &mut inputs.write_data_ready;
        if let Some(beat) = self.data.take(cycle, &outputs.write_data, ready)? {
            append_beat("write_data", self.width, beat, &mut self.partial_payload)?;
            if beat.last {
                self.payloads.push_back((due, self.partial_payload.clone()));
                self.partial_payload.clear();
            }
        }
        Ok(finished)
    }

    /// Carries out the oldest write, which is due, unless its response is held back.
    fn finish(
        &mut self,
        cycle: u64,
        memory: &mut Memory,
        protection: &Protection,
    ) -> Result<Option<Activity>, Error> {
        if !self.responses.admits(cycle) {
            return Ok(None);
        }
        let oldest = self.pending.pop_front().zip(self.payloads.pop_front());
        let ((_, address, length), (_, bytes)) = oldest.expect("a write is due");
        if bytes.len() != length {
            let fault = format!("{} bytes for a request of {length}", bytes.len());
            return Err(Error::port("write_data", fault));
        }
        protection.check_write(address, length)?;
        if memory.write_fails(address, length) {
            return Ok(Some(Activity::WriteFailed { address, length }));
        }
        memory.write(address, &bytes);
        Ok(Some(Activity::Written { address, bytes }))
    }
}
