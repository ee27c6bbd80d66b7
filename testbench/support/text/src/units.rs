//! Exact conversion between text such as `1.5us` and a count of the smallest unit.

use std::fmt;

/// The units of one kind of quantity.
pub(crate) struct Units {
    /// What the quantity is, with an example, for messages.
    pub wanted: &'static str,
    /// Units that are read and printed, smallest first, each with its size.
    pub printed: &'static [(&'static str, u64)],
    /// Further units that are only read.
    pub also_read: &'static [(&'static str, u64)],
}

impl Units {
    pub fn parse(&self, text: &str) -> Result<u64, String> {
        let trimmed = text.trim();
        let unit = trimmed.trim_start_matches(|c: char| c.is_ascii_digit() || "._".contains(c));
        let number = trimmed[..trimmed.len() - unit.len()].replace('_', "");
        let (whole, fraction) = number.split_once('.').unwrap_or((&number, ""));
        let malformed = || format!("expected {}, found {text:?}", self.wanted);
        if unit.starts_with(',') {
            let advice = "decimals take a point, and thousands no comma";
            return Err(format!("{}: {advice}", malformed()));
        }
        let unit = unit.trim_start();
        if whole.is_empty() || fraction.contains('.') || !unit.starts_with(char::is_alphabetic) {
            return Err(malformed());
        }
        let size = self.size_of(unit)?;
        let fraction = fraction.trim_end_matches('0');
        let out_of_range = || format!("{text:?} is too large or has too many digits");
        let digits: u128 = format!("{whole}{fraction}")
            .parse()
            .map_err(|_| out_of_range())?;
        let scaled = digits.checked_mul(size.into()).ok_or_else(out_of_range)?;
        let divisor = 10_u128
            .checked_pow(fraction.len() as u32)
            .ok_or_else(out_of_range)?;
        if scaled % divisor != 0 {
            return Err(format!(
                "{text:?} is not a multiple of 1{}",
                self.printed[0].0
            ));
        }
        u64::try_from(scaled / divisor).map_err(|_| out_of_range())
    }

    fn size_of(&self, unit: &str) -> Result<u64, String> {
        // The one place where letter case counts: `GB/s` must not be misread as gigabits.
        if unit.ends_with("B/s") || unit.ends_with("Bps") {
            return Err(format!(
                "`{unit}` counts bytes a second; expected {}",
                self.wanted
            ));
        }
        let mut all = self.printed.iter().chain(self.also_read);
        let found = all.find(|(name, _)| name.eq_ignore_ascii_case(unit));
        found.map(|(_, size)| *size).ok_or_else(|| {
            let known = self.printed.iter().map(|(name, _)| *name);
            let known = Vec::from_iter(known.filter(|name| !name.is_empty()));
            format!(
                "unknown unit `{}`; use one of: {}",
                unit.escape_debug(),
                known.join(", ")
            )
        })
    }

    /// Prints in the largest unit that three decimals express exactly.
    pub fn write(&self, count: u64, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let thousandths = u128::from(count) * 1000;
        let fits = |size: u64| count >= size && thousandths % u128::from(size) == 0;
        let (unit, size) = self
            .printed
            .iter()
            .rfind(|(_, size)| fits(*size))
            .unwrap_or(&self.printed[0]);
        let decimals = format!(".{:03}", thousandths / u128::from(*size) % 1000);
        let decimals = decimals.trim_end_matches('0').trim_end_matches('.');
        f.pad(&format!("{}{decimals}{unit}", count / size))
    }
}
