//! Finds a responder's refusals that nothing justifies (MRC 6.3.1, table 6-14).
//!
//! Traffic does not show keys or resources, so only two refusals can be judged: an Invalid Request
//! NAK, and a NACK that calls a PSN out of the window.

use super::Flow;
use super::seq::{SeenPsn, Seq, psn};
use super::write_fields::WriteFields;
use crate::Rule::*;
use crate::packet::{Body, CapturePoint, Packet};
use crate::scoreboard::{Scoreboard, require};

/// A declared QP is taken to allow messages of at least this many bytes.
const MIN_MESSAGE_LIMIT: u32 = 1 << 20;

impl Flow {
    /// Notes what a responder might refuse a write for. Call it once the write is in the history.
    pub(super) fn note_grounds_for_refusal(
        &mut self,
        packet: &Packet,
        seq: Seq,
        request: Option<&WriteFields>,
    ) {
        let top = self.cumulative().zip(self.window());
        let is_inside = top.is_some_and(|(cumulative, window)| seq <= cumulative + window);
        if let Some(entry) = self.history.get_mut(seq) {
            entry.may_be_beyond_window |= !is_inside;
        }
        let grounds = &mut self.acks.grounds;
        grounds.has_odd_request |= !is_inside || (request.is_none() && packet.body != Body::Stub);
        if let Some(request) = request {
            grounds.longest_message = grounds.longest_message.max(request.dmalen);
            let immediate = request.immediate.map(|_| seq);
            grounds.highest_immediate = grounds.highest_immediate.max(immediate);
        }
    }

    /// Checks the first fatal NAK of a flow, if it says Invalid Request.
    pub(super) fn check_invalid_request(&self, scoreboard: &mut Scoreboard, packet: &Packet) {
        let (grounds, is_declared) = (&self.acks.grounds, self.start.is_some());
        let acked = self
            .history
            .range(Seq::MIN..=self.acks.highest.unwrap_or(Seq::MIN));
        let accepted = acked.filter_map(|(_, entry)| Some(entry.request?.dmalen));
        // A write that it has taken also shows that the two ends are set up alike.
        let allowed = accepted.max().max(is_declared.then_some(MIN_MESSAGE_LIMIT));
        let may_have_cause = grounds.has_odd_request
            || scoreboard.has_faulty_frames
            || allowed < Some(grounds.longest_message)
            || grounds.highest_immediate > self.acks.highest
            || self.sacks.may_have_missed_copies
            || !self.former.is_empty();
        if packet.place == CapturePoint::Sender && !may_have_cause {
            // A capture does not show software taking away a QP's right to be written.
            require!(scoreboard, Rsp3.must_if(is_declared).if_complete_or(false) => false;
                "the NAK of PSN {} says Invalid Request, and each packet that arrived was valid",
                packet.headers.bth.psn);
        }
    }

    /// Checks a PSN_OOR_WINDOW NACK as it leaves the responder.
    pub(super) fn check_out_of_window(&self, scoreboard: &mut Scoreboard, nack: SeenPsn) {
        let is_window_fixed = self.settings.dynamic_mpr == Some(false) && self.former.is_empty();
        let entry = self.history.get(nack.seq).filter(|_| is_window_fixed);
        if let Some((entry, window)) = entry.zip(self.window())
            && self.cumulative() < Some(nack.seq)
        {
            require!(scoreboard, Rsp3.if_complete() => entry.may_be_beyond_window, [entry.transmissions[0].frame];
                "PSN {} draws a PSN_OOR_WINDOW NACK, and lies within a window of {window}", psn(nack.seq));
        }
    }
}
