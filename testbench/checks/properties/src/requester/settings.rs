//! A requester's settings, as `QP_RTS` takes them.

use mrc_registers::map;

use crate::registers::Registers;

/// What a full packet's nominal size adds to its payload, and what a timestamp adds (CC-1).
const HEADER_BYTES: u32 = 84;
const TIMESTAMP_BYTES: u32 = 4;
/// The ticks of a `timeout` of 0, and the most doublings of them (RTO-2, RTO-3).
const SHORTEST_WAIT: u64 = 8;
const MAX_DOUBLINGS: u32 = 24;
const RETRY_FOR_EVER: u32 = 25;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FastLoss {
    Off,
    Learnt,
    Fixed { age: u64, gap: i32 },
}

pub(super) struct Settings {
    pub pkey: u16,
    /// The nominal size of a full packet.
    pub mtu: u32,
    pub has_timestamps: bool,
    pub has_dynamic_mpr: bool,
    pub has_peer_service_time: bool,
    pub fast_loss: FastLoss,
    /// The retries of a packet; `None` for any number.
    pub retries: Option<u32>,
    timeout: u32,
    linear_retries: u32,
}

impl Settings {
    pub fn new(registers: &Registers) -> Self {
        let has_timestamps = registers.is_set(map::QP_TIMESTAMPS);
        let linear_retries = registers.get(map::QP_LINEAR_RETRIES);
        let exponential = registers.get(map::QP_EXPONENTIAL_RETRIES);
        Self {
            pkey: registers.get(map::QP_PKEY) as u16,
            mtu: registers.pmtu() + HEADER_BYTES + TIMESTAMP_BYTES * u32::from(has_timestamps),
            has_timestamps,
            has_dynamic_mpr: registers.is_set(map::QP_DYNAMIC_MPR),
            has_peer_service_time: registers.is_set(map::QP_PEER_SERVICE_TIME),
            fast_loss: match registers.get(map::QP_FAST_LOSS_AGE) {
                0 => FastLoss::Off,
                age if age.count_ones() == map::QP_FAST_LOSS_AGE.bits.into() => FastLoss::Learnt,
                age => FastLoss::Fixed {
                    age: age.into(),
                    gap: registers.get(map::QP_FAST_LOSS_GAP).cast_signed(),
                },
            },
            retries: (exponential != RETRY_FOR_EVER).then_some(linear_retries + exponential),
            timeout: registers.get(map::QP_TIMEOUT),
            linear_retries,
        }
    }

    /// The ticks that a packet waits after so many timeouts.
    pub fn wait(&self, timeouts: u32) -> u64 {
        let doublings = self.timeout + timeouts.saturating_sub(self.linear_retries);
        SHORTEST_WAIT << doublings.min(MAX_DOUBLINGS)
    }

    pub fn is_exhausted(&self, retries: u32) -> bool {
        self.retries.is_some_and(|limit| retries >= limit)
    }
}
