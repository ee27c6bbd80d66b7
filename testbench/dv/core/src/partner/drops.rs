//! Matches the NIC's verdicts with the frames that it was sent, and keeps those that it dropped.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use mrc_host::Frame;
use mrc_registers::{Code, RxVerdict};
use mrc_wire::{Headers, Transport};

use super::explain::{Cause, Known};
use super::settings::RegisterValues;
use super::tap::Verdict;
use crate::Record;

/// The frames that are remembered once they have passed the parser: more than its queues hold.
const MAX_RECENT: usize = 1 << 15;

/// One frame that the partner did not take.
#[derive(Clone)]
pub(super) struct Dropped {
    /// The frame's number in the capture, from 1.
    pub frame: u64,
    pub sent_at: Duration,
    /// The counter that it raised.
    pub reason: String,
    pub cause: Cause,
}

impl Dropped {
    pub fn record(&self) -> Record {
        Record::new("dropped")
            .with("frame", self.frame)
            .with("reason", self.reason.as_str())
            .with_some("field", self.cause.field)
            .with("text", self.cause.text.as_str())
    }
}

pub(super) struct Drops {
    pub known: Known,
    /// The frames so far, in both directions.
    pub frames: u64,
    pub delivered: u64,
    /// For each reason and field, the first frame and how many there were.
    pub by_cause: BTreeMap<(String, Option<&'static str>), (Dropped, u64)>,
    /// Likewise for frames with another Ethernet destination, which the NIC takes all the same.
    pub misaddressed: Option<(Dropped, u64)>,
    /// The frames that await the parser's verdict, oldest first, with their numbers and times.
    unparsed: VecDeque<(u64, Duration, Frame)>,
    /// The frames that went on to the responder or the requester, likewise.
    recent: VecDeque<(u64, Duration, Headers)>,
}

impl Drops {
    pub fn new(settings: &RegisterValues) -> Self {
        Self {
            known: Known::new(settings),
            frames: 0,
            delivered: 0,
            by_cause: BTreeMap::new(),
            misaddressed: None,
            unparsed: VecDeque::new(),
            recent: VecDeque::new(),
        }
    }

    /// Takes the latest of [`Self::frames`], which the NIC is about to get.
    pub fn delivered(&mut self, time: Duration, frame: &Frame) {
        self.delivered += 1;
        self.unparsed.push_back((self.frames, time, frame.clone()));
    }

    /// Takes a verdict, and returns the frame if that drops it.
    pub fn judge(&mut self, verdict: Verdict) -> Option<Dropped> {
        let dropped = match verdict {
            Verdict::Parser(verdict) => self.parsed(verdict),
            Verdict::Responder(verdict, slot, psn) => {
                let explain = Known::explainer_of_request(verdict)?;
                let reason = format!("REQUEST_{}", verdict.name());
                self.passed_on(reason, slot, |it| is_request(it, psn), explain)
            }
            Verdict::Ignored(slot, psn) => {
                let is_meant = |it: &Headers| feedback_psn(it) == Some(psn);
                self.passed_on("REQUESTER_IGNORED".into(), slot, is_meant, Known::ignored)
            }
        }?;
        let key = (dropped.reason.clone(), dropped.cause.field);
        self.by_cause.entry(key).or_insert((dropped.clone(), 0)).1 += 1;
        Some(dropped)
    }

    fn parsed(&mut self, verdict: RxVerdict) -> Option<Dropped> {
        let (frame, sent_at, Frame { plane, bytes, .. }) = self.unparsed.pop_front()?;
        let dropped = |cause| Dropped {
            frame,
            sent_at,
            reason: format!("RX_{}", verdict.name()),
            cause,
        };
        if let Some(cause) = self.known.parser_drop(verdict, &bytes) {
            return Some(dropped(cause));
        }
        let headers = mrc_wire::Frame::parse(&bytes).ok()?.headers;
        if let Some(cause) = self.known.other_mac(plane, &headers) {
            self.misaddressed
                .get_or_insert_with(|| (dropped(cause), 0))
                .1 += 1;
        }
        if self.recent.len() == MAX_RECENT {
            self.recent.pop_front();
        }
        self.recent.push_back((frame, sent_at, headers));
        None
    }

    /// The latest frame for the QP in `slot` that `is_meant`, as a drop.
    fn passed_on(
        &self,
        reason: String,
        slot: u16,
        is_meant: impl Fn(&Headers) -> bool,
        explain: fn(&Known, u16, &Headers) -> Cause,
    ) -> Option<Dropped> {
        let qpn = self.known.qpn(slot);
        let mut recent = self.recent.iter();
        let &(frame, sent_at, headers) =
            recent.rfind(|it| it.2.bth.dqp.get() == qpn && is_meant(&it.2))?;
        Some(Dropped {
            frame,
            sent_at,
            reason,
            cause: explain(&self.known, slot, &headers),
        })
    }
}

fn is_request(headers: &Headers, psn: u32) -> bool {
    headers.bth.psn.get() == psn && feedback_psn(headers).is_none()
}

/// The PSN by which the requester's trace names a SACK, a NACK or an ACK.
fn feedback_psn(headers: &Headers) -> Option<u32> {
    let psn = match headers.transport {
        Transport::Sack(seth, _) => seth.cack_psn,
        Transport::Nack(neth) => neth.nack_psn,
        Transport::Ack(_) => headers.bth.psn,
        _ => return None,
    };
    Some(psn.get())
}
