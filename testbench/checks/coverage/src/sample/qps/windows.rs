//! Where packets fall in one QP's windows.

use mrc_model::Config;
use mrc_model::ports::{ReorderBufferTrace, RequesterTrace, ResponderTrace};
use mrc_registers::{Code, Operation, RequestVerdict, RequesterAction, map};
use mrc_wire::Psn;

use crate::bins::Bins;
use crate::plan::nic::Group;
use crate::sample::registers::Registers;

const MPR_UNIT: u32 = 128;
const HALF_PSN_SPACE: u32 = 1 << 23;

#[derive(Clone, Copy)]
struct Window {
    cack: Psn,
    packets: u32,
}

impl Window {
    fn new(first_psn: u32, mpr: u32) -> Self {
        Self {
            cack: Psn::new(first_psn).offset(-1),
            packets: MPR_UNIT * mpr,
        }
    }

    /// Moves the cumulative PSN to `cack`.
    fn advance(&mut self, cack: u32, side: &str, bins: &mut Bins<Group>) {
        let before = std::mem::replace(&mut self.cack, Psn::new(cack));
        if let Ok(stride @ 1..) = u64::try_from(self.cack.offset_from(before)) {
            bins.hit(Group::Advance, (side, stride));
        }
    }
}

/// A QP's PSN windows. Each is known once the command that opens it has been answered.
#[derive(Default)]
pub struct Windows {
    receive: Option<Window>,
    send: Option<Window>,
}

impl Windows {
    pub fn apply_command(&mut self, operation: Operation, registers: &Registers) {
        let window = |psn, mpr| Window::new(registers.get(psn), registers.get(mpr));
        let receive = window(map::QP_RQ_PSN, map::QP_MPR_DEST);
        match (operation, &mut self.receive) {
            (Operation::QpRtr, _) => self.receive = Some(receive),
            (Operation::QpRts, _) => self.send = Some(window(map::QP_SQ_PSN, map::QP_MPR)),
            (Operation::QpUpdate, Some(open)) => open.packets = open.packets.max(receive.packets),
            _ => {}
        }
    }

    pub fn request(&self, request: &ResponderTrace, bins: &mut Bins<Group>) {
        use RequestVerdict::*;
        let verdict = RequestVerdict::from_code(request.verdict);
        let is_classified = !matches!(verdict, Some(NotReady | Probe | BadPkey));
        let Some(Window { cack, packets }) = self.receive.filter(|_| is_classified) else {
            return;
        };
        let offset = Psn::new(request.psn).since(cack + 1);
        bins.each(
            Group::ReceiveWindow,
            [
                ("newest_duplicate", request.psn == cack.get()),
                ("first", offset == 0),
                ("second", offset == 1),
                ("last", offset + 1 == packets),
                ("first_beyond", offset == packets),
                ("second_beyond", offset == packets + 1),
                ("last_beyond", offset == HALF_PSN_SPACE),
                ("oldest_duplicate", offset == HALF_PSN_SPACE + 1),
            ],
        );
    }

    pub fn reply(&mut self, reply: &ReorderBufferTrace, bins: &mut Bins<Group>) {
        if let Some(window) = &mut self.receive {
            window.advance(reply.cack, "responder", bins);
        }
    }

    pub fn step(&mut self, step: &RequesterTrace, config: &Config, bins: &mut Bins<Group>) {
        let Some(window) = &mut self.send else {
            return;
        };
        window.advance(step.cack, "requester", bins);
        let (is_new, span) = (
            step.action == RequesterAction::New as u8,
            Psn::new(step.psn).since(window.cack),
        );
        bins.each(
            Group::SendWindow,
            [
                ("one_short", is_new && span + 1 == window.packets),
                ("full", is_new && span == window.packets),
                ("widest_full", is_new && span as usize == config.window),
                ("inflight_negative", step.inflight.cast_signed() < 0),
            ],
        );
    }
}
