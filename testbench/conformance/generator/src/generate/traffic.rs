//! The random messages and packets of a drawn vector, and their TOML forms.

use std::fmt::Display;

use fastrand::Rng;

use super::Fault;

/// The traffic of one drawn vector.
pub(super) struct Traffic {
    pub messages: Vec<Message>,
    /// The messages' packets in PSN order. There are at least two.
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

impl Traffic {
    pub fn draw(rng: &mut Rng, pmtu: u32, fault: Fault) -> Self {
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

/// An index below `count`. It draws 32 bits, so that a seed means the same on any machine.
pub(super) fn random_index(rng: &mut Rng, count: usize) -> usize {
    rng.u32(..count as u32) as usize
}

pub(super) fn pick<T: Copy>(rng: &mut Rng, values: &[T]) -> T {
    values[random_index(rng, values.len())]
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
