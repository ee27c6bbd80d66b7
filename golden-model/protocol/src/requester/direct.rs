//! A requester joined directly to a responder, with no NIC and no frames between them.

use mrc_wire::{Bth, Entropy, Opcode, Psn, Qpn, Tseth};

use super::{Outcome, Requester, Sending};
use crate::packet::{Body, Reply, Request, Write};
use crate::{Ev, Plane, Time};

impl Requester {
    /// Sends the next packet on `ev`, and returns it as the responder gets it; `None` if no packet
    /// may go. EV e stands for the UDP source port 49152 + e.
    pub fn transmit(&mut self, ev: Ev, now: Time) -> Option<Request> {
        let packet = loop {
            match self.send() {
                Sending::Packet(_, packet) => break packet,
                Sending::Nothing if self.wants_to_send() => {}
                _ => return None,
            }
        };
        let udp_port = 0xC000 + u16::from(ev.0);
        if packet.tracked {
            self.handle_outcome(packet.psn, Outcome::Sent(ev, udp_port), now);
        }
        let mut bth = self.bth(packet.opcode, packet.psn);
        bth.set_se(packet.solicited)
            .set_ackreq(packet.ack_request)
            .set_rtx(packet.rtx);
        let (payload, immediate) = (packet.payload, packet.immediate);
        Some(Request {
            bth,
            body: Body::Write(Write {
                reth: packet.reth,
                immediate,
                payload,
            }),
            udp_length: self.settings.udp_length(payload, immediate.is_some()) as u16,
            entropy: Entropy::new(udp_port.into()),
            marked: false,
            timestamp: (self.settings.timestamps).then(|| Tseth::new(now.timestamp(), false)),
            arrival: now,
            plane: Plane(0),
            no_buffer: false,
        })
    }

    /// Takes a SACK, NACK or ACK straight from the responder. What it says of paths and congestion
    /// is dropped.
    pub fn handle_reply(&mut self, reply: Reply, now: Time) {
        match reply {
            Reply::Sack(seth, cc_state, echo) => {
                _ = self.handle_sack(&seth, &cc_state, echo.rtx, now)
            }
            Reply::Nack(nack) => _ = self.handle_nack(&nack.neth(now), nack.echo.rtx, now),
            Reply::Ack(psn, aeth) => _ = self.handle_ack(&self.bth(Opcode::ACK, psn), aeth, now),
        }
    }

    fn bth(&self, opcode: Opcode, psn: Psn) -> Bth {
        Bth {
            pkey: self.settings.pkey,
            ..Bth::new(opcode, Qpn::default(), psn)
        }
    }
}
