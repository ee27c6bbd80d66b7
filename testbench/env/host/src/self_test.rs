//! A test of the registers, against the register map alone.

use mrc_model::Engine;
use mrc_registers::{CommandStatus, EvState, Kind, Operation, map};

use crate::Host;
use crate::bus::Access;

/// One word of a register.
#[derive(Clone, Copy)]
struct Word {
    address: u16,
    bits: u32,
    reset: u32,
}

impl Word {
    /// A value that is unique to this word, so that two words that share storage are found out.
    fn pattern(self) -> u32 {
        u32::from(self.address)
            .wrapping_mul(0x9e37_79b9)
            .rotate_left(11)
    }
}

impl<E: Engine> Host<E> {
    /// Queues a test of each setting and operand, for a NIC that is fresh from reset. Each must
    /// have its reset value, hold every bit both ways, and ignore a value that is too wide for it.
    /// All end as they began. Each status must have its reset value too, and a command must be
    /// refused, as the NIC is not enabled.
    pub fn test_registers(&mut self) {
        let statuses = map::ALL.iter().filter(|it| it.kind == Kind::Status);
        for &status in statuses.filter(|&&it| it != map::NOW) {
            self.expect(status.at, status.reset);
        }
        let words = Vec::from_iter(writable_words());
        let rounds: [fn(Word) -> u32; 3] = [Word::pattern, |it| !it.pattern(), |it| it.reset];
        self.verify(&words, |word| word.reset);
        for value in rounds {
            for &word in &words {
                let (address, data) = (word.address, value(word) & word.bits);
                self.bus.waiting.push_back(Access::Write { address, data });
                if let Some(beyond) = word.bits.checked_add(1) {
                    self.bus.waiting.push_back(Access::Poke {
                        address,
                        data: beyond | (data ^ 1),
                        strobes: 0xf,
                    });
                }
            }
            self.verify(&words, value);
        }
        self.expect_refusal(Operation::QpReset as u32, CommandStatus::Disabled);
    }

    /// Queues a test of the commands, for a NIC that is enabled and has no QP yet. Each must refuse
    /// what is just past its limits, and a query must show that an EV is denied.
    pub fn test_commands(&mut self) {
        self.test_refusals();
        self.set(map::EV_INDEX, 0);
        for (operation, state) in [
            (Operation::EvDeny, EvState::Denied),
            (Operation::EvAllow, EvState::Good),
        ] {
            self.command(operation, 0);
            self.command(Operation::EvQuery, 0);
            self.expect(map::EV_STATE.at, state as u32);
        }
    }

    fn verify(&mut self, words: &[Word], value: fn(Word) -> u32) {
        for &word in words {
            self.expect(word.address, value(word) & word.bits);
        }
    }

    pub(crate) fn expect(&mut self, address: u16, data: u32) {
        self.bus.waiting.push_back(Access::Verify { address, data });
    }
}

/// The words of every setting and operand but `ENABLE`, which only a reset clears.
fn writable_words() -> impl Iterator<Item = Word> {
    let registers = map::ALL.iter().filter(|&&register| {
        matches!(register.kind, Kind::Setting | Kind::Operand) && register != map::ENABLE
    });
    registers.flat_map(|register| {
        register.words().map(|(address, bits)| Word {
            address,
            bits,
            reset: if address == register.at {
                register.reset
            } else {
                0
            },
        })
    })
}
