//! Profiles that the NIC writes itself, one EV at a time (MRC 9.4, EV-21).

use mrc_registers::{FieldSource, FieldTarget};

use crate::Ev;
use crate::profile::{Path, Profile};
use crate::random::Random;

/// A way to write every EV of a profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generator {
    /// Every EV gets this path.
    Fill(Path),
    /// Every EV gets this path, with a UDP port of its own and a random flow label.
    Auto(Path),
    /// Every EV keeps its path, except for one field.
    Field(Field),
}

/// Some bits of a path, and the values to give them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// The part of the path that holds the field.
    pub target: FieldTarget,
    /// How values are picked.
    pub source: FieldSource,
    /// The position of the field's lowest bit.
    pub shift: u8,
    /// The number of bits, at most 16.
    pub width: u8,
    /// The field's lowest value.
    pub min: u16,
    /// The field's highest value.
    pub max: u16,
}

impl Generator {
    /// Generates the path of `ev` in `profile`.
    pub fn write(&self, profile: &mut Profile, ev: Ev, random: &mut Random) {
        let path = match *self {
            Self::Fill(path) => path,
            Self::Auto(path) => Path {
                udp_port: dynamic_port(path.udp_port, ev),
                flow_label: random.upper_half(),
                ..path
            },
            Self::Field(field) => {
                let value = field.value(profile, ev, random);
                field.insert(profile.path(ev), value)
            }
        };
        profile.set_path(ev, path);
    }
}

/// The UDP source port of `ev`, from 49152 up. The stride is odd, so no two EVs share a port.
fn dynamic_port(first: u16, ev: Ev) -> u16 {
    const STRIDE: u16 = 10105;
    0xC000 | first.wrapping_add(STRIDE.wrapping_mul(ev.0.into()))
}

impl Field {
    fn value(&self, profile: &Profile, ev: Ev, random: &mut Random) -> u32 {
        let span = u32::from(self.max.saturating_sub(self.min)) + 1;
        let offset = match self.source {
            FieldSource::Row => u32::from(profile.layout().row(ev)) % span,
            FieldSource::Plane => u32::from(profile.layout().plane(ev).0) % span,
            _ => (u32::from(random.upper_half()) * span) >> 16,
        };
        u32::from(self.min) + offset
    }

    fn insert(&self, mut path: Path, value: u32) -> Path {
        let in_place = |bits: u128| bits.unbounded_shl(self.shift.into());
        let mask = in_place(!u128::MAX.unbounded_shl(self.width.into()));
        let replace = |bits: u128| bits & !mask | in_place(value.into()) & mask;
        match self.target {
            FieldTarget::Usid => path.usid = replace(path.usid),
            FieldTarget::Segment => path.segment = replace(path.segment),
            _ => {
                let word = replace(u128::from(path.udp_port) << 16 | u128::from(path.flow_label));
                (path.udp_port, path.flow_label) = ((word >> 16) as u16, word as u16);
            }
        }
        path
    }
}
