//! The evidence for each way in which two NICs fail to talk, and the setting that mends it.

use std::net::IpAddr;

use mrc_wire::{EntropyOrder, NackReason, Qpn, Syndrome};

use super::peers::Sent;
use crate::flow::{Conventions, Standstill, Symptom};
use crate::packet::{Addressing, CapturePoint, Packet};
use crate::single_frame::is_trim;
use crate::{Cause, LikelyCause};

const MIN_PMTU: i64 = 256;

/// A flow that has stopped, with all that the trace shows of its two NICs.
pub(super) struct Case<'a> {
    pub requester: IpAddr,
    pub responder: IpAddr,
    pub requester_qp: Option<u32>,
    pub responder_qp: u32,
    pub standstill: Standstill,
    /// What this flow shows, and what one in the other direction does.
    pub own: Conventions,
    pub reverse: Conventions,
    /// The frames from the requester to the responder, and those that go back.
    pub forth: Sent,
    pub back: Sent,
    /// A reply that suits the flow, but for its source or its destination.
    pub misaddressed: Option<&'a Packet>,
    /// The only address that the responder sends to, if no NIC in the trace has it.
    pub sole_destination: Option<IpAddr>,
}

/// Looks for one cause, and returns its evidence and its remedy.
type Test<'a> = (Cause, fn(&Case<'a>) -> Option<String>);

impl Cause {
    pub(super) fn because(self, message: String) -> LikelyCause {
        LikelyCause {
            cause: self,
            message,
        }
    }
}

pub(super) fn all_damaged(sender: IpAddr, sent: &Sent) -> String {
    format!(
        "all {} frames from {sender} have a wrong iCRC; mend the fields that it masks, or its byte order",
        sent.damaged
    )
}

impl<'a> Case<'a> {
    /// The causes that suit the symptom and have evidence, the likeliest first.
    pub fn causes(&self) -> Vec<LikelyCause> {
        use Cause::*;
        let it = &self.standstill;
        let tests: &[Test<'a>] = match it.symptom {
            Symptom::Refused(..) if it.packet.is_malformed => &[(BadPacket, |_| {
                Some("the packet's size or opcode is wrong; see the findings".into())
            })],
            Symptom::Refused(_, Some(Syndrome::NAK_INVALID_REQUEST)) => &[
                (Pmtu, Self::pmtus_differ),
                (FirstRqmsn, Self::first_rqmsn),
                (FirstMsn, Self::first_msn),
                (Pmtu, Self::size_never_taken),
                (WriteImmLimit, Self::write_imm_limit),
            ],
            Symptom::Refused(_, Some(Syndrome::NAK_REMOTE_ACCESS)) => &[(RemoteKey, |_| {
                Some("the R_Key, bounds or permissions of the responder's memory region".into())
            })],
            Symptom::Refused(_, Some(_)) => &[(Resources, |_| {
                Some("the responder lacked a resource; post a receive for each WriteIMM".into())
            })],
            Symptom::Refused(_, None) => &[],
            Symptom::OtherPsn(..) => &[(FirstPsn, Self::first_psn)],
            Symptom::Silence if it.has_worked => &[(ControlPkey, Self::probe_pkey)],
            Symptom::Silence => &[
                (UdpPort, Self::udp_port),
                (Icrc, Self::reply_icrc),
                (Address, Self::address),
                (QpNumber, Self::responder_qp),
                (Pkey, Self::write_pkey),
                (Pmtu, Self::pmtus_differ),
                (SegmentsLeft, Self::write_segments_left),
                (FirstMsn, Self::first_msn),
            ],
            Symptom::Nacked => &[
                (TrimmedDscp, Self::taken_for_trimmed),
                (FirstPsn, Self::outside_window),
                (Resources, Self::short_of_resources),
            ],
            Symptom::NotTaken => &[
                (Pkey, Self::write_pkey),
                (TrimmedDscp, Self::stubs_unanswered),
                (Pmtu, Self::pmtus_differ),
                (FirstRqmsn, Self::first_rqmsn),
                (FirstMsn, Self::first_msn),
                (Pmtu, Self::size_never_taken),
            ],
            Symptom::NotAcked => &[(NoAck, Self::no_ack)],
            Symptom::FeedbackIgnored => &[
                (UdpPort, Self::udp_port),
                (QpNumber, Self::requester_qp),
                (ControlPkey, Self::feedback_pkey),
                (SegmentsLeft, Self::reply_segments_left),
                (EntropyOrder, Self::entropy_order),
            ],
            Symptom::AckIgnored => &[
                (UdpPort, Self::udp_port),
                (QpNumber, Self::requester_qp),
                (Pkey, Self::ack_pkey),
                (SegmentsLeft, Self::reply_segments_left),
            ],
        };
        let mut found: Vec<LikelyCause> = Vec::new();
        for &(cause, test) in tests {
            if found.iter().all(|it| it.cause != cause) {
                found.extend(test(self).map(|message| cause.because(message)));
            }
        }
        if found.is_empty() {
            found.push(Unknown.because(self.checklist().into()));
        }
        found
    }

    fn checklist(&self) -> &'static str {
        match self.standstill.symptom {
            Symptom::Refused(..) => {
                "compare the PMTU, the first MSN and RQMSN, and the WriteIMM limit of the two QPs"
            }
            Symptom::FeedbackIgnored | Symptom::AckIgnored => {
                "see that the replies arrive, and that the requester expects their UDP port, \
                 QP number, P_Key and source address, and the order of their entropy's halves"
            }
            _ if self.standstill.has_worked => {
                "the connection worked until then, so look for a failed path or a QP that was reset"
            }
            _ => {
                "see that the responder is reachable and its QP is in RTR, and compare the UDP port \
                 (4791 or 4971), QP numbers, peer addresses, P_Key, first PSN and envelope"
            }
        }
    }

    fn udp_port(&self) -> Option<String> {
        let (write, (frame, port)) = (self.standstill.evidence.write?, self.back.latest?);
        (write.port != port).then(|| {
            format!(
                "{} sends to UDP port {} (frame {}), and {} to {port} (frame {frame}); \
                 give both the same UDP destination port",
                self.requester, write.port, write.frame, self.responder
            )
        })
    }

    fn reply_icrc(&self) -> Option<String> {
        (self.back.intact == 0 && self.back.damaged > 1)
            .then(|| all_damaged(self.responder, &self.back))
    }

    fn address(&self) -> Option<String> {
        let (requester, responder) = (self.requester, self.responder);
        let source = self.misaddressed.map(|it| (it.headers.ip.src(), it.id()));
        if let Some((source, frame)) = source.filter(|it| it.0 != responder) {
            return Some(format!(
                "replies have the source address {source} (frame {frame}), and writes go to \
                 {responder}; make the requester's peer address the one that the responder sends from"
            ));
        }
        let destination = self.misaddressed.map(|it| it.headers.ip.dst());
        let destination = destination.or(self.sole_destination)?;
        Some(format!(
            "{responder} sends to {destination}, and the writes have the source address \
             {requester}; make that the peer address of the responder's QP"
        ))
    }

    fn responder_qp(&self) -> Option<String> {
        let (ours, theirs) = (
            self.standstill.evidence.probe_pdcids,
            self.back.probe_pdcids?,
        );
        let target = Qpn::new(self.responder_qp).pdcid();
        let is_of_this_qp = ours.is_none_or(|it| it[0] == theirs[1]);
        (is_of_this_qp && !theirs.contains(&target)).then(|| {
            format!(
                "writes go to QP {}, and the probes of {} come from QP {}; \
                 make that the requester's destination QP number",
                self.responder_qp, self.responder, theirs[0]
            )
        })
    }

    fn requester_qp(&self) -> Option<String> {
        let (probe, qpn) = (self.standstill.evidence.probe_pdcids?, self.requester_qp?);
        (!probe.contains(&Qpn::new(qpn).pdcid())).then(|| {
            format!(
                "replies go to QP {qpn}, and the probes of {} come from QP {}; \
                 make that the responder's destination QP number",
                self.requester, probe[0]
            )
        })
    }

    fn pkeys_differ(&self, other: Addressing) -> Option<String> {
        let write = self.standstill.evidence.write?;
        (!write.pkey_matches(other.pkey)).then(|| {
            format!(
                "{} writes with P_Key {:#06x} (frame {}), which does not match the {:#06x} of {} \
                 (frame {}); give both QPs the same P_Key, with its top bit set",
                self.requester, write.pkey, write.frame, other.pkey, self.responder, other.frame
            )
        })
    }

    fn write_pkey(&self) -> Option<String> {
        let write = (self.standstill.evidence.write).filter(|_| !self.standstill.has_worked)?;
        if !write.has_valid_pkey() {
            let pkey = write.pkey;
            return Some(format!(
                "writes have the invalid P_Key {pkey:#06x}; give the QP its peer's, often 0xffff"
            ));
        }
        let control = self.back.control.filter(Addressing::has_valid_pkey);
        self.pkeys_differ(self.back.transport.or(control)?)
    }

    fn ack_pkey(&self) -> Option<String> {
        self.pkeys_differ(self.standstill.evidence.ack?)
    }

    fn feedback_pkey(&self) -> Option<String> {
        let evidence = &self.standstill.evidence;
        let expected = self.forth.control.or(evidence.write)?;
        control_pkey(
            "SACKs and NACKs",
            self.responder,
            evidence.feedback?,
            expected,
        )
    }

    fn probe_pkey(&self) -> Option<String> {
        let evidence = &self.standstill.evidence;
        let probe = evidence.probe.filter(|_| !evidence.has_probe_reply)?;
        control_pkey("probes", self.requester, probe, self.back.control?)
    }

    fn first_psn(&self) -> Option<String> {
        let Symptom::OtherPsn(frame, cumulative) = self.standstill.symptom else {
            return None;
        };
        Some(format!(
            "the first PSN is {}, and the responder expects {} (frame {frame}); \
             make the requester's sq_psn and the responder's rq_psn the same",
            self.standstill.first_psn,
            cumulative + 1
        ))
    }

    fn outside_window(&self) -> Option<String> {
        (self.standstill.evidence.nack_reason? == NackReason::PSN_OOR_WINDOW).then(|| {
            "the NACKs say PSN_OOR_WINDOW; give both QPs the same first PSN and the same MPR".into()
        })
    }

    fn first_msn(&self) -> Option<String> {
        let own = (self.own.first_msn).filter(|_| self.standstill.packet.max_taken.is_none())?;
        // Without a NAK, it takes the first messages of both ends to suspect the numbering.
        let is_refused = matches!(self.standstill.symptom, Symptom::Refused(..));
        let theirs = self.reverse.first_msn.filter(|&msn| msn <= 1);
        (own != theirs.unwrap_or(1) && (is_refused || (own <= 1 && theirs.is_some())))
            .then(|| self.numbering("MSN", "message", own, theirs))
    }

    fn first_rqmsn(&self) -> Option<String> {
        let own = (self.own.first_rqmsn).filter(|_| self.standstill.packet.may_be_misnumbered)?;
        let theirs = self.reverse.first_rqmsn.filter(|&rqmsn| rqmsn <= 1);
        (Some(own) != theirs).then(|| self.numbering("RQMSN", "WriteIMM", own, theirs))
    }

    fn numbering(&self, field: &str, what: &str, own: u16, theirs: Option<u16>) -> String {
        let (basis, expected) = match theirs {
            Some(first) => ("starts its own at", first),
            None => ("may expect", u16::from(own != 1)),
        };
        format!(
            "the first {what} has {field} {own}, and {} {basis} {expected}; \
             set the requester's first {field} to {expected}",
            self.responder
        )
    }

    fn write_imm_limit(&self) -> Option<String> {
        self.standstill.packet.is_write_imm.then(|| {
            "the responder had no room for the immediate; \
             keep the WriteIMMs in flight within its max_wimm_inflight"
                .into()
        })
    }

    /// Whether the stuck packet's size could be what keeps the responder from taking it.
    fn is_size_untried(&self) -> bool {
        let packet = self.standstill.packet;
        (packet.is_full || packet.payload > MIN_PMTU) && packet.max_taken < Some(packet.payload)
    }

    fn pmtus_differ(&self) -> Option<String> {
        let (packet, theirs) = (self.standstill.packet, self.reverse.pmtu?);
        let differs = match packet.is_full {
            true => packet.payload != i64::from(theirs),
            false => packet.payload > i64::from(theirs),
        };
        (differs && self.is_size_untried()).then(|| {
            format!(
                "the packet has {} bytes of payload, and the full packets of {} have {theirs}; \
                 give both QPs the same PMTU",
                packet.payload, self.responder
            )
        })
    }

    fn size_never_taken(&self) -> Option<String> {
        let it = &self.standstill;
        // A responder that takes nothing, and says nothing of it, shows nothing about sizes.
        let has_sign = it.packet.max_taken.is_some() || it.symptom != Symptom::NotTaken;
        (has_sign && self.is_size_untried()).then(|| {
            format!(
                "no packet with {} bytes of payload was taken; \
                 give both QPs the same PMTU, and one that fits the network's MTU",
                it.packet.payload
            )
        })
    }

    fn entropy_order(&self) -> Option<String> {
        let (order, theirs) = (self.own.entropy_order?, self.reverse.entropy_order);
        let half = match order {
            EntropyOrder::PortHigh => "upper",
            EntropyOrder::PortLow => "lower",
        };
        (order != theirs.unwrap_or(EntropyOrder::PortHigh)).then(|| {
            format!(
                "{} returns the UDP port in the {half} half of the entropy, and the requester may \
                 look in the other; give both NICs the same entropy order",
                self.responder
            )
        })
    }

    fn taken_for_trimmed(&self) -> Option<String> {
        let (it, evidence) = (&self.standstill, &self.standstill.evidence);
        let (write, reason) = (evidence.write?, evidence.nack_reason?);
        (is_trim(reason) && evidence.stub.is_none() && !it.has_worked).then(|| {
            format!(
                "every write draws a {reason} NACK, and none is seen trimmed; \
                 see that the data's DSCP, {}, is not the responder's trimmed DSCP",
                write.dscp
            )
        })
    }

    fn stubs_unanswered(&self) -> Option<String> {
        let evidence = &self.standstill.evidence;
        let stub = evidence.stub.filter(|_| evidence.nack_reason.is_none())?;
        Some(format!(
            "trimmed packets have DSCP {} (frame {}) and draw no NACK; \
             make that the responder's trimmed DSCP, and turn its trim NACKs on",
            stub.dscp, stub.frame
        ))
    }

    fn short_of_resources(&self) -> Option<String> {
        let reason = self.standstill.evidence.nack_reason?;
        let is_shortage = !is_trim(reason) && reason != NackReason::PSN_OOR_WINDOW;
        is_shortage.then(|| format!("the NACKs say {reason}; free that resource at the responder"))
    }

    fn write_segments_left(&self) -> Option<String> {
        let write = self.standstill.evidence.write?;
        segments_left(write).filter(|_| write.place != CapturePoint::Sender)
    }

    fn reply_segments_left(&self) -> Option<String> {
        let evidence = &self.standstill.evidence;
        let (write, reply) = (evidence.write?, evidence.ack.or(evidence.feedback)?);
        let is_past_the_switches = match reply.place {
            CapturePoint::Between => !write.has_segments_left,
            place => place == CapturePoint::Receiver,
        };
        segments_left(reply).filter(|_| is_past_the_switches)
    }

    fn no_ack(&self) -> Option<String> {
        self.standstill.evidence.ack.is_none().then(|| {
            "the responder sends SACKs and no transport ACK, which alone completes a write; \
             see that the writes set BTH.AR, and that the responder answers that with an ACK"
                .into()
        })
    }
}

fn control_pkey(
    what: &str,
    sender: IpAddr,
    sent: Addressing,
    expected: Addressing,
) -> Option<String> {
    (sent.pkey != expected.pkey && !expected.pkey_matches(sent.pkey)).then(|| {
        format!(
            "the {what} of {sender} have P_Key {:#06x} (frame {}), and its peer uses {:#06x} \
             (frame {}); set the P_Key of its control frames to that",
            sent.pkey, sent.frame, expected.pkey, expected.frame
        )
    })
}

fn segments_left(packet: Addressing) -> Option<String> {
    packet.has_segments_left.then(|| {
        format!(
            "frame {} has segments left in its SRH, and a NIC drops such a packet; \
             send Segments Left 0, or route through the switches that use them up",
            packet.frame
        )
    })
}
