//! From a short EV to an SRv6 address, by a format of masked fields (SR-7).

/// One field of an [`Srv6Format`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FormatField {
    /// The field's width in bits, from 1 to 64.
    pub width: u32,
    /// The field's value where the mask is 0.
    pub init: u64,
    /// The bits that come from the EV. With none, the field is a constant.
    pub mask: u64,
}

/// Why a format, or an EV for it, was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// The field at this index has a bad width, or an `init` or `mask` that is too wide.
    #[error("field {0} must have 1 to 64 bits, and hold its `init` and `mask`")]
    Field(usize),
    /// The field at this index ends past the address.
    #[error("field {0} ends past the 128 bits of an address")]
    TooWide(usize),
    /// The EV has more bits than the masks.
    #[error("EV {ev:#x} does not fit in the {bits} bits of the masks")]
    Ev {
        /// The EV.
        ev: u128,
        /// The bits that the masks have set.
        bits: u32,
    },
}

/// The layout of an outer destination or of an SRH segment.
///
/// The NIC ORs an EV's bits into a QP's template, so the format splits an address into those two.
///
/// ```
/// use mrc_host::{FormatField, Srv6Format};
///
/// let format = Srv6Format::new(&[FormatField { width: 16, init: 0x0100, mask: 0x00ff }])?;
/// assert_eq!((format.template() | format.ev_bits(0x2a)?) >> 112, 0x012a);
/// # Ok::<(), mrc_host::FormatError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Srv6Format {
    init: u128,
    mask: u128,
}

impl Srv6Format {
    /// Joins the fields, the first at the top of the address. Bits after the last are 0.
    pub fn new(fields: &[FormatField]) -> Result<Self, FormatError> {
        let (mut format, mut below) = (Self { init: 0, mask: 0 }, u128::BITS);
        for (index, &FormatField { width, init, mask }) in fields.iter().enumerate() {
            if !(1..=64).contains(&width) || (init | mask).unbounded_shr(width) != 0 {
                return Err(FormatError::Field(index));
            }
            below = below
                .checked_sub(width)
                .ok_or(FormatError::TooWide(index))?;
            format.init |= u128::from(init) << below;
            format.mask |= u128::from(mask) << below;
        }
        Ok(format)
    }

    /// The constant bits, for a QP's `usid_template` or `segment_template`.
    pub fn template(&self) -> u128 {
        self.init & !self.mask
    }

    /// The bits of `ev` in the places of the masks, for an [`Ev`](crate::Ev)'s `usid` or `segment`.
    pub fn ev_bits(&self, ev: u128) -> Result<u128, FormatError> {
        let bits = self.mask.count_ones();
        if ev.unbounded_shr(bits) != 0 {
            return Err(FormatError::Ev { ev, bits });
        }
        let places = (0..u128::BITS).filter(|place| (self.mask >> place) & 1 == 1);
        let placed = places.zip(0..).map(|(place, n)| ((ev >> n) & 1) << place);
        Ok(placed.sum())
    }
}
