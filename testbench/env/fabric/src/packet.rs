//! A frame on its way, and the edits that switches make to it.

use mrc_text::Duration;
use mrc_wire::{Dscp, Ecn, Eth, Header, Ip, Ipv6, Udp};

use crate::envelope::Envelope;
use crate::framing::MIN_FRAME_LEN;
use crate::{AddressPlan, Arrival, Node};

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
    /// The frame, without Ethernet padding. The headers that `envelope` has are as they were sent.
    pub bytes: Vec<u8>,
    pub envelope: Envelope,
    pub from: usize,
    pub plane: usize,
    /// See [`Arrival::path`].
    path: usize,
    /// How many switches have forwarded the packet. The hop limit bounds this.
    pub switches: u8,
    sent_at: Duration,
    pub is_trimmed: bool,
    pub corruption: Corruption,
    /// The bits to flip in the byte at `flipped_at`, which are none until the last hop.
    flipped_bits: u8,
    flipped_at: u32,
}

impl Packet {
    /// The frame `bytes`, from which `envelope` was read, as NIC `from` has sent it.
    pub fn new(
        mut bytes: Vec<u8>,
        envelope: Envelope,
        from: usize,
        plane: usize,
        sent_at: Duration,
    ) -> Self {
        bytes.truncate(envelope.sent_len as usize);
        Self {
            bytes,
            envelope,
            from,
            plane,
            path: 0,
            switches: 0,
            sent_at,
            is_trimmed: false,
            corruption: Corruption::None,
            flipped_bits: 0,
            flipped_at: 0,
        }
    }

    /// The frame as it reaches a NIC at `time`, with every edit made.
    pub fn arrive(self, time: Duration) -> (Vec<u8>, Arrival) {
        let mut frame = self.bytes;
        self.envelope.write(&mut frame);
        frame[self.flipped_at as usize] ^= self.flipped_bits;
        frame.resize(frame.len().max(MIN_FRAME_LEN), 0);
        let arrival = Arrival {
            from: self.from,
            plane: self.plane,
            path: self.path,
            switches: self.switches.into(),
            bad_fcs: self.corruption == Corruption::BadFcs,
            is_intact: !self.is_trimmed && self.corruption == Corruption::None,
            sent_at: self.sent_at,
            time,
        };
        (frame, arrival)
    }

    /// Whether the packet is from its sender's port to that port's leaf, or is to be bridged.
    pub fn has_its_senders_macs(&self, plan: &AddressPlan) -> bool {
        let (envelope, nic, plane) = (&self.envelope, self.from, self.plane);
        match envelope.dst_mac == plan.next_hop(nic, plane) {
            true => envelope.src_mac == plan.port_mac(nic, plane),
            false => envelope.src_mac == plan.mac(nic),
        }
    }

    /// Addresses a routed packet from the last leaf to the port of `nic`. A bridged packet stays as
    /// it is, and the result is false if it is for another address.
    pub fn address_to(&mut self, nic: usize, plan: &AddressPlan) -> bool {
        let (envelope, plane) = (&mut self.envelope, self.plane);
        if envelope.dst_mac != plan.next_hop(self.from, plane) {
            return envelope.dst_mac == plan.mac(nic);
        }
        envelope.src_mac = plan.next_hop(nic, plane);
        envelope.dst_mac = plan.port_mac(nic, plane);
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

    /// The DSCP of the outermost IP header.
    pub fn dscp(&self) -> Dscp {
        self.envelope.ip.dscp()
    }

    /// Whether the packet is ECN-capable and not yet marked.
    pub fn is_markable(&self) -> bool {
        matches!(self.envelope.ip.ecn(), Ecn::Ect0 | Ecn::Ect1)
    }

    pub fn mark(&mut self) {
        self.rewrite_outermost(self.dscp(), Ecn::Ce);
    }

    /// Keeps `stub` bytes from the UDP header on. `udp.length` and an inner IP length go stale
    /// (MRC 7.5.3).
    pub fn trim(&mut self, stub: usize, dscp: Dscp) {
        self.bytes.truncate(self.envelope.udp() + stub);
        self.is_trimmed = true;
        self.rewrite_outermost(dscp, self.envelope.ip.ecn());
    }

    /// Removes any SRv6 headers. Marks and trims must not go with them, so the inner header takes
    /// over the outer's class.
    pub fn decapsulate(&mut self) {
        if self.envelope.encapsulation == 0 {
            return;
        }
        let outer = self.envelope.ip;
        self.bytes.drain(Eth::LEN..self.envelope.inner_ip());
        self.envelope.encapsulation = 0;
        self.envelope.ip = match self.envelope.inner_is_ipv4 {
            true => Ip::V4(self.header(Eth::LEN)),
            false => Ip::V6(self.header(Eth::LEN)),
        };
        self.rewrite_outermost(outer.dscp(), outer.ecn());
    }

    /// Picks the bit to flip, if [`Packet::corruption`] calls for one.
    pub fn choose_flipped_bit(&mut self, rng: &mut fastrand::Rng) {
        /// The one byte of the BTH that the iCRC leaves out.
        const VAR_RES: usize = 4;
        let at = match self.corruption {
            Corruption::BadFcs => rng.usize(..self.bytes.len()),
            // A trimmed packet has no iCRC: assume that the flipped bit was cut off.
            Corruption::Silent if !self.is_trimmed => {
                let bth = self.envelope.udp() + Udp::LEN;
                let at = rng.usize(bth..self.bytes.len() - 1);
                at + usize::from(at >= bth + VAR_RES)
            }
            _ => return,
        };
        (self.flipped_at, self.flipped_bits) = (at as u32, 1 << rng.u8(..8));
    }

    /// Gives the outermost IP header a class, and the true length.
    fn rewrite_outermost(&mut self, dscp: Dscp, ecn: Ecn) {
        let len = self.bytes.len() - Eth::LEN;
        match self.envelope.ip.set_class(dscp, ecn) {
            Ip::V4(ip) => ip.total_len = len as u16,
            Ip::V6(ip) => ip.payload_len = (len - Ipv6::LEN) as u16,
        }
    }

    /// Reads a header that is not in the envelope.
    pub fn header<H: Header>(&self, at: usize) -> H {
        H::read(&self.bytes[at..]).expect("a packet keeps its headers up to the BTH")
    }
}
