//! A verbs-like driver for QPs and regions, which uses only the NIC's registers.

use mrc_model::Engine;
use mrc_registers::{Code, Kind, Operation, QpState, Register, map};

use crate::bus::Access;
use crate::{Error, Ev, Host, QpAttributes, QpRtr, Region, Settings};

const TICK_PS: u32 = 128_000;

/// A QP that [`Host::create_qp`] made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Qp {
    /// The QP's slot, by which commands name it.
    pub slot: u16,
    /// The QP number, by which work requests and frames name it.
    pub qpn: u32,
}

/// Every counter, by address.
pub fn counter_registers() -> impl Iterator<Item = Register> {
    map::ALL.iter().copied().filter(|r| r.kind == Kind::Counter)
}

/// Calls that only queue register writes. A refusal comes back from [`Host::step`] or
/// [`Host::settle`].
impl<E: Engine> Host<E> {
    /// Gives a setting or an operand a value, writing only the words that change.
    pub fn set(&mut self, register: Register, value: u128) {
        if register == map::QPN_BASE {
            self.driver.qpn_base = value as u32;
        }
        for (n, (address, _)) in register.words().enumerate() {
            let data = (value >> (32 * n)) as u32;
            let known = &mut self.driver.words[usize::from(address / 4)];
            if known.replace(data) != Some(data) {
                self.bus.waiting.push_back(Access::Write { address, data });
            }
        }
    }

    /// Runs a command on a QP slot or a profile, with the operands as they stand.
    pub fn command(&mut self, operation: Operation, index: u16) {
        self.with_monitor(|monitor, _| monitor.commanded(operation, index));
        self.bus.waiting.push_back(Access::Write {
            address: map::COMMAND.at,
            data: (u32::from(index) << 16) | operation as u32,
        });
    }

    /// Writes a word at any address, legal or not. A refusal is no error.
    pub fn poke(&mut self, address: u16, data: u32, strobes: u8) {
        if let Some(known) = self.driver.words.get_mut(usize::from(address / 4)) {
            *known = None;
        }
        self.bus.waiting.push_back(Access::Poke {
            address,
            data,
            strobes,
        });
    }

    /// Reads any address, legal or not, and throws the answer away.
    pub fn peek(&mut self, address: u16) {
        self.bus.waiting.push_back(Access::Peek { address });
    }

    /// Writes the settings and starts the NIC.
    pub fn enable(&mut self, settings: &Settings) {
        let cycles_per_tick = TICK_PS.div_ceil(self.engine().config().cycle_ps);
        self.enable_with_tick(settings, cycles_per_tick as u16);
    }

    /// Like [`Host::enable`], but timers tick every `cycles_per_tick` cycles, whatever the clock.
    pub fn enable_with_tick(&mut self, settings: &Settings, cycles_per_tick: u16) {
        self.with_monitor(|monitor, _| monitor.enabled(settings));
        self.set(map::CYCLES_PER_TICK, cycles_per_tick.into());
        self.set_all(settings.values());
        self.set(map::ENABLE, 1);
    }

    /// Registers a region, in place of any that has its key. The NIC refuses a key that equals
    /// another region's modulo `REGIONS`.
    pub fn register_region(&mut self, region: &Region) {
        self.set_all(region.values());
        self.command(Operation::RegionSet, 0);
    }

    /// Removes the region of `key`. Once the host has settled, the NIC is done with its memory.
    pub fn deregister_region(&mut self, key: u32) {
        self.set(map::REGION_KEY, key.into());
        self.command(Operation::RegionClear, 0);
    }

    /// Makes the next QP, in RESET.
    pub fn create_qp(&mut self) -> Qp {
        let slot = self.driver.slots;
        self.driver.slots = slot.saturating_add(1);
        let qpn = self.driver.qpn_base.wrapping_add(slot.into()) & 0xff_ffff;
        let qp = Qp { slot, qpn };
        self.reset_qp(qp);
        qp
    }

    /// Takes a QP back to RESET. Its queued work gets no completion.
    pub fn reset_qp(&mut self, qp: Qp) {
        self.command(Operation::QpReset, qp.slot);
    }

    /// Moves a QP to ERROR, which flushes its work.
    pub fn fail_qp(&mut self, qp: Qp) {
        self.command(Operation::QpError, qp.slot);
    }

    /// Gives a connected QP the `mpr_dest`, `penalty`, `restore_cwnd` and `busy` of `rtr`.
    pub fn update_qp(&mut self, qp: Qp, rtr: &QpRtr) {
        self.set(map::QP_MPR_DEST, rtr.mpr_dest.into());
        self.set(map::QP_PENALTY, rtr.penalty.into());
        self.set(map::QP_RESTORE_CWND, rtr.restore_cwnd.into());
        self.set(map::QP_BUSY, rtr.busy as u128);
        self.command(Operation::QpUpdate, qp.slot);
    }

    /// Takes a QP from RESET to RTS. A profile that was never filled becomes an automatic one, with
    /// as many EVs as fit (EV-21).
    pub fn connect(&mut self, qp: Qp, attributes: &QpAttributes) {
        let profile = attributes.init.profile;
        if !self.driver.profiles.contains(&profile) {
            let evs = self.engine().config().evs as u16;
            self.set_automatic_profile(profile, evs, &Ev::default());
        }
        self.with_monitor(|monitor, _| monitor.connected(qp.qpn, attributes));
        self.set_all(attributes.init.values());
        self.command(Operation::QpInit, qp.slot);
        self.set_all(attributes.rtr.values());
        self.command(Operation::QpRtr, qp.slot);
        self.set_all(attributes.rts.values());
        self.set_all(attributes.congestion.values());
        self.command(Operation::QpRts, qp.slot);
    }

    pub(crate) fn set_all(&mut self, values: impl Iterator<Item = (Register, u128)>) {
        values.for_each(|(register, value)| self.set(register, value));
    }
}

/// Calls that run the clock until they have their answer.
impl<E: Engine> Host<E> {
    /// Reads a register.
    pub fn read(&mut self, register: Register) -> Result<u128, Error> {
        let words = self.read_words(register.words().map(|(address, _)| address))?;
        let join = |value, &word| (value << 32) | u128::from(word);
        Ok(words.iter().rev().fold(0, join))
    }

    /// Reads every counter, with its name in the register map.
    pub fn counters(&mut self) -> Result<Vec<(&'static str, u32)>, Error> {
        let words = self.read_words(counter_registers().map(|counter| counter.at))?;
        Ok(counter_registers().map(|r| r.name).zip(words).collect())
    }

    /// Asks for a QP's state.
    pub fn qp_state(&mut self, qp: Qp) -> Result<QpState, Error> {
        self.command(Operation::QpQuery, qp.slot);
        let code = self.read(map::QP_STATE)?;
        QpState::from_code(code as u8)
            .ok_or_else(|| Error::port("r", format!("QP_STATE reads {code}, which is no state")))
    }

    /// Checks that the NIC was built with the sizes that its `Config` gives.
    pub fn check_sizes(&mut self) -> Result<(), Error> {
        let sizes = self.engine().config().size_registers();
        let words = self.read_words(sizes.iter().map(|(register, _)| register.at))?;
        for ((Register { name, .. }, expected), found) in sizes.into_iter().zip(words) {
            if found as usize != expected {
                return Err(Error::Size {
                    name,
                    found,
                    expected,
                });
            }
        }
        Ok(())
    }

    fn read_words(&mut self, addresses: impl Iterator<Item = u16>) -> Result<Vec<u32>, Error> {
        let reads = addresses.map(|address| Access::Read { address });
        self.bus.waiting.extend(reads);
        self.settle()?;
        Ok(std::mem::take(&mut self.bus.words))
    }
}
