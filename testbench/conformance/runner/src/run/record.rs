//! The events of a run: the device's outputs, and the frames that were injected.

use std::sync::Arc;
use std::time::Duration;

use mrc_wire::{Field, Frame, Icrc, Layout, Opcode, Part, Psn, Syndrome};

use crate::format::field::Subject;
use crate::{Completion, Event, HostAction, QpEvent, Work};

/// What IP adds to a packet's UDP length to give its nominal size (CC-1).
const NOMINAL_HEADER_BYTES: u32 = 40;

pub(super) struct TimedEvent {
    pub at: Duration,
    pub body: EventBody,
    /// The call of `Device::advance` that returned the event, from 1; 0 if it was injected.
    pub call: usize,
}

/// A stimulus, or an output of the device.
pub(super) enum Happening {
    /// A work request and, for a write, its first and last PSN.
    Post(Work, Option<(Psn, Psn)>),
    Host(HostAction),
    Injected {
        frame: Arc<TimedEvent>,
        is_trimmed: bool,
    },
    Observed(Arc<TimedEvent>),
}

#[derive(Clone)]
pub(super) enum EventBody {
    Packet(Box<Packet>),
    /// A frame that is not MRC, and why. It matches nothing.
    NotMrc(String),
    Completion(Completion),
    Qp(QpEvent),
    MemoryWrite {
        address: u64,
        length: u32,
    },
}

/// An MRC frame. One that the runner trims is kept as it was before the cut.
#[derive(Clone)]
pub(super) struct Packet {
    pub plane: u8,
    pub bytes: Vec<u8>,
    pub layout: Layout,
    /// For the device's writes: how often it has sent this PSN, this time included.
    pub transmission: u32,
    /// For the device's writes: how many EVs they have used so far.
    pub evs_used: u32,
    /// For the device's writes: the nominal bytes in flight, this packet included (CC-2).
    pub inflight: u32,
}

impl TimedEvent {
    pub fn packet(&self) -> Option<&Packet> {
        match &self.body {
            EventBody::Packet(packet) => Some(packet),
            _ => None,
        }
    }

    pub fn subject(&self) -> Option<Subject> {
        self.body.subject()
    }

    pub fn is(&self, subject: Subject) -> bool {
        match subject {
            Subject::Frame => self.packet().is_some(),
            _ => self.subject() == Some(subject),
        }
    }
}

impl EventBody {
    pub fn of(event: Event) -> Self {
        match event {
            Event::Frame { plane, bytes } => match Frame::parse(&bytes).map(|it| it.layout()) {
                Ok(layout) => Self::Packet(Packet::new(plane, bytes, layout).into()),
                Err(why) => Self::NotMrc(why.to_string()),
            },
            Event::Completion(completion) => Self::Completion(completion),
            Event::Qp(event) => Self::Qp(event),
            Event::MemoryWrite { address, length } => Self::MemoryWrite { address, length },
        }
    }

    pub fn into_event(self) -> Option<Event> {
        Some(match self {
            Self::Packet(packet) => Event::Frame {
                plane: packet.plane,
                bytes: packet.bytes,
            },
            Self::NotMrc(_) => return None,
            Self::Completion(completion) => Event::Completion(completion),
            Self::Qp(event) => Event::Qp(event),
            Self::MemoryWrite { address, length } => Event::MemoryWrite { address, length },
        })
    }

    pub fn subject(&self) -> Option<Subject> {
        Some(match self {
            Self::Packet(packet) => packet.subject(),
            Self::NotMrc(_) => return None,
            Self::Completion(_) => Subject::Completion,
            Self::Qp(_) => Subject::QpEvent,
            Self::MemoryWrite { .. } => Subject::MemoryWrite,
        })
    }
}

impl Packet {
    pub fn new(plane: u8, bytes: Vec<u8>, layout: Layout) -> Self {
        Self {
            plane,
            bytes,
            layout,
            transmission: 0,
            evs_used: 0,
            inflight: 0,
        }
    }

    pub fn subject(&self) -> Subject {
        let first_byte = |part| self.layout.offset(part).map(|at| self.bytes[at]);
        match Opcode(first_byte(Part::Bth).unwrap_or_default()) {
            opcode if opcode.is_write() => Subject::Write,
            Opcode::ACK => match first_byte(Part::Aeth).map(Syndrome) {
                Some(syndrome) if syndrome.is_ack() => Subject::Ack,
                Some(_) => Subject::Nak,
                None => Subject::Frame,
            },
            Opcode::SACK => Subject::Sack,
            Opcode::NACK => Subject::Nack,
            Opcode::PROBE => Subject::Probe,
            Opcode::ENDPOINT_REQUEST => Subject::EndpointRequest,
            Opcode::ENDPOINT_RESPONSE => Subject::EndpointResponse,
            _ => Subject::Frame,
        }
    }

    pub fn value(&self, name: &str) -> Option<mrc_wire::Value> {
        Field::named(name)?.get(&self.layout, &self.bytes)
    }

    pub fn find(&self, name: &str) -> Option<i128> {
        self.value(name)?.as_integer()
    }

    /// A field of up to 32 bits, or 0 if its header is absent.
    pub fn word(&self, name: &str) -> u32 {
        self.find(name).unwrap_or(0) as u32
    }

    pub fn psn(&self) -> Psn {
        Psn::new(self.word("bth.psn"))
    }

    /// The size that congestion control counts the packet as (CC-1).
    pub fn nominal_size(&self) -> u32 {
        self.word("udp.length") + NOMINAL_HEADER_BYTES
    }

    pub fn cack(&self) -> Psn {
        Psn::new(self.word("seth.cack_psn"))
    }

    /// The PSN that triggered a SACK. A reply to a probe has none.
    pub fn ack_psn(&self) -> Option<Psn> {
        let offset = self.find("seth.ack_psn_offset")?;
        (self.word("seth.pr") == 0).then(|| self.cack().offset(offset as i32))
    }

    /// The PSN of a SACK's bit 0.
    pub fn bitmap_base(&self) -> Psn {
        self.cack() + self.word("seth.sack_offset")
    }

    /// The UDP source port, and the half of the inner flow label that a reply reflects.
    pub fn port_and_label(&self) -> (u16, u16) {
        (
            self.word("udp.sport") as u16,
            self.word("ipv6.flow_label") as u16,
        )
    }

    /// The name of `dscp` or `ecn` in the header that switches see.
    pub fn outermost(&self, member: &str) -> String {
        let has = |part: &Part| self.layout.range(*part).is_some();
        let part = [Part::Outer, Part::Ipv4].into_iter().find(has);
        format!("{}.{member}", part.unwrap_or(Part::Ipv6))
    }

    pub fn icrc_ok(&self) -> bool {
        Frame::parse(&self.bytes).is_ok_and(|frame| frame.icrc() == Icrc::Good)
    }
}
