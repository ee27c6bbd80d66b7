//! Bad iCRCs. One may be the network's doing, but the network does not damage every frame of a kind.

use std::collections::BTreeMap;
use std::net::IpAddr;

use mrc_wire::Ip;

use crate::judge::{Judge, require};
use crate::packet::{Body, Packet, Place};
use crate::tap::Tap;
use crate::{MAX_CONNECTIONS, Rule};

/// A sender is blamed once this many frames of a kind are bad, and none is good.
const ALL_BAD: u64 = 8;

/// A sender, and the traits by which its iCRC logic may go wrong: IPv4, SRv6, a pad.
type Kind = (IpAddr, [bool; 3]);

#[derive(Default)]
struct Record {
    good: u64,
    bad: u64,
    first_bad: Option<Box<Packet>>,
}

#[derive(Default)]
pub(crate) struct Integrity(BTreeMap<Kind, Record>);

impl Integrity {
    pub fn see(&mut self, judge: &mut Judge, packet: &Packet) {
        let (headers, is_bad) = (&packet.headers, packet.body == Body::Damaged);
        if !is_bad && !packet.is_verified {
            return;
        }
        if packet.place == Place::Sender || !is_bad {
            require!(judge, Rule::Req18 => !is_bad; "the frame left its sender with a wrong iCRC");
        }
        let traits = [
            matches!(headers.ip, Ip::V4(_)),
            headers.srv6.is_some(),
            headers.bth.pad() != 0,
        ];
        let kind = (headers.ip.src(), traits);
        let has_room = self.0.len() < MAX_CONNECTIONS || self.0.contains_key(&kind);
        if packet.place != Place::Sender && has_room {
            let record = self.0.entry(kind).or_default();
            record.good += u64::from(!is_bad);
            record.bad += u64::from(is_bad);
            if is_bad && record.bad == 1 {
                record.first_bad = Some(Box::new(*packet));
            }
        }
    }

    /// Returns why the trace cannot pass, if a sender is not to blame and yet is mostly unjudged.
    pub fn finish(&self, judge: &mut Judge, tap: &Tap) -> Option<String> {
        let mut inconclusive = None;
        for ((sender, [.., padded]), record) in &self.0 {
            let Some(first) = record.first_bad.as_ref().filter(|it| !tap.has_cut(it)) else {
                continue;
            };
            judge.subject = first.subject;
            let (count, first) = (record.bad, first.id());
            let kind = if *padded { "padded" } else { "unpadded" };
            if record.good > 0 || count < ALL_BAD {
                if count >= ALL_BAD.max(record.good) {
                    let all = count + record.good;
                    inconclusive.get_or_insert(format!(
                        "{count} of {all} {kind} frames from {sender} have a wrong iCRC"
                    ));
                }
                judge.hint(|| {
                    format!(
                        "frame {first} has a wrong iCRC, which the network may have caused; \
                     if the capture was taken at its sender, say so with --at"
                    )
                });
            } else {
                require!(judge, Rule::Req18 => false;
                    "all {count} {kind} frames that it sent in this envelope have a wrong iCRC");
            }
        }
        inconclusive
    }
}
