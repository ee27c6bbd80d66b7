//! Follows the register bus, for the NIC's settings, its commands and its time.

use std::collections::VecDeque;

use mrc_model::ports::{OKAY, RegisterWrite};
use mrc_model::{Inputs, Outputs};
use mrc_registers::{Code, Operation, Register, map};

/// The PSNs in a unit of `QP_MPR`, and of a SACK's `mpr`.
pub(crate) const PSNS_PER_MPR: u32 = 128;
const QPNS: u32 = 1 << 24;
/// What a `CYCLES_PER_TICK` of 0 stands for.
const MAX_CYCLES_PER_TICK: u64 = 4096;

/// A command takes effect at some time between its two stages.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    Written,
    Done,
    Refused,
}

#[derive(Clone, Copy)]
pub(crate) struct Write {
    pub address: u16,
    pub data: u32,
    pub strobes: u8,
    pub stage: Stage,
}

impl Write {
    /// What a write to `COMMAND` asks for.
    pub fn command(&self) -> Option<Command> {
        Some(Command {
            operation: Operation::from_code(self.data as u8)?,
            index: (self.data >> 16) as u16,
            stage: self.stage,
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Command {
    pub operation: Operation,
    pub index: u16,
    pub stage: Stage,
}

/// The NIC's time, which counts ticks from when it was enabled.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    enabled_in: u64,
    pub cycles_per_tick: u64,
}

impl Clock {
    pub fn tick_of(self, cycle: u64) -> u64 {
        cycle.saturating_sub(self.enabled_in) / self.cycles_per_tick
    }
}

pub(crate) struct Registers {
    /// Each word, as the writes that have been answered leave it.
    words: Vec<u32>,
    /// The two halves of the writes that have no answer yet.
    addresses: VecDeque<u16>,
    data: VecDeque<RegisterWrite>,
    answered: u64,
    /// The oldest of those writes has been reported as written.
    is_reported: bool,
    /// The response on offer was there in the last cycle too.
    is_response_held: bool,
    pub clock: Clock,
}

impl Registers {
    pub fn new() -> Self {
        let mut words = vec![0; map::SPAN / 4];
        (map::ALL.iter()).for_each(|it| words[usize::from(it.at / 4)] = it.reset);
        Self {
            words,
            addresses: VecDeque::new(),
            data: VecDeque::new(),
            answered: 0,
            is_reported: false,
            is_response_held: false,
            clock: Clock {
                enabled_in: u64::MAX,
                cycles_per_tick: 1,
            },
        }
    }

    pub fn word(&self, address: u16) -> u32 {
        self.words[usize::from(address / 4)]
    }

    /// A register's low word.
    pub fn get(&self, register: Register) -> u32 {
        self.word(register.at)
    }

    pub fn wide(&self, register: Register) -> u128 {
        let place = |at: u16| u128::from(self.word(at)) << (8 * (at - register.at));
        register.words().map(|(at, _)| place(at)).sum()
    }

    pub fn code<C: Code>(&self, register: Register) -> Option<C> {
        C::from_code(self.get(register) as u8)
    }

    /// A number that rises with each write; `None` while one has no answer.
    pub fn edition(&self) -> Option<u64> {
        self.addresses.is_empty().then_some(self.answered)
    }

    pub fn is_set(&self, register: Register) -> bool {
        self.get(register) != 0
    }

    /// The slot of a QP number, if so many exist.
    pub fn slot_of(&self, qpn: u32) -> usize {
        (qpn.wrapping_sub(self.get(map::QPN_BASE)) % QPNS) as usize
    }

    /// The payload of a full packet, by `QP_PMTU`.
    pub fn pmtu(&self) -> u32 {
        128 << self.get(map::QP_PMTU)
    }

    #[inline]
    pub fn is_idle(&self, inputs: &Inputs) -> bool {
        let is_offered = inputs.aw.is_some() || inputs.w.is_some();
        !is_offered && !self.is_response_held && self.addresses.is_empty()
    }

    /// Returns the write that reaches a stage in this cycle, if one does.
    pub fn sample(&mut self, inputs: &Inputs, outputs: &Outputs) -> Option<Write> {
        let (address, write) = (inputs.aw, inputs.w);
        (self.addresses).extend(address.filter(|_| outputs.aw_ready).map(|it| it.address));
        (self.data).extend(write.filter(|_| outputs.w_ready));
        let response = outputs.b.filter(|_| !self.is_response_held);
        self.is_response_held = outputs.b.is_some() && !inputs.b_ready;

        let (address, write) = (*self.addresses.front()?, *self.data.front()?);
        let stage = match response {
            Some(it) if it.response == OKAY => Stage::Done,
            Some(_) => Stage::Refused,
            None if self.is_reported => return None,
            None => Stage::Written,
        };
        self.is_reported = stage == Stage::Written;
        if stage != Stage::Written {
            self.addresses.pop_front();
            self.data.pop_front();
            self.answered += 1;
        }
        Some(Write {
            address,
            data: write.data,
            strobes: write.strobes,
            stage,
        })
    }

    /// Takes a write that the NIC has carried out.
    pub fn store(&mut self, cycle: u64, Write { address, data, .. }: Write) {
        if let Some(word) = self.words.get_mut(usize::from(address / 4)) {
            *word = data;
        }
        if address == map::ENABLE.at && data != 0 {
            self.clock = Clock {
                enabled_in: cycle,
                cycles_per_tick: match self.get(map::CYCLES_PER_TICK) {
                    0 => MAX_CYCLES_PER_TICK,
                    cycles => cycles.into(),
                },
            };
        }
    }
}
