//! Checks that a write succeeds only once its peer has said that all of it arrived.
//!
//! The peer may lie, and is then believed. But a NAK for a later packet says no such thing.

use std::collections::{BTreeMap, BTreeSet};

use mrc_model::ports::Work;
use mrc_wire::{Frame, Headers, Psn, Transport};

/// A cumulative PSN further than this above a packet cannot be in the packet's window.
const MAX_WINDOW: u32 = 4096;

#[derive(Default)]
pub struct Delivery {
    /// The address and PSN of each write's last packet, by the write's random `rkey`.
    last_packets: BTreeMap<u32, (u64, Psn)>,
    /// Each QP number and cumulative PSN that an ACK or SACK has carried to the NIC.
    cumulative_psns: BTreeSet<(u32, u32)>,
}

impl Delivery {
    pub fn sent_by_nic(&mut self, headers: &Headers) {
        if let Transport::Write(write) = headers.transport
            && headers.bth.opcode.is_last()
        {
            (self.last_packets).insert(write.reth.rkey, (write.reth.va, headers.bth.psn));
        }
    }

    pub fn sent_by_peer(&mut self, bytes: &[u8]) {
        let Ok(Frame { headers, .. }) = Frame::parse(bytes) else {
            return;
        };
        let psn = match headers.transport {
            Transport::Sack(seth, _) => seth.cack_psn,
            Transport::Ack(aeth) if aeth.syndrome().is_ack() => headers.bth.psn,
            _ => return,
        };
        (self.cumulative_psns).insert((headers.bth.dqp.get(), psn.get()));
    }

    pub fn check_success(&self, work: &Work) -> Result<(), String> {
        let is_own =
            |(va, _): &&_| u64::wrapping_sub(*va, work.remote_address) <= work.length.into();
        // A lying ACK can cover a packet that has yet to leave.
        let Some(&(_, last)) = self.last_packets.get(&work.rkey).filter(is_own) else {
            return Ok(());
        };
        let is_told = |ahead| (self.cumulative_psns).contains(&(work.qpn, (last + ahead).get()));
        match (0..MAX_WINDOW).any(is_told) {
            true => Ok(()),
            false => Err(format!(
                "QP {:#x} completed {:#x} with SUCCESS, and no ACK or SACK has covered PSN {last}",
                work.qpn, work.wr_id
            )),
        }
    }
}
