//! Finds the connections of a capture whose work was never answered, and says why.

mod causes;
mod peers;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::net::IpAddr;
use std::time::Duration;

use mrc_wire::Opcode;

use crate::flow::{Conventions, Flow, Standstill, Symptom};
use crate::packet::Packet;
use crate::scoreboard::Scoreboard;
use crate::{Cause, Connection, Report, Stall};
use causes::Case;
pub(crate) use peers::Peers;

/// The share of the response time for which a flow must stand still while only probes go on.
const PATIENCE_DIVISOR: u32 = 4;
/// The replies of no known connection that one flow is tried with.
const MAX_ASSUMED_REPLIES: usize = 8;
/// The frames of one sender, all with a bad iCRC, that the network cannot have damaged.
const MIN_DAMAGED: u64 = 8;

/// Collects the flows of a trace as it ends.
pub(crate) struct Diagnosis<'a> {
    peers: &'a Peers,
    end: Duration,
    /// By requester and responder, and then by the responder's QP.
    conventions: BTreeMap<(IpAddr, IpAddr), BTreeMap<u32, Conventions>>,
    stopped: Vec<Case<'a>>,
}

impl<'a> Diagnosis<'a> {
    pub fn new(peers: &'a Peers, end: Duration) -> Self {
        Self {
            peers,
            end,
            conventions: BTreeMap::new(),
            stopped: Vec::new(),
        }
    }

    pub fn add(&mut self, scoreboard: &Scoreboard, connection: &Connection, flow: &Flow) {
        let (Some(requester), Some(responder)) = (connection.requester, connection.responder)
        else {
            return;
        };
        let (own, peers) = (flow.conventions(), self.peers);
        let of_pair = self.conventions.entry((requester, responder)).or_default();
        of_pair.insert(connection.responder_qp, own);

        let ends = |it: &Packet| (it.headers.ip.dst(), it.headers.ip.src());
        let may_be_its_ack = |it: &&Packet| {
            let bth = &it.headers.bth;
            ends(it) == (requester, responder)
                && bth.opcode == Opcode::ACK
                && (connection.requester_qp).is_none_or(|qpn| qpn == bth.dqp.get())
        };
        let mut flow = Cow::Borrowed(flow);
        if flow.has_work() {
            for reply in (peers.unmatched().filter(may_be_its_ack)).take(MAX_ASSUMED_REPLIES) {
                flow.to_mut().assume_reply(scoreboard, reply);
            }
        }
        let patience = scoreboard.profile.checker_response_time() / PATIENCE_DIVISOR;
        let Some(standstill) = flow.standstill(self.end, patience) else {
            return;
        };
        let has_one_wrong_end = |it: &&Packet| {
            let (to, from) = ends(it);
            (to == requester) != (from == responder)
                && peers.sent(to, from).transport.is_none()
                && flow.could_have_drawn(it)
        };
        self.stopped.push(Case {
            requester,
            responder,
            requester_qp: connection.requester_qp,
            responder_qp: connection.responder_qp,
            standstill,
            own,
            reverse: Conventions::default(),
            forth: peers.sent(requester, responder),
            back: peers.sent(responder, requester),
            misaddressed: peers.unmatched().find(has_one_wrong_end),
            sole_destination: peers.sole_silent_destination(responder),
        });
    }

    /// Adds the stalls to a report, with the reason that they give why the trace cannot pass.
    pub fn report(self, report: &mut Report, is_complete: bool) {
        for mut case in self.stopped {
            if let Some(flows) = self.conventions.get(&(case.responder, case.requester)) {
                let same_qps = case.requester_qp.and_then(|qpn| flows.get(&qpn));
                let any = flows.values().next().copied().unwrap_or_default();
                // A make has one way to number and to reflect, but each QP has its own PMTU.
                let pmtu = any.pmtu.filter(|_| flows.len() == 1);
                case.reverse = same_qps.copied().unwrap_or(Conventions { pmtu, ..any });
            }
            report.stalls.extend(stall(&case, is_complete));
        }
        report.stalls.extend(unreadable_work(self.peers));

        let mut fatal = report.stalls.iter().filter(|it| it.prevents_pass);
        if let Some(first) = fatal.next() {
            let more = match fatal.count() {
                0 => String::new(),
                more => format!(", nor was that of {more} more"),
            };
            report.inconclusive.push(format!(
                "the work of the connection to {} qp {} was never answered{more}",
                first.responder, first.responder_qp
            ));
        } else if let Some((source, destination, _, port)) = self.peers.unchecked
            && self.peers.sent(source, destination).intact == 0
            && let Some((_, back)) = self.peers.sent(destination, source).latest
        {
            report.inconclusive.push(format!(
                "{source} sends to UDP port {port}, which was not checked, and {destination} to {back}"
            ));
        }
    }
}

fn stall(case: &Case<'_>, is_complete: bool) -> Option<Stall> {
    let (it, causes) = (&case.standstill, case.causes());
    let has_mismatch = causes.iter().any(|it| it.cause.is_mismatch());
    let is_one_way = case.back.latest.is_none() && case.misaddressed.is_none();
    let prevents_pass = match it.symptom {
        // The capture may hold one direction of a connection that works.
        _ if is_one_way && !it.is_stuck_at_start => return None,
        Symptom::AckIgnored if it.may_be_loss && !has_mismatch => return None,
        Symptom::Refused(..) => has_mismatch,
        // The capture may have missed an ACK that the requester got.
        Symptom::NotAcked => has_mismatch && (is_complete || it.resends > 0),
        _ if is_one_way => is_complete,
        _ => has_mismatch || !it.has_worked,
    };
    let mut symptom = describe(it);
    if is_one_way && !is_complete {
        symptom += "; if the capture holds both directions, give --complete";
    }
    Some(Stall {
        requester: case.requester,
        responder: case.responder,
        responder_qp: case.responder_qp,
        at: it.frame,
        symptom,
        causes,
        prevents_pass,
    })
}

fn describe(it: &Standstill) -> String {
    let (psn, unacked) = (it.psn, it.unacked);
    let what = match it.symptom {
        Symptom::Refused(frame, Some(syndrome)) => {
            format!("PSN {psn} is refused with {syndrome} in frame {frame}")
        }
        Symptom::Refused(frame, None) => {
            format!("PSN {psn} is refused with an UNEXP_EVENT NACK in frame {frame}")
        }
        Symptom::OtherPsn(..) => format!("no reply acknowledges PSN {psn}"),
        Symptom::Silence => format!("PSN {psn} draws no reply"),
        Symptom::Nacked => format!("PSN {psn} draws one NACK after another"),
        Symptom::NotTaken => format!("the responder replies, but never takes PSN {psn}"),
        Symptom::NotAcked => format!("PSN {psn} is SACKed, but never ACKed"),
        Symptom::FeedbackIgnored => {
            format!("the requester does not act on what SACKs and NACKs say of PSN {psn}")
        }
        Symptom::AckIgnored => format!("the requester does not act on the ACKs of PSN {psn}"),
    };
    format!(
        "{what} (packets with no ACK: {unacked}; resends in vain: {}; probes: {})",
        it.resends, it.probes
    )
}

/// The writes that opened no connection, since each has a bad iCRC, and that drew no reply.
fn unreadable_work(peers: &Peers) -> impl Iterator<Item = Stall> {
    peers.iter().filter_map(|(requester, responder, sent)| {
        let (write, back) = (sent.damaged_write?, peers.sent(responder, requester));
        let is_unanswered = back.latest.is_some() && !back.has_replies;
        (sent.intact == 0 && sent.damaged >= MIN_DAMAGED && is_unanswered).then(|| Stall {
            requester,
            responder,
            responder_qp: write.qpn.get(),
            at: write.frame,
            symptom: "no write draws a reply".into(),
            causes: vec![Cause::Icrc.because(causes::all_damaged(requester, sent))],
            prevents_pass: true,
        })
    })
}
