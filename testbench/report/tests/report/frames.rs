//! Frames for a capture. The tests of `mrc check` use them too.

use mrc_wire::*;

/// A write of one packet, from 10.0.0.`sender` to 10.0.0.2.
pub fn write(sender: u8, qpn: u32, psn: u32, msn: u16, length: u32) -> Vec<u8> {
    let write = WriteHeaders {
        meth: Meth { rqmsn: 0, msn },
        reth: Reth {
            va: 0x1000,
            rkey: 1,
            dmalen: length,
        },
        ..WriteHeaders::default()
    };
    let headers = Headers {
        eth: Eth::default(),
        srv6: None,
        ip: Ip::new([10, 0, 0, sender].into(), [10, 0, 0, 2].into()).unwrap(),
        udp: Udp::new(0xC000, ROCE_PORT),
        bth: Bth::new(Opcode::WRITE_ONLY, Qpn::new(qpn), Psn::new(psn)),
        transport: Transport::Write(write),
    };
    let payload = vec![1; length as usize];
    headers.builder().payload(&payload).to_vec().unwrap()
}
