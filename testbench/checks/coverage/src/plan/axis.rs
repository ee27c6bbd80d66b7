//! The axes of a group of bins, which SystemVerilog calls coverpoints.

/// The values that a group tells apart, after a name for the whole axis.
#[derive(Clone, Copy)]
pub enum Axis {
    /// A sampler gives a value's name, or of two names a flag that picks the second.
    Names(&'static str, &'static [&'static str]),
    /// A sampler gives a code. One that is not listed hits nothing.
    Codes(&'static str, &'static [(u8, &'static str)]),
    /// The least number of each range. A number below the first hits nothing.
    Ranges(&'static str, &'static [u64]),
}

impl Axis {
    pub fn name(self) -> &'static str {
        let (Self::Names(name, _) | Self::Codes(name, _) | Self::Ranges(name, _)) = self;
        name
    }

    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::Names(_, names) => names.len(),
            Self::Codes(_, codes) => codes.len(),
            Self::Ranges(_, starts) => starts.len(),
        }
    }

    /// The word that the value at `index` has in the name of a bin.
    pub fn word(self, index: usize) -> String {
        match self {
            Self::Names(_, names) => names[index].to_owned(),
            Self::Codes(_, codes) => codes[index].1.to_ascii_lowercase(),
            Self::Ranges(_, starts) => match (starts[index], starts.get(index + 1)) {
                (least, None) => format!("{least}_or_more"),
                (least, Some(&next)) if next == least + 1 => least.to_string(),
                (least, Some(&next)) => format!("{least}_to_{}", next - 1),
            },
        }
    }

    pub fn words(self) -> impl Iterator<Item = String> {
        (0..self.len()).map(move |index| self.word(index))
    }
}

/// A value on each axis of a group: one value, or a tuple of them.
pub trait Point: Copy {
    /// The point's place among the group's cells, with the last axis running fastest.
    fn cell(self, axes: &[Axis]) -> Option<usize>;
}

impl Point for &str {
    #[inline]
    fn cell(self, axes: &[Axis]) -> Option<usize> {
        let index = match axes {
            [Axis::Names(_, names)] => names.iter().position(|&name| name == self),
            _ => None,
        };
        Some(index.expect("a sampler names only values of the plan"))
    }
}

impl Point for bool {
    #[inline]
    fn cell(self, _: &[Axis]) -> Option<usize> {
        Some(self.into())
    }
}

impl Point for u64 {
    #[inline]
    fn cell(self, axes: &[Axis]) -> Option<usize> {
        match axes {
            [Axis::Codes(_, codes)] => codes.iter().position(|&(it, _)| self == u64::from(it)),
            [Axis::Ranges(_, starts)] => starts.iter().rposition(|&least| least <= self),
            _ => unreachable!("a sampler gives a number only for codes or ranges"),
        }
    }
}

impl Point for u8 {
    #[inline]
    fn cell(self, axes: &[Axis]) -> Option<usize> {
        u64::from(self).cell(axes)
    }
}

impl Point for usize {
    #[inline]
    fn cell(self, axes: &[Axis]) -> Option<usize> {
        (self as u64).cell(axes)
    }
}

impl<A: Point, B: Point> Point for (A, B) {
    #[inline]
    fn cell(self, axes: &[Axis]) -> Option<usize> {
        let (first, last) = axes.split_at(axes.len() - 1);
        Some(self.0.cell(first)? * last[0].len() + self.1.cell(last)?)
    }
}

impl<A: Point, B: Point, C: Point> Point for (A, B, C) {
    #[inline]
    fn cell(self, axes: &[Axis]) -> Option<usize> {
        ((self.0, self.1), self.2).cell(axes)
    }
}

impl<A: Point, B: Point, C: Point, D: Point> Point for (A, B, C, D) {
    #[inline]
    fn cell(self, axes: &[Axis]) -> Option<usize> {
        ((self.0, self.1, self.2), self.3).cell(axes)
    }
}
