//! The EVs of each profile: which exist, which the driver has denied, and what it wrote to them.

use mrc_model::Config;
use mrc_registers::{FieldSource, FieldTarget, Operation, map};

use crate::registers::{Command, Registers, Stage};

/// The UDP ports of `PROFILE_AUTO`: the first, how many, and the step from one EV to the next.
const AUTO_PORTS: (u32, u32, u32) = (0xc000, 1 << 14, 10_105);

/// A value of which the NIC has drawn some bits, or nothing has written them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bits {
    value: u128,
    known: u128,
}

impl Bits {
    fn exactly(value: u128) -> Self {
        Self { value, known: !0 }
    }

    /// Replaces the bits of `mask`, with ones that are not known if there is no `value`.
    fn set(&mut self, mask: u128, value: Option<u128>) {
        self.value = (self.value & !mask) | (value.unwrap_or(0) & mask);
        self.known = (self.known & !mask) | value.map_or(0, |_| mask);
    }

    /// The value, with the bits that are not known taken from `seen`.
    pub fn fit(self, seen: u128) -> u128 {
        self.value | (seen & !self.known)
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct EvValues {
    /// The UDP port above the flow label.
    pub entropy: Bits,
    pub usid: Bits,
    pub segment: Bits,
}

pub(crate) struct Profiles {
    /// Each profile's count of EVs, and a flag for each that is denied.
    profiles: Vec<(usize, Vec<bool>)>,
    /// Empty for a profile that was never written.
    values: Vec<Vec<EvValues>>,
    commands: u64,
    is_changing: bool,
    /// The cycle in which the latest command on a profile ended.
    pub changed_in: u64,
    pub planes: usize,
}

impl Profiles {
    pub fn new(config: &Config) -> Self {
        Self {
            profiles: vec![(0, vec![false; config.evs]); config.profiles],
            values: vec![Vec::new(); config.profiles],
            commands: 0,
            is_changing: false,
            changed_in: 0,
            planes: config.planes,
        }
    }

    /// A number that rises with each command on a profile; `None` while one is in progress.
    pub fn edition(&self) -> Option<u64> {
        (!self.is_changing).then_some(self.commands)
    }

    pub fn ev_count(&self, profile: usize) -> usize {
        self.profiles.get(profile).map_or(0, |it| it.0)
    }

    pub fn allows(&self, profile: usize, ev: usize) -> bool {
        ev < self.ev_count(profile) && self.profiles[profile].1.get(ev) == Some(&false)
    }

    pub fn values(&self, profile: usize, ev: usize) -> EvValues {
        let values = self.values.get(profile).and_then(|it| it.get(ev));
        values.copied().unwrap_or_default()
    }

    pub fn command(&mut self, cycle: u64, command: Command, registers: &Registers) {
        use Operation::*;
        let (ProfileSet | EvSet | EvDeny | EvAllow | ProfileFill | ProfileAuto | ProfileField) =
            command.operation
        else {
            return;
        };
        self.is_changing = command.stage == Stage::Written;
        (self.commands, self.changed_in) = (self.commands + 1, cycle);
        let profile = self.profiles.get_mut(usize::from(command.index));
        let Some((count, denied)) = profile.filter(|_| command.stage == Stage::Done) else {
            return;
        };
        let (named, evs) = (registers.get(map::EV_INDEX) as usize, denied.len());
        match command.operation {
            EvDeny | EvAllow => denied[named] = command.operation == EvDeny,
            ProfileSet => {
                *count = registers.get(map::PROFILE_EVS) as usize;
                denied.fill(false);
            }
            operation => {
                let values = &mut self.values[usize::from(command.index)];
                values.resize(evs, EvValues::default());
                for ev in if operation == EvSet {
                    named..named + 1
                } else {
                    0..evs
                } {
                    match operation {
                        ProfileField => values[ev].write_field(ev, self.planes, registers),
                        _ => values[ev] = EvValues::new(operation == ProfileAuto, ev, registers),
                    }
                }
            }
        }
    }
}

impl EvValues {
    fn new(is_automatic: bool, ev: usize, registers: &Registers) -> Self {
        let (port, label) = (
            registers.get(map::EV_UDP_PORT),
            registers.get(map::EV_FLOW_LABEL),
        );
        let mut entropy = Bits::exactly((port << 16 | label).into());
        if is_automatic {
            let (first, count, step) = AUTO_PORTS;
            let port = first + (port + step * ev as u32) % count;
            entropy = Bits::exactly((port << 16).into());
            entropy.set(0xffff, None);
        }
        Self {
            entropy,
            usid: Bits::exactly(registers.wide(map::EV_USID)),
            segment: Bits::exactly(registers.wide(map::EV_SEGMENT)),
        }
    }

    fn write_field(&mut self, ev: usize, planes: usize, registers: &Registers) {
        let [shift, width, min, max] = [
            map::FIELD_SHIFT,
            map::FIELD_WIDTH,
            map::FIELD_MIN,
            map::FIELD_MAX,
        ]
        .map(|it| u128::from(registers.get(it)));
        let turn = match registers.code(map::FIELD_SOURCE) {
            Some(FieldSource::Row) => Some(ev / planes),
            Some(FieldSource::Plane) => Some(ev % planes),
            _ => None,
        };
        let bits = match registers.code(map::FIELD_TARGET) {
            Some(FieldTarget::Entropy) => &mut self.entropy,
            Some(FieldTarget::Usid) => &mut self.usid,
            _ => &mut self.segment,
        };
        let value = turn.map(|turn| (min + turn as u128 % (max - min + 1)) << shift);
        bits.set(((1 << width) - 1) << shift, value);
    }
}
