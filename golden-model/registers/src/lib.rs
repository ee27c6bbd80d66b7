//! The NIC's registers, and the codes that its registers and ports carry, for users who drive the
//! model or the RTL from Rust.
//!
//! `map.rs` and `codes.rs` are generated from the TOML in `rtl/registers` by `make registers`.
//!
//! ```
//! use mrc_registers::{Code, QpState, map};
//!
//! assert_eq!(QpState::from_code(3).map(Code::name), Some("RTS"));
//!
//! // A 128-bit register takes four words, least significant first.
//! let addresses: Vec<u16> = map::IPV6.words().map(|(address, _)| address).collect();
//! assert_eq!(addresses, [0, 4, 8, 12].map(|offset| map::IPV6.at + offset));
//! ```

#![forbid(unsafe_code)]

/// Declares an enum of codes, with its [`Code`] conversions.
macro_rules! codes {
    ($(#[$doc:meta])* $code:ident, $counters:expr, {
        $($(#[$value_doc:meta])* $variant:ident = $value:literal $name:literal,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        #[non_exhaustive]
        pub enum $code {
            $($(#[$value_doc])* $variant = $value,)*
        }

        impl Code for $code {
            const NAMES: &[(u8, &str)] = &[$(($value, $name)),*];
            const COUNTERS: Option<u16> = $counters;

            fn from_code(code: u8) -> Option<Self> {
                match code {
                    $($value => Some(Self::$variant),)*
                    _ => None,
                }
            }

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

#[rustfmt::skip]
mod codes;
#[rustfmt::skip]
pub mod map;

pub use codes::*;

/// A set of named values. Cast one with `as u8` to get its number.
pub trait Code: Copy {
    /// Each number, with its name.
    const NAMES: &[(u8, &str)];
    /// For a trace code, the address of the counter of value 0; the others follow, a word each.
    const COUNTERS: Option<u16>;

    /// The value with that number, if there is one.
    fn from_code(code: u8) -> Option<Self>;

    /// The value's name in the register map.
    fn name(self) -> &'static str;
}

/// How a register behaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Read-only and constant.
    Size,
    /// Read-only.
    Status,
    /// A write starts a command.
    Command,
    /// Writable until the NIC is enabled.
    Setting,
    /// Read by commands.
    Operand,
    /// Read-only; counts trace events.
    Counter,
}

/// One register. If it is wider than 32 bits it takes several words, least significant first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    /// The register's name in the register map.
    pub name: &'static str,
    /// The byte address of the register's first word.
    pub at: u16,
    /// The register's width in bits.
    pub bits: u8,
    /// The register's value after reset.
    pub reset: u32,
    /// How the register behaves.
    pub kind: Kind,
}

impl Register {
    /// The byte address of each word, with a mask of the bits that the word has.
    pub fn words(self) -> impl Iterator<Item = (u16, u32)> {
        (0..self.bits.div_ceil(32)).map(move |word| {
            let bits = (self.bits - 32 * word).min(32);
            (self.at + 4 * u16::from(word), u32::MAX >> (32 - bits))
        })
    }
}
