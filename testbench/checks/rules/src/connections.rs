//! Finds the flow that a frame belongs to.
//!
//! A request names the responder's QP. A reply names the requester's, and only the `spdcid` and
//! `dpdcid` of a SACK or NACK tie the two together.

use std::collections::BTreeMap;
use std::net::IpAddr;

use mrc_wire::Qpn;

use crate::flow::{Flow, LONGEST_SPAN};
use crate::{Connection, Qp, QpSettings};

/// The most connections in one trace, each direction counting as one.
pub const MAX_CONNECTIONS: usize = 16_384;

/// The PSNs that are remembered, over all flows.
const PSNS_KEPT: usize = 1 << 18;

/// The trace has more than [`MAX_CONNECTIONS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there are more than {MAX_CONNECTIONS} connections")]
pub struct TooManyConnections;

/// The requester and the responder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pair {
    Addresses(IpAddr, IpAddr),
    DeviceRequests,
    DeviceResponds,
}

#[derive(Default)]
pub(crate) struct Connections {
    flows: Vec<(Connection, Flow)>,
    /// By the low 16 bits of the responder's QP, and then all of it.
    by_responder: BTreeMap<(u16, Pair, Qpn), usize>,
    by_requester: BTreeMap<(Qpn, Pair), usize>,
}

impl Connections {
    pub fn declare(&mut self, qp: &Qp) -> Result<(), TooManyConnections> {
        let directions = [
            (
                Pair::DeviceRequests,
                qp.qpn,
                qp.peer_qpn,
                Flow::starting_at(qp.sq_psn, qp.sending),
            ),
            (
                Pair::DeviceResponds,
                qp.peer_qpn,
                qp.qpn,
                Flow::starting_at(qp.rq_psn, qp.receiving),
            ),
        ];
        for (pair, requester, responder, flow) in directions {
            let index = self.open(pair, responder, QpSettings::default())?;
            self.flows[index].1.give_way(flow);
            self.bind(pair, requester, index);
        }
        Ok(())
    }

    /// The flow to this responder, which is made if there is none.
    pub fn open(
        &mut self,
        pair: Pair,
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
            Pair::Addresses(requester, responder) => (Some(requester), Some(responder)),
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
        self.flows.push((connection, Flow::new(settings)));
        self.by_responder.insert((qpn.pdcid(), pair, qpn), index);
        if index.is_power_of_two() {
            let share = self.share();
            self.flows
                .iter_mut()
                .for_each(|(_, flow)| flow.forget(share));
        }
        Ok(index)
    }

    pub fn of_responder(&self, pair: Pair, qpn: Qpn) -> Option<usize> {
        self.by_responder.get(&(qpn.pdcid(), pair, qpn)).copied()
    }

    pub fn of_requester(&self, pair: Pair, qpn: Qpn) -> Option<usize> {
        self.by_requester.get(&(qpn, pair)).copied()
    }

    /// The flow of a SACK or NACK, if just one fits. `pdcids` may be in either order.
    pub fn of_reply(&mut self, pair: Pair, requester: Qpn, pdcids: [u16; 2]) -> Option<usize> {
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

    fn bind(&mut self, pair: Pair, requester: Qpn, index: usize) {
        let former = self.flows[index].0.requester_qp.replace(requester.get());
        if let Some(former) = former.filter(|&former| former != requester.get()) {
            self.by_requester.remove(&(Qpn::new(former), pair));
        }
        self.by_requester.insert((requester, pair), index);
    }

    /// The PSNs that each flow may remember.
    pub fn share(&self) -> usize {
        (PSNS_KEPT / self.flows.len().next_power_of_two()).min(LONGEST_SPAN)
    }

    pub fn get(&mut self, index: usize) -> &mut (Connection, Flow) {
        &mut self.flows[index]
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Connection, Flow)> {
        self.flows.iter()
    }
}
