//! One requester, with a clock and a peer that the test plays.

use mrc_protocol::packet::Data;
use mrc_protocol::requester::{
    FastLoss, Outcome, Requester, Retry, Sending, Settings, WorkRequest,
};
use mrc_protocol::{Bytes, Ev, Ticks, Time};
use mrc_registers::{CompletionStatus, NackVerdict, Pmtu, RequesterAction};
use mrc_wire::{
    Aeth, Bth, CcState, Entropy, Meth, NackReason, Neth, Opcode, Psn, Qpn, Seth, Syndrome,
};

use crate::{KEY, regions};

// PSNs, MSNs and time all wrap early in each test.
pub const FIRST: Psn = Psn::new(0xFF_FFFE);
pub const START: Time = Time(u32::MAX - 3);
pub const PMTU: u32 = 256;
pub const FULL_SIZE: i32 = 256 + 84;
pub const TIMEOUT: u32 = 64;
pub const FAST_LOSS_AGE: u32 = 20;

pub struct Rig {
    pub qp: Requester,
    pub now: Time,
    /// Each transmission takes a path of its own.
    pub paths: u8,
}

impl Rig {
    pub fn with(change: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = Settings {
            first_psn: FIRST,
            first_meth: Meth {
                rqmsn: 0xFFFF,
                msn: 0xFFFF,
            },
            pkey: 0xFFFF,
            mtu: Pmtu::Bytes256.into(),
            mpr: 2,
            dynamic_mpr: true,
            max_wimm_inflight: 2,
            retry: Retry {
                timeout: 3,
                linear: 1,
                exponential: 2,
            },
            fast_loss: FastLoss::Fixed {
                age: Ticks(FAST_LOSS_AGE),
                gap: 2,
            },
            cwnd: Bytes(1 << 20),
            ..Settings::default()
        };
        change(&mut settings);
        let mut qp = Requester::new(256, 8);
        qp.start(settings);
        Self {
            qp,
            now: START,
            paths: 0,
        }
    }

    pub fn new() -> Self {
        Self::with(|_| ())
    }

    /// A QP that has sent one message of so many full packets.
    pub fn having_sent(packets: u32) -> Self {
        let mut rig = Self::new();
        rig.post(packets * PMTU, None);
        rig.send();
        rig
    }

    pub fn post(&mut self, length: u32, immediate: Option<u32>) {
        let work = WorkRequest {
            lkey: KEY,
            length: Bytes(length),
            immediate,
            ..WorkRequest::default()
        };
        self.qp.post(work, &regions());
    }

    pub fn send(&mut self) -> Vec<Data> {
        let mut packets = Vec::new();
        while self.qp.wants_to_send() {
            match self.qp.send() {
                Sending::Packet(_, packet) => packets.push(packet),
                Sending::Blocked => break,
                _ => {}
            }
        }
        for packet in packets.iter().filter(|packet| packet.tracked) {
            let sent = Outcome::Sent(Ev(self.paths), self.paths.into());
            self.qp.handle_outcome(packet.psn, sent, self.now);
            self.paths = self.paths.wrapping_add(1);
        }
        packets
    }

    /// The first `in_order` packets have arrived, and those of `bitmap`, counted from the first.
    pub fn sack(&mut self, in_order: u32, bitmap: u64, mpr: u8, rcvd_bytes: u32) {
        let seth = Seth {
            cack_psn: FIRST + in_order - 1,
            sack_offset: 1 - in_order as i16,
            sack_bitmap: bitmap,
            mpr,
            ..Seth::default()
        };
        self.qp.handle_sack(
            &seth,
            CcState::default().set_rcvd_bytes(rcvd_bytes),
            false,
            self.now,
        );
    }

    pub fn ack(&mut self, psn: Psn) -> RequesterAction {
        let bth = Bth {
            pkey: 0xFFFF,
            ..Bth::new(Opcode::ACK, Qpn::new(1), psn)
        };
        self.qp
            .handle_ack(&bth, Aeth::new(Syndrome::ACK, 0), self.now)
    }

    pub fn nack(&mut self, psn: Psn, path: u32, rtx: bool) -> NackVerdict {
        let neth = Neth {
            entropy: Entropy::new(path),
            ..Neth::new(NackReason::TRIMMED, psn)
        };
        self.qp.handle_nack(&neth, rtx, self.now).unwrap().verdict
    }

    pub fn wait(&mut self, ticks: u32) -> Vec<(RequesterAction, Psn)> {
        let mut losses = Vec::new();
        for _ in 0..ticks {
            self.now = self.now + Ticks(1);
            self.qp.timer_scan(self.now, false);
            while self.qp.poll().loss_scan {
                losses.extend(
                    self.qp
                        .loss_scan(self.now)
                        .map(|loss| (loss.action, loss.psn)),
                );
            }
        }
        losses
    }

    pub fn retire(&mut self) -> Vec<CompletionStatus> {
        std::iter::from_fn(|| self.qp.retire())
            .map(|retired| retired.status)
            .collect()
    }
}
