//! A verbs-like driver. It uses the registers alone.

use mrc_model::Engine;
use mrc_registers::{Code, Kind, Operation, QpState, Register, map};

use crate::bus::Access;
use crate::{Error, Ev, Host, QpAttributes, Region, Settings};

const TICK_PS: u32 = 128_000;

/// A QP that [`Host::create_qp`] made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Qp {
    /// Its slot, by which commands name it.
    pub slot: u16,
    /// Its number, by which work requests and frames name it.
    pub qpn: u32,
}

/// What the driver remembers of the NIC.
pub(crate) struct Driver {
    /// The last value of each word, so that a write that changes nothing can be left out.
    words: Vec<u32>,
    slots: u16,
}

impl Default for Driver {
    fn default() -> Self {
        let mut words = vec![0; map::SPAN / 4];
        for register in map::ALL {
            words[usize::from(register.at / 4)] = register.reset;
        }
        Self { words, slots: 0 }
    }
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
        for (n, (address, _)) in register.words().enumerate() {
            let data = (value >> (32 * n)) as u32;
            let known = &mut self.driver.words[usize::from(address / 4)];
            if std::mem::replace(known, data) != data {
                self.bus.waiting.push_back(Access::Write { address, data });
            }
        }
    }

    /// Runs a command on a QP slot or a profile, with the operands as they stand.
    pub fn command(&mut self, operation: Operation, index: u16) {
        self.bus.waiting.push_back(Access::Write {
            address: map::COMMAND.at,
            data: (u32::from(index) << 16) | operation as u32,
        });
    }

    /// Writes the settings and starts the NIC.
    pub fn enable(&mut self, settings: &Settings) {
        self.tell_checker(|watch, _| watch.enabled(settings));
        let cycles_per_tick = TICK_PS.div_ceil(self.engine().config().cycle_ps);
        self.set(map::CYCLES_PER_TICK, cycles_per_tick.into());
        self.set_all(settings.values());
        self.set(map::ENABLE, 1);
    }

    /// Registers a region, in place of any whose key is the same modulo `REGIONS`.
    pub fn register_region(&mut self, region: &Region) {
        self.set_all(region.values());
        self.command(Operation::RegionSet, 0);
    }

    /// Fills an EV profile, with no EV denied.
    pub fn set_profile(&mut self, profile: u8, evs: &[Ev]) {
        self.set(map::PROFILE_EVS, evs.len() as u128);
        self.command(Operation::ProfileSet, profile.into());
        for (index, ev) in evs.iter().enumerate() {
            self.set(map::EV_INDEX, index as u128);
            self.set_all(ev.values());
            self.command(Operation::EvSet, profile.into());
        }
    }

    /// Takes an EV of a profile out of use.
    pub fn deny_ev(&mut self, profile: u8, ev: u16) {
        self.set(map::EV_INDEX, ev.into());
        self.command(Operation::EvDeny, profile.into());
    }

    /// Makes the next QP, in RESET.
    pub fn create_qp(&mut self) -> Qp {
        let slot = self.driver.slots;
        self.driver.slots = slot.saturating_add(1);
        let base = self.driver.words[usize::from(map::QPN_BASE.at / 4)];
        let qpn = base.wrapping_add(slot.into()) & 0xff_ffff;
        let qp = Qp { slot, qpn };
        self.reset_qp(qp);
        qp
    }

    /// Takes a QP back to RESET. Its queued work gets no completion.
    pub fn reset_qp(&mut self, qp: Qp) {
        self.command(Operation::QpReset, qp.slot);
    }

    /// Takes a QP from RESET to RTS.
    pub fn connect(&mut self, qp: Qp, attributes: &QpAttributes) {
        self.tell_checker(|watch, _| watch.connected(qp, attributes));
        self.set_all(attributes.init.values());
        self.command(Operation::QpInit, qp.slot);
        self.set_all(attributes.rtr.values());
        self.command(Operation::QpRtr, qp.slot);
        self.set_all(attributes.rts.values());
        self.command(Operation::QpRts, qp.slot);
    }

    fn set_all(&mut self, values: impl Iterator<Item = (Register, u128)>) {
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
        let config = *self.engine().config();
        let sizes = [
            (map::BEAT_BYTES, config.beat_bytes),
            (map::PLANES, config.planes),
            (map::QPS, config.qps),
            (map::WINDOW, config.window),
            (map::PROFILES, config.profiles),
            (map::EVS, config.evs),
            (map::SENDS, config.sends),
            (map::RECEIVES, config.receives),
            (map::IMMEDIATES, config.immediates),
            (map::REGIONS, config.regions),
            (map::READS, config.reads),
            (map::STAGING_BYTES, config.staging_bytes),
            (map::RX_BYTES, config.rx_bytes),
        ];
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
