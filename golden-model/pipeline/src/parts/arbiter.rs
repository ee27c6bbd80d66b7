//! The round robin of the timing rules.

use mrc_protocol::Set;

#[derive(Clone, Copy, Debug, Default)]
pub struct RoundRobin {
    pointer: u8,
}

impl RoundRobin {
    /// Grants the first eligible source at or after the pointer, and points past it.
    #[inline]
    pub fn grant<S: Copy, const N: usize>(&mut self, sources: [(S, bool); N]) -> Option<S> {
        let eligible = sources
            .iter()
            .rev()
            .fold(0, |bits, &(_, eligible)| bits << 1 | u32::from(eligible));
        let first = Set(eligible).first()?;
        let granted = (Set(eligible) - Set::below(self.pointer.into()))
            .first()
            .unwrap_or(first);
        self.pointer = granted + 1;
        Some(sources[usize::from(granted)].0)
    }
}
