//! A test that each command refuses the nearest index and operand that it cannot take.

use mrc_model::{Config, Engine};
use mrc_registers::CommandStatus::{
    self, BadCommand, BadIndex, BadOperand, BadState, KeyCollision,
};
use mrc_registers::Operation::{self, *};
use mrc_registers::{Register, map};

use crate::Host;

const UNKNOWN_OPERATION: u32 = 0xff;

/// Operands with which the commands below would succeed, where the reset value would not do.
const VALID_OPERANDS: [(Register, u128); 4] = [
    (map::QP_MPR, 1),
    (map::QP_MPR_DEST, 1),
    (map::QP_MAX_WIMM_DEST, 0),
    (map::REGION_LENGTH, 2),
];

impl<E: Engine> Host<E> {
    /// Queues commands that the NIC must refuse, and leaves slot 0 in RESET.
    pub(crate) fn test_refusals(&mut self) {
        let config = *self.engine().config();
        self.set_all(VALID_OPERANDS.into_iter());
        self.expect_refusal(UNKNOWN_OPERATION, BadCommand);
        for (operation, index) in bad_indices(&config) {
            self.expect_refusal(index << 16 | operation as u32, BadIndex);
        }
        for (transition, illegal_next) in [(QpReset, QpError), (QpInit, QpUpdate), (QpRtr, QpInit)]
        {
            self.command(transition, 0);
            self.expect_refusal(illegal_next as u32, BadState);
            for (operation, register, value) in bad_operands(transition, &config) {
                self.try_operand(operation, register, value as u128);
            }
        }
        self.try_operand(RegionSet, map::REGION_BASE, u64::MAX.into());
        self.test_key_collision(config.regions as u32);
        self.command(QpReset, 0);
        self.set_all(VALID_OPERANDS.iter().map(|&(it, _)| (it, it.reset.into())));
    }

    /// Key 0 must keep its index from `colliding_key` until it is cleared itself.
    fn test_key_collision(&mut self, colliding_key: u32) {
        self.command(RegionSet, 0);
        self.deregister_region(colliding_key);
        self.expect_refusal(RegionSet as u32, KeyCollision);
        self.deregister_region(0);
    }

    pub(crate) fn expect_refusal(&mut self, command: u32, status: CommandStatus) {
        self.poke(map::COMMAND.at, command, 0xf);
        self.expect(map::COMMAND_STATUS.at, status as u32);
    }

    fn try_operand(&mut self, operation: Operation, register: Register, value: u128) {
        // In the largest configuration, some registers cannot hold a value that is too great.
        if value >> register.bits != 0 {
            return;
        }
        self.set(register, value);
        self.expect_refusal(operation as u32, BadOperand);
        let valid = VALID_OPERANDS.iter().find(|(it, _)| *it == register);
        self.set(register, valid.map_or(register.reset.into(), |it| it.1));
    }
}

/// Commands with an index that is out of range, for a NIC that has no QP slot yet.
fn bad_indices(config: &Config) -> impl Iterator<Item = (Operation, u32)> {
    let of_profile = [
        ProfileSet,
        EvSet,
        EvDeny,
        EvAllow,
        ProfileFill,
        ProfileAuto,
        ProfileField,
    ];
    let profiles = config.profiles as u32;
    let past_the_profiles = of_profile.map(|it| (it, profiles));
    let past_the_first = [QpReset, PortDeny, RegionSet, RegionClear].map(|it| (it, 1));
    let of_no_slot = [QpInit, QpQuery, EvQuery].map(|it| (it, 0));
    let past_the_planes = [(PortSet, config.planes as u32)];
    (past_the_profiles.into_iter().chain(past_the_first))
        .chain(past_the_planes)
        .chain(of_no_slot)
}

/// Commands with an operand that is out of range, for a slot on which `transition` has just run.
fn bad_operands(transition: Operation, config: &Config) -> Vec<(Operation, Register, usize)> {
    let too_wide = config.window / 128 + 1;
    match transition {
        QpReset => vec![
            (QpInit, map::QP_PROFILE, config.profiles),
            (QpInit, map::QP_SPRAY_MODE, 3),
            (EvQuery, map::EV_INDEX, config.evs),
            (EvDeny, map::EV_INDEX, config.evs),
            (ProfileSet, map::PROFILE_EVS, config.evs + 1),
            (ProfileField, map::FIELD_TARGET, 3),
            (ProfileField, map::FIELD_SOURCE, 3),
            (ProfileField, map::FIELD_WIDTH, 0),
            (ProfileField, map::FIELD_WIDTH, 17),
            (ProfileField, map::FIELD_MIN, 1),
            (PortDeny, map::DENIED_PORTS, 1 << config.planes),
        ],
        QpInit => vec![
            (QpRtr, map::QP_PMTU, 0),
            (QpRtr, map::QP_PMTU, 6),
            (QpRtr, map::QP_ENVELOPE, 5),
            (QpRtr, map::QP_BUSY, 3),
            (QpRtr, map::QP_ENTROPY_ORDER, 3),
            (QpRtr, map::QP_PORT_NUMBERING, 3),
            (QpRtr, map::QP_MPR_DEST, 0),
            (QpRtr, map::QP_MPR_DEST, too_wide),
            (QpRtr, map::QP_MAX_WIMM_DEST, config.immediates + 1),
        ],
        _ => vec![
            (QpRts, map::QP_PMTU, 6),
            (QpRts, map::QP_MPR, 0),
            (QpRts, map::QP_MPR, too_wide),
            (QpRts, map::QP_TIMEOUT, 25),
            (QpRts, map::QP_EXPONENTIAL_RETRIES, 26),
            (QpUpdate, map::QP_BUSY, 3),
            (QpUpdate, map::QP_MPR_DEST, too_wide),
            (EvProbe, map::EV_INDEX, config.evs),
        ],
    }
}
