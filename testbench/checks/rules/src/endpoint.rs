//! Matches endpoint responses with their requests (MRC 7.3).

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use mrc_wire::Transport;

use crate::FrameId;
use crate::Rule::*;
use crate::connections::Pair;
use crate::echo::Stamp;
use crate::judge::{Check, Judge, require};
use crate::packet::Packet;

const IDS_KEPT: usize = 1 << 16;
/// An id may be used again, and a late response then answers an earlier use.
const USES_KEPT: usize = 8;

struct Request {
    frame: FrameId,
    time: Duration,
    op: u8,
    stamp: Stamp,
}

#[derive(Default)]
pub(crate) struct Endpoints {
    requests: BTreeMap<(Pair, u16), VecDeque<Request>>,
    has_forgotten: bool,
}

impl Endpoints {
    pub fn see(&mut self, judge: &mut Judge, pair: Pair, packet: &Packet) {
        let id = packet.headers.bth.psn.get() as u16;
        match packet.headers.transport {
            Transport::EndpointRequest(erth) => {
                if self.requests.len() == IDS_KEPT {
                    self.requests.clear();
                    self.has_forgotten = true;
                }
                let uses = self.requests.entry((pair, id)).or_default();
                if uses.len() == USES_KEPT {
                    uses.pop_back();
                }
                let stamp = Stamp::new(erth.tx_timestamp, erth.tsr(), erth.ftype());
                uses.push_front(Request {
                    frame: packet.id(),
                    time: packet.time,
                    op: erth.op(),
                    stamp,
                });
            }
            Transport::EndpointResponse(eeth) => {
                let uses = self.requests.get(&(pair, id));
                require!(judge, Ep2.if_complete() => uses.is_some() || self.has_forgotten;
                    "a response has id {id}, which no request had");
                if let Some(uses) =
                    uses.filter(|uses| uses.len() < USES_KEPT && !self.has_forgotten)
                {
                    respond(judge, packet, uses, eeth.op(), eeth.tx_timestamp);
                }
            }
            _ => {}
        }
    }
}

fn respond(judge: &mut Judge, packet: &Packet, uses: &VecDeque<Request>, op: u8, timestamp: u16) {
    let latest = &uses[0];
    // An id is not used again while its response may still come.
    let is_certain = uses.len() == 1 && !judge.has_had_time(latest.time, packet.time);
    require!(judge, Check::from(Ep2).if_complete_or(is_certain) => uses.iter().any(|it| it.op == op), [latest.frame];
        "the response has op {op}, and its request had op {}", latest.op);
    let service_time = judge.profile.qp.service_time;
    if let Some(sent) = latest.stamp.returned(service_time) {
        let fits = |it: &Request| {
            it.stamp
                .returned(service_time)
                .is_none_or(|time| time == timestamp)
        };
        require!(judge, Check::from(Ep4).if_complete_or(is_certain) => uses.iter().any(fits), [latest.frame];
            "the response returns timestamp {timestamp}, not {sent}");
    }
}
