//! Which EVs of each profile exist, and which the driver has denied.

use mrc_model::Config;
use mrc_registers::{Operation, map};

use crate::registers::{Command, Registers, Stage};

pub(crate) struct Profiles {
    /// Each profile's count of EVs, and a flag for each that is denied.
    profiles: Vec<(usize, Vec<bool>)>,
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
        match (
            command.operation,
            denied.get_mut(registers.get(map::EV_INDEX) as usize),
        ) {
            (EvDeny, Some(flag)) => *flag = true,
            (EvAllow, Some(flag)) => *flag = false,
            (ProfileSet, _) => {
                *count = registers.get(map::PROFILE_EVS) as usize;
                denied.fill(false);
            }
            _ => {}
        }
    }
}
