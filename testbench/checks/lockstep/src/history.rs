//! The recent past of one NIC, in bounded rings that allocate nothing once they are full.

use std::collections::VecDeque;
use std::mem;

use arrayvec::ArrayVec;
use mrc_capture::Direction;
use mrc_model::ports::{Beat, RegisterAddress, Trace};
use mrc_model::{Inputs, Outputs};

use crate::qp_history::QpHistory;

/// A report shows the cycle of a halt, and compares a port with the cycle before a mismatch.
const CYCLES_KEPT: usize = 2;
const EVENTFUL_CYCLES_KEPT: usize = 12;
const FRAMES_KEPT: usize = 256;
/// The length at which a frame that never ends is cut.
const MAX_FRAME_BYTES: usize = 65_535;

/// The pins in one cycle.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cycle {
    pub number: u64,
    pub inputs: Inputs,
    pub outputs: Outputs,
}

/// A frame that crossed TX or RX.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    /// The cycle of its last beat.
    pub cycle: u64,
    pub direction: Direction,
    pub plane: u8,
    pub bytes: Vec<u8>,
}

#[derive(Debug, Default)]
pub(crate) struct History {
    /// The number of the present cycle, which has not ended yet.
    pub now: u64,
    pub cycles: VecDeque<Cycle>,
    /// The last cycles with a trace event or a host transfer, however long ago.
    pub eventful: VecDeque<Cycle>,
    pub qps: QpHistory,
    pub frames: VecDeque<Frame>,
    /// The bytes transferred so far of the TX frame in progress.
    pub sending: Vec<u8>,
    receiving: Vec<u8>,
    /// The addresses of the register reads that are unanswered, oldest first.
    pub reads: VecDeque<u16>,
    /// The addresses of the register writes that are unanswered, oldest first.
    pub writes: VecDeque<u16>,
}

impl History {
    /// Records the newest of `cycles`, which have just ended.
    pub fn keep(&mut self, cycles: &[Cycle]) {
        keep_last::<CYCLES_KEPT>(&mut self.cycles, cycles.iter());
        let eventful = cycles.iter().filter(|cycle| cycle.is_eventful());
        keep_last::<EVENTFUL_CYCLES_KEPT>(&mut self.eventful, eventful);
    }

    /// Ends the present cycle, and follows the frames and register accesses in it.
    pub fn end_cycle(&mut self, cycle: &Cycle) {
        let (inputs, outputs) = (&cycle.inputs, &cycle.outputs);
        if let Some(rx) = &inputs.rx {
            self.collect_beat(Direction::In, rx.plane, &rx.beat);
        }
        if let Some(tx) = outputs.tx.as_ref().filter(|_| inputs.tx_ready) {
            self.collect_beat(Direction::Out, tx.plane, &tx.beat);
        }
        let read_ends = outputs.r.is_some() && inputs.r_ready;
        let read = inputs.ar.filter(|_| outputs.ar_ready);
        track_access(&mut self.reads, read, read_ends);
        let write_ends = outputs.b.is_some() && inputs.b_ready;
        let write = inputs.aw.filter(|_| outputs.aw_ready);
        track_access(&mut self.writes, write, write_ends);
        self.qps.keep(self.now, &outputs.trace, &outputs.state);
        self.now += 1;
    }

    fn collect_beat(&mut self, direction: Direction, plane: u8, beat: &Beat) {
        let partial = match direction {
            Direction::In => &mut self.receiving,
            Direction::Out => &mut self.sending,
        };
        // A copy of all lanes has a constant length, and so needs no call.
        let length = partial.len() + beat.bytes().len();
        partial.extend_from_slice(&beat.data);
        partial.truncate(length.min(MAX_FRAME_BYTES));
        if !beat.last {
            return;
        }
        let is_full = self.frames.len() == FRAMES_KEPT;
        let oldest = is_full.then(|| self.frames.pop_front()).flatten();
        let bytes = mem::replace(partial, oldest.map(|frame| frame.bytes).unwrap_or_default());
        partial.clear();
        self.frames.push_back(Frame {
            cycle: self.now,
            direction,
            plane,
            bytes,
        });
    }
}

impl Cycle {
    /// Overwrites this record. Out of line, the compiler sees no overlap and copies only once.
    #[inline(never)]
    pub fn set(&mut self, number: u64, inputs: &Inputs, outputs: &Outputs) {
        self.number = number;
        self.inputs.clone_from(inputs);
        // A derived `clone_from` would allocate for the state.
        let mut state = mem::take(&mut self.outputs.state);
        state.copy_from(&outputs.state);
        self.outputs = Outputs { state, ..*outputs };
    }

    fn is_eventful(&self) -> bool {
        let (inputs, outputs) = (&self.inputs, &self.outputs);
        outputs.trace != Trace::default()
            || (inputs.work.is_some() && outputs.work_ready)
            || (outputs.completion.is_some() && inputs.completion_ready)
            || (outputs.event.is_some() && inputs.event_ready)
    }
}

fn keep_last<'a, const MAX: usize>(
    ring: &mut VecDeque<Cycle>,
    cycles: impl DoubleEndedIterator<Item = &'a Cycle>,
) {
    let newest: ArrayVec<_, MAX> = cycles.rev().take(MAX).collect();
    for cycle in newest.iter().rev() {
        match ring.len() == MAX {
            true => ring.rotate_left(1),
            false => ring.push_back(Cycle::default()),
        }
        let last = ring.len() - 1;
        ring[last].set(cycle.number, &cycle.inputs, &cycle.outputs);
    }
}

fn track_access(unanswered: &mut VecDeque<u16>, taken: Option<RegisterAddress>, answered: bool) {
    if answered {
        unanswered.pop_front();
    }
    if let Some(taken) = taken {
        unanswered.push_back(taken.address);
    }
}
