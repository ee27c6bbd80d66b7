//! Follows the register bus, for its own bins and to know each QP's settings.

use std::collections::VecDeque;

use mrc_model::ports::OKAY;
use mrc_model::{Inputs, Outputs};
use mrc_registers::{Code, Kind, Operation, Register, map};

use crate::bins::Bins;
use crate::plan::nic::Group;

#[derive(Clone, Copy)]
pub struct Command {
    pub operation: Operation,
    pub index: u16,
}

impl Command {
    fn of(address: u16, word: u32) -> Option<Self> {
        let operation = Operation::from_code(word as u8).filter(|_| address == map::COMMAND.at)?;
        let index = (word >> 16) as u16;
        Some(Self { operation, index })
    }
}

pub struct Registers {
    /// Each word as it was last written.
    words: Vec<u32>,
    /// The addresses of the writes that await their response.
    addresses: VecDeque<u16>,
    data: VecDeque<u32>,
    reads: VecDeque<u16>,
}

impl Default for Registers {
    fn default() -> Self {
        let mut words = vec![0; map::SPAN / 4];
        for register in map::ALL {
            words[usize::from(register.at / 4)] = register.reset;
        }
        Self {
            words,
            addresses: VecDeque::new(),
            data: VecDeque::new(),
            reads: VecDeque::new(),
        }
    }
}

impl Registers {
    /// A register's low word.
    pub fn get(&self, register: Register) -> u32 {
        self.words[usize::from(register.at / 4)]
    }

    /// The slot that a QP number stands for, which need not exist.
    pub fn slot(&self, qpn: u32) -> Option<u16> {
        u16::try_from(qpn.checked_sub(self.get(map::QPN_BASE))?).ok()
    }

    /// The command that has been written, and not answered.
    pub fn in_progress(&self) -> Option<Command> {
        Command::of(*self.addresses.front()?, *self.data.front()?)
    }

    /// Returns a command whose success is reported in this cycle.
    pub fn sample(
        &mut self,
        inputs: &Inputs,
        outputs: &Outputs,
        bins: &mut Bins<Group>,
    ) -> Option<Command> {
        if let Some(aw) = inputs.aw.filter(|_| outputs.aw_ready) {
            self.addresses.push_back(aw.address);
        }
        if let Some(w) = inputs.w.filter(|_| outputs.w_ready) {
            self.data.push_back(w.data);
        }
        if let Some(ar) = inputs.ar.filter(|_| outputs.ar_ready) {
            self.reads.push_back(ar.address);
        }
        if outputs.r.is_some()
            && inputs.r_ready
            && let Some(address) = self.reads.pop_front()
        {
            bins.hit(Group::Register, (kind(address), "read"));
        }

        let is_done = outputs.b.filter(|_| inputs.b_ready)?.response == OKAY;
        let (address, data) = (self.addresses.pop_front()?, self.data.pop_front()?);
        let outcome = if is_done { "written" } else { "write_refused" };
        bins.hit(Group::Register, (kind(address), outcome));
        if let Some(word) = self
            .words
            .get_mut(usize::from(address / 4))
            .filter(|_| is_done)
        {
            *word = data;
        }
        let command = Command::of(address, data)?;
        let outcome = if is_done { "done" } else { "refused" };
        bins.hit(Group::Command, (command.operation as u8, outcome));
        is_done.then_some(command)
    }
}

fn kind(address: u16) -> &'static str {
    let has_it = |it: &&Register| it.words().any(|(at, _)| at == address);
    let after = map::ALL.partition_point(|register| register.at <= address);
    match map::ALL[..after].last().filter(has_it).map(|it| it.kind) {
        Some(Kind::Size) => "size",
        Some(Kind::Status) => "status",
        Some(Kind::Command) => "command",
        Some(Kind::Setting) => "setting",
        Some(Kind::Operand) => "operand",
        Some(Kind::Counter) => "counter",
        None => "unmapped",
    }
}
