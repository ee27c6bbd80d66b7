//! All the headers of one frame, as a plain value.

use std::net::{IpAddr, Ipv6Addr};

use crate::headers::*;
use crate::{Dscp, Ecn, Entropy, EntropyOrder};

/// The headers of a frame, outermost first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Headers {
    /// The Ethernet header.
    pub eth: Eth,
    /// The SRv6 encapsulation, if there is one.
    pub srv6: Option<Srv6>,
    /// The IP header that names the two NICs.
    pub ip: Ip,
    /// The UDP header.
    pub udp: Udp,
    /// The base transport header.
    pub bth: Bth,
    /// The headers that follow the BTH, which depend on the opcode.
    pub transport: Transport,
}

impl Headers {
    /// Whether its SRH sends it on to another node, so that this one may not take it (RFC 8986).
    #[inline]
    pub fn has_segments_left(&self) -> bool {
        let routing = self.srv6.and_then(|srv6| srv6.routing);
        routing.is_some_and(|routing| routing.srh.segments_left > 0)
    }

    /// The DSCP that switches see and rewrite: the outermost.
    #[inline]
    pub fn dscp(&self) -> Dscp {
        self.srv6.map_or(self.ip.dscp(), |srv6| srv6.outer.dscp())
    }

    /// Whether either IP header has a congestion mark.
    #[inline]
    pub fn congestion_experienced(&self) -> bool {
        self.ip.ecn() == Ecn::Ce || self.srv6.is_some_and(|srv6| srv6.outer.ecn() == Ecn::Ce)
    }

    /// The entropy that a reply echoes: the source port and the inner flow label (MRC 7.5.2.1).
    #[inline]
    pub fn entropy(&self, order: EntropyOrder) -> Entropy {
        Entropy::from_parts(self.udp.sport, self.ip.flow_label(), order)
    }
}

/// An SRv6 encapsulation (MRC 9.3.5).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Srv6 {
    /// The header whose destination is the uSID container.
    pub outer: Ipv6,
    /// The segment routing header, if there is one.
    pub routing: Option<SegmentRouting>,
}

/// A segment routing header with one segment, which is all that an EV has room for.
///
/// Of a longer list this holds entry 0; the field `srh.segments` gives them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SegmentRouting {
    /// The fixed part.
    pub srh: Srh,
    /// The last container to be visited.
    pub segment: Ipv6Addr,
}

impl SegmentRouting {
    /// An SRH of one segment. `segments_left` is 1 if `segment` continues the path, and 0 if it is
    /// a debugging copy.
    pub fn new(segment: Ipv6Addr, segments_left: u8) -> Self {
        let srh = Srh {
            routing_type: Srh::ROUTING_TYPE,
            segments_left,
            ..Srh::default()
        };
        Self { srh, segment }
    }
}

/// The IP header that comes just before UDP.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ip {
    /// IPv4.
    V4(Ipv4),
    /// IPv6.
    V6(Ipv6),
}

impl Ip {
    /// A header between two addresses, if they are of one family.
    pub fn new(src: IpAddr, dst: IpAddr) -> Option<Self> {
        match (src, dst) {
            (IpAddr::V4(src), IpAddr::V4(dst)) => Some(Self::V4(Ipv4::new(src, dst))),
            (IpAddr::V6(src), IpAddr::V6(dst)) => Some(Self::V6(Ipv6::new(src, dst))),
            _ => None,
        }
    }

    /// The source address.
    #[inline]
    pub fn src(&self) -> IpAddr {
        match self {
            Self::V4(ip) => ip.src.into(),
            Self::V6(ip) => ip.src.into(),
        }
    }

    /// The destination address.
    #[inline]
    pub fn dst(&self) -> IpAddr {
        match self {
            Self::V4(ip) => ip.dst.into(),
            Self::V6(ip) => ip.dst.into(),
        }
    }

    /// The header's DSCP.
    #[inline]
    pub fn dscp(&self) -> Dscp {
        match self {
            Self::V4(ip) => ip.dscp(),
            Self::V6(ip) => ip.dscp(),
        }
    }

    /// The header's ECN bits.
    #[inline]
    pub fn ecn(&self) -> Ecn {
        match self {
            Self::V4(ip) => ip.ecn(),
            Self::V6(ip) => ip.ecn(),
        }
    }

    /// The flow label, or 0 over IPv4.
    #[inline]
    pub fn flow_label(&self) -> u32 {
        match self {
            Self::V4(_) => 0,
            Self::V6(ip) => ip.flow_label(),
        }
    }

    /// Sets the DSCP and the ECN bits.
    pub fn set_class(&mut self, dscp: Dscp, ecn: Ecn) -> &mut Self {
        match self {
            Self::V4(ip) => _ = ip.set_dscp(dscp).set_ecn(ecn),
            Self::V6(ip) => _ = ip.set_dscp(dscp).set_ecn(ecn),
        }
        self
    }

    /// Sets the flow label, where there is one.
    pub fn set_flow_label(&mut self, flow_label: u32) -> &mut Self {
        if let Self::V6(ip) = self {
            ip.set_flow_label(flow_label);
        }
        self
    }
}

/// The headers of a write packet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WriteHeaders {
    /// The message header, with the MSN and RQMSN.
    pub meth: Meth,
    /// The timestamp header, present when `bth.ts` is set.
    pub tseth: Option<Tseth>,
    /// The RDMA header, which says where the payload goes.
    pub reth: Reth,
    /// The immediate data, present when the opcode calls for it.
    pub immdt: Option<ImmDt>,
}

/// The headers that follow the BTH (MRC Table 6-2).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transport {
    /// Any of the six write opcodes.
    Write(WriteHeaders),
    /// A transport ACK or NAK.
    Ack(Aeth),
    /// A selective acknowledgement.
    Sack(Seth, CcState),
    /// A negative acknowledgement of one packet.
    Nack(Neth),
    /// A reliability probe.
    Probe(Peth),
    /// A port status update or an EV probe.
    EndpointRequest(Erth),
    /// The answer to an endpoint request.
    EndpointResponse(Eeth),
    /// The packet ends before its opcode's headers do, as after trimming (MRC 7.5.3).
    Cut {
        /// A write's METH, if all of it is left.
        meth: Option<Meth>,
        /// A write's TSETH, if it had one and all of it is left.
        tseth: Option<Tseth>,
    },
    /// MRC does not define the opcode.
    Unknown,
}

impl Transport {
    /// The timestamp header of a write, whole or cut.
    #[inline]
    pub fn tseth(&self) -> Option<Tseth> {
        match *self {
            Self::Write(WriteHeaders { tseth, .. }) | Self::Cut { tseth, .. } => tseth,
            _ => None,
        }
    }
}
