//! Each register access is answered as the map says, and each counter counts its trace events.

use std::collections::VecDeque;
use std::sync::LazyLock;

use mrc_model::ports::{OKAY, RegisterRead, Trace};
use mrc_model::{Inputs, Outputs};
use mrc_registers::*;

use crate::commands::Commands;
use crate::registers::{Registers, Stage, Write};
use crate::span::Span;
use crate::violation::{Checked, require};

const ALL_STROBES: u8 = 0xf;

/// A word of a register, and the bits that it has.
type Word = (Register, u32);

/// By byte address, so that a misaligned one finds nothing.
static WORDS: LazyLock<Vec<Option<Word>>> = LazyLock::new(|| {
    let mut words = vec![None; map::SPAN];
    for &register in map::ALL {
        (register.words()).for_each(|(at, mask)| words[usize::from(at)] = Some((register, mask)));
    }
    words
});

fn word(address: u16) -> Option<Word> {
    *WORDS.get(usize::from(address))?
}

/// A read, and how things stood when the NIC took its address.
struct Read {
    address: u16,
    count: u32,
    tick: u64,
    edition: Option<u64>,
}

pub(crate) struct Accesses {
    /// The trace events so far, by the word address of their counter.
    counts: Vec<u32>,
    reads: VecDeque<Read>,
}

impl Accesses {
    pub fn new() -> Self {
        Self {
            counts: vec![0; map::SPAN / 4],
            reads: VecDeque::new(),
        }
    }

    #[inline]
    pub fn count(&mut self, trace: &Trace) {
        self.add::<RxVerdict>(trace.rx_parser.map(|it| it.verdict));
        self.add::<RequestVerdict>(trace.responder.map(|it| it.verdict));
        self.add::<ReplyAction>(trace.reorder_buffer.map(|it| it.action));
        self.add::<StubReason>(trace.stub.map(|it| it.reason));
        self.add::<RequesterAction>(trace.requester.map(|it| it.action));
        self.add::<NackVerdict>(trace.nack.map(|it| it.verdict));
        self.add::<SprayAction>(trace.sprayer.map(|it| it.action));
        self.add::<ScoreAction>(trace.path_scorer.map(|it| it.action));
        self.add::<CongestionAction>(trace.congestion.map(|it| it.action));
        self.add::<EndpointAction>(trace.endpoint.map(|it| it.action));
    }

    #[inline]
    fn add<C: Code>(&mut self, code: Option<u8>) {
        if let Some((code, first)) = code.zip(C::COUNTERS) {
            let count = &mut self.counts[usize::from(first / 4) + usize::from(code)];
            *count = count.saturating_add(1);
        }
    }

    fn count_at(&self, address: u16) -> u32 {
        *self.counts.get(usize::from(address / 4)).unwrap_or(&0)
    }

    /// Takes one cycle of the read channels.
    pub fn read(
        &mut self,
        cycle: u64,
        (inputs, outputs): (&Inputs, &Outputs),
        registers: &Registers,
        commands: &Commands,
    ) -> Checked {
        let answer = outputs.r.filter(|_| inputs.r_ready);
        if let Some((answer, read)) = answer.and_then(|it| Some((it, self.reads.pop_front()?))) {
            self.check_read(cycle, &read, answer, registers, commands)?;
        }
        if let Some(ar) = inputs.ar.filter(|_| outputs.ar_ready) {
            self.reads.push_back(Read {
                address: ar.address,
                count: self.count_at(ar.address),
                tick: registers.clock.tick_of(cycle),
                edition: registers.edition(),
            });
        }
        Ok(())
    }

    fn check_read(
        &self,
        cycle: u64,
        read: &Read,
        RegisterRead { data, response }: RegisterRead,
        registers: &Registers,
        commands: &Commands,
    ) -> Checked {
        let (address, register) = (read.address, word(read.address).map(|it| it.0));
        require!(
            Registers,
            register.is_some() == (response == OKAY),
            "gives a read of {address:#05x} the response {response}"
        );
        let may_have_changed = read.edition.is_none() || read.edition != registers.edition();
        let is_right = match register {
            None => data == 0,
            Some(it) if it.kind == Kind::Counter => {
                (read.count..=self.count_at(address)).contains(&data)
            }
            Some(map::NOW) => {
                let ticks = Span::new(read.tick, registers.clock.tick_of(cycle));
                ticks.max > u32::MAX.into() || ticks.contains(data.into())
            }
            Some(_) if may_have_changed => true,
            Some(it) => match it.kind {
                Kind::Setting | Kind::Operand => data == registers.word(address),
                Kind::Status => commands.may_show(it, data),
                Kind::Command => data == 0,
                _ => true,
            },
        };
        let name = register.map_or("no register", |it| it.name);
        require!(
            Registers,
            is_right,
            "reads {data:#x} at {address:#05x} ({name}), which nothing explains"
        );
        Ok(())
    }
}

/// Whether the map lets a write through, which for a command is not the last word.
pub(crate) fn is_allowed(write: &Write, registers: &Registers) -> bool {
    let is_writable = word(write.address).is_some_and(|(register, mask)| {
        let is_open = match register.kind {
            Kind::Operand | Kind::Command => true,
            Kind::Setting => !registers.is_set(map::ENABLE),
            _ => false,
        };
        is_open && write.data & !mask == 0
    });
    is_writable && write.strobes == ALL_STROBES
}

/// Checks the response to a write that starts no command.
pub(crate) fn check_write(write: &Write, is_allowed: bool) -> Checked {
    let verb = if is_allowed { "refuses" } else { "takes" };
    require!(
        Registers,
        write.stage == Stage::Written || is_allowed == (write.stage == Stage::Done),
        "{verb} a write of {:#x} to {:#05x}",
        write.data,
        write.address
    );
    Ok(())
}
