//! Values for the operand registers.

use fastrand::Rng;
use mrc_registers::{Kind, Register, map};

use super::rates::pick;

/// Operands, with values that keep a QP busy within a few thousand cycles.
pub const TYPICAL_VALUES: &[(Register, &[u32])] = &[
    (map::QP_PROFILE, &[0, 1, 3]),
    (map::QP_SPRAY_MODE, &[0, 0, 1, 2]),
    (map::QP_MIN_ACTIVE, &[0, 2, 16]),
    (map::QP_PROBE_PERIOD, &[1, 10, 60]),
    (map::QP_EV_EVENTS, &[0, 1]),
    (map::QP_ACTIVE_ROWS, &[0, 0, 1, 2]),
    (map::QP_SCOUT_PERIOD, &[0, 3, 20]),
    (map::QP_TIMESTAMPS, &[0, 1]),
    (map::QP_DYNAMIC_MPR, &[0, 1]),
    (map::QP_PEER_TRIM_NACK, &[0, 1]),
    (map::QP_MPR_DEST, &[1, 1, 2, 4]),
    (map::QP_MAX_WIMM_DEST, &[2, 32, 32]),
    (map::QP_SACK_THRESHOLD, &[0, 4096, 16384]),
    (map::QP_TRIM_NACK, &[0, 1, 1]),
    (map::QP_SERVICE_TIME, &[0, 1]),
    (map::QP_PENALTY, &[0, 0, 5, 127]),
    (map::QP_AUTO_PENALTY, &[0, 1]),
    (map::QP_RESTORE_CWND, &[0, 1]),
    (map::QP_BUSY, &[0, 0, 0, 0, 0, 0, 0, 0, 1, 2]),
    (map::QP_UDP_PORT, &[0, 4791, 4971]),
    (map::QP_CONTROL_PKEY, &[0, 0x8000, 0x7fff]),
    (map::QP_ENTROPY_ORDER, &[0, 1, 2]),
    (map::QP_PORT_NUMBERING, &[0, 1, 2]),
    (map::QP_MPR, &[1, 2, 4]),
    (map::QP_MAX_WIMM, &[1, 4, 32]),
    (map::QP_TIMEOUT, &[0, 2, 3, 5]),
    (map::QP_LINEAR_RETRIES, &[0, 1, 7, 7]),
    (map::QP_EXPONENTIAL_RETRIES, &[0, 2, 25, 25]),
    (map::QP_FAST_LOSS_AGE, &[0, 4, 30, 0xFF_FFFF]),
    (map::QP_FAST_LOSS_GAP, &[0, 2, 16]),
    (map::QP_CWND, &[0, 8000, 40_000, 1_200_000]),
    (map::QP_NSCC, &[0, 1, 1]),
    (map::QP_PEER_SERVICE_TIME, &[0, 1]),
    (map::CC_MAX_WND, &[0, 20_000, 1_500_000]),
    (map::CC_BASE_RTT, &[4, 20, 71]),
    (map::CC_TARGET, &[3, 12, 53]),
    (map::CC_AVERAGE_SHIFT, &[0, 2, 6]),
    (map::CC_FAST_DELAY, &[0, 2, 8]),
    (map::EV_INDEX, &[0, 1, 2, 3, 5, 9, 63]),
    (map::PROFILE_EVS, &[0, 1, 7, 16, 64]),
    (map::DENIED_PORTS, &[0, 0, 0, 2, 13]),
    (map::FIELD_TARGET, &[0, 1, 2]),
    (map::FIELD_SOURCE, &[0, 1, 2]),
    (map::FIELD_SHIFT, &[0, 13, 24, 64, 120]),
    (map::FIELD_WIDTH, &[3, 9, 16]),
    (map::FIELD_MIN, &[0, 2]),
    (map::FIELD_MAX, &[2, 6, 300, 65535]),
];

pub fn operands() -> impl Iterator<Item = Register> {
    map::ALL
        .iter()
        .copied()
        .filter(|it| it.kind == Kind::Operand)
}

/// Any value that the register holds, of any order of size.
pub fn any_value(random: &mut Rng, register: Register) -> u128 {
    let max = u128::MAX >> (128 - register.bits);
    let (any, small) = (
        random.u128(..=max),
        random.u128(..=max) >> random.u8(..register.bits),
    );
    pick(random, &[0, max, any, small, small])
}

/// An SRv6 template with no uSID of 0. With a gap, the NIC would break SR-1 on its driver's orders.
pub fn template(random: &mut Rng) -> u128 {
    (0..8).fold(0, |bits, _| (bits << 16) | u128::from(random.u16(1..)))
}

/// A value with which a QP can be connected. With `has_wild_nscc`, NSCC's make no sense together.
pub fn for_a_qp(random: &mut Rng, register: Register, has_random_nscc: bool) -> u128 {
    let is_free = ["SEED", "MSN", "MAC"]
        .iter()
        .any(|ending| register.name.ends_with(ending));
    match is_free || (has_random_nscc && register.name.starts_with("CC_")) {
        true => any_value(random, register),
        false => typical_value(random, register),
    }
}

/// One of the register's [`TYPICAL_VALUES`], or its reset value if it has none.
pub fn typical_value(random: &mut Rng, register: Register) -> u128 {
    match TYPICAL_VALUES.iter().find(|(it, _)| *it == register) {
        Some((_, values)) => pick(random, values).into(),
        None => register.reset.into(),
    }
}
