//! Decides who is to blame for bad iCRCs. The network may damage one frame, but not every frame of
//! a kind.

use std::collections::BTreeMap;
use std::net::IpAddr;

use mrc_wire::Ip;

use crate::packet::{Body, CapturePoint, Packet};
use crate::scoreboard::{Scoreboard, require};
use crate::tap::Tap;
use crate::{MAX_CONNECTIONS, Rule};

/// A sender is blamed once this many frames of a kind are bad, and none is good.
const MIN_BAD_FRAMES: u64 = 8;

/// A sender, and the traits by which its iCRC logic may go wrong: IPv4, SRv6, a pad.
type Kind = (IpAddr, [bool; 3]);

#[derive(Default)]
struct IcrcCounts {
    good: u64,
    bad: u64,
    first_bad: Option<Box<Packet>>,
}

#[derive(Default)]
pub(crate) struct IcrcMonitor(BTreeMap<Kind, IcrcCounts>);

impl IcrcMonitor {
    pub fn see(&mut self, scoreboard: &mut Scoreboard, packet: &Packet) {
        let (headers, is_bad) = (&packet.headers, packet.body == Body::Damaged);
        if !is_bad && !packet.is_verified {
            return;
        }
        if packet.place == CapturePoint::Sender || !is_bad {
            require!(scoreboard, Rule::Req18 => !is_bad; "the frame left its sender with a wrong iCRC");
        }
        let traits = [
            matches!(headers.ip, Ip::V4(_)),
            headers.srv6.is_some(),
            headers.bth.pad() != 0,
        ];
        let kind = (headers.ip.src(), traits);
        let has_room = self.0.len() < MAX_CONNECTIONS || self.0.contains_key(&kind);
        if packet.place != CapturePoint::Sender && has_room {
            let counts = self.0.entry(kind).or_default();
            counts.good += u64::from(!is_bad);
            counts.bad += u64::from(is_bad);
            if is_bad && counts.bad == 1 {
                counts.first_bad = Some(Box::new(*packet));
            }
        }
    }

    /// Blames each sender whose frames of one kind are all bad. If most but not all are, returns
    /// that as the reason why the trace cannot pass.
    pub fn finish(&self, scoreboard: &mut Scoreboard, tap: &Tap) -> Option<String> {
        let mut inconclusive = None;
        for ((sender, [.., padded]), counts) in &self.0 {
            let Some(first) = counts.first_bad.as_ref().filter(|it| !tap.has_cut(it)) else {
                continue;
            };
            scoreboard.origin = first.origin;
            let (count, first) = (counts.bad, first.id());
            let kind = if *padded { "padded" } else { "unpadded" };
            if counts.good > 0 || count < MIN_BAD_FRAMES {
                if count >= MIN_BAD_FRAMES.max(counts.good) {
                    let all = count + counts.good;
                    inconclusive.get_or_insert(format!(
                        "{count} of {all} {kind} frames from {sender} have a wrong iCRC"
                    ));
                }
                scoreboard.hint(|| {
                    format!(
                        "frame {first} has a wrong iCRC, which the network may have caused; \
                     if the capture was taken at its sender, say so with --at"
                    )
                });
            } else {
                require!(scoreboard, Rule::Req18 => false;
                    "all {count} {kind} frames that it sent in this envelope have a wrong iCRC");
            }
        }
        inconclusive
    }
}
