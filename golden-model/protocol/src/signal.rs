//! Ports as lists of named signals, for reports, waveforms and packed RTL structs.

/// The name and shape of one field of a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signal {
    /// The field's name within the port.
    pub name: &'static str,
    /// The field's width in the RTL.
    pub bits: u32,
    /// The names of the field's values, if it holds a code.
    pub codes: &'static [(u8, &'static str)],
}

/// A port's payload, made of fields of at most 128 bits.
pub trait Bundle: Sized {
    /// The fields, in the order of the RTL's packed struct: most significant first.
    const SIGNALS: &'static [Signal];

    /// The width of the fields together.
    const BITS: u32 = {
        let (mut bits, mut index) = (0, 0);
        while index < Self::SIGNALS.len() {
            bits += Self::SIGNALS[index].bits;
            index += 1;
        }
        bits
    };

    /// The value of each field, in the order of [`Bundle::SIGNALS`].
    fn values(&self) -> impl Iterator<Item = u128>;

    /// Builds a payload by asking for each field in the order of [`Bundle::SIGNALS`].
    fn from_values(value: impl FnMut(&Signal) -> u128) -> Self;
}

/// Up to 128 bits of a little-endian number, from bit `low`.
#[inline(always)]
pub fn bit_field(bytes: &[u8], low: u32, bits: u32) -> u128 {
    let touched = &bytes[low as usize / 8..(low + bits).div_ceil(8) as usize];
    let rest = touched[1..].iter().rev();
    let upper = rest.fold(0, |value, &byte| value << 8 | u128::from(byte));
    let value = upper << (8 - low % 8) | u128::from(touched[0] >> (low % 8));
    value & (u128::MAX >> (128 - bits))
}

/// The type of a field of a [`Bundle`].
pub trait Field {
    /// The value that has the low bits of `bits`.
    fn from_bits(bits: u128) -> Self;
}

impl Field for bool {
    fn from_bits(bits: u128) -> Self {
        bits != 0
    }
}

macro_rules! integer_fields {
    ($($integer:ty),*) => {$(
        impl Field for $integer {
            fn from_bits(bits: u128) -> Self {
                bits as Self
            }
        }
    )*};
}

integer_fields!(u8, u16, u32, u64, u128);

/// Declares a [`Bundle`]. A code is kept as its number, since faulty RTL can drive any value. Its
/// names come from a list (`named`), or from the register map (`of`).
#[macro_export]
macro_rules! bundle {
    ($(#[$doc:meta])* $bundle:ident {
        $(
            $(#[$field_doc:meta])*
            $field:ident: $type:ty = $bits:literal $(named $names:ident)? $(of $code:ty)?,
        )*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $bundle {
            $($(#[$field_doc])* pub $field: $type,)*
        }

        impl $crate::signal::Bundle for $bundle {
            const SIGNALS: &'static [$crate::signal::Signal] = &[$($crate::signal::Signal {
                name: stringify!($field),
                bits: $bits,
                codes: [$($names,)? $(<$code as mrc_registers::Code>::NAMES,)? &[]][0],
            }),*];

            fn values(&self) -> impl Iterator<Item = u128> {
                [$(u128::from(self.$field)),*].into_iter()
            }

            fn from_values(mut value: impl FnMut(&$crate::signal::Signal) -> u128) -> Self {
                let mut values = Self::SIGNALS.iter().map(&mut value);
                Self {
                    $($field: $crate::signal::Field::from_bits(values.next().unwrap_or(0)),)*
                }
            }
        }
    };
}
