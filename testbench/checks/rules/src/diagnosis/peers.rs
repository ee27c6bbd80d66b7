//! What each NIC has sent to each other, whatever connection it belongs to.

use std::collections::BTreeMap;
use std::net::IpAddr;

use mrc_wire::{Frame, Icrc, Opcode, Qpn, Transport};

use crate::packet::{Addressing, Body, Packet, is_plain_roce};
use crate::{CapturedFrame, FrameId, MAX_CONNECTIONS};

const UNMATCHED_KEPT: usize = 1024;

/// The frames from one address to another.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sent {
    /// The latest frame, damaged or not, and its UDP destination port.
    pub latest: Option<(FrameId, u16)>,
    /// The latest write or ACK, which has the P_Key of a QP.
    pub transport: Option<Addressing>,
    /// The latest frame that is neither.
    pub control: Option<Addressing>,
    /// The `spdcid` and `dpdcid` of the latest probe.
    pub probe_pdcids: Option<[u16; 2]>,
    pub has_replies: bool,
    pub intact: u64,
    pub damaged: u64,
    /// The first write with a bad iCRC.
    pub damaged_write: Option<Addressing>,
}

#[derive(Default)]
pub(crate) struct Peers {
    /// By source and destination.
    sent: BTreeMap<(IpAddr, IpAddr), Sent>,
    /// The latest reply of no known connection, or the first NAK, by destination, source and QP.
    unmatched: BTreeMap<(IpAddr, IpAddr, Qpn), Packet>,
    /// The first MRC frame for a UDP port that is not checked: source, destination, frame and port.
    pub unchecked: Option<(IpAddr, IpAddr, FrameId, u16)>,
}

impl Peers {
    pub fn see(&mut self, packet: &Packet) {
        let (headers, it) = (&packet.headers, Some(Addressing::of(packet)));
        let (key, opcode) = ((headers.ip.src(), headers.ip.dst()), headers.bth.opcode);
        if self.sent.len() >= 2 * MAX_CONNECTIONS && !self.sent.contains_key(&key) {
            return;
        }
        let sent = self.sent.entry(key).or_default();
        sent.latest = Some((packet.id(), headers.udp.dport));
        sent.has_replies |= packet.is_reply() && opcode != Opcode::ENDPOINT_RESPONSE;
        if packet.body == Body::Damaged {
            sent.damaged += 1;
            sent.damaged_write = sent.damaged_write.or(it.filter(|_| opcode.is_write()));
            return;
        }
        sent.intact += 1;
        match opcode.is_write() || opcode == Opcode::ACK {
            true => sent.transport = it,
            false => sent.control = it,
        }
        if let Transport::Probe(peth) = headers.transport {
            sent.probe_pdcids = Some([peth.spdcid, peth.dpdcid]);
        }
    }

    pub fn see_other_port(&mut self, captured: &CapturedFrame<'_>, port: u16) {
        if self.unchecked.is_none()
            && let Ok(frame) = Frame::parse(captured.bytes)
            && !is_plain_roce(frame.headers.bth.opcode)
            && frame.icrc() == Icrc::Good
        {
            let ip = &frame.headers.ip;
            self.unchecked = Some((ip.src(), ip.dst(), captured.id, port));
        }
    }

    pub fn see_unmatched(&mut self, reply: &Packet) {
        let headers = &reply.headers;
        let key = (headers.ip.dst(), headers.ip.src(), headers.bth.dqp);
        let is_nak = |it: &Packet| matches!(it.headers.transport, Transport::Ack(aeth) if !aeth.syndrome().is_ack());
        let is_wanted = match self.unmatched.get(&key) {
            Some(known) => !is_nak(known),
            None => self.unmatched.len() < UNMATCHED_KEPT,
        };
        if reply.is_reply() && is_wanted {
            self.unmatched.insert(key, *reply);
        }
    }

    pub fn unmatched(&self) -> impl Iterator<Item = &Packet> {
        self.unmatched.values()
    }

    pub fn sent(&self, source: IpAddr, destination: IpAddr) -> Sent {
        let mut sent = (self.sent.get(&(source, destination)).copied()).unwrap_or_default();
        let unchecked = self
            .unchecked
            .filter(|it| (it.0, it.1) == (source, destination));
        sent.latest = sent.latest.or(unchecked.map(|it| (it.2, it.3)));
        sent
    }

    pub fn iter(&self) -> impl Iterator<Item = (IpAddr, IpAddr, &Sent)> {
        self.sent.iter().map(|(key, sent)| (key.0, key.1, sent))
    }

    /// The one address that `source` sends to, if nothing comes from that address.
    pub fn sole_silent_destination(&self, source: IpAddr) -> Option<IpAddr> {
        let from = |source: IpAddr| {
            let keys = self.sent.range((source, IpAddr::from([0; 4]))..);
            keys.map(|(&key, _)| key)
                .take_while(move |key| key.0 == source)
        };
        let mut keys = from(source);
        let (_, destination) = keys.next().filter(|_| keys.next().is_none())?;
        from(destination).next().is_none().then_some(destination)
    }
}
