//! Finds the flow that a frame belongs to.
//!
//! A request names the responder's QP. A reply names the requester's, and only the `spdcid` and
//! `dpdcid` of a SACK or NACK tie the two together.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::time::Duration;

use mrc_wire::Qpn;

use crate::flow::{Flow, Generations, MAX_HISTORY_PSNS};
use crate::packet::Packet;
use crate::scoreboard::Scoreboard;
use crate::{Connection, MAX_CONNECTIONS, Qp, QpSettings, TooManyConnections};

/// The budget of history: beyond this many PSNs over all flows, each flow remembers only an equal
/// share of them.
const PSNS_KEPT: usize = 1 << 18;

/// The requester and the responder of a flow: two addresses, or the role of the one device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum NicPair {
    Addresses(IpAddr, IpAddr),
    DeviceRequests,
    DeviceResponds,
}

#[derive(Default)]
pub(crate) struct Connections {
    flows: Vec<(Connection, Generations)>,
    psns_kept: usize,
    /// The flows that have had a frame since they were last [idle](Self::next_idle), by the time of
    /// one such frame.
    active: BTreeSet<(Duration, usize)>,
    is_active: Vec<bool>,
    /// Each flow's index, by the low 16 bits of the responder's QP, and then all of it.
    by_responder: BTreeMap<(u16, NicPair, Qpn), usize>,
    by_requester: BTreeMap<(Qpn, NicPair), usize>,
}

impl Connections {
    pub fn declare(&mut self, qp: &Qp) -> Result<(), TooManyConnections> {
        let directions = [
            (
                NicPair::DeviceRequests,
                qp.qpn,
                qp.peer_qpn,
                Flow::starting_at(qp.sq_psn, qp.sending),
            ),
            (
                NicPair::DeviceResponds,
                qp.peer_qpn,
                qp.qpn,
                Flow::starting_at(qp.rq_psn, qp.receiving),
            ),
        ];
        for (pair, requester, responder, flow) in directions {
            let index = self.open(pair, responder, QpSettings::default())?;
            self.change(index, |flows| flows.current.replace_with(flow));
            self.bind(pair, requester, index);
        }
        Ok(())
    }

    /// The flow to this responder, which is made if there is none.
    pub fn open(
        &mut self,
        pair: NicPair,
        qpn: Qpn,
        settings: QpSettings,
    ) -> Result<usize, TooManyConnections> {
        if let Some(index) = self.of_responder(pair, qpn) {
            return Ok(index);
        }
        let index = self.flows.len();
        if index == MAX_CONNECTIONS {
            return Err(TooManyConnections);
        }
        let (requester, responder) = match pair {
            NicPair::Addresses(requester, responder) => (Some(requester), Some(responder)),
            _ => (None, None),
        };
        let connection = Connection {
            requester,
            requester_qp: None,
            responder,
            responder_qp: qpn.get(),
            pmtu: None,
            frames: 0,
            restarts: 0,
        };
        self.flows.push((connection, Generations::new(settings)));
        self.is_active.push(false);
        self.by_responder.insert((qpn.pdcid(), pair, qpn), index);
        if index.is_power_of_two() {
            (0..index).for_each(|index| self.change(index, |_| ()));
        }
        Ok(index)
    }

    pub fn of_responder(&self, pair: NicPair, qpn: Qpn) -> Option<usize> {
        self.by_responder.get(&(qpn.pdcid(), pair, qpn)).copied()
    }

    pub fn of_requester(&self, pair: NicPair, qpn: Qpn) -> Option<usize> {
        self.by_requester.get(&(qpn, pair)).copied()
    }

    /// The flow of a SACK or NACK, if just one fits. `pdcids` may be in either order.
    pub fn of_reply(&mut self, pair: NicPair, requester: Qpn, pdcids: [u16; 2]) -> Option<usize> {
        let responder = match pdcids {
            [own, other] | [other, own] if own == requester.pdcid() => other,
            _ => return None,
        };
        let all = (responder, pair, Qpn::new(0))..=(responder, pair, Qpn::new(u32::MAX));
        let mut fitting = self.by_responder.range(all).map(|(_, &index)| index);
        let found = fitting.next().filter(|_| fitting.next().is_none());
        match found {
            Some(index) => self.bind(pair, requester, index),
            None => _ = self.by_requester.remove(&(requester, pair)),
        }
        found
    }

    fn bind(&mut self, pair: NicPair, requester: Qpn, index: usize) {
        let former = self.flows[index].0.requester_qp.replace(requester.get());
        if let Some(former) = former.filter(|&former| former != requester.get()) {
            self.by_requester.remove(&(Qpn::new(former), pair));
        }
        self.by_requester.insert((requester, pair), index);
    }

    pub fn see(&mut self, index: usize, scoreboard: &mut Scoreboard, packet: &Packet) {
        self.flows[index].0.frames += 1;
        self.change(index, |flows| flows.see(scoreboard, packet));
        if !std::mem::replace(&mut self.is_active[index], true) {
            self.active.insert((packet.time, index));
        }
    }

    /// Applies `change` to a flow, and then holds it to its share of the memory.
    pub fn change(&mut self, index: usize, change: impl FnOnce(&mut Generations)) {
        let share = match self.psns_kept > PSNS_KEPT {
            true => (PSNS_KEPT / self.flows.len().next_power_of_two()).min(MAX_HISTORY_PSNS),
            false => MAX_HISTORY_PSNS,
        };
        let flows = &mut self.flows[index].1;
        self.psns_kept -= flows.psns_kept();
        change(flows);
        flows.forget(share);
        self.psns_kept += flows.psns_kept();
    }

    /// The next flow whose latest frame `is_long_ago`. Each is returned once each time that it goes
    /// idle.
    pub fn next_idle(&mut self, is_long_ago: impl Fn(Duration) -> bool) -> Option<&Generations> {
        while self
            .active
            .first()
            .is_some_and(|&(time, _)| is_long_ago(time))
        {
            let (_, index) = self.active.pop_first()?;
            let latest = self.flows[index].1.latest();
            if is_long_ago(latest) {
                self.is_active[index] = false;
                return Some(&self.flows[index].1);
            }
            self.active.insert((latest, index));
        }
        None
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Connection, Generations)> {
        self.flows.iter()
    }
}
