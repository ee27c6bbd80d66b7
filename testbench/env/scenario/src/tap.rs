//! Watches the frames at one NIC's ports, and keeps the latest for a capture.

use std::collections::VecDeque;
use std::io;
use std::path::Path;

use mrc_capture::Direction;
use mrc_fabric::Arrival;
use mrc_host::Frame;
use mrc_model::Config;
use mrc_wire::{EntropyOrder, Ip, Transport};

use crate::capture::{Capture, Passage, PlaneWriter};
use crate::counters::{Way, WireCounts};

const HIGHEST_PSN: u32 = 0xff_ffff;

pub(crate) struct Tap {
    /// Oldest first.
    frames: VecDeque<Passage>,
    /// Their bytes, end to end: a ring that is written in order costs few cache misses.
    bytes: VecDeque<u8>,
    capacity: usize,
    /// Takes every frame too, if a capture was asked for.
    pub capture: Option<Capture>,
}

impl Tap {
    /// Keeps the latest `capacity` bytes of frames.
    pub fn new(capacity: usize) -> Self {
        Self {
            frames: VecDeque::new(),
            bytes: VecDeque::new(),
            capacity,
            capture: None,
        }
    }

    pub fn record(&mut self, cycle: u64, direction: Direction, frame: &Frame) {
        if self.capacity == 0 {
            return;
        }
        let length = frame.bytes.len();
        let passage = Passage {
            cycle,
            direction,
            plane: frame.plane,
            bad: frame.bad,
            length,
        };
        if let Some(capture) = &mut self.capture {
            capture.record(&passage, &frame.bytes);
        }
        while self.bytes.len() + length > self.capacity
            && let Some(oldest) = self.frames.pop_front()
        {
            self.bytes.drain(..oldest.length);
        }
        // Left to itself, the ring could grow to nearly twice the capacity.
        let room = (self.bytes.len() + length).next_power_of_two();
        self.bytes.reserve_exact(room - self.bytes.len());
        self.bytes.extend(&frame.bytes);
        self.frames.push_back(passage);
    }

    /// Writes the latest frames as pcapng.
    pub fn save(&self, path: &Path, config: &Config) -> io::Result<()> {
        mrc_text::write_whole_with(path, |file| {
            let (mut writer, mut ring) = (PlaneWriter::new(file, config)?, self.bytes.iter());
            for frame in &self.frames {
                writer.write(
                    frame,
                    &Vec::from_iter(ring.by_ref().take(frame.length).copied()),
                )?;
            }
            Ok(())
        })
    }
}

/// Whether `frame` is a write with `rtx` set.
pub(crate) fn is_retransmission(frame: &Frame) -> bool {
    let bth = mrc_wire::Frame::parse(&frame.bytes).map(|parsed| parsed.headers.bth);
    bth.is_ok_and(|bth| bth.opcode.is_write() && bth.rtx())
}

/// Counts a frame that has reached a NIC.
pub(crate) fn count_arrival(nic: usize, arrival: &Arrival, frame: &Frame, counts: &mut WireCounts) {
    let Ok(parsed) = mrc_wire::Frame::parse(&frame.bytes) else {
        return;
    };
    let headers = &parsed.headers;
    if frame.bad || parsed.payload().is_none() {
        return;
    }
    if let Transport::Sack(seth, state) = headers.transport {
        counts.penalties += u64::from(state.rcv_cwnd_pen() > 0);
        let timestamp = if seth.pr() { 0 } else { state.tx_timestamp };
        counts.peak_sack_timestamp = counts.peak_sack_timestamp.max(timestamp.into());
    }
    if !headers.bth.opcode.is_write() {
        return;
    }
    counts.ways.insert(Way {
        ends: [arrival.from as u32, nic as u32],
        plane: frame.plane,
        path: arrival.path as u32,
        entropy: headers.entropy(EntropyOrder::PortHigh).get(),
    });
    *match (&headers.srv6, &headers.ip) {
        (Some(srv6), _) if srv6.routing.is_some() => &mut counts.srv6_srh,
        (Some(_), _) => &mut counts.srv6,
        (None, Ip::V4(_)) => &mut counts.ipv4,
        (None, Ip::V6(_)) => &mut counts.ipv6,
    } += 1;
    if let Some(count) = counts.by_switches.get_mut(arrival.switches - 1) {
        *count += 1;
    }
    counts.psn_wraps += u64::from(headers.bth.psn.get() == HIGHEST_PSN);
}
