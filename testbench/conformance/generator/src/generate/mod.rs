//! New vectors: a given one swept over the axes, or seeded draws from them.

mod draw;
mod requester;
mod responder;
mod sweep;
mod traffic;

use std::fmt;

use mrc_vectors::Envelope;

use crate::document::Document;
pub use draw::draw;
pub use sweep::{NarrowedAxis, Sweep, sweep};

/// Every PMTU, in bytes.
pub const PMTUS: [u16; 5] = [256, 512, 1024, 2048, 4096];

/// Every fault, with its name.
pub const FAULTS: [(&str, Fault); 6] = [
    ("none", Fault::None),
    ("loss", Fault::Loss),
    ("reorder", Fault::Reorder),
    ("duplicate", Fault::Duplicate),
    ("trim", Fault::Trim),
    ("corrupt", Fault::Corrupt),
];

/// What the network does to a vector's traffic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// No fault.
    None,
    /// The network drops a packet.
    Loss,
    /// The network delivers packets, or ACKs, out of order.
    Reorder,
    /// The network delivers a packet, or an ACK, twice.
    Duplicate,
    /// The network trims a packet.
    Trim,
    /// The network corrupts a packet, so that its iCRC is wrong.
    Corrupt,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(name_in(&FAULTS, *self))
    }
}

/// The values to choose from. An empty list leaves the choice open.
#[derive(Clone, Debug, Default)]
pub struct Axes {
    /// The QP's envelope.
    pub envelopes: Vec<Envelope>,
    /// The QP's PMTU, one of [`PMTUS`].
    pub pmtus: Vec<u16>,
    /// The PSN that `"+0"` stands for, below 2^24.
    pub psns: Vec<u32>,
    /// The faults of the network.
    pub faults: Vec<Fault>,
}

impl Axes {
    fn envelopes(&self) -> Vec<Envelope> {
        given_or(&self.envelopes, &Envelope::NAMES.map(|it| it.1))
    }

    fn pmtus(&self) -> Vec<u16> {
        given_or(&self.pmtus, &PMTUS)
    }
}

/// A new vector.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Generated {
    /// The vector's name, which is also its path without `.toml`.
    pub name: String,
    /// The vector's TOML text.
    pub text: String,
}

impl Generated {
    fn new(name: String, mut document: Document) -> Self {
        document.header.set_text("name", &name);
        let text = format!("# Made by `mrc vectors generate`.\n{document}");
        Self { name, text }
    }
}

/// Each given value once, or else the defaults.
fn given_or<T: Copy + PartialEq>(given: &[T], defaults: &[T]) -> Vec<T> {
    let values = if given.is_empty() { defaults } else { given };
    let is_first = |(at, value): &(usize, &T)| !values[..*at].contains(value);
    let firsts = values.iter().enumerate().filter(is_first);
    firsts.map(|(_, value)| *value).collect()
}

fn name_in<T: PartialEq>(names: &[(&'static str, T)], value: T) -> &'static str {
    names.iter().find(|it| it.1 == value).map_or("", |it| it.0)
}
