//! One cycle's events on the state trace ports. Few of the many ports are valid at once, so only
//! those are kept, packed as in the RTL.

use std::fmt;

use mrc_protocol::signal::{Bundle, bit_field};

use super::{PORTS, PortInfo, StatePort};

/// The events of one cycle.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct StateTrace {
    /// For each event, in the order of [`PORTS`]: its port's index, and then its packed bits.
    bytes: Vec<u8>,
}

/// One event of any port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateEvent<'a> {
    /// The port's place in [`PORTS`].
    pub index: usize,
    /// The RTL's packed struct, least significant byte first.
    pub packed: &'a [u8],
}

impl StateEvent<'_> {
    /// The event's port.
    pub fn port(&self) -> &'static PortInfo {
        &PORTS[self.index]
    }

    /// The value of each field, in the order of the port's signals.
    pub fn values(&self) -> impl Iterator<Item = u128> {
        let mut low = self.port().bits;
        self.port().signals.iter().map(move |signal| {
            low -= signal.bits;
            bit_field(self.packed, low, signal.bits)
        })
    }
}

impl StateTrace {
    /// Whether no port is valid.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// Removes every event.
    pub fn clear(&mut self) {
        self.bytes.clear();
    }

    /// Takes the events of `other`, into the memory that this has.
    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        self.bytes.clone_from(&other.bytes);
    }

    /// The events, in the order of [`PORTS`].
    pub fn events(&self) -> impl Iterator<Item = StateEvent<'_>> {
        let mut rest = self.bytes.as_slice();
        std::iter::from_fn(move || {
            let (&index, after) = rest.split_first()?;
            let index = usize::from(index);
            let packed;
            (packed, rest) = after.split_at(PORTS[index].bytes());
            Some(StateEvent { index, packed })
        })
    }

    /// The event on `port`, if it has one.
    pub fn get<B: Bundle>(&self, port: StatePort<B>) -> Option<B> {
        let event = self.events().find(|event| event.index == port.index)?;
        let mut values = event.values();
        Some(B::from_values(|_| values.next().unwrap_or(0)))
    }

    /// Puts `event` on `port`, in place of any that it has.
    pub fn show<B: Bundle>(&mut self, port: StatePort<B>, event: B) {
        let place = self.place_for(port.index);
        let mut packer = Packer::at_end_of(place, B::BITS);
        packer.push(1, 1);
        for (signal, value) in B::SIGNALS.iter().zip(event.values()) {
            if signal.bits > u64::BITS {
                packer.push((value >> u64::BITS) as u64, signal.bits - u64::BITS);
            }
            packer.push(value as u64, signal.bits.min(u64::BITS));
        }
        packer.finish();
    }

    /// Adds an event of a port that comes after those of all the others.
    #[inline]
    pub fn append(&mut self, event: StateEvent<'_>) {
        self.bytes.push(event.index as u8);
        self.bytes.extend_from_slice(event.packed);
    }

    /// The bytes for the event of the port at `index`, which are made if it has none.
    fn place_for(&mut self, index: usize) -> &mut [u8] {
        let earlier = self.events().take_while(|event| event.index < index);
        let start: usize = earlier.map(|event| 1 + event.packed.len()).sum();
        let (end, old_length) = (start + 1 + PORTS[index].bytes(), self.bytes.len());
        if self.bytes.get(start) != Some(&(index as u8)) {
            self.bytes.resize(old_length + end - start, 0);
            self.bytes.copy_within(start..old_length, end);
            self.bytes[start] = index as u8;
        }
        &mut self.bytes[start + 1..end]
    }
}

impl fmt::Debug for StateTrace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = |event: StateEvent<'_>| (event.port().name, Vec::from_iter(event.values()));
        f.debug_map().entries(self.events().map(named)).finish()
    }
}

/// Writes a little-endian number from its most significant bit down.
struct Packer<'a> {
    /// The bytes that are still to be written.
    unwritten: &'a mut [u8],
    /// The last `count` bits of this have been pushed and not written.
    held: u128,
    count: u32,
}

impl<'a> Packer<'a> {
    /// A packer whose first bit is bit `top` of `bytes`, which is in their last byte.
    fn at_end_of(bytes: &'a mut [u8], top: u32) -> Self {
        Self {
            unwritten: bytes,
            held: 0,
            count: 7 - top % 8,
        }
    }

    #[inline(always)]
    fn push(&mut self, value: u64, bits: u32) {
        self.held = self.held << bits | u128::from(value & u64::MAX >> (u64::BITS - bits));
        self.count += bits;
        if self.count >= u64::BITS {
            self.count -= u64::BITS;
            let unwritten = std::mem::take(&mut self.unwritten);
            let (rest, word) = unwritten.split_at_mut(unwritten.len() - 8);
            word.copy_from_slice(&((self.held >> self.count) as u64).to_le_bytes());
            self.unwritten = rest;
        }
    }

    fn finish(self) {
        let length = self.unwritten.len();
        (self.unwritten).copy_from_slice(&self.held.to_le_bytes()[..length]);
    }
}

#[cfg(test)]
mod tests {
    use super::super::*;

    fn widest<B: Bundle>() -> B {
        B::from_values(|signal| u128::MAX >> (128 - signal.bits) ^ 1)
    }

    #[test]
    fn events_come_back_whole_and_in_order_however_they_are_shown() {
        let mut trace = StateTrace::default();
        trace.show(FRAME_QUEUE, FrameEntry::default());
        trace.show(ARRIVAL_QUEUE, ArrivalEntry { failed: true });
        trace.show(TICK, widest());
        trace.show(FRAME_QUEUE, widest());
        assert_eq!(trace.get(FRAME_QUEUE), Some(widest()));
        assert_eq!(trace.get(TICK), Some(widest()));
        assert_eq!(trace.get(COMMAND), None);
        let names = Vec::from_iter(trace.events().map(|event| event.port().name));
        assert_eq!(names, ["tick", "arrival_queue", "frame_queue"]);
        assert_eq!(trace.events().nth(1).unwrap().packed, [0b11]);
    }

    #[test]
    fn each_flag_of_a_port_of_pops_has_its_block() {
        for port in PORTS {
            if let Blame::ByField(blocks) = port.blame {
                assert_eq!(blocks.len(), port.signals.len(), "{}", port.name);
            }
        }
    }
}
