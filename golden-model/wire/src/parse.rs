//! Parses a frame's headers. Only a whole BTH is required; the caller decides what to accept.

use std::net::Ipv6Addr;

use crate::headers::*;
use crate::{
    Frame, Header, Headers, ICRC_LEN, Ip, Layout, Opcode, Part, SegmentRouting, Srv6, Transport,
    WriteHeaders,
};

/// Why a frame is not MRC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotMrc {
    /// The frame, or an IP length, ends before the BTH does.
    #[error("the packet ends before the end of its {0} header")]
    Cut(Part),
    /// The frame's EtherType is not IP.
    #[error("EtherType {0:#06x} is neither IPv4 nor IPv6")]
    EtherType(u16),
    /// An IP header is not of the version that was announced.
    #[error("the {0} header has version {1}")]
    IpVersion(Part, u8),
    /// The IPv4 header has options, or an impossible length.
    #[error("ipv4.ihl is {0}, and MRC takes only 5 (no options)")]
    Ipv4HeaderLength(u8),
    /// The frame is an IPv4 fragment.
    #[error("it is an IPv4 fragment")]
    Fragment,
    /// A header is followed by something that leads to no UDP header.
    #[error("the {0} header is followed by IP protocol {1}")]
    Protocol(Part, u8),
    /// The routing header is not an SRH.
    #[error("routing type {0} is not segment routing (4)")]
    RoutingType(u8),
    /// The SRH lists more segments than it has room for.
    #[error("srh.last_entry {last_entry} does not fit in srh.hdr_ext_len {hdr_ext_len}")]
    SegmentList {
        /// The index of the last segment.
        last_entry: u8,
        /// The SRH's length after its fixed part, in units of 8 bytes.
        hdr_ext_len: u8,
    },
    /// The frame is for another UDP port.
    #[error("UDP port {0} is not an MRC port")]
    Port(u16),
}

impl<'a> Frame<'a> {
    /// Parses a frame for any UDP port.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, NotMrc> {
        Self::parse_if(bytes, |_| true)
    }

    /// Parses a frame whose UDP destination port passes `is_mrc_port`.
    pub fn parse_if(
        bytes: &'a [u8],
        is_mrc_port: impl FnOnce(u16) -> bool,
    ) -> Result<Self, NotMrc> {
        // Every step is inlined, so that each header is written once, where the frame keeps it.
        let mut parser = Parser {
            bytes,
            at: 0,
            ip_end: 0,
            layout: Layout::default(),
        };
        let eth: Eth = parser.require(Part::Eth)?;
        let (srv6, ip) = parser.network(eth.r#type)?;
        let udp: Udp = parser.require(Part::Udp)?;
        if !is_mrc_port(udp.dport) {
            return Err(NotMrc::Port(udp.dport));
        }
        let bth: Bth = parser.require(Part::Bth)?;
        let transport = parser.transport(&bth);
        let layout = parser.finish(&bth, &transport);
        let headers = Headers {
            eth,
            srv6,
            ip,
            udp,
            bth,
            transport,
        };
        Ok(Frame {
            bytes,
            layout,
            headers,
        })
    }
}

struct Parser<'a> {
    /// The frame, less whatever lies beyond an IP length.
    bytes: &'a [u8],
    at: usize,
    /// Where the latest IP header says that the packet ends.
    ip_end: usize,
    layout: Layout,
}

impl Parser<'_> {
    #[inline(always)]
    fn take<H: Header>(&mut self, part: Part) -> Option<H> {
        let header = H::read(self.bytes.get(self.at..)?)?;
        self.layout.insert(part, self.at..self.at + H::LEN);
        self.at += H::LEN;
        Some(header)
    }

    #[inline(always)]
    fn require<H: Header>(&mut self, part: Part) -> Result<H, NotMrc> {
        self.take(part).ok_or(NotMrc::Cut(part))
    }

    /// Drops Ethernet padding. A length beyond the frame is a trimmed packet's stale one.
    fn end_at(&mut self, ip_end: usize) {
        self.ip_end = ip_end;
        self.bytes = &self.bytes[..ip_end.min(self.bytes.len())];
    }

    #[inline(always)]
    fn network(&mut self, ether_type: u16) -> Result<(Option<Srv6>, Ip), NotMrc> {
        match ether_type {
            Eth::IPV4 => Ok((None, self.inner_ipv4()?)),
            Eth::IPV6 if self.at_outer_header() => {
                let (srv6, ip) = self.encapsulated()?;
                Ok((Some(srv6), ip))
            }
            Eth::IPV6 => Ok((None, self.inner_ipv6()?)),
            other => Err(NotMrc::EtherType(other)),
        }
    }

    fn at_outer_header(&self) -> bool {
        const NEXT_HEADER: usize = 6;
        let next_header = self.bytes.get(self.at + NEXT_HEADER);
        matches!(
            next_header,
            Some(&(Ipv4::PROTOCOL | Ipv6::PROTOCOL | Srh::PROTOCOL))
        )
    }

    #[inline(always)]
    fn encapsulated(&mut self) -> Result<(Srv6, Ip), NotMrc> {
        let outer = self.ipv6(Part::Outer)?;
        let has_srh = outer.next_header == Srh::PROTOCOL;
        let routing = has_srh.then(|| self.segment_routing()).transpose()?;
        let ip = match routing.map_or(outer.next_header, |routing| routing.srh.next_header) {
            Ipv4::PROTOCOL => self.inner_ipv4()?,
            Ipv6::PROTOCOL => self.inner_ipv6()?,
            other => return Err(NotMrc::Protocol(Part::Srh, other)),
        };
        Ok((Srv6 { outer, routing }, ip))
    }

    fn segment_routing(&mut self) -> Result<SegmentRouting, NotMrc> {
        let srh: Srh = self.require(Part::Srh)?;
        if srh.routing_type != Srh::ROUTING_TYPE {
            return Err(NotMrc::RoutingType(srh.routing_type));
        }
        let (last_entry, hdr_ext_len) = (srh.last_entry, srh.hdr_ext_len);
        let list_len = (usize::from(last_entry) + 1) * Srh::SEGMENT_LEN;
        let room = usize::from(hdr_ext_len) * 8;
        if list_len > room {
            return Err(NotMrc::SegmentList {
                last_entry,
                hdr_ext_len,
            });
        }
        let list_and_tlvs = self.bytes.get(self.at..self.at + room);
        let first = list_and_tlvs.and_then(<[u8]>::first_chunk::<{ Srh::SEGMENT_LEN }>);
        let segment = Ipv6Addr::from(*first.ok_or(NotMrc::Cut(Part::Srh))?);
        self.layout
            .insert(Part::Segments, self.at..self.at + list_len);
        self.at += room;
        Ok(SegmentRouting { srh, segment })
    }

    #[inline(always)]
    fn ipv6(&mut self, part: Part) -> Result<Ipv6, NotMrc> {
        let ip: Ipv6 = self.require(part)?;
        if ip.version() != 6 {
            return Err(NotMrc::IpVersion(part, ip.version()));
        }
        self.end_at(self.at + usize::from(ip.payload_len));
        Ok(ip)
    }

    #[inline(always)]
    fn inner_ipv6(&mut self) -> Result<Ip, NotMrc> {
        let ip = self.ipv6(Part::Ipv6)?;
        match ip.next_header {
            Udp::PROTOCOL => Ok(Ip::V6(ip)),
            other => Err(NotMrc::Protocol(Part::Ipv6, other)),
        }
    }

    #[inline(always)]
    fn inner_ipv4(&mut self) -> Result<Ip, NotMrc> {
        const MORE_FRAGMENTS: u8 = 1;
        let start = self.at;
        let ip: Ipv4 = self.require(Part::Ipv4)?;
        self.end_at(start + usize::from(ip.total_len));
        if ip.version() != 4 {
            Err(NotMrc::IpVersion(Part::Ipv4, ip.version()))
        } else if ip.protocol != Udp::PROTOCOL {
            Err(NotMrc::Protocol(Part::Ipv4, ip.protocol))
        } else if ip.ihl() != 5 {
            Err(NotMrc::Ipv4HeaderLength(ip.ihl()))
        } else if ip.flags() & MORE_FRAGMENTS != 0 || ip.frag_offset() != 0 {
            Err(NotMrc::Fragment)
        } else {
            Ok(Ip::V4(ip))
        }
    }

    #[inline(always)]
    fn transport(&mut self, bth: &Bth) -> Transport {
        let whole = match bth.opcode {
            opcode if opcode.is_write() => self.write(bth).map(Transport::Write),
            Opcode::ACK => self.take(Part::Aeth).map(Transport::Ack),
            Opcode::SACK => self.sack(),
            Opcode::NACK => self.take(Part::Neth).map(Transport::Nack),
            Opcode::PROBE => self.take(Part::Peth).map(Transport::Probe),
            Opcode::ENDPOINT_REQUEST => self.take(Part::Erth).map(Transport::EndpointRequest),
            Opcode::ENDPOINT_RESPONSE => self.take(Part::Eeth).map(Transport::EndpointResponse),
            _ => Some(Transport::Unknown),
        };
        whole.unwrap_or_else(|| Transport::Cut {
            meth: self.reread(Part::Meth),
            tseth: self.reread(Part::Tseth),
        })
    }

    fn reread<H: Header>(&self, part: Part) -> Option<H> {
        H::read(&self.bytes[self.layout.range(part)?])
    }

    #[inline(always)]
    fn sack(&mut self) -> Option<Transport> {
        Some(Transport::Sack(
            self.take(Part::Seth)?,
            self.take(Part::CcState)?,
        ))
    }

    #[inline(always)]
    fn write(&mut self, bth: &Bth) -> Option<WriteHeaders> {
        let meth = self.take(Part::Meth)?;
        let tseth = if bth.ts() {
            Some(self.take(Part::Tseth)?)
        } else {
            None
        };
        let reth = self.take(Part::Reth)?;
        let has_immediate = bth.opcode.has_immediate();
        let immdt = if has_immediate {
            Some(self.take(Part::ImmDt)?)
        } else {
            None
        };
        Some(WriteHeaders {
            meth,
            tseth,
            reth,
            immdt,
        })
    }

    /// Finds the iCRC from the inner IP length, and the payload from that.
    #[inline(always)]
    fn finish(mut self, bth: &Bth, transport: &Transport) -> Layout {
        let end = self.bytes.len();
        self.layout.end = end;
        let icrc = end - ICRC_LEN;
        if end < self.ip_end || icrc < self.layout.bth() + Bth::LEN {
            return self.layout;
        }
        self.layout.insert(Part::Icrc, icrc..end);
        let pad = if bth.opcode.is_write() {
            usize::from(bth.pad())
        } else {
            0
        };
        if self.at + pad <= icrc && !matches!(transport, Transport::Cut { .. }) {
            self.layout.insert(Part::Payload, self.at..icrc - pad);
        }
        self.layout
    }
}
