//! One posted write, and which of its bytes have been placed.

use std::fmt;
use std::ops::Range;

use mrc_host::Memory;
use mrc_model::ports::Work;
use mrc_registers::WorkOpcode;

use crate::file::flow::FlowFault;

/// The longest memory write that a host takes from its NIC.
const MAX_WRITE_BYTES: usize = 4096;

pub(super) struct Message {
    /// The work request as it would be with no fault.
    pub work: Work,
    pub fault: Option<FlowFault>,
    /// The cycle of the post.
    pub posted: u64,
    /// The message's place in its QP's order, from 0.
    number: u64,
    /// The offsets that are not placed yet, in order.
    missing: Vec<Range<u64>>,
    /// The cycle of the last placement of bytes; before any, the cycle of the post.
    last_placed: u64,
}

impl Message {
    pub fn new(work: Work, fault: Option<FlowFault>, number: u64, cycle: u64) -> Self {
        let whole = 0..u64::from(work.length);
        Self {
            work,
            fault,
            posted: cycle,
            number,
            missing: Vec::from_iter((!whole.is_empty()).then_some(whole)),
            last_placed: cycle,
        }
    }

    pub fn has_immediate(&self) -> bool {
        self.work.opcode == WorkOpcode::WriteImm as u8
    }

    /// Where the message belongs in the receiver's memory.
    pub fn destination(&self) -> Range<u64> {
        let start = self.work.remote_address;
        start..start + u64::from(self.work.length)
    }

    /// Takes a write that starts within its destination, whatever its bytes are.
    pub fn place(&mut self, cycle: u64, address: u64, length: u64) -> Result<(), String> {
        if self.fault.is_some_and(|fault| !fault.lets_bytes_through()) {
            return Err(format!("{self} should have been refused, but is written"));
        }
        let offset = address - self.work.remote_address;
        let end = offset + length;
        if end > self.work.length.into() {
            let beyond = end - u64::from(self.work.length);
            return Err(format!(
                "a write runs {beyond} bytes past the end of {self}"
            ));
        }
        let index = self.missing.partition_point(|gap| gap.end <= offset);
        let holds = |gap: &&Range<u64>| gap.start <= offset && end <= gap.end;
        let Some(gap) = self.missing.get(index).filter(holds) else {
            return Err(format!("bytes {offset}..{end} of {self} are written again"));
        };
        let rest = [gap.start..offset, end..gap.end];
        let rest = rest.into_iter().filter(|gap| !gap.is_empty());
        self.missing.splice(index..=index, rest);
        self.last_placed = cycle;
        Ok(())
    }

    /// Checks that the whole message was in memory before `cycle`, and that it had no fault.
    pub fn check_succeeded_before(&self, cycle: u64) -> Result<(), String> {
        if self.fault.is_some() {
            return Err(format!("{self} should have failed"));
        }
        match self.missing.first() {
            Some(gap) => Err(format!("bytes {gap:?} of {self} are not placed")),
            None if self.last_placed >= cycle => Err(format!(
                "{self} is placed only in cycle {}",
                self.last_placed
            )),
            None => Ok(()),
        }
    }

    /// Checks the bytes of a write that starts within its destination, against the sender's memory.
    pub fn compare(&self, address: u64, found: &[u8], source: &Memory) -> Result<(), String> {
        let offset = address - self.work.remote_address;
        let sent = &mut [0; MAX_WRITE_BYTES][..found.len()];
        source.read(self.work.local_address + offset, sent);
        if sent == found {
            return Ok(());
        }
        let at = sent.iter().zip(found).take_while(|(a, b)| a == b).count();
        let (byte, found, sent) = (offset + at as u64, found[at], sent[at]);
        Err(format!(
            "byte {byte} of {self} is {found:#04x}; {sent:#04x} was sent"
        ))
    }

    /// Words for how far the message has come, for the watchdog.
    pub fn progress(&self) -> String {
        match self.missing.first() {
            Some(gap) => format!("{self} lacks bytes {gap:?}"),
            None => format!("{self} is placed but not completed"),
        }
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Work {
            qpn,
            length,
            remote_address,
            ..
        } = self.work;
        let number = self.number;
        write!(
            f,
            "message {number} of QP {qpn:#x} ({length} bytes to {remote_address:#x})"
        )
    }
}
