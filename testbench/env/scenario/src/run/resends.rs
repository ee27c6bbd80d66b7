//! Counts resends, and finds those that were needless: the network delivered an earlier copy whole.

use std::collections::BTreeMap;

use mrc_fabric::Arrival;
use mrc_host::Frame;
use mrc_text::Duration;
use mrc_wire::{Headers, NackReason, Transport};

use crate::plan::Plan;
use crate::plan::placement::Side;
use crate::plan::qpns::slot_of;

/// The latest PSNs of each QP that are followed: twice the widest window.
const FOLLOWED_PSNS: u32 = 8192;
const PSN_SPACE: u32 = 1 << 24;
/// The most resends of one packet that wait for a verdict. It bounds memory on a dead network.
const MAX_UNJUDGED: usize = 64;

pub(crate) struct Resends<'a> {
    plan: &'a Plan,
    /// The packets of each direction: by connection, then by the side that receives.
    packets: Vec<[Packets; 2]>,
    /// The writes that NICs have sent, new or not.
    pub writes: u64,
    /// The writes with `rtx` set.
    pub all: u64,
    /// Resends that left while an earlier copy was on its way.
    pub of_late_packets: u64,
    /// Resends that left after an earlier copy had arrived.
    pub of_arrived_packets: u64,
}

/// What became of one QP's latest packets. Each is known by its PSN modulo [`FOLLOWED_PSNS`].
#[derive(Default)]
struct Packets {
    newest_psn: u32,
    /// A bit for each packet that has arrived whole, and that the NIC has not refused.
    arrived: Vec<u64>,
    /// When each packet was resent, if no earlier copy has arrived so far.
    unjudged: BTreeMap<u32, Vec<Duration>>,
}

impl Packets {
    /// Records whether a packet has arrived, and returns the earlier record.
    fn replace(&mut self, index: u32, has_arrived: bool) -> bool {
        let (word, bit) = (index as usize / 64, 1 << (index % 64));
        self.arrived.resize(FOLLOWED_PSNS as usize / 64, 0);
        let before = self.arrived[word];
        self.arrived[word] = if has_arrived {
            before | bit
        } else {
            before & !bit
        };
        before & bit != 0
    }
}

impl<'a> Resends<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let connections = plan.placement.connections.iter();
        Self {
            plan,
            packets: connections.map(|_| Default::default()).collect(),
            writes: 0,
            all: 0,
            of_late_packets: 0,
            of_arrived_packets: 0,
        }
    }

    /// Notes a frame that `nic` gives to the network.
    pub fn sent(&mut self, nic: usize, frame: &Frame, now: Duration) {
        let Ok(parsed) = mrc_wire::Frame::parse(&frame.bytes) else {
            return;
        };
        let (headers, bth) = (&parsed.headers, parsed.headers.bth);
        if let Transport::Nack(neth) = headers.transport {
            // A packet that the NIC has refused is needed again, though it did arrive.
            let trims = [NackReason::TRIMMED, NackReason::TRIMMED_LASTHOP];
            let requester = self.addressee(nic, headers);
            if let Some(requester) = requester.filter(|_| !trims.contains(&neth.nack_reason)) {
                let index = neth.nack_psn.get() % FOLLOWED_PSNS;
                self.packets_to(requester.peer()).replace(index, false);
            }
        }
        if !bth.opcode.is_write() {
            return;
        }
        self.writes += 1;
        self.all += u64::from(bth.rtx());
        let Some(receiver) = self.addressee(nic, headers) else {
            return;
        };
        let (packets, index) = (self.packets_to(receiver), bth.psn.get() % FOLLOWED_PSNS);
        let had_arrived = packets.replace(index, false);
        if !bth.rtx() {
            packets.newest_psn = bth.psn.get();
            packets.unjudged.remove(&index);
        } else if had_arrived {
            packets.replace(index, true);
            self.of_arrived_packets += 1;
        } else {
            let times = packets.unjudged.entry(index).or_default();
            times.extend((times.len() < MAX_UNJUDGED).then_some(now));
        }
    }

    /// Notes a frame that has reached a NIC.
    pub fn arrived(&mut self, arrival: &Arrival, headers: &Headers) {
        if !arrival.is_intact || !headers.bth.opcode.is_write() {
            return;
        }
        let Some(receiver) = self.addressee(arrival.from, headers) else {
            return;
        };
        let (packets, psn) = (self.packets_to(receiver), headers.bth.psn.get());
        let age = packets.newest_psn.wrapping_sub(psn) % PSN_SPACE;
        if (FOLLOWED_PSNS..PSN_SPACE - FOLLOWED_PSNS).contains(&age) {
            return;
        }
        packets.replace(psn % FOLLOWED_PSNS, true);
        if let Some(times) = packets.unjudged.get_mut(&(psn % FOLLOWED_PSNS)) {
            let needed = times.partition_point(|&time| time <= arrival.sent_at);
            let needless = times.drain(needed..).count();
            self.of_late_packets += needless as u64;
        }
    }

    /// The QP of a flow that a frame from NIC `from` is for.
    fn addressee(&self, from: usize, headers: &Headers) -> Option<Side> {
        let (placement, nic) = (
            &self.plan.placement,
            self.plan.addresses.nic_at(headers.ip.dst())?,
        );
        let slots = &placement.hosts[placement.host_index_of(nic)?].slots;
        let side = *slots.get(slot_of(nic, headers.bth.dqp.get())?)?;
        (placement.end(side.peer()).nic == from).then_some(side)
    }

    fn packets_to(&mut self, receiver: Side) -> &mut Packets {
        &mut self.packets[receiver.connection][receiver.side]
    }
}
