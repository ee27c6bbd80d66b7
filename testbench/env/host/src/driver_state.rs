//! The driver's copy of what it has written to the NIC.

use std::collections::BTreeSet;

use mrc_registers::map;

/// What the driver remembers of the NIC.
pub(crate) struct DriverState {
    /// The last value of each register word, so that a write that changes nothing can be left out.
    pub words: Vec<Option<u32>>,
    pub qpn_base: u32,
    /// The number of QP slots that have been made.
    pub slots: u16,
    /// The profiles that have been filled.
    pub profiles: BTreeSet<u8>,
    /// The profile and index of each denied EV.
    pub denied: BTreeSet<(u8, u16)>,
}

impl Default for DriverState {
    fn default() -> Self {
        let mut words = vec![Some(0); map::SPAN / 4];
        for register in map::ALL {
            words[usize::from(register.at / 4)] = Some(register.reset);
        }
        Self {
            words,
            qpn_base: map::QPN_BASE.reset,
            slots: 0,
            profiles: BTreeSet::new(),
            denied: BTreeSet::new(),
        }
    }
}
