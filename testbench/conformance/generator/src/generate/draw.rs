//! Seeded new vectors. Their expectations are worked out here from the specification.

use std::fmt::Display;

use fastrand::Rng;

use super::{Axes, ENVELOPES, FAULTS, Fault, Generated, given_or, name_in, requester, responder};
use crate::document::Document;

const PSNS: u32 = 1 << 24;

/// The traffic of one drawn vector.
pub(super) struct Traffic {
    pub messages: Vec<Message>,
    /// At least two, in the order of their PSNs.
    pub packets: Vec<Packet>,
    pub fault: Fault,
}

#[derive(Clone, Copy)]
pub(super) struct Message {
    pub length: u32,
    pub immediate: Option<u32>,
}

pub(super) struct Packet {
    pub message: Message,
    pub payload: u32,
    pub is_first: bool,
    pub is_last: bool,
}

/// Draws vector number `index` of `seed`. It does not depend on how many others are drawn.
pub fn draw(seed: u64, index: u32, axes: &Axes) -> Generated {
    let rng = &mut Rng::with_seed(Rng::with_seed(seed).u64(..) ^ u64::from(index));
    let faults = given_or(&axes.faults, &FAULTS.map(|it| it.1));
    // Roles and faults take turns, so that a short run has them all.
    let is_responder = index.is_multiple_of(2);
    let fault = faults[(index / 2) as usize % faults.len()];
    let envelope = name_in(&ENVELOPES, pick(rng, &axes.envelopes()));
    let pmtu = pick(rng, &axes.pmtus());
    let traffic = Traffic::draw(rng, pmtu.into(), fault);
    let count = traffic.packets.len() as u32;
    let edges = [
        0,
        PSNS / 2 - rng.u32(1..count),
        PSNS - rng.u32(1..count),
        rng.u32(..PSNS),
    ];
    let psn = pick(rng, &given_or(&axes.psns, &edges));

    let role = if is_responder {
        "responder"
    } else {
        "requester"
    };
    let summary = format!("{count} packets over {envelope} at PMTU {pmtu}; fault: {fault}.");
    let mut document = Document::default();
    (document.header.set("format", 1).set_text("name", ""))
        .set_text("summary", summary)
        .set_text("role", role)
        .set("psn_origin", format!("0x{psn:06X}"))
        .set_text("qp.envelope", envelope)
        .set_text("qp.pmtu", format!("{pmtu}B"));
    match is_responder {
        true => responder::write(&mut document, &traffic, rng),
        false => requester::write(&mut document, &traffic, rng),
    }
    Generated::new(format!("drawn/{seed}-{index:05}-{role}-{fault}"), document)
}

impl Traffic {
    fn draw(rng: &mut Rng, pmtu: u32, fault: Fault) -> Self {
        let mut traffic = Self {
            messages: Vec::new(),
            packets: Vec::new(),
            fault,
        };
        let wanted = rng.u32(1..=3) as usize;
        while traffic.messages.len() < wanted || traffic.packets.len() < 2 {
            let whole = pmtu * rng.u32(1..=3);
            let lengths = [
                rng.u32(..4),
                whole - 1,
                whole,
                whole + 1,
                rng.u32(1..4 * pmtu),
            ];
            let message = Message {
                length: pick(rng, &lengths),
                immediate: (rng.u32(..3) == 0).then(|| rng.u32(..)),
            };
            // REQ-2.
            let count = message.length.div_ceil(pmtu).max(1);
            traffic.packets.extend((0..count).map(|index| Packet {
                message,
                payload: (message.length - index * pmtu).min(pmtu),
                is_first: index == 0,
                is_last: index + 1 == count,
            }));
            traffic.messages.push(message);
        }
        traffic
    }

    /// The index of the last packet.
    pub fn last(&self) -> usize {
        self.packets.len() - 1
    }

    pub fn bytes(&self) -> u32 {
        self.messages.iter().map(|message| message.length).sum()
    }
}

/// Draws 32 bits whatever the machine's word, so that a seed means the same everywhere.
pub(super) fn below(rng: &mut Rng, count: usize) -> usize {
    rng.u32(..count as u32) as usize
}

fn pick<T: Copy>(rng: &mut Rng, values: &[T]) -> T {
    values[below(rng, values.len())]
}

/// A relative PSN.
pub(super) fn psn(index: usize) -> String {
    format!("+{index}")
}

/// A TOML list of numbers.
pub(super) fn list(values: impl IntoIterator<Item = impl Display>) -> String {
    let values: Vec<String> = values.into_iter().map(|it| it.to_string()).collect();
    format!("[{}]", values.join(", "))
}

/// A TOML list of strings that need no escapes.
pub(super) fn words(values: impl IntoIterator<Item = impl Display>) -> String {
    list(values.into_iter().map(|word| format!("\"{word}\"")))
}
