//! Matches endpoint responses with their requests (MRC 7.3).

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use mrc_wire::{Erth, Transport};

use crate::FrameId;
use crate::Rule::*;
use crate::connections::NicPair;
use crate::echo::Timestamp;
use crate::packet::{CapturePoint, Packet};
use crate::scoreboard::{Check, Scoreboard, require};

const IDS_KEPT: usize = 1 << 16;
/// The requests that are kept for each id. An id may be used again, and a late response then
/// answers an earlier use.
const USES_KEPT: usize = 8;

struct EndpointRequest {
    frame: FrameId,
    time: Duration,
    op: u8,
    stamp: Timestamp,
}

#[derive(Default)]
pub(crate) struct Endpoints {
    requests: BTreeMap<(NicPair, u16), VecDeque<EndpointRequest>>,
    has_forgotten: bool,
    /// The mask of the latest port status update that reached a NIC.
    peer_ports: Option<u32>,
}

impl Endpoints {
    pub fn see(&mut self, scoreboard: &mut Scoreboard, pair: NicPair, packet: &Packet) {
        let id = packet.headers.bth.psn.get() as u16;
        match packet.headers.transport {
            Transport::EndpointRequest(erth) => {
                if erth.op() == Erth::PORT_STATUS && packet.place == CapturePoint::Receiver {
                    // A NIC may avoid the planes on which its peer is down.
                    let before = self.peer_ports.replace(erth.port_status_mask);
                    scoreboard.have_paths_changed |= before.is_some() && before != self.peer_ports;
                }
                if self.requests.len() == IDS_KEPT {
                    self.requests.clear();
                    self.has_forgotten = true;
                }
                let uses = self.requests.entry((pair, id)).or_default();
                if uses.len() == USES_KEPT {
                    uses.pop_back();
                }
                let stamp = Timestamp::new(erth.tx_timestamp, erth.tsr(), erth.ftype());
                uses.push_front(EndpointRequest {
                    frame: packet.id(),
                    time: packet.time,
                    op: erth.op(),
                    stamp,
                });
            }
            Transport::EndpointResponse(eeth) => {
                let uses = self.requests.get(&(pair, id));
                require!(scoreboard, Ep2.if_complete() => uses.is_some() || self.has_forgotten;
                    "a response has id {id}, which no request had");
                if let Some(uses) =
                    uses.filter(|uses| uses.len() < USES_KEPT && !self.has_forgotten)
                {
                    check_response(scoreboard, packet, uses, eeth.op(), eeth.tx_timestamp);
                }
            }
            _ => {}
        }
    }
}

fn check_response(
    scoreboard: &mut Scoreboard,
    packet: &Packet,
    uses: &VecDeque<EndpointRequest>,
    op: u8,
    timestamp: u16,
) {
    let latest = &uses[0];
    // An id is not used again while its response may still come.
    let is_certain = uses.len() == 1 && !scoreboard.has_had_time(latest.time, packet.time);
    require!(scoreboard, Check::from(Ep2).if_complete_or(is_certain) => uses.iter().any(|it| it.op == op), [latest.frame];
        "the response has op {op}, and its request had op {}", latest.op);
    let service_time = scoreboard.profile.qp.service_time;
    if let Some(sent) = latest.stamp.returned(service_time) {
        let fits = |it: &EndpointRequest| {
            it.stamp
                .returned(service_time)
                .is_none_or(|time| time == timestamp)
        };
        require!(scoreboard, Check::from(Ep4).if_complete_or(is_certain) => uses.iter().any(fits), [latest.frame];
            "the response returns timestamp {timestamp}, not {sent}");
    }
}
