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
        let mut response = self.headers(0, bth, Transport::EndpointResponse(eeth));
        // Any node may ask, not just the QP's peer.
        match (&mut response.ip, request.ip) {
            (Ip::V4(ip), Ip::V4(asked)) => ip.dst = asked.src,
            (Ip::V6(ip), Ip::V6(asked)) => ip.dst = asked.src,
            _ => {}
        }
        self.send(0, response.builder());
    }

    /// Whether the peer's last port status update called this EV's plane reachable.
    pub fn reaches_peer(&self, ev: usize) -> bool {
        self.peer_ports & (self.profile.port_mask(1) << self.paths[ev].plane) != 0
    }
}
