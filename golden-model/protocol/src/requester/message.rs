//! Work requests, and how they are cut into packets.

use mrc_registers::CompletionStatus;
use mrc_wire::{Meth, Opcode, Psn, Reth};

use super::settings::Settings;
use crate::packet::Data;
use crate::regions::{Domain, Regions};
use crate::{Bytes, Mtu};

const MAX_MESSAGE: Bytes = Bytes(1 << 30);

/// An RDMA Write, as software asks for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WorkRequest {
    /// Software's id for the request, which the completion returns.
    pub wr_id: u64,
    /// The request has a completion even if it succeeds.
    pub signalled: bool,
    /// A WriteIMM asks for a solicited event.
    pub solicited: bool,
    /// Where the payload is read.
    pub local_address: u64,
    /// The key of the region that holds the payload.
    pub lkey: u32,
    /// The length of the message.
    pub length: Bytes,
    /// Where the peer is to place the payload.
    pub remote_address: u64,
    /// The peer's key for `remote_address`.
    pub rkey: u32,
    /// The immediate, which makes the request a WriteIMM.
    pub immediate: Option<u32>,
}

/// A work request in the send queue.
#[derive(Clone, Copy, Debug)]
pub(super) struct Message {
    pub work: WorkRequest,
    pub meth: Meth,
    pub first_psn: Psn,
    pub last_psn: Psn,
    /// Why the message cannot be sent. That shows only when its turn comes, to keep order (MRC
    /// 6.2.1, REQ-10).
    pub fault: Option<CompletionStatus>,
}

impl Message {
    pub fn new(
        work: WorkRequest,
        first_psn: Psn,
        meth: Meth,
        settings: &Settings,
        domain: Domain,
        regions: &Regions,
    ) -> Self {
        let is_too_long = work.length > MAX_MESSAGE;
        let is_readable = work.length == Bytes(0)
            || regions
                .holding(domain, work.lkey, work.local_address, work.length)
                .is_some();
        let fault = if is_too_long {
            Some(CompletionStatus::LocLenErr)
        } else if work.immediate.is_some() && settings.max_wimm_inflight == 0 {
            Some(CompletionStatus::LocQpOpErr)
        } else {
            (!is_readable).then_some(CompletionStatus::LocProtErr)
        };
        let packets = if is_too_long {
            1
        } else {
            settings.mtu.packets(work.length)
        };
        Self {
            work,
            meth,
            first_psn,
            last_psn: first_psn + (packets - 1),
            fault,
        }
    }

    /// The message's packet with `psn`. Each packet names its own address, and so can be placed in
    /// any order (MRC 6.2.2, REQ-2 to REQ-7).
    pub fn packet(&self, psn: Psn, mtu: Mtu) -> Data {
        let work = &self.work;
        let (is_first, is_last) = (psn == self.first_psn, psn == self.last_psn);
        let offset = psn.since(self.first_psn) * mtu.bytes().0;
        let immediate = work.immediate.filter(|_| is_last);
        Data {
            opcode: Opcode::write(is_first, is_last, immediate.is_some()),
            psn,
            meth: self.meth,
            reth: Reth {
                va: work.remote_address.wrapping_add(offset.into()),
                rkey: work.rkey,
                dmalen: work.length.0,
            },
            immediate,
            local_address: work.local_address.wrapping_add(offset.into()),
            lkey: work.lkey,
            payload: Bytes(work.length.0 - offset).min(mtu.bytes()),
            solicited: work.solicited && immediate.is_some(),
            ack_request: true,
            rtx: false,
            avoid: None,
            tracked: true,
        }
    }
}
