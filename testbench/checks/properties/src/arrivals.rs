//! Follows each frame from the RX port to the step that takes it.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};

use mrc_model::ports::RxParserTrace;
use mrc_registers::{Code, RxVerdict, map};
use mrc_wire::{Bth, Frame, Icrc, Opcode, Psn, Transport};

use crate::registers::Registers;
use crate::violation::{Checked, broken, require};

/// A SACK, a NACK or an ACK.
#[derive(Clone, Copy)]
pub(crate) struct Feedback {
    pub bth: Bth,
    pub transport: Transport,
    /// The generation of its QP, if that was surely in RTS when the frame was parsed.
    pub generation: Option<u64>,
}

/// What the responder's verdict on a request depends on, besides its PSN.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Request {
    pub opcode: Opcode,
    pub pkey: u16,
    pub payload: Option<usize>,
    pub is_trimmed: bool,
    pub has_ack_request: bool,
    /// It is a retransmission, or has an ECN mark.
    pub is_notable: bool,
}

struct Arrival {
    bth: Bth,
    transport: Transport,
    request: Request,
    is_damaged: bool,
}

#[derive(Default)]
pub(crate) struct Arrivals {
    /// The frames that await the parser's verdict; `None` for one that is not MRC.
    unparsed: VecDeque<Option<Arrival>>,
    feedback: VecDeque<Feedback>,
    /// How many requests wait with each slot and PSN, and what they are, if all are alike. They
    /// pass through two queues, so their order is not known.
    requests: BTreeMap<(u16, u32), (usize, Option<Request>)>,
}

/// Whether two P_Keys name one partition, and one of them is a full member of it.
pub(crate) fn pkeys_match(first: u16, second: u16) -> bool {
    const FULL: u16 = 0x8000;
    (first ^ second) & !FULL == 0 && first & !FULL != 0 && (first | second) & FULL != 0
}

impl Arrivals {
    pub fn deliver(&mut self, bytes: &[u8], has_bad_fcs: bool, registers: &Registers) {
        let trimmed = [map::DSCP_TRIMMED, map::DSCP_TRIMMED_LASTHOP].map(|it| registers.get(it));
        let arrival = Frame::parse(bytes).ok().map(|frame| {
            let (headers, bth) = (&frame.headers, frame.headers.bth);
            let is_write = bth.opcode.is_write();
            let is_trimmed = [headers.dscp(), headers.ip.dscp()]
                .iter()
                .any(|dscp| trimmed.contains(&dscp.get().into()));
            // The scoreboard sees what a damaged write places, which saves a CRC of each payload.
            let has_bad_icrc = !is_write && frame.icrc() != Icrc::Good;
            Arrival {
                bth,
                transport: headers.transport,
                request: Request {
                    opcode: bth.opcode,
                    pkey: bth.pkey,
                    payload: frame.payload().map(<[u8]>::len),
                    is_trimmed: is_write && is_trimmed,
                    has_ack_request: bth.ackreq(),
                    is_notable: bth.rtx() || headers.congestion_experienced(),
                },
                is_damaged: has_bad_fcs || has_bad_icrc || !frame.ipv4_checksum_ok(),
            }
        });
        self.unparsed.push_back(arrival);
    }

    /// Takes the verdict on the oldest frame. `generation` is that of [`Feedback`].
    pub fn parsed(&mut self, trace: &RxParserTrace, slot: u16, generation: Option<u64>) -> Checked {
        let Some(arrival) = self.unparsed.pop_front() else {
            broken!(Frames, "gives a verdict on no frame");
        };
        let verdict = RxVerdict::from_code(trace.verdict);
        if let Some(Arrival { bth, .. }) = arrival.as_ref() {
            let is_refused = verdict == Some(RxVerdict::WrongOpcode);
            let opcode = bth.opcode;
            require!(
                Frames,
                !is_refused || !opcode.is_for_mrc(),
                "drops opcode {opcode} as another service's"
            );
        }
        let Some(RxVerdict::Feedback | RxVerdict::Request | RxVerdict::Endpoint) = verdict else {
            return Ok(());
        };
        let Some(arrival) = arrival.filter(|it| !it.is_damaged) else {
            broken!(Frames, "takes a frame that is damaged, or is not MRC");
        };
        let Arrival {
            bth,
            transport,
            request,
            ..
        } = arrival;
        match verdict {
            Some(RxVerdict::Feedback) => self.feedback.push_back(Feedback {
                bth,
                transport,
                generation,
            }),
            Some(RxVerdict::Request) => {
                let psn = if bth.opcode == Opcode::PROBE {
                    0
                } else {
                    bth.psn.get()
                };
                let (count, known) = self
                    .requests
                    .entry((slot, psn))
                    .or_insert((0, Some(request)));
                (*count, *known) = (*count + 1, known.filter(|it| *it == request));
            }
            _ => {}
        }
        Ok(())
    }

    pub fn take_feedback(&mut self) -> Checked<Feedback> {
        match self.feedback.pop_front() {
            Some(feedback) => Ok(feedback),
            None => broken!(Feedback, "takes feedback that never came"),
        }
    }

    /// The request that the responder has judged; `None` if it may be one of several that differ.
    pub fn take_request(&mut self, slot: u16, psn: Psn) -> Checked<Option<Request>> {
        let Entry::Occupied(mut entry) = self.requests.entry((slot, psn.get())) else {
            broken!(Responder, "judges PSN {psn}, which never came");
        };
        entry.get_mut().0 -= 1;
        Ok(match *entry.get() {
            (0, _) => entry.remove().1,
            (_, request) => request,
        })
    }
}
