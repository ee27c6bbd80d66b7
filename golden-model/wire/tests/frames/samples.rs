//! A frame for each opcode and envelope, with its headers filled from a stream of bytes.

use std::net::{Ipv4Addr, Ipv6Addr};

use mrc_wire::*;

/// The IP and SRv6 headers that carry UDP.
#[derive(Clone, Copy, Debug)]
pub struct Envelope {
    pub ipv4: bool,
    pub srv6: bool,
    pub srh: bool,
}

impl Envelope {
    pub const IPV4: Self = Self::new(true, false, false);
    pub const IPV6: Self = Self::new(false, false, false);
    pub const USID: Self = Self::new(false, true, false);
    pub const SRH: Self = Self::new(false, true, true);
    pub const ALL: [Self; 6] = [
        Self::IPV4,
        Self::IPV6,
        Self::USID,
        Self::SRH,
        Self::new(true, true, false),
        Self::new(true, true, true),
    ];

    const fn new(ipv4: bool, srv6: bool, srh: bool) -> Self {
        Self { ipv4, srv6, srh }
    }

    /// Where the inner IP header starts.
    pub fn inner(self) -> usize {
        14 + 40 * usize::from(self.srv6) + 24 * usize::from(self.srh)
    }

    /// Where the UDP header starts.
    pub fn udp(self) -> usize {
        self.inner() + if self.ipv4 { 20 } else { 40 }
    }
}

struct Filler<I>(I);

impl<I: Iterator<Item = u8>> Filler<I> {
    fn header<H: Header>(&mut self) -> H {
        H::read(&self.0.by_ref().take(H::LEN).collect::<Vec<_>>()).unwrap()
    }

    fn ipv6(&mut self) -> Ipv6 {
        *self.header::<Ipv6>().set_version(6)
    }

    fn ipv4(&mut self) -> Ipv4 {
        let mut ip: Ipv4 = self.header();
        *ip.set_version(4).set_ihl(5).set_flags(2).set_frag_offset(0)
    }

    fn routing(&mut self) -> SegmentRouting {
        let mut srh: Srh = self.header();
        srh.routing_type = Srh::ROUTING_TYPE;
        let segment = self.header::<Ipv6>().dst;
        SegmentRouting { srh, segment }
    }

    fn transport(&mut self, bth: Bth) -> Transport {
        match bth.opcode {
            Opcode::ACK => Transport::Ack(self.header()),
            Opcode::SACK => Transport::Sack(self.header(), self.header()),
            Opcode::NACK => Transport::Nack(self.header()),
            Opcode::PROBE => Transport::Probe(self.header()),
            Opcode::ENDPOINT_REQUEST => Transport::EndpointRequest(self.header()),
            Opcode::ENDPOINT_RESPONSE => Transport::EndpointResponse(self.header()),
            write => Transport::Write(WriteHeaders {
                meth: self.header(),
                tseth: bth.ts().then(|| self.header()),
                reth: self.header(),
                immdt: write.has_immediate().then(|| self.header()),
            }),
        }
    }
}

/// Headers whose every free bit, reserved ones too, comes from `bytes`.
pub fn filled(opcode: Opcode, envelope: Envelope, bytes: impl Iterator<Item = u8>) -> Headers {
    let mut filler = Filler(bytes);
    let mut bth: Bth = filler.header();
    bth.opcode = opcode;
    Headers {
        bth,
        transport: filler.transport(bth),
        eth: filler.header(),
        srv6: envelope.srv6.then(|| Srv6 {
            outer: filler.ipv6(),
            routing: envelope.srh.then(|| filler.routing()),
        }),
        ip: match envelope.ipv4 {
            true => Ip::V4(filler.ipv4()),
            false => Ip::V6(filler.ipv6()),
        },
        udp: filler.header(),
    }
}

/// Headers with a plain envelope and BTH. The bytes after the BTH count up from 13.
pub fn headers(opcode: Opcode, envelope: Envelope) -> Headers {
    let host = |last| Ipv6Addr::new(0x2001, 0xDB8, 0, 0, 0, 0, 0, last);
    let usids = |first| Ipv6Addr::new(0xFC00, 0, first, first + 1, 0, 0, 0, 0);
    let ip = match envelope.ipv4 {
        true => Ip::V4(Ipv4::new(
            Ipv4Addr::new(192, 0, 2, 1),
            Ipv4Addr::new(192, 0, 2, 2),
        )),
        false => Ip::V6(Ipv6::new(host(1), host(2))),
    };
    Headers {
        eth: Eth::new(Mac::new(0x0200_0000_0001), Mac::new(0x0200_0000_0002)),
        srv6: envelope.srv6.then(|| Srv6 {
            outer: Ipv6::new(host(1), usids(0x100)),
            routing: envelope.srh.then(|| SegmentRouting::new(usids(0x200), 1)),
        }),
        ip,
        udp: Udp::new(0xC000, ROCE_PORT),
        bth: Bth::new(opcode, Qpn::new(7), Psn::new(41)),
        ..filled(opcode, envelope, (1..=255).cycle())
    }
}

/// A write of `len` bytes.
pub fn write(envelope: Envelope, len: usize) -> Vec<u8> {
    let payload: Vec<u8> = (1..=255).cycle().take(len).collect();
    let headers = headers(Opcode::WRITE_ONLY, envelope);
    headers.builder().payload(&payload).to_vec().unwrap()
}

/// A copy of `bytes` with one field set, and no checksum mended.
pub fn edited(bytes: &[u8], name: &str, value: &str) -> Vec<u8> {
    let layout = Frame::parse(bytes).unwrap().layout();
    let field = Field::named(name).unwrap();
    let mut bytes = bytes.to_vec();
    let value = field.parse(value).unwrap();
    field.set(&layout, &mut bytes, &value).unwrap();
    bytes
}
