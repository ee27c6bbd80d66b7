//! Commands that change a hostile driver's EV profiles, and those that show what they did.
//!
//! Among random commands these seldom have operands that fit, and their effect is seldom seen.

use fastrand::Rng;
use mrc_registers::{Operation, Register, map};

use super::allowed::AllowedResources;
use super::operands::{any_value, typical_value};
use super::rates::pick;

/// The EVs that are queried and probed after each change.
const LOOKS: usize = 4;

/// A command, with the operands to write before it and the registers to read after it.
pub struct Command {
    pub operands: Vec<(Register, u128)>,
    pub operation: Operation,
    pub index: u16,
    pub answers: &'static [Register],
}

/// One change to a profile. Then any QP's EVs are queried, and a hostile QP's are probed.
pub fn change_and_look(random: &mut Rng, allowed: &AllowedResources) -> Vec<Command> {
    let mut commands = vec![change(random, allowed)];
    for _ in 0..LOOKS {
        commands.push(Command {
            operands: vec![(map::EV_INDEX, ev_index(random, allowed))],
            operation: Operation::EvQuery,
            index: random.u16(..allowed.slots.end),
            answers: &[map::EV_STATE, map::EV_SCORE],
        });
        commands.push(Command {
            operands: Vec::new(),
            operation: Operation::EvProbe,
            index: random.u16(allowed.slots.clone()),
            answers: &[],
        });
    }
    commands
}

fn change(random: &mut Rng, allowed: &AllowedResources) -> Command {
    use Operation::*;
    let rare = pick(random, &[EvSet, EvAllow, ProfileFill, ProfileAuto]);
    let operation = pick(
        random,
        &[ProfileSet, EvDeny, ProfileField, ProfileField, rare],
    );
    let mut operands = vec![(map::EV_INDEX, ev_index(random, allowed))];
    match operation {
        ProfileSet => operands.push((
            map::PROFILE_EVS,
            random.u128(1..=allowed.config.evs as u128),
        )),
        ProfileField => {
            let (target, source) = (map::FIELD_TARGET, map::FIELD_SOURCE);
            let shape = [target, source, map::FIELD_SHIFT, map::FIELD_WIDTH];
            operands.extend(shape.map(|it| (it, typical_value(random, it))));
            // A short span wraps within the planes or the rows.
            let min = random.u128(..4);
            operands.extend([
                (map::FIELD_MIN, min),
                (map::FIELD_MAX, min + random.u128(..7)),
            ]);
        }
        EvSet | ProfileFill | ProfileAuto => {
            let values = [
                map::EV_UDP_PORT,
                map::EV_FLOW_LABEL,
                map::EV_USID,
                map::EV_SEGMENT,
            ];
            operands.extend(values.map(|it| (it, any_value(random, it))));
        }
        _ => {}
    }
    Command {
        operands,
        operation,
        index: pick(random, &allowed.profiles).into(),
        answers: &[],
    }
}

/// Half of the time an EV of the first two rows, which even a small profile has.
fn ev_index(random: &mut Rng, allowed: &AllowedResources) -> u128 {
    let end = pick(random, &[2 * allowed.config.planes, allowed.config.evs]);
    random.u128(..end as u128)
}
