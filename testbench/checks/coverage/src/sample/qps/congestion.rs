//! One QP's NSCC, and the penalties that it sends and takes.

use mrc_model::ports::{CongestionTrace, ResponderTrace};
use mrc_registers::{Code, Operation, RequestVerdict, map};

use crate::bins::Bins;
use crate::plan::nic::Group;
use crate::sample::registers::Registers;

/// A packet's nominal size, less its payload and any timestamp.
const HEADER_BYTES: u32 = 84;

#[derive(Default)]
pub struct Congestion {
    /// The least that `cwnd` can be.
    mtu: u32,
    last_action: Option<u8>,
    /// The last SACK that arrived had a penalty.
    pub is_penalised: bool,
    /// The penalty that software has set, and any higher one that the last SACK to leave had.
    set_penalty: u8,
    own_penalty: u8,
}

impl Congestion {
    pub fn apply_command(&mut self, operation: Operation, registers: &Registers) {
        if operation == Operation::QpRtr {
            let timestamp = 4 * (registers.get(map::QP_TIMESTAMPS) & 1);
            self.mtu = (128 << (registers.get(map::QP_PMTU) & 7)) + HEADER_BYTES + timestamp;
        }
        if matches!(operation, Operation::QpRtr | Operation::QpUpdate) {
            self.set_penalty = registers.get(map::QP_PENALTY) as u8;
        }
    }

    pub fn step(&mut self, step: &CongestionTrace, bins: &mut Bins<Group>) {
        if let Some(earlier) = self.last_action.replace(step.action) {
            bins.hit(Group::NsccSequence, (earlier, step.action));
        }
        let point = (step.action, step.cwnd <= self.mtu, self.is_penalised);
        bins.hit(Group::NsccWindow, point);
    }

    /// A SACK that is still on its way out may have a penalty that software has since lowered. The
    /// NIC's own never exceeds 40, which tells most of those apart.
    pub fn send_penalty(&mut self, penalty: u8) {
        let is_own = penalty > self.set_penalty && penalty <= 40;
        self.own_penalty = if is_own { penalty } else { 0 };
    }

    pub fn request(&self, request: &ResponderTrace, bins: &mut Bins<Group>) {
        let verdict = match RequestVerdict::from_code(request.verdict) {
            _ if self.own_penalty == 0 => return,
            Some(RequestVerdict::InOrder) => "in_order",
            Some(RequestVerdict::OutOfOrder) => "out_of_order",
            Some(RequestVerdict::Duplicate) => "duplicate",
            Some(RequestVerdict::Trimmed) => "trimmed",
            Some(RequestVerdict::NoBuffer) => "no_buffer",
            _ => return,
        };
        bins.hit(Group::SlowDown, (verdict, self.own_penalty));
    }
}
