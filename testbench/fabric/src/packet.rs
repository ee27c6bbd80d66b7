//! A frame on its way, and the edits that switches make to it.

use mrc_text::Duration;
use mrc_wire::{Dscp, Ecn, Eth, Frame, Header, Ipv4, Ipv6, Opcode, Part, Srh, Udp};

use crate::AddressPlan;
use crate::route::{SWITCHES, route};

/// Spare frame buffers, so that a steady run allocates nothing.
#[derive(Debug, Default)]
pub(crate) struct Pool(Vec<Vec<u8>>);

impl Pool {
    pub fn copy_of(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut buffer = self.0.pop().unwrap_or_default();
        buffer.clear();
        buffer.extend_from_slice(bytes);
        buffer
    }

    pub fn recycle(&mut self, buffer: Vec<u8>) {
        if buffer.capacity() > 0 {
            self.0.push(buffer);
        }
    }
}

/// A flipped bit. It is applied on arrival, so that switches can trust the headers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Damage {
    None,
    Silent,
    BadFcs,
}

/// A frame that has a route.
#[derive(Debug)]
pub(crate) struct Packet {
    /// Without Ethernet padding.
    pub bytes: Vec<u8>,
    pub to: usize,
    pub path: usize,
    pub sent_at: Duration,
    /// That of the outermost header.
    pub dscp: Dscp,
    pub is_feedback: bool,
    pub is_trimmed: bool,
    pub damage: Damage,
    ecn: Ecn,
    /// Bytes of outer header and SRH.
    encapsulation: usize,
    inner_is_ipv4: bool,
}

impl Packet {
    /// Routes a frame, and leaves its addresses and hop limit as the last switch will.
    ///
    /// Gives the buffer back if there is no route.
    pub fn routed(
        mut bytes: Vec<u8>,
        plan: &AddressPlan,
        (from, plane): (usize, usize),
        sent_at: Duration,
    ) -> Result<Self, Vec<u8>> {
        let Ok(frame) = Frame::parse(&bytes) else {
            return Err(bytes);
        };
        let Some(route) = route(plan, from, plane, &frame) else {
            return Err(bytes);
        };
        let (headers, layout) = (frame.headers, frame.layout());
        bytes.truncate(layout.end());
        let mut packet = Self {
            bytes,
            to: route.to,
            path: route.path,
            sent_at,
            dscp: headers.dscp(),
            is_feedback: matches!(
                headers.bth.opcode,
                Opcode::SACK | Opcode::NACK | Opcode::ACK | Opcode::ENDPOINT_RESPONSE
            ),
            is_trimmed: false,
            damage: Damage::None,
            ecn: (headers.srv6).map_or(headers.ip.ecn(), |srv6| srv6.outer.ecn()),
            encapsulation: layout.ip() - Eth::LEN,
            inner_is_ipv4: layout.range(Part::Ipv4).is_some(),
        };
        packet.edit_outermost(
            |ip| ip.ttl -= SWITCHES,
            |ip| {
                ip.hop_limit -= SWITCHES;
                ip.dst = route.remainder.map_or(ip.dst, |left| left.container.into());
            },
        );
        if let (Some(at), Some(left)) = (layout.offset(Part::Srh), route.remainder) {
            packet.edit(at, |srh: &mut Srh| srh.segments_left = left.segments_left);
        }
        Ok(packet)
    }

    pub fn duplicate(&self, pool: &mut Pool) -> Self {
        let bytes = pool.copy_of(&self.bytes);
        Self { bytes, ..*self }
    }

    /// Whether the sender takes marks, and none is there yet.
    pub fn is_markable(&self) -> bool {
        matches!(self.ecn, Ecn::Ect0 | Ecn::Ect1)
    }

    pub fn mark(&mut self) {
        self.ecn = Ecn::Ce;
        self.mend_outermost();
    }

    /// Keeps `stub` bytes from the UDP header on. `udp.length` and an inner IP length go stale
    /// (MRC 7.5.3).
    pub fn trim(&mut self, stub: usize, dscp: Dscp) {
        self.bytes.truncate(self.udp() + stub);
        self.dscp = dscp;
        self.is_trimmed = true;
        self.mend_outermost();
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
        self.mend_outermost();
    }

    /// Flips the bit that [`Packet::damage`] calls for.
    pub fn apply_damage(&mut self, rng: &mut fastrand::Rng) {
        /// The one byte of the BTH that the iCRC leaves out.
        const VAR_RES: usize = 4;
        let at = match self.damage {
            Damage::BadFcs => rng.usize(..self.bytes.len()),
            // A stub has no iCRC: take the flipped bit to have been in what was cut off.
            Damage::Silent if !self.is_trimmed => {
                let bth = self.udp() + Udp::LEN;
                let at = rng.usize(bth..self.bytes.len() - 1);
                at + usize::from(at >= bth + VAR_RES)
            }
            _ => return,
        };
        self.bytes[at] ^= 1 << rng.u8(..8);
    }

    fn udp(&self) -> usize {
        let ip = if self.inner_is_ipv4 {
            Ipv4::LEN
        } else {
            Ipv6::LEN
        };
        Eth::LEN + self.encapsulation + ip
    }

    /// Writes the class and the true length into the outermost IP header.
    fn mend_outermost(&mut self) {
        let (dscp, ecn, len) = (self.dscp, self.ecn, self.bytes.len() - Eth::LEN);
        self.edit_outermost(
            |ip| ip.set_dscp(dscp).set_ecn(ecn).total_len = len as u16,
            |ip| ip.set_dscp(dscp).set_ecn(ecn).payload_len = (len - Ipv6::LEN) as u16,
        );
    }

    fn edit_outermost(&mut self, v4: impl FnOnce(&mut Ipv4), v6: impl FnOnce(&mut Ipv6)) {
        if self.encapsulation > 0 || !self.inner_is_ipv4 {
            return self.edit(Eth::LEN, v6);
        }
        self.edit(Eth::LEN, v4);
        if let Ok(layout) = Frame::parse(&self.bytes).map(|frame| frame.layout()) {
            layout.refresh_ipv4_checksum(&mut self.bytes);
        }
    }

    fn edit<H: Header>(&mut self, at: usize, change: impl FnOnce(&mut H)) {
        let bytes = &mut self.bytes[at..];
        let mut header = H::read(bytes).expect("a routed frame keeps its headers up to the BTH");
        change(&mut header);
        header.write(bytes);
    }
}
