//! The NIC's TX and RX ports: whole frames to and from beats.

use std::collections::VecDeque;
use std::ops::Range;

use fastrand::Rng;
use mrc_model::ports::{Beat, RxBeat, TxBeat};
use mrc_model::{Inputs, Outputs};

use crate::channel::{Gate, Sink, Slicer, gather};
use crate::{Error, Stalls};

/// An Ethernet frame, without FCS.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The port that it uses.
    pub plane: u8,
    /// The MAC found its FCS bad. Never set on a frame from the NIC.
    pub bad: bool,
    /// Its bytes.
    pub bytes: Vec<u8>,
}

pub(crate) struct Mac {
    width: usize,
    tx: Sink<TxBeat>,
    leaving: Vec<u8>,
    leaving_plane: u8,
    rx: Gate,
    slicer: Slicer,
    pub arriving: VecDeque<Frame>,
    pub credits: VecDeque<u8>,
}

impl Mac {
    pub fn new(width: usize, stalls: &Stalls, seeds: &mut Rng) -> Self {
        Self {
            width,
            tx: Sink::new("tx", stalls.tx, seeds),
            leaving: Vec::new(),
            leaving_plane: 0,
            rx: Gate::new(stalls.rx, seeds),
            slicer: Slicer::new(width, seeds),
            arriving: VecDeque::new(),
            credits: VecDeque::new(),
        }
    }

    pub fn stalls(&self) -> u64 {
        self.tx_stalls() + self.rx.stalls
    }

    pub fn tx_stalls(&self) -> u64 {
        self.tx.gate.stalls
    }

    /// Whether it has no beat or credit to give, and is owed no beat.
    pub fn is_quiet(&self) -> bool {
        self.arriving.is_empty() && self.credits.is_empty() && self.leaving.is_empty()
    }

    pub fn pass(&mut self, cycles: Range<u64>) {
        self.tx.pass(cycles);
    }

    /// Drives one cycle, and returns the frame whose last beat leaves in it.
    #[inline]
    pub fn step(
        &mut self,
        cycle: u64,
        outputs: &Outputs,
        inputs: &mut Inputs,
    ) -> Result<Option<Frame>, Error> {
        inputs.tx_credit = self.credits.pop_front().unwrap_or(0);
        self.drive_rx(cycle, &mut inputs.rx);

        let begun = !self.leaving.is_empty();
        if begun && outputs.tx.as_ref().map(|tx| tx.plane) != Some(self.leaving_plane) {
            return Err(Error::port("tx", "a frame has a gap or changes plane"));
        }
        let Some(tx) = self.tx.take(cycle, &outputs.tx, &mut inputs.tx_ready)? else {
            return Ok(None);
        };
        self.leaving_plane = tx.plane;
        gather("tx", self.width, &tx.beat, &mut self.leaving)?;
        Ok(tx.beat.last.then(|| {
            let bytes = self.leaving.clone();
            self.leaving.clear();
            Frame {
                plane: tx.plane,
                bad: false,
                bytes,
            }
        }))
    }

    fn drive_rx(&mut self, cycle: u64, port: &mut Option<RxBeat>) {
        let Some(frame) = self.arriving.front().filter(|_| self.rx.admits(cycle)) else {
            return *port = None;
        };
        let rx = port.get_or_insert_with(|| RxBeat {
            beat: Beat::new(&[], false),
            plane: 0,
            bad: false,
        });
        self.slicer.cut(&frame.bytes, &mut rx.beat);
        // A MAC learns that the FCS is bad only at the end.
        (rx.plane, rx.bad) = (frame.plane, frame.bad && rx.beat.last);
        if rx.beat.last {
            self.arriving.pop_front();
        }
    }
}
