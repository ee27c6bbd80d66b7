//! The transmissions of one PSN.

use std::ops::{Deref, DerefMut};

use crate::echo::Transmission;

/// A list that allocates only for a packet that is sent again, as few are.
#[derive(Clone)]
pub(super) enum Transmissions {
    One([Transmission; 1]),
    Other(Vec<Transmission>),
}

impl Transmissions {
    pub fn push(&mut self, transmission: Transmission) {
        *self = match self.is_empty() {
            true => Self::One([transmission]),
            false => Self::Other([&self[..], &[transmission]].concat()),
        };
    }
}

impl Default for Transmissions {
    fn default() -> Self {
        Self::Other(Vec::new())
    }
}

impl Deref for Transmissions {
    type Target = [Transmission];

    fn deref(&self) -> &[Transmission] {
        match self {
            Self::One(only) => only,
            Self::Other(all) => all,
        }
    }
}

impl DerefMut for Transmissions {
    fn deref_mut(&mut self) -> &mut [Transmission] {
        match self {
            Self::One(only) => only,
            Self::Other(all) => all,
        }
    }
}
