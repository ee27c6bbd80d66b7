//! The NIC's TX and RX ports: whole frames to and from beats.

use std::collections::VecDeque;
use std::ops::Range;

use fastrand::Rng;
use mrc_model::ports::{Beat, RxBeat, TxBeat};
use mrc_model::{Inputs, Outputs};

use crate::channel::{BeatJoiner, BeatSplitter, Sink, StallGenerator};
use crate::spare_buffers::SpareBuffers;
use crate::{Error, Stalls};

/// An Ethernet frame, without FCS.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The port that the frame leaves or arrives by, from 0.
    pub plane: u8,
    /// Whether the MAC found the FCS bad. Never set on a frame from the NIC.
    pub bad: bool,
    /// The frame's bytes, from the destination MAC address on.
    pub bytes: Vec<u8>,
}

pub(crate) struct Mac {
    tx: Sink<TxBeat>,
    joiner: BeatJoiner,
    tx_plane: u8,
    rx: StallGenerator,
    splitter: BeatSplitter,
    spare: SpareBuffers,
    pub rx_frames: VecDeque<Frame>,
    pub credits: VecDeque<u8>,
}

impl Mac {
    pub fn new(width: usize, stalls: &Stalls, seeds: &mut Rng) -> Self {
        Self {
            tx: Sink::new("tx", stalls.tx, seeds),
            joiner: BeatJoiner::new("tx", width),
            tx_plane: 0,
            rx: StallGenerator::new(stalls.rx, seeds),
            splitter: BeatSplitter::new(width, seeds),
            spare: SpareBuffers::default(),
            rx_frames: VecDeque::new(),
            credits: VecDeque::new(),
        }
    }

    pub fn stalls(&self) -> u64 {
        self.tx_stalls() + self.rx.stalls
    }

    pub fn tx_stalls(&self) -> u64 {
        self.tx.stalls()
    }

    /// Whether the MAC has no RX beat or credit to give, and no TX frame in progress.
    #[inline]
    pub fn is_quiet(&self) -> bool {
        self.rx_frames.is_empty() && self.credits.is_empty() && self.joiner.is_empty()
    }

    pub fn skip(&mut self, cycles: Range<u64>) {
        self.tx.skip(cycles);
    }

    /// Drives one cycle, and gives `sent` the frame whose last beat leaves in it.
    #[inline(always)]
    pub fn step(
        &mut self,
        cycle: u64,
        outputs: &Outputs,
        inputs: &mut Inputs,
        sent: impl FnOnce(Frame) -> Result<(), Error>,
    ) -> Result<(), Error> {
        inputs.tx_credit = self.credits.pop_front().unwrap_or(0);
        self.drive_rx(cycle, &mut inputs.rx);

        let begun = !self.joiner.is_empty();
        if begun && outputs.tx.as_ref().map(|tx| tx.plane) != Some(self.tx_plane) {
            return Err(Error::port("tx", "a frame has a gap or changes plane"));
        }
        let Some(tx) = self.tx.take(cycle, &outputs.tx, &mut inputs.tx_ready)? else {
            return Ok(());
        };
        self.tx_plane = tx.plane;
        if !tx.beat.last {
            return self.joiner.push(&tx.beat);
        }
        sent(Frame {
            plane: tx.plane,
            bad: false,
            bytes: self
                .joiner
                .finish(&tx.beat, |bytes| self.spare.copy_of(bytes))?,
        })
    }

    #[inline(always)]
    fn drive_rx(&mut self, cycle: u64, port: &mut Option<RxBeat>) {
        let Some(frame) = self.rx_frames.front().filter(|_| self.rx.admits(cycle)) else {
            return *port = None;
        };
        let rx = port.get_or_insert_with(|| RxBeat {
            beat: Beat::new(&[], false),
            plane: 0,
            bad: false,
        });
        self.splitter.next_beat(&frame.bytes, &mut rx.beat);
        // A MAC learns that the FCS is bad only at the end.
        (rx.plane, rx.bad) = (frame.plane, frame.bad && rx.beat.last);
        if rx.beat.last
            && let Some(frame) = self.rx_frames.pop_front()
        {
            self.spare.keep(frame.bytes);
        }
    }
}
