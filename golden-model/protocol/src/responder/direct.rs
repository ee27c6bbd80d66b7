//! All of a responder's steps for one request, in one call.

use mrc_registers::{EventKind, RequestVerdict};

use super::{Backlog, NextStep, Replies, Responder};
use crate::packet::{Nack, Reply, Request};
use crate::regions::Regions;
use crate::reorder_buffer::Immediate;

/// The verdict, replies and completed receives of one request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Response {
    /// What the responder made of the request.
    pub verdict: RequestVerdict,
    /// The NACK that the request triggered.
    pub nack: Option<Nack>,
    /// The SACK that the request triggered.
    pub sack: Option<Reply>,
    /// The ACK for the requests before a bad one, which goes ahead of the NAK.
    pub ack_before_nak: Option<Reply>,
    /// The ACK or NAK that the request triggered.
    pub ack: Option<Reply>,
    /// With a NAK, why the QP has entered ERROR.
    pub event: Option<EventKind>,
    /// The receives that the request completed: each one's id, and its immediate.
    pub immediates: Vec<(u64, Immediate)>,
}

impl Responder {
    /// Runs every step that `request` needs, as if host memory took its payload at once.
    pub fn handle_request(&mut self, request: &Request, regions: &Regions) -> Response {
        let mut accepted = self.accept(request, regions);
        let (mut immediates, mut ack_before_nak) = (Vec::new(), None);
        let Replies { sack, ack, event } = loop {
            accepted.next = Some(match accepted.next {
                Some(NextStep::Advance) => self.advance(&mut accepted.owed),
                Some(NextStep::Deliver) => {
                    let (delivered, next) = self.deliver(&mut accepted.owed);
                    immediates.extend(delivered);
                    next
                }
                Some(NextStep::Reply) => {
                    ack_before_nak = self.ack_before_nak(&mut accepted.owed);
                    break self.reply(request, accepted.owed, Backlog::default());
                }
                None => break Replies::default(),
            });
        };
        Response {
            verdict: accepted.verdict,
            nack: accepted.nack,
            sack,
            ack_before_nak,
            ack,
            event,
            immediates,
        }
    }
}
