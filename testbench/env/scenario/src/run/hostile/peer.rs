//! What a hostile peer sends: answers, writes, strays and stale copies.

use std::collections::{BTreeMap, VecDeque};

use fastrand::Rng;
use mrc_wire::*;

use super::allowed::{AllowedResources, PEER_QPN_BASE};
use super::frames::{self, any_transport, random_header};
use super::link::Link;
use super::rates::{PhaseRates, happens, pick};

const ENDPOINT_QPN: u32 = 2;
/// Frames that are kept to be sent again.
const HISTORY: usize = 256;

pub struct Peer {
    allowed: AllowedResources,
    /// The peer's end of each connection, by the NIC's slot.
    pub links: BTreeMap<u16, Link>,
    entropy_order: EntropyOrder,
    /// Answers, by the cycle from which they are due.
    answers: BTreeMap<u64, VecDeque<Headers>>,
    history: Vec<Vec<u8>>,
    /// How many frames the peer has sent.
    pub frames: u64,
    random: Rng,
}

impl Peer {
    pub fn new(allowed: &AllowedResources, swaps_entropy: bool, random: Rng) -> Self {
        Self {
            allowed: allowed.clone(),
            links: BTreeMap::new(),
            entropy_order: match swaps_entropy {
                true => EntropyOrder::PortLow,
                false => EntropyOrder::PortHigh,
            },
            answers: BTreeMap::new(),
            history: Vec::new(),
            frames: 0,
            random,
        }
    }

    /// Takes a frame from the NIC.
    pub fn receive(&mut self, received: &Headers, now: u64, rates: &PhaseRates) {
        let slot = received.bth.dqp.get().wrapping_sub(PEER_QPN_BASE) as u16;
        let (Some(link), random) = (self.links.get_mut(&slot), &mut self.random) else {
            return;
        };
        let entropy = received.entropy(self.entropy_order);
        let (psn, mut answers) = (received.bth.psn, Vec::new());
        match received.transport {
            Transport::Sack(seth, _) => link.acked = seth.cack_psn,
            _ if happens(random, rates.loss) => {}
            Transport::Probe(_) => {
                answers.push((
                    Opcode::SACK,
                    psn,
                    link.sack(random, rates, received, entropy),
                ));
            }
            Transport::Write(write) if happens(random, rates.nacks) => {
                // The last reason is fatal.
                let reasons = &NackReason::ALL[..6 + usize::from(happens(random, rates.lies))];
                let mut neth = Neth::new(pick(random, reasons), psn);
                neth.entropy = entropy;
                neth.tx_timestamp = write.tseth.map_or(0, |tseth| tseth.tx_timestamp);
                answers.push((Opcode::NACK, psn, Transport::Nack(neth)));
            }
            Transport::Write(_) => {
                link.receive(psn, received.udp.length);
                answers.push((
                    Opcode::SACK,
                    psn,
                    link.sack(random, rates, received, entropy),
                ));
                if happens(random, rates.lies / 8.0) {
                    let nak = Aeth::new(pick(random, Syndrome::ALL), 0);
                    let named = pick(random, &[psn, psn, link.cack]);
                    answers.push((Opcode::ACK, named, Transport::Ack(nak)));
                } else if received.bth.ackreq() && !happens(random, 3.0 * rates.loss) {
                    let ack = Aeth::new(Syndrome::ACK, 0);
                    answers.push((Opcode::ACK, link.cack, Transport::Ack(ack)));
                }
            }
            _ => {}
        }
        for (opcode, psn, transport) in answers {
            let mut bth = Bth::new(opcode, Qpn::new(self.allowed.qpn(slot)), psn);
            bth.set_rtx(received.bth.rtx());
            let due = now + rates.delay + random.u64(..=rates.delay / 4);
            let answer = frames::headers(random, &self.allowed, link.is_ipv4(), bth, transport);
            self.answers.entry(due).or_default().push_back(answer);
        }
    }

    /// The frame that the peer sends in this cycle, if any.
    pub fn transmit(&mut self, now: u64, rates: &PhaseRates) -> Option<mrc_host::Frame> {
        let mut bytes = self.compose(now, rates)?;
        let random = &mut self.random;
        match self.history.len() < HISTORY {
            true => self.history.push(bytes.clone()),
            false => self.history[random.usize(..HISTORY)].clone_from(&bytes),
        }
        if happens(random, rates.malformed) {
            frames::mutate(random, &mut bytes);
        }
        if self.allowed.impersonates(&bytes) {
            return None;
        }
        self.frames += 1;
        Some(mrc_host::Frame {
            plane: random.u8(..self.allowed.config.planes as u8),
            bad: happens(random, rates.malformed / 10.0),
            bytes,
        })
    }

    fn compose(&mut self, now: u64, rates: &PhaseRates) -> Option<Vec<u8>> {
        if let Some(mut due) = self.answers.first_entry().filter(|due| *due.key() <= now) {
            let answer = due.get_mut().pop_front();
            if due.get().is_empty() {
                due.remove();
            }
            answer?.builder().to_vec().ok()
        } else if happens(&mut self.random, rates.stale) {
            self.random.choice(&self.history).cloned()
        } else if happens(&mut self.random, rates.strays) {
            self.stray(rates).builder().to_vec().ok()
        } else if happens(&mut self.random, rates.writes) {
            self.write(rates)
        } else {
            None
        }
    }

    /// A frame of any opcode, with random fields.
    fn stray(&mut self, rates: &PhaseRates) -> Headers {
        let (random, slots) = (&mut self.random, &self.allowed.slots);
        let any = pick(random, Opcode::ALL);
        let opcode = pick(random, &[any, any, Opcode::PROBE, Opcode::ENDPOINT_REQUEST]);
        let slot = random.u16(slots.start..=slots.end);
        let near = self.links.get(&slot).map_or(Psn::new(0), |link| link.cack);
        let mut psn = || near.offset(random.i32(-3..12));
        let (bth_psn, inner_psn) = (psn(), psn());
        let (mut transport, mut qpn) = (any_transport(random, opcode), self.allowed.qpn(slot));
        match &mut transport {
            Transport::Sack(seth, _) if random.u8(..8) == 0 => {
                seth.cack_psn = inner_psn;
                (seth.sack_offset, seth.ack_psn_offset) = (random.i16(-70..70), random.i16(-3..70));
            }
            Transport::Nack(neth) => neth.nack_psn = inner_psn,
            Transport::EndpointRequest(_) | Transport::EndpointResponse(_) => qpn = ENDPOINT_QPN,
            _ => {}
        }
        let mut bth = Bth::new(opcode, Qpn::new(qpn), bth_psn);
        if happens(random, rates.lies) {
            // Random bits are seldom a code that the NIC acts on.
            match &mut transport {
                Transport::Nack(neth) => neth.nack_reason = pick(random, NackReason::ALL),
                Transport::Ack(aeth) => _ = aeth.set_syndrome(pick(random, Syndrome::ALL)),
                _ => {}
            }
            bth.set_rtx(random.bool());
        }
        let is_ipv4 = self.links.get(&slot).is_some_and(Link::is_ipv4);
        let mut headers = frames::headers(random, &self.allowed, is_ipv4, bth, transport);
        if random.u8(..4) == 0 {
            // A stranger, or no one node.
            let any = random.u128(..);
            match &mut headers.ip {
                Ip::V4(ip) => ip.src = pick(random, &[any as u32, 0, 0xe000_0001, !0]).into(),
                Ip::V6(ip) => ip.src = pick(random, &[any, any, 0, any | 0xff << 120]).into(),
            }
        }
        if random.u8(..8) == 0 {
            headers.ip.set_class(Dscp::TRIMMED, Ecn::Ect0);
        }
        headers
    }

    /// A write, which a switch may have marked or trimmed.
    fn write(&mut self, rates: &PhaseRates) -> Option<Vec<u8>> {
        let (random, allowed) = (&mut self.random, &self.allowed);
        let slot = random.u16(allowed.slots.clone());
        let (link, region) = (self.links.get_mut(&slot)?, allowed.region);
        let opcode = Opcode::write(random.bool(), random.bool(), random.u8(..24) == 0);
        let length = match opcode.is_last() {
            _ if happens(random, rates.lies / 8.0) => link.pmtu + 4 - 8 * random.usize(..2),
            true => random.usize(1..=link.pmtu),
            false => link.pmtu,
        };
        let is_only = opcode.is_first() && opcode.is_last();
        let last_place = region.base + region.length - length as u64;
        let edges = [region.base - 1, region.base, last_place, last_place + 1];
        let mut reth = Reth {
            va: match happens(random, rates.lies / 4.0) {
                true => pick(random, &edges),
                false => random.u64(region.base..=last_place),
            },
            rkey: region.key,
            dmalen: (length + if is_only { 0 } else { 2 * link.pmtu }) as u32,
        };
        if happens(random, rates.lies / 8.0) {
            let [_, destination] = allowed.targets;
            (reth.rkey, reth.va) = (destination.key, destination.base);
        }
        let write = WriteHeaders {
            meth: random_header(random),
            tseth: (random.bool()).then(|| Tseth::new(random.u16(..), random.u8(..8) == 0)),
            reth,
            immdt: opcode.has_immediate().then(|| random_header(random)),
        };
        let psn = link.next_psn(random, rates);
        let mut bth = Bth::new(opcode, Qpn::new(allowed.qpn(slot)), psn);
        bth.set_ackreq(random.u8(..4) == 0)
            .set_rtx(random.u8(..8) == 0)
            .set_se(random.bool());
        let mut headers = frames::headers(
            random,
            allowed,
            link.is_ipv4(),
            bth,
            Transport::Write(write),
        );
        let is_trimmed = happens(random, rates.nacks / 2.0);
        let dscp = match is_trimmed {
            true => pick(random, &[Dscp::TRIMMED, Dscp::TRIMMED_LASTHOP]),
            false => Dscp::TRIMMABLE,
        };
        let is_marked = happens(random, rates.marks);
        (headers.ip).set_class(dscp, if is_marked { Ecn::Ce } else { Ecn::Ect0 });
        let (mut payload, mut bytes) = (vec![0; length], Vec::new());
        random.fill(&mut payload);
        let builder = headers.builder().payload(&payload);
        let layout = builder.write_vec(&mut bytes).ok()?;
        // A switch may mark a packet as trimmed, and find nothing to cut.
        if is_trimmed && random.u8(..8) > 0 {
            bytes.truncate(layout.udp() + random.usize(20..60));
        }
        Some(bytes)
    }
}
