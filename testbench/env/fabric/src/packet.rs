//! A frame on its way, and the edits that switches make to it.

use mrc_text::Duration;
use mrc_wire::{Dscp, Ecn, Eth, Frame, Header, Ipv4, Ipv6, Opcode, Part, Udp};

use crate::{AddressPlan, Node};

/// A flipped bit. It is applied on arrival, so that switches can trust the headers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Corruption {
    None,
    Silent,
    BadFcs,
}

/// A frame that holds an MRC packet.
#[derive(Clone, Debug)]
pub(crate) struct Packet {
    /// The frame, without Ethernet padding.
    pub bytes: Vec<u8>,
    pub from: usize,
    pub plane: usize,
    /// See [`crate::Arrival::path`].
    pub path: usize,
    /// How many switches have forwarded the packet. The hop limit bounds this.
    pub switches: u8,
    pub sent_at: Duration,
    /// The DSCP of the outermost IP header.
    pub dscp: Dscp,
    pub is_feedback: bool,
    pub is_trimmed: bool,
    pub corruption: Corruption,
    pub inner_is_ipv4: bool,
    ecn: Ecn,
    /// Bytes of outer header and SRH.
    encapsulation: usize,
}

impl Packet {
    /// Parses a frame that NIC `from` has sent; `None` if no switch could route it.
    pub fn admit(mut bytes: Vec<u8>, from: usize, plane: usize, sent_at: Duration) -> Option<Self> {
        let frame = Frame::parse(&bytes).ok()?;
        let (headers, layout) = (frame.headers, frame.layout());
        if headers.srv6.is_none() && !frame.ipv4_checksum_ok() {
            return None;
        }
        bytes.truncate(layout.end());
        Some(Self {
            bytes,
            from,
            plane,
            path: 0,
            switches: 0,
            sent_at,
            dscp: headers.dscp(),
            is_feedback: matches!(
                headers.bth.opcode,
                Opcode::SACK | Opcode::NACK | Opcode::ACK | Opcode::ENDPOINT_RESPONSE
            ),
            is_trimmed: false,
            corruption: Corruption::None,
            inner_is_ipv4: layout.range(Part::Ipv4).is_some(),
            ecn: (headers.srv6).map_or(headers.ip.ecn(), |srv6| srv6.outer.ecn()),
            encapsulation: layout.ip() - Eth::LEN,
        })
    }

    /// Whether the packet is from its sender's port to that port's leaf, or is to be bridged.
    pub fn has_its_senders_macs(&self, plan: &AddressPlan) -> bool {
        let (Eth { src, dst, .. }, nic, plane) = (self.header(0), self.from, self.plane);
        match dst == plan.next_hop(nic, plane) {
            true => src == plan.port_mac(nic, plane),
            false => src == plan.mac(nic),
        }
    }

    /// Addresses a routed packet from the last leaf to the port of `nic`. A bridged packet stays as
    /// it is, and the result is false if it is for another address.
    pub fn address_to(&mut self, nic: usize, plan: &AddressPlan) -> bool {
        let (Eth { dst, .. }, plane) = (self.header(0), self.plane);
        if dst != plan.next_hop(self.from, plane) {
            return dst == plan.mac(nic);
        }
        self.edit(0, |eth: &mut Eth| {
            (eth.src, eth.dst) = (plan.next_hop(nic, plane), plan.port_mac(nic, plane));
        });
        true
    }

    /// Adds a switch between the two leaves to [`Packet::path`].
    pub fn record_switch(&mut self, switch: Node) {
        const DIGIT: usize = 8191;
        let digit = match switch {
            Node::Spine(spine) => spine,
            leaf => crate::usid::MAX_SPINES + leaf.number(),
        };
        self.path = self.path.wrapping_mul(DIGIT).wrapping_add(digit);
    }

    pub fn is_encapsulated(&self) -> bool {
        self.encapsulation > 0
    }

    /// Whether the packet is ECN-capable and not yet marked.
    pub fn is_markable(&self) -> bool {
        matches!(self.ecn, Ecn::Ect0 | Ecn::Ect1)
    }

    pub fn mark(&mut self) {
        self.ecn = Ecn::Ce;
        self.rewrite_outermost();
    }

    /// Keeps `stub` bytes from the UDP header on. `udp.length` and an inner IP length go stale
    /// (MRC 7.5.3).
    pub fn trim(&mut self, stub: usize, dscp: Dscp) {
        self.bytes.truncate(self.udp() + stub);
        self.dscp = dscp;
        self.is_trimmed = true;
        self.rewrite_outermost();
    }

    /// Removes any SRv6 headers. Marks and trims must not go with them, so the inner header takes
    /// over the outer's class.
    pub fn decapsulate(&mut self) {
        if self.encapsulation == 0 {
            return;
        }
        self.bytes.drain(Eth::LEN..Eth::LEN + self.encapsulation);
        self.encapsulation = 0;
        if self.inner_is_ipv4 {
            self.edit(0, |eth: &mut Eth| eth.r#type = Eth::IPV4);
        }
        self.rewrite_outermost();
    }

    /// Flips the bit that [`Packet::corruption`] calls for.
    pub fn apply_corruption(&mut self, rng: &mut fastrand::Rng) {
        /// The one byte of the BTH that the iCRC leaves out.
        const VAR_RES: usize = 4;
        let at = match self.corruption {
            Corruption::BadFcs => rng.usize(..self.bytes.len()),
            // A trimmed packet has no iCRC: assume that the flipped bit was cut off.
            Corruption::Silent if !self.is_trimmed => {
                let bth = self.udp() + Udp::LEN;
                let at = rng.usize(bth..self.bytes.len() - 1);
                at + usize::from(at >= bth + VAR_RES)
            }
            _ => return,
        };
        self.bytes[at] ^= 1 << rng.u8(..8);
    }

    pub fn inner_ip(&self) -> usize {
        Eth::LEN + self.encapsulation
    }

    pub fn udp(&self) -> usize {
        let ip = if self.inner_is_ipv4 {
            Ipv4::LEN
        } else {
            Ipv6::LEN
        };
        self.inner_ip() + ip
    }

    /// Writes the class and the true length into the outermost IP header.
    fn rewrite_outermost(&mut self) {
        let (dscp, ecn, len) = (self.dscp, self.ecn, self.bytes.len() - Eth::LEN);
        self.edit_outermost(
            |ip| ip.set_dscp(dscp).set_ecn(ecn).total_len = len as u16,
            |ip| ip.set_dscp(dscp).set_ecn(ecn).payload_len = (len - Ipv6::LEN) as u16,
        );
    }

    pub fn edit_outermost(&mut self, v4: impl FnOnce(&mut Ipv4), v6: impl FnOnce(&mut Ipv6)) {
        if self.encapsulation > 0 || !self.inner_is_ipv4 {
            return self.edit(Eth::LEN, v6);
        }
        self.edit(Eth::LEN, v4);
        if let Ok(layout) = Frame::parse(&self.bytes).map(|frame| frame.layout()) {
            layout.refresh_ipv4_checksum(&mut self.bytes);
        }
    }

    pub fn header<H: Header>(&self, at: usize) -> H {
        H::read(&self.bytes[at..]).expect("a packet keeps its headers up to the BTH")
    }

    fn edit<H: Header>(&mut self, at: usize, change: impl FnOnce(&mut H)) {
        let mut header = self.header(at);
        change(&mut header);
        header.write(&mut self.bytes[at..]);
    }
}
