//! What a SACK or NACK must copy from the packet that drew it (MRC 7.5.2.1, 7.5.2.3).

use std::time::Duration;

use mrc_wire::{Ecn, Entropy, EntropyOrder, Tseth};

use crate::packet::{Body, CapturePoint, Packet};
use crate::scoreboard::{Check, Scoreboard, require};
use crate::{EntropyHalves, FrameId, Rule};

/// The unit of a timestamp whose `tsr` is 0.
const TIMESTAMP_UNIT: Duration = Duration::from_nanos(128);

/// A request's timestamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Timestamp {
    /// The capture does not show the timestamp, or its format is unknown.
    Unknown,
    Absent,
    /// A time in units of 128 ns.
    Standard(u16),
    /// A time in units of the requester's own choice.
    Private(u16),
}

impl Timestamp {
    pub fn new(time: u16, tsr: bool, ftype: u8) -> Self {
        match (ftype, tsr) {
            (Tseth::FTYPE_TIMESTAMP, false) => Self::Standard(time),
            (Tseth::FTYPE_TIMESTAMP, true) => Self::Private(time),
            _ if time == 0 => Self::Absent,
            _ => Self::Unknown,
        }
    }

    pub fn of_write(packet: &Packet) -> Self {
        match packet.headers.transport.tseth() {
            // A trailer may stand where the TSETH was.
            Some(_) if packet.is_cut_by_tap => Self::Unknown,
            Some(tseth) => Self::new(tseth.tx_timestamp, tseth.tsr(), tseth.ftype()),
            None if packet.headers.bth.ts() => Self::Unknown,
            None => Self::Absent,
        }
    }

    /// The timestamp that a reply must return, where that is certain.
    pub fn returned(self, service_time: Option<bool>) -> Option<u16> {
        match (self, service_time) {
            (Self::Private(time), _) | (Self::Standard(time), Some(false)) => Some(time),
            (Self::Absent, Some(false)) => Some(0),
            _ => None,
        }
    }
}

/// One transmission of a request, with all its copies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transmission {
    pub frame: FrameId,
    /// The UDP source port.
    pub port: u16,
    /// The low 16 bits of the flow label.
    pub label: u16,
    pub rtx: bool,
    /// See [`Packet::bth_flags`].
    pub flags: [u8; 2],
    pub stamp: Timestamp,
    pub dscp: u8,
    /// Some copy was captured at the responder.
    pub at_responder: bool,
    pub may_be_whole: bool,
    pub may_be_stub: bool,
    /// Every copy has an ECN mark that the responder will see.
    pub is_marked: bool,
    pub may_be_marked: bool,
}

impl Transmission {
    pub fn new(packet: &Packet, stamp: Timestamp) -> Self {
        let headers = &packet.headers;
        Self {
            frame: packet.id(),
            port: headers.udp.sport,
            label: headers.ip.flow_label() as u16,
            rtx: headers.bth.rtx(),
            flags: packet.bth_flags,
            stamp,
            dscp: headers.dscp().get(),
            at_responder: packet.place == CapturePoint::Receiver,
            may_be_whole: packet.body != Body::Stub,
            may_be_stub: packet.body != Body::Whole,
            // A mark on the outer header may be lost with it.
            is_marked: headers.ip.ecn() == Ecn::Ce,
            may_be_marked: headers.congestion_experienced(),
        }
    }

    pub fn has_ack_request(&self) -> bool {
        const AR: u8 = 0x80;
        self.flags[1] & AR != 0
    }

    /// Whether the network could have made one of the two from the other.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        let stamps = [self.stamp, other.stamp];
        (self.port, self.flags) == (other.port, other.flags)
            && (self.stamp == other.stamp || stamps.contains(&Timestamp::Unknown))
    }

    pub fn merge(&mut self, copy: &Self) {
        if self.stamp != copy.stamp {
            self.stamp = Timestamp::Unknown;
        }
        if self.dscp != copy.dscp {
            self.dscp = u8::MAX;
        }
        self.at_responder |= copy.at_responder;
        self.may_be_whole |= copy.may_be_whole;
        self.may_be_stub |= copy.may_be_stub;
        self.is_marked &= copy.is_marked;
        self.may_be_marked |= copy.may_be_marked;
    }

    /// Whether the request had this entropy. The network may change a flow label, so that counts
    /// only as the responder received it.
    pub fn has_entropy(&self, entropy: Entropy, order: EntropyOrder) -> bool {
        entropy.port(order) == self.port
            && (!self.at_responder || entropy.flow_label(order) == u32::from(self.label))
    }

    pub fn has_entropy_in_any_order(&self, entropy: Entropy) -> bool {
        self.has_entropy(entropy, EntropyOrder::PortHigh)
            || self.has_entropy(entropy, EntropyOrder::PortLow)
    }
}

/// The fields that a reply copies from its request.
#[derive(Clone, Copy)]
pub(crate) struct Echo {
    /// The rule that requires the copy.
    pub rule: Rule,
    pub entropy: Entropy,
    pub rtx: bool,
    pub timestamp: u16,
    pub service_time: Option<bool>,
    /// The QP's own order of the entropy's halves.
    pub order: Option<EntropyHalves>,
}

impl Echo {
    /// Checks the echoed fields against the transmissions that may have triggered the reply, and
    /// returns what is known of the one that did. `is_certain` says that the trigger cannot be
    /// missing from the trace.
    pub fn check_against(
        &self,
        scoreboard: &mut Scoreboard,
        transmissions: impl Iterator<Item = Transmission> + Clone,
        is_certain: bool,
    ) -> Option<Transmission> {
        let Self {
            entropy,
            rtx,
            timestamp,
            ..
        } = *self;
        let latest = transmissions.clone().last()?;
        let check = Check::from(self.rule).if_complete_or(is_certain);
        let matching =
            transmissions.filter(|it| it.rtx == rtx && it.has_entropy_in_any_order(entropy));
        let found = matching.clone().next();
        require!(scoreboard, check => found.is_some(), [latest.frame];
            "the reply returns entropy {entropy} and rtx {}, which no copy of its packet had; \
             the latest had UDP port {:#06x}, flow label {:#06x} and rtx {}",
            u8::from(rtx), latest.port, latest.label, u8::from(latest.rtx));
        let mut trigger = found?;
        self.check_order(scoreboard, matching.clone());

        let expected = |it: &Transmission| it.stamp.returned(self.service_time);
        if let Some(sent) = expected(&trigger) {
            // A switch may trim the TSETH off, and the responder then has nothing to return.
            let may_be_gone = |it: &Transmission| {
                timestamp == 0 && (!it.at_responder || it.may_be_stub) && self.rule == Rule::Nack3
            };
            let fits = |it: Transmission| {
                expected(&it).is_none_or(|time| time == timestamp) || may_be_gone(&it)
            };
            // A responder may mask its service time by adding it, even unasked (MRC 7.5.5.8).
            let added = TIMESTAMP_UNIT * u32::from(timestamp.wrapping_sub(sent));
            let may_be_masked = !added.is_zero() && !scoreboard.has_had_time(Duration::ZERO, added);
            let check = match trigger.stamp {
                Timestamp::Standard(_) if may_be_masked => self.rule.ours(),
                Timestamp::Private(_) if self.service_time != Some(false) => Rule::Cc25.into(),
                Timestamp::Absent if self.rule != Rule::Nack3 => self.rule.ours(),
                _ => Check::from(self.rule),
            };
            require!(scoreboard, check.if_complete_or(is_certain) => matching.clone().any(fits), [trigger.frame];
                "the reply returns timestamp {timestamp}, not {sent}");
        }
        matching.for_each(|copy| trigger.merge(&copy));
        Some(trigger)
    }

    /// Checks the order of the entropy's halves. The specification gives both orders, so the
    /// other one is no violation.
    fn check_order(
        &self,
        scoreboard: &mut Scoreboard,
        mut matching: impl Iterator<Item = Transmission>,
    ) {
        let given = self.order.or(scoreboard.profile.entropy);
        let order = given.map_or(EntropyOrder::PortHigh, EntropyOrder::from);
        let is_in_order = matching.any(|it| it.has_entropy(self.entropy, order));
        if !is_in_order {
            let frame = scoreboard.origin.frame;
            let other = if order == EntropyOrder::PortHigh {
                "port-low"
            } else {
                "port-high"
            };
            scoreboard.hint(|| {
                format!(
                    "frame {frame} returns the halves of the entropy swapped; \
                 `entropy = \"{other}\"` in a profile describes that"
                )
            });
        }
        if given.is_some() {
            require!(scoreboard, self.rule.ours() => is_in_order;
                "the reply returns the halves of entropy {} swapped", self.entropy);
        }
    }
}
