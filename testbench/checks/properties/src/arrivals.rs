//! Follows each frame from the RX port to the step that takes it.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};
use std::net::IpAddr;

use mrc_model::ports::RxParserTrace;
use mrc_registers::{Code, RxVerdict, map};
use mrc_wire::{Bth, Frame, Opcode, Psn, Transport};

use crate::parsing::{self, Addressee};
use crate::registers::Registers;
use crate::violation::{Checked, broken};

/// A SACK, a NACK or an ACK.
#[derive(Clone, Copy)]
pub(crate) struct Feedback {
    pub bth: Bth,
    pub transport: Transport,
    pub slot: u16,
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
    source: IpAddr,
}

#[derive(Default)]
pub(crate) struct Arrivals {
    /// The frames that await the parser, each with the verdict that its bytes call for, which is
    /// `None` if the NIC may not have been enabled.
    unparsed: VecDeque<(Option<RxVerdict>, Option<Arrival>)>,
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
        let frame = Frame::parse(bytes).ok();
        let is_trimmed = frame.as_ref().is_some_and(|Frame { headers, .. }| {
            let is_cut = |dscp: mrc_wire::Dscp| trimmed.contains(&dscp.get().into());
            headers.bth.opcode.is_write() && (is_cut(headers.dscp()) || is_cut(headers.ip.dscp()))
        });
        let verdict = match &frame {
            _ if has_bad_fcs => RxVerdict::BadFrame,
            _ if bytes.len() > parsing::MAX_FRAME_BYTES => RxVerdict::Oversize,
            None => RxVerdict::NotMrc,
            Some(frame) => parsing::verdict_on(frame, is_trimmed, registers),
        };
        let arrival = frame.map(|frame| {
            let (headers, bth) = (&frame.headers, frame.headers.bth);
            Arrival {
                bth,
                transport: headers.transport,
                request: Request {
                    opcode: bth.opcode,
                    pkey: bth.pkey,
                    payload: frame.payload().map(<[u8]>::len),
                    is_trimmed,
                    has_ack_request: bth.ackreq(),
                    is_notable: bth.rtx() || headers.congestion_experienced(),
                },
                source: headers.ip.src(),
            }
        });
        let verdict = registers.is_set(map::ENABLE).then_some(verdict);
        self.unparsed.push_back((verdict, arrival));
    }

    /// Takes the verdict on the oldest frame. `generation` is that of [`Feedback`].
    pub fn parsed(
        &mut self,
        trace: &RxParserTrace,
        (slot, addressee): (u16, Addressee),
        generation: Option<u64>,
    ) -> Checked {
        let Some((due, arrival)) = self.unparsed.pop_front() else {
            broken!(Frames, "gives a verdict on no frame");
        };
        let verdict = RxVerdict::from_code(trace.verdict);
        if let Some(due) = due {
            parsing::check(
                verdict,
                due,
                arrival.as_ref().map(|it| it.source),
                addressee,
            )?;
        }
        let Some(Arrival {
            bth,
            transport,
            request,
            ..
        }) = arrival
        else {
            return Ok(());
        };
        match verdict {
            Some(RxVerdict::Feedback) => self.feedback.push_back(Feedback {
                bth,
                transport,
                slot,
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

    /// The feedback that the requester has taken for `slot`.
    pub fn take_feedback(&mut self, slot: u16) -> Checked<Feedback> {
        match self.feedback.pop_front().filter(|it| it.slot == slot) {
            Some(feedback) => Ok(feedback),
            None => broken!(Feedback, "takes feedback for slot {slot} that never came"),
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
