//! The toy's answers to EV probes and port status updates.

use mrc_wire::*;

use super::Toy;

impl Toy {
    pub fn on_endpoint_request(&mut self, request: &Headers, erth: &Erth) {
        if erth.op() != Erth::EV_PROBE {
            self.peer_ports = erth.port_status_mask;
        }
        let mut eeth = Eeth {
            tx_timestamp: erth.tx_timestamp,
            ..Eeth::default()
        };
        eeth.set_op(erth.op());
        let id = Psn::new(request.bth.psn.get() & 0xFFFF);
        let bth = Bth::new(Opcode::ENDPOINT_RESPONSE, Qpn::ENDPOINT, id);
        self.reply(bth, Transport::EndpointResponse(eeth), None);
    }

    /// Whether the peer's last port status update called this EV's plane reachable.
    pub fn reaches_peer(&self, ev: usize) -> bool {
        self.peer_ports & (self.profile.port_mask(1) << self.paths[ev].plane) != 0
    }
}
