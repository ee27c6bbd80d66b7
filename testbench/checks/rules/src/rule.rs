//! The rules that the checker judges. Ids, levels and sections are those of the requirement list.

use std::fmt;

use serde::{Serialize, Serializer};

/// How strongly a rule, or one check of it, binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// The specification requires it: breaking it is a violation.
    Must,
    /// The specification recommends it: breaking it is a warning.
    Should,
    /// This project's reading: a violation for this project's NIC, and a warning for any other.
    Ours,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Must => "MUST",
            Self::Should => "SHOULD",
            Self::Ours => "our reading",
        })
    }
}

struct Entry {
    id: &'static str,
    level: Level,
    section: &'static str,
    summary: &'static str,
    needs: &'static str,
}

macro_rules! rules {
    ($($name:ident $id:literal $level:ident $section:literal $summary:literal $needs:literal;)*) => {
        /// A rule that the checker judges.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Rule {$(#[doc = $summary] $name,)*}

        impl Rule {
            /// Every rule, by area.
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }

        const ENTRIES: &[Entry] = &[$(Entry {
            id: $id,
            level: Level::$level,
            section: $section,
            summary: $summary,
            needs: $needs,
        }),*];
    };
}

impl Rule {
    /// The rule with this id, in any letter case.
    pub fn named(id: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|rule| rule.id().eq_ignore_ascii_case(id))
    }

    /// The rule's id, such as `REQ-5`.
    pub fn id(self) -> &'static str {
        ENTRIES[self as usize].id
    }

    /// How strongly the rule binds. A check of it may bind less.
    pub fn level(self) -> Level {
        ENTRIES[self as usize].level
    }

    /// Where MRC 1.0 states the rule.
    pub fn section(self) -> &'static str {
        ENTRIES[self as usize].section
    }

    /// What is judged, in a line.
    pub fn summary(self) -> &'static str {
        ENTRIES[self as usize].summary
    }

    /// What a trace must hold for the rule to be decided.
    pub fn needs(self) -> &'static str {
        ENTRIES[self as usize].needs
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id())
    }
}

rules! {
    Req1 "REQ-1" Must "5.1, 6.2.2"
        "Only MRC's opcodes are used"
        "any frame";
    Req2 "REQ-2" Must "6.2.2.2, table 6-14"
        "Payload sizes and opcodes cut a message at the PMTU"
        "writes";
    Req3 "REQ-3" Must "6.2.2.2, table 6-5"
        "Each RETH places its own part of one message"
        "writes";
    Req4 "REQ-4" Must "table 6-2"
        "The immediate is in the final packet alone"
        "a WriteIMM";
    Req5 "REQ-5" Must "7.5"
        "New packets take consecutive PSNs"
        "a message of several packets";
    Req6 "REQ-6" Must "6.2.2.4"
        "The MSN rises by one a message"
        "several writes";
    Req7 "REQ-7" Must "table 6-9"
        "The RQMSN counts WriteIMM messages"
        "WriteIMMs";
    Req8 "REQ-8" Must "7.4.4, 7.5.4"
        "No PSN is sent beyond the window"
        "a complete capture and `mpr`";
    Req9 "REQ-9" Must "7.5.2"
        "The last packet before a pause asks for an acknowledgement"
        "a complete capture at the requester that goes on after the last write";
    Req10 "REQ-10" Must "6.2.1"
        "Work requests complete in order"
        "host events";
    Req11 "REQ-11" Must "7.2.1"
        "Only an ACK completes a work request"
        "host events";
    Req14 "REQ-14" Must "7.4.4"
        "A retransmission is marked, and repeats the packet"
        "a retransmission";
    Req15 "REQ-15" Ours "6.3.3"
        "WriteIMMs in flight stay within the limit"
        "a complete capture and `max_wimm`";
    Req17 "REQ-17" Must "7.5.5.1, table 7-8"
        "Data and control use their own DSCPs"
        "the DSCPs, and a capture at the sender";
    Req18 "REQ-18" Must "6.2.2.1, 7.5.5, 7.5.5.2"
        "UDP length, UDP checksum, version and iCRC are right"
        "any frame";
    Req20 "REQ-20" Must "6.2.2.3, table 6-4"
        "A TSETH has ftype 1"
        "a timestamp";
    Rsp3 "RSP-3" Must "6.3.1"
        "No PSN beyond the window is accepted, and no valid one within it is refused"
        "SACKs and `mpr`";
    Rsp5 "RSP-5" Must "7.5"
        "The cumulative PSN stops at the first hole and never falls"
        "SACKs";
    Rsp6 "RSP-6" Must "6.3.1"
        "A duplicate is acknowledged again"
        "a complete capture at the responder that goes on after 8 duplicates";
    Rsp8 "RSP-8" Must "table 6-14"
        "A packet of the wrong size is not acknowledged"
        "a complete capture with such a packet";
    Rsp10 "RSP-10" Must "table 6-14"
        "An unknown opcode is not acknowledged"
        "a complete capture with such a packet";
    Rsp11 "RSP-11" Must "tables 6-11 and 6-14"
        "There is no sequence NAK and no RNR NAK"
        "ACKs";
    Rsp12 "RSP-12" Must "6.3.2, table 6-13"
        "A WriteIMM completes after all before it, in send order"
        "host events";
    Rsp16 "RSP-16" Must "6.3.3, 10.2.1"
        "A WriteIMM completes the oldest receive, with its length"
        "host events";
    Rsp17 "RSP-17" Must "6.3.1, 6.4, table 7-6"
        "An ACK has credit 0x1F and covers only what arrived"
        "ACKs";
    Rsp19 "RSP-19" Ours "table 7-6"
        "The AETH's MSN counts the messages acknowledged"
        "several ACKs and their writes";
    Rsp20 "RSP-20" Ours "6.3.5"
        "No ACK covers a packet that drew a NAK"
        "a NAK and ACKs";
    Sack1 "SACK-1" Should "7.5.2"
        "An ack request, a mark or a retransmission draws a SACK"
        "a complete capture at the responder that goes on after the last write";
    Sack3 "SACK-3" Must "7.5.2"
        "A SACK follows once all up to an ack request has arrived"
        "a complete capture at the responder that goes on after the last write";
    Sack6 "SACK-6" Must "7.5.2.2"
        "The bitmap lies within the window"
        "SACKs";
    Sack7 "SACK-7" Must "7.5.2.2, table 7-15"
        "The bitmap is truthful"
        "SACKs";
    Sack8 "SACK-8" Must "7.5.2.2, table 7-15"
        "A SACK names a packet that arrived"
        "a complete capture with SACKs";
    Sack9 "SACK-9" Must "7.5.2.1, 7.5.2.3, table 7-6"
        "A SACK returns its trigger's entropy, rtx bit and timestamp"
        "SACKs";
    Sack10 "SACK-10" Must "7.5.2.3, table 7-15"
        "The m field echoes the ECN mark"
        "SACKs";
    Sack11 "SACK-11" Must "7.5.2.2, 7.5.5.4"
        "CC_STATE counts packets and bytes truly"
        "SACKs";
    Sack12 "SACK-12" Must "7.5.2, 7.5.4"
        "The mpr field follows Dynamic MPR"
        "SACKs and `dynamic_mpr`";
    Sack16 "SACK-16" Should "7.4.4, 8.4"
        "What is known to have arrived is not resent"
        "a retransmission, captured at the requester";
    Sack20 "SACK-20" Must "7.5.5.3, table 7-11"
        "Unused BTH bits of reliability packets are zero"
        "SACKs, NACKs or probes";
    Sack21 "SACK-21" Must "7.5.1.1, tables 7-15, 7-17 and 7-19"
        "spdcid and dpdcid name the QPs"
        "SACKs, NACKs or probes";
    Trim4 "TRIM-4" Must "7.5, 7.5.3"
        "A trimmed packet is not recorded as received"
        "a complete capture with stubs";
    Trim5 "TRIM-5" Must "7.5.3"
        "A stub draws the trim NACK that suits it"
        "stubs, captured at the responder";
    Trim7 "TRIM-7" Must "7.5.3"
        "A trimmed packet is resent"
        "a complete capture at the requester that goes on after a trim NACK";
    Nack1 "NACK-1" Must "7.4.4, table 7-3"
        "A NACK has one of the seven reasons"
        "NACKs";
    Nack3 "NACK-3" Must "7.5.3, tables 7-6 and 7-17"
        "A NACK returns its packet's PSN, entropy, rtx bit and timestamp"
        "NACKs";
    Nack4 "NACK-4" Must "7.5.5.6"
        "A trim NACK has the packet's original UDP length"
        "a trim NACK and its packet";
    Nack5 "NACK-5" Must "7.4.4"
        "A fatal NACK stops the requester"
        "a fatal NACK, captured at the requester";
    Nack7 "NACK-7" Should "7.4.4"
        "A retransmission avoids the NACK's entropy"
        "a complete capture with NACKs, at the requester";
    Rto2 "RTO-2" Must "7.4.2, table 7-1"
        "The timer runs for the QP's timeout"
        "a complete capture at the requester with timeouts in a row, and `timeout`";
    Rto4 "RTO-4" Must "7.4.2"
        "Retries stop at their limit, and no sooner"
        "a complete capture with timeouts, and the retry counts";
    Rto6 "RTO-6" Must "7.4.2, tables 6-12 and 7-3"
        "A NACK uses up a retry"
        "a complete capture at the requester with NACKs, and the retry counts";
    Rto9 "RTO-9" Must "7.4.5, table 6-10"
        "SACKs cause one resend of a packet at most, and none of one that is only late"
        "a complete capture at the requester with timeouts, and `timeout`";
    Rto12 "RTO-12" Must "7.4.6"
        "A probe draws a SACK with its id"
        "probes and their replies";
    Rto13 "RTO-13" Must "6.5.1, 7.4.6"
        "A probe's PSN is not reflected"
        "probes and their replies";
    Ev1 "EV-1" Must "9.3.1"
        "A QP rotates over its EVs"
        "`evs`, and 256 writes captured at the requester";
    Ev7 "EV-7" Must "9.3.1"
        "An EV of which a SACK says ALWAYS_SKIP carries no data"
        "a complete capture at the requester that goes on after such a SACK";
    Sr1 "SR-1" Must "9.3.5"
        "The outer destination is a uSID container"
        "SRv6, captured at the sender";
    Sr4 "SR-4" Must "9.2, 9.3.5"
        "An SRH's counts agree"
        "an SRH, captured at the sender";
    Cc25 "CC-25" Must "7.5.5.8"
        "Service time corrects only timestamps in units of 128 ns"
        "timestamps in private units, and their replies";
    Ep1 "EP-1" Must "7.3"
        "Endpoint packets go to QP 2"
        "endpoint packets";
    Ep2 "EP-2" Must "7.3, 7.4.7, 7.5.6"
        "A response returns its request's id and operation"
        "endpoint requests and responses";
    Ep4 "EP-4" Must "7.3, table 7-23"
        "A response returns its request's timestamp"
        "endpoint requests and responses";
    Ep5 "EP-5" Must "7.4.8, table 7-21"
        "Port status travels in the control class"
        "endpoint packets";
    Qp4 "QP-4" Must "6.2.4, tables 6-11 and 6-12"
        "A NAK ends the QP, with the matching status"
        "a NAK captured at the requester, or host events";
    Qp5 "QP-5" Ours "6.2.4, 6.3.5"
        "Nothing succeeds after a failed work request"
        "host events";
}
