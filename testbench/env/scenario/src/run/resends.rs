//! Counts resends, and finds those that were needless: the network delivered an earlier copy whole.

use std::collections::BTreeMap;

use mrc_fabric::Arrival;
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

/// What one frame says of a packet. `receiver` is the QP that the packet is for.
pub(crate) enum PacketEvent {
    /// A write has left. It has no `receiver` unless it belongs to a flow.
    Sent {
        receiver: Option<Side>,
        psn: u32,
        is_resend: bool,
    },
    /// A write has arrived whole.
    Arrived {
        receiver: Side,
        psn: u32,
        sent_at: Duration,
    },
    /// The NIC has refused a write, which is needed again though it did arrive.
    Refused { receiver: Side, psn: u32 },
}

impl PacketEvent {
    /// Reads a frame that `nic` gives to the network.
    pub fn sent(plan: &Plan, nic: usize, headers: &Headers) -> Option<Self> {
        let trims = [NackReason::TRIMMED, NackReason::TRIMMED_LASTHOP];
        match headers.transport {
            Transport::Nack(neth) if !trims.contains(&neth.nack_reason) => Some(Self::Refused {
                receiver: addressee(plan, nic, headers)?.peer(),
                psn: neth.nack_psn.get(),
            }),
            _ => headers.bth.opcode.is_write().then(|| Self::Sent {
                receiver: addressee(plan, nic, headers),
                psn: headers.bth.psn.get(),
                is_resend: headers.bth.rtx(),
            }),
        }
    }

    /// Reads a frame that has reached a NIC.
    pub fn arrived(plan: &Plan, arrival: &Arrival, headers: &Headers) -> Option<Self> {
        if !arrival.is_intact || !headers.bth.opcode.is_write() {
            return None;
        }
        Some(Self::Arrived {
            receiver: addressee(plan, arrival.from, headers)?,
            psn: headers.bth.psn.get(),
            sent_at: arrival.sent_at,
        })
    }
}

/// The QP of a flow that a frame from NIC `from` is for.
fn addressee(plan: &Plan, from: usize, headers: &Headers) -> Option<Side> {
    let (placement, nic) = (&plan.placement, plan.addresses.nic_at(headers.ip.dst())?);
    let slots = &placement.hosts[placement.host_index_of(nic)?].slots;
    let side = *slots.get(slot_of(nic, headers.bth.dqp.get())?)?;
    (placement.end(side.peer()).nic == from).then_some(side)
}

pub(crate) struct Resends {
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

impl Resends {
    pub fn new(plan: &Plan) -> Self {
        let connections = plan.placement.connections.iter();
        Self {
            packets: connections.map(|_| Default::default()).collect(),
            writes: 0,
            all: 0,
            of_late_packets: 0,
            of_arrived_packets: 0,
        }
    }

    /// Takes in the events of all NICs, in order of time.
    pub fn note(&mut self, event: PacketEvent, now: Duration) {
        match event {
            PacketEvent::Sent {
                receiver,
                psn,
                is_resend,
            } => {
                self.writes += 1;
                self.all += u64::from(is_resend);
                if let Some(receiver) = receiver {
                    self.sent(receiver, psn, is_resend, now);
                }
            }
            PacketEvent::Arrived {
                receiver,
                psn,
                sent_at,
            } => self.arrived(receiver, psn, sent_at),
            PacketEvent::Refused { receiver, psn } => {
                (self.packets_to(receiver)).replace(psn % FOLLOWED_PSNS, false);
            }
        }
    }

    fn sent(&mut self, receiver: Side, psn: u32, is_resend: bool, now: Duration) {
        let (packets, index) = (self.packets_to(receiver), psn % FOLLOWED_PSNS);
        let had_arrived = packets.replace(index, false);
        if !is_resend {
            packets.newest_psn = psn;
            packets.unjudged.remove(&index);
        } else if had_arrived {
            packets.replace(index, true);
            self.of_arrived_packets += 1;
        } else {
            let times = packets.unjudged.entry(index).or_default();
            times.extend((times.len() < MAX_UNJUDGED).then_some(now));
        }
    }

    fn arrived(&mut self, receiver: Side, psn: u32, sent_at: Duration) {
        let packets = self.packets_to(receiver);
        let age = packets.newest_psn.wrapping_sub(psn) % PSN_SPACE;
        if (FOLLOWED_PSNS..PSN_SPACE - FOLLOWED_PSNS).contains(&age) {
            return;
        }
        packets.replace(psn % FOLLOWED_PSNS, true);
        if let Some(times) = packets.unjudged.get_mut(&(psn % FOLLOWED_PSNS)) {
            let needed = times.partition_point(|&time| time <= sent_at);
            let needless = times.drain(needed..).count();
            self.of_late_packets += needless as u64;
        }
    }

    fn packets_to(&mut self, receiver: Side) -> &mut Packets {
        &mut self.packets[receiver.connection][receiver.side]
    }
}
