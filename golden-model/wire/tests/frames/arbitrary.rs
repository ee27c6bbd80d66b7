//! Random frames.

use mrc_wire::{Headers, Opcode};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::samples::{Envelope, filled};

/// Enough random bytes to fill any frame's headers, and a payload.
#[derive(Clone, Debug)]
pub struct Contents {
    bits: Vec<u8>,
    payload: Vec<u8>,
}

pub fn contents() -> impl Strategy<Value = Contents> {
    let bytes = (vec(any::<u8>(), 256), vec(any::<u8>(), 0..300));
    bytes.prop_map(|(bits, payload)| Contents { bits, payload })
}

/// A built frame, and what it was built from.
#[derive(Clone, Debug)]
pub struct Built {
    pub envelope: Envelope,
    pub headers: Headers,
    pub payload: Vec<u8>,
    pub bytes: Vec<u8>,
}

impl Contents {
    /// A frame of each opcode in each envelope.
    pub fn in_every_form(&self) -> impl Iterator<Item = Built> {
        let forms = |&opcode| Envelope::ALL.map(|envelope| self.build(opcode, envelope));
        Opcode::ALL.iter().flat_map(forms)
    }

    fn build(&self, opcode: Opcode, envelope: Envelope) -> Built {
        let headers = filled(opcode, envelope, self.bits.iter().copied());
        let payload = match opcode.is_write() {
            true => self.payload.clone(),
            false => Vec::new(),
        };
        Built {
            bytes: headers.builder().payload(&payload).to_vec().unwrap(),
            envelope,
            headers,
            payload,
        }
    }
}

pub fn built() -> impl Strategy<Value = Built> {
    let opcode = prop::sample::select(Opcode::ALL);
    let envelope = prop::sample::select(Envelope::ALL.to_vec());
    (contents(), opcode, envelope).prop_map(|(it, opcode, envelope)| it.build(opcode, envelope))
}
