//! Serialises headers and a payload into a frame.

use crate::headers::*;
use crate::{Header, Headers, ICRC_LEN, Ip, Layout, Part, SegmentRouting, Srv6, Transport};

const ONE_SEGMENT_SRH_LEN: usize = Srh::LEN + Srh::SEGMENT_LEN;

/// Why a frame could not be built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BuildError {
    /// The outermost IP header cannot state the length.
    #[error("a frame of {0} bytes is too long for an IP length")]
    TooLong(usize),
    /// The caller's buffer is too short.
    #[error("a frame of {needed} bytes does not fit in a buffer of {available}")]
    NoRoom {
        /// The frame's length.
        needed: usize,
        /// The buffer's length.
        available: usize,
    },
}

/// Writes a frame, without Ethernet padding or FCS.
///
/// The builder fills what follows from the frame's shape: the EtherType, next headers, lengths,
/// `srh.last_entry`, a write's `bth.pad` and `bth.ts`, the IPv4 checksum and the iCRC. All else,
/// the opcode included, goes out as given. [`crate::Field::set`] can then make any of it wrong.
#[derive(Clone, Copy, Debug)]
pub struct Builder<'a> {
    headers: &'a Headers,
    payload: &'a [u8],
    udp_length: Option<u16>,
}

impl Headers {
    /// Starts a frame with these headers and no payload.
    pub fn builder(&self) -> Builder<'_> {
        Builder {
            headers: self,
            payload: &[],
            udp_length: None,
        }
    }
}

impl<'a> Builder<'a> {
    /// Puts `payload` after the headers. A write's payload is padded to a multiple of 4 bytes.
    pub fn payload(self, payload: &'a [u8]) -> Self {
        Self { payload, ..self }
    }

    /// Sends this `udp.length`, as the NACK for a trimmed packet must (MRC 7.5.5.6).
    pub fn udp_length(self, length: u16) -> Self {
        Self {
            udp_length: Some(length),
            ..self
        }
    }

    /// The length that the frame will have.
    pub fn frame_len(&self) -> usize {
        let srv6 = match self.headers.srv6 {
            None => 0,
            Some(Srv6 { routing: None, .. }) => Ipv6::LEN,
            Some(_) => Ipv6::LEN + ONE_SEGMENT_SRH_LEN,
        };
        let ip = match self.headers.ip {
            Ip::V4(_) => Ipv4::LEN,
            Ip::V6(_) => Ipv6::LEN,
        };
        let transport = Bth::LEN + transport_len(&self.headers.transport);
        Eth::LEN + srv6 + ip + Udp::LEN + transport + self.payload.len() + self.pad() + ICRC_LEN
    }

    /// Writes the frame to the front of `buffer`; [`Layout::end`] is its length.
    pub fn write(&self, buffer: &mut [u8]) -> Result<Layout, BuildError> {
        let (needed, available) = (self.checked_len()?, buffer.len());
        let frame = buffer
            .get_mut(..needed)
            .ok_or(BuildError::NoRoom { needed, available })?;
        let mut out = Output {
            frame,
            at: 0,
            layout: Layout::default(),
        };
        out.network(self.headers);
        let length = self.udp_length.unwrap_or(out.len_after(0));
        let udp = self.headers.udp;
        out.put(Part::Udp, Udp { length, ..udp });
        out.put(Part::Bth, self.bth());
        out.transport(&self.headers.transport);
        out.put_bytes(Part::Payload, self.payload);
        Ok(out.finish())
    }

    /// Replaces the contents of `buffer` with the frame; allocates only if it must grow.
    pub fn write_vec(&self, buffer: &mut Vec<u8>) -> Result<Layout, BuildError> {
        buffer.resize(self.checked_len()?, 0);
        self.write(buffer)
    }

    /// The frame in a new buffer.
    pub fn to_vec(&self) -> Result<Vec<u8>, BuildError> {
        let mut buffer = Vec::new();
        self.write_vec(&mut buffer)?;
        Ok(buffer)
    }

    fn checked_len(&self) -> Result<usize, BuildError> {
        let uncounted = match (self.headers.srv6, self.headers.ip) {
            (None, Ip::V4(_)) => Eth::LEN,
            _ => Eth::LEN + Ipv6::LEN,
        };
        let len = self.frame_len();
        u16::try_from(len - uncounted)
            .map(|_| len)
            .map_err(|_| BuildError::TooLong(len))
    }

    fn pad(&self) -> usize {
        match self.headers.transport {
            Transport::Write(_) => self.payload.len().wrapping_neg() % 4,
            _ => 0,
        }
    }

    fn bth(&self) -> Bth {
        let mut bth = self.headers.bth;
        if let Transport::Write(write) = self.headers.transport {
            bth.set_pad(self.pad() as u8).set_ts(write.tseth.is_some());
        }
        bth
    }
}

fn transport_len(transport: &Transport) -> usize {
    fn optional<H: Header>(header: &Option<H>) -> usize {
        header.map_or(0, |_| H::LEN)
    }
    match transport {
        Transport::Write(write) => {
            Meth::LEN + optional(&write.tseth) + Reth::LEN + optional(&write.immdt)
        }
        Transport::Ack(_) => Aeth::LEN,
        Transport::Sack(..) => Seth::LEN + CcState::LEN,
        Transport::Nack(_) => Neth::LEN,
        Transport::Probe(_) => Peth::LEN,
        Transport::EndpointRequest(_) => Erth::LEN,
        Transport::EndpointResponse(_) => Eeth::LEN,
        Transport::Cut { meth, tseth } => optional(meth) + optional(tseth),
        Transport::Unknown => 0,
    }
}

/// A buffer of exactly the frame's length, filled from the front.
struct Output<'a> {
    frame: &'a mut [u8],
    at: usize,
    layout: Layout,
}

impl Output<'_> {
    fn reserve(&mut self, part: Part, len: usize) -> &mut [u8] {
        let range = self.at..self.at + len;
        self.at = range.end;
        self.layout.insert(part, range.clone());
        &mut self.frame[range]
    }

    fn put<H: Header>(&mut self, part: Part, header: H) {
        header.write(self.reserve(part, H::LEN));
    }

    fn put_some<H: Header>(&mut self, part: Part, header: Option<H>) {
        if let Some(header) = header {
            self.put(part, header);
        }
    }

    fn put_bytes(&mut self, part: Part, bytes: &[u8]) {
        self.reserve(part, bytes.len()).copy_from_slice(bytes);
    }

    /// The bytes still to write, less the next `skipped`.
    fn len_after(&self, skipped: usize) -> u16 {
        (self.frame.len() - self.at - skipped) as u16
    }

    fn network(&mut self, headers: &Headers) {
        let (ether_type, protocol) = match headers.ip {
            Ip::V4(_) => (Eth::IPV4, Ipv4::PROTOCOL),
            Ip::V6(_) => (Eth::IPV6, Ipv6::PROTOCOL),
        };
        let r#type = headers.srv6.map_or(ether_type, |_| Eth::IPV6);
        let eth = headers.eth;
        self.put(Part::Eth, Eth { r#type, ..eth });
        if let Some(Srv6 { outer, routing }) = headers.srv6 {
            let next_header = routing.map_or(protocol, |_| Srh::PROTOCOL);
            self.ipv6(Part::Outer, outer, next_header);
            if let Some(routing) = routing {
                self.segment_routing(routing, protocol);
            }
        }
        match headers.ip {
            Ip::V4(mut ip) => {
                (ip.total_len, ip.protocol) = (self.len_after(0), Udp::PROTOCOL);
                self.put(Part::Ipv4, ip);
            }
            Ip::V6(ip) => self.ipv6(Part::Ipv6, ip, Udp::PROTOCOL),
        }
    }

    fn ipv6(&mut self, part: Part, mut ip: Ipv6, next_header: u8) {
        (ip.payload_len, ip.next_header) = (self.len_after(Ipv6::LEN), next_header);
        self.put(part, ip);
    }

    fn segment_routing(&mut self, routing: SegmentRouting, next_header: u8) {
        let srh = Srh {
            next_header,
            hdr_ext_len: (Srh::SEGMENT_LEN / 8) as u8,
            last_entry: 0,
            ..routing.srh
        };
        self.put(Part::Srh, srh);
        self.put_bytes(Part::Segments, &routing.segment.octets());
    }

    fn transport(&mut self, transport: &Transport) {
        match *transport {
            Transport::Write(write) => {
                self.put(Part::Meth, write.meth);
                self.put_some(Part::Tseth, write.tseth);
                self.put(Part::Reth, write.reth);
                self.put_some(Part::ImmDt, write.immdt);
            }
            Transport::Ack(aeth) => self.put(Part::Aeth, aeth),
            Transport::Sack(seth, cc_state) => {
                self.put(Part::Seth, seth);
                self.put(Part::CcState, cc_state);
            }
            Transport::Nack(neth) => self.put(Part::Neth, neth),
            Transport::Probe(peth) => self.put(Part::Peth, peth),
            Transport::EndpointRequest(erth) => self.put(Part::Erth, erth),
            Transport::EndpointResponse(eeth) => self.put(Part::Eeth, eeth),
            Transport::Cut { meth, tseth } => {
                self.put_some(Part::Meth, meth);
                self.put_some(Part::Tseth, tseth);
            }
            Transport::Unknown => {}
        }
    }

    /// Zeroes the pad and fills both checksums.
    fn finish(mut self) -> Layout {
        let end = self.frame.len();
        self.frame[self.at..].fill(0);
        self.layout.insert(Part::Icrc, end - ICRC_LEN..end);
        self.layout.end = end;
        self.layout.refresh_ipv4_checksum(self.frame);
        self.layout.refresh_icrc(self.frame);
        self.layout
    }
}
