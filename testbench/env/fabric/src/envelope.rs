//! The headers that switches read and rewrite.
//!
//! They are parsed as a frame leaves its NIC and written back as it reaches another, so that no
//! switch waits for a frame's bytes to come from memory.

use mrc_wire::{Eth, Frame, Header, Ip, Ipv4, Ipv6, Mac, Opcode, Part};

/// What switches know of a frame that holds an MRC packet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Envelope {
    pub src_mac: Mac,
    pub dst_mac: Mac,
    /// The outermost IP header. An IPv4 checksum is not kept up to date.
    pub ip: Ip,
    /// Bytes of outer header and SRH.
    pub encapsulation: u16,
    pub inner_is_ipv4: bool,
    pub source_port: u16,
    pub is_feedback: bool,
    /// The frame's length as it was sent, without Ethernet padding.
    pub sent_len: u32,
}

impl Envelope {
    /// Parses a frame that a NIC sends; `None` if no switch could route it.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let parsed = Frame::parse(bytes);
        let frame = parsed.as_ref().ok()?;
        let (headers, layout) = (&frame.headers, frame.layout());
        if headers.srv6.is_none() && !frame.ipv4_checksum_ok() {
            return None;
        }
        Some(Self {
            src_mac: headers.eth.src,
            dst_mac: headers.eth.dst,
            ip: headers.srv6.map_or(headers.ip, |srv6| Ip::V6(srv6.outer)),
            encapsulation: (layout.ip() - Eth::LEN) as u16,
            inner_is_ipv4: layout.range(Part::Ipv4).is_some(),
            source_port: headers.udp.sport,
            is_feedback: matches!(
                headers.bth.opcode,
                Opcode::SACK | Opcode::NACK | Opcode::ACK | Opcode::ENDPOINT_RESPONSE
            ),
            sent_len: layout.end() as u32,
        })
    }

    /// Writes the Ethernet header and the outermost IP header into `frame`.
    pub fn write(&self, frame: &mut [u8]) {
        let (src, dst) = (self.src_mac, self.dst_mac);
        let r#type = match self.ip {
            Ip::V4(ip) => {
                ip.with_checksum().write(&mut frame[Eth::LEN..]);
                Eth::IPV4
            }
            Ip::V6(ip) => {
                ip.write(&mut frame[Eth::LEN..]);
                Eth::IPV6
            }
        };
        Eth { dst, src, r#type }.write(frame);
    }

    /// The offset of the inner IP header.
    pub fn inner_ip(&self) -> usize {
        Eth::LEN + usize::from(self.encapsulation)
    }

    /// The offset of the UDP header.
    pub fn udp(&self) -> usize {
        match self.inner_is_ipv4 {
            true => self.inner_ip() + Ipv4::LEN,
            false => self.inner_ip() + Ipv6::LEN,
        }
    }
}
