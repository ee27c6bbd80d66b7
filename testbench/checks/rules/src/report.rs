//! What a checker found.

use std::fmt;
use std::net::IpAddr;

use serde::Serialize;

use crate::{FrameId, Level, Rule, Stall};

/// The verdict on a trace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// There is no violation, and nothing is [`inconclusive`](Self::inconclusive).
    pub passed: bool,
    /// Why too little was judged for a pass.
    pub inconclusive: Vec<String>,
    /// MRC frames that were judged.
    pub frames_checked: u64,
    /// Counts of the frames that were skipped, damaged or otherwise special.
    pub frames: FrameCounts,
    /// The frames that were not checked, by reason.
    pub passed_over: Vec<PassedOver>,
    /// Broken checks that bind the sender, in the order found.
    pub violations: Vec<Finding>,
    /// Broken checks that do not bind the sender, such as a SHOULD.
    pub warnings: Vec<Finding>,
    /// Broken checks of rules that the profile waives.
    pub waived: Vec<Finding>,
    /// Checks that would be broken if the trace were complete.
    pub doubts: Vec<Finding>,
    /// The connections whose work was never answered. A device's own ports show none.
    pub stalls: Vec<Stall>,
    /// What the checker assumed about the trace.
    pub assumptions: Vec<String>,
    /// Settings that the traffic suggests.
    pub hints: Vec<String>,
    /// Each direction in which writes or probes went.
    pub connections: Vec<Connection>,
    /// The rules of which some check was decided.
    pub exercised: Vec<Rule>,
    /// The rules of which no check was decided: see [`Rule::needs`].
    pub undecided: Vec<Rule>,
}

/// Counts of frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FrameCounts {
    /// Frames skipped for any reason but damage: see [`Report::passed_over`].
    pub skipped: u64,
    /// Frames set aside for a bad FCS or iCRC that the network may have caused.
    pub damaged: u64,
    /// Frames trimmed by a switch.
    pub trimmed: u64,
    /// Frames cut short by the capture, so that the iCRC was not checked.
    pub not_captured_whole: u64,
    /// Writes that the network or the capture duplicated.
    pub doubled: u64,
    /// Replies whose connection is not in the trace. Only their form was judged.
    pub unmatched: u64,
}

/// The frames that were not checked for one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PassedOver {
    /// Why they were not checked, in words that follow "frames".
    pub reason: String,
    /// The number of such frames.
    pub frames: u64,
    /// The first such frame.
    pub first: FrameId,
    /// Details of the first such frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

/// All the times that one sender broke one check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule that was broken.
    pub rule: Rule,
    /// How strongly this check binds.
    pub level: Level,
    /// Where MRC 1.0 states the rule.
    pub section: &'static str,
    /// The first frame that broke the check. For a host event, the latest frame before it.
    #[serde(flatten)]
    pub at: FrameId,
    /// What was wrong with the first frame.
    pub message: String,
    /// Other frames that are part of the evidence.
    pub related: Vec<FrameId>,
    /// The NIC at fault. Absent at a device's own ports, and once very many have been named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sender: Option<IpAddr>,
    /// How often the check was broken.
    pub count: u64,
    /// The next few frames that broke the check.
    pub also: Vec<FrameId>,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |frames: &[FrameId]| {
            let numbers: Vec<_> = frames.iter().map(FrameId::to_string).collect();
            let plural = if frames.len() == 1 { "" } else { "s" };
            format!("frame{plural} {}", numbers.join(", "))
        };
        let Self {
            rule,
            level,
            section,
            at,
            ..
        } = self;
        write!(f, "{rule} ({level}, MRC {section}), frame {at}")?;
        if let Some(sender) = self.sender {
            write!(f, ", by {sender}")?;
        }
        write!(f, "\n    {}", self.message)?;
        if !self.related.is_empty() {
            write!(f, "\n    see {}", list(&self.related))?;
        }
        if self.count > 1 {
            write!(
                f,
                "\n    {} times; next in {}",
                self.count,
                list(&self.also)
            )?;
        }
        Ok(())
    }
}

/// One direction of a connection.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Connection {
    /// The NIC that sends the writes.
    pub requester: Option<IpAddr>,
    /// The requester's QP number, which only a reply shows.
    pub requester_qp: Option<u32>,
    /// The NIC that receives the writes.
    pub responder: Option<IpAddr>,
    /// The responder's QP number.
    pub responder_qp: u32,
    /// Payload bytes in a full packet, if they were given or a full packet was seen.
    pub pmtu: Option<u32>,
    /// Frames in both directions.
    pub frames: u64,
    /// How often the connection's PSNs started afresh, as after a reset of the QP.
    pub restarts: u64,
}
