//! Work that was never answered, and its likely causes. It accuses neither NIC of breaking a rule.

use std::fmt;
use std::net::IpAddr;

use serde::Serialize;

use crate::input::FrameId;

/// A connection that had stopped, with work outstanding, before the trace ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Stall {
    /// The NIC that sent the work.
    pub requester: IpAddr,
    /// The NIC that the work was sent to.
    pub responder: IpAddr,
    /// The QP number that the work was sent to.
    pub responder_qp: u32,
    /// A frame of the work that was never answered.
    #[serde(flatten)]
    pub at: FrameId,
    /// What the trace shows of the stall.
    pub symptom: String,
    /// The causes for which there is evidence, the likeliest first.
    pub causes: Vec<LikelyCause>,
    /// The trace cannot pass: the two ends seem to disagree on a setting, or never talked at all.
    pub prevents_pass: bool,
}

/// A cause of a [`Stall`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LikelyCause {
    /// The kind of cause.
    pub cause: Cause,
    /// The evidence for the cause, and what to change.
    pub message: String,
}

/// The ways in which two NICs fail to talk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    /// The two ends send to different UDP ports.
    UdpPort,
    /// One end computes the iCRC wrongly.
    Icrc,
    /// A QP has another address for its peer than the one that the peer sends from.
    Address,
    /// A QP has another number for its peer than the peer's own.
    QpNumber,
    /// The P_Keys of the two QPs do not match.
    Pkey,
    /// SACKs, NACKs or probes have another P_Key than the one that their receiver uses.
    ControlPkey,
    /// The responder expects another first PSN.
    FirstPsn,
    /// The responder expects another first MSN.
    FirstMsn,
    /// The responder expects another first RQMSN.
    FirstRqmsn,
    /// The two ends, or the network, disagree on the size of a full packet.
    Pmtu,
    /// The two ends order the halves of an entropy word differently.
    EntropyOrder,
    /// The responder and the switches disagree on the DSCP of a trimmed packet.
    TrimmedDscp,
    /// Packets arrive with segments left in their SRH.
    SegmentsLeft,
    /// The responder sends SACKs, and never a transport ACK.
    NoAck,
    /// More WriteIMMs were in flight than the responder has room for.
    WriteImmLimit,
    /// The responder refused a key or an address.
    RemoteKey,
    /// The responder lacked a receive, a buffer or another resource.
    Resources,
    /// The packet breaks a rule, and the responder had to refuse it.
    BadPacket,
    /// The trace singles out no cause. The message lists what to compare.
    Unknown,
}

impl Cause {
    /// Whether the cause is a difference between the two ends, and not an event of one run.
    pub(crate) fn is_mismatch(self) -> bool {
        self < Self::WriteImmLimit
    }
}

impl fmt::Display for Stall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "work from {} to {} qp {} was never answered, frame {}\n    {}",
            self.requester, self.responder, self.responder_qp, self.at, self.symptom
        )?;
        for (index, LikelyCause { cause, message }) in self.causes.iter().enumerate() {
            let label = match (cause, index) {
                (Cause::Unknown, _) => "no cause shows",
                (_, 0) => "likely cause",
                _ => "or",
            };
            write!(f, "\n    {label}: {message}")?;
        }
        Ok(())
    }
}
