//! The round-robin arbiter that the timing contracts use.

use mrc_protocol::Set;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RoundRobin {
    pointer: u8,
}

impl RoundRobin {
    /// Grants the first eligible source at or after the pointer, and points past it.
    #[inline]
    pub fn grant<S: Copy, const N: usize>(&mut self, sources: [(S, bool); N]) -> Option<S> {
        let eligible = Set::from(sources.map(|(_, is_eligible)| is_eligible));
        Some(sources[usize::from(self.grant_among(eligible)?)].0)
    }

    /// Grants as [`RoundRobin::grant`] does, among sources known by their numbers.
    #[inline]
    pub fn grant_among(&mut self, eligible: Set) -> Option<u8> {
        let first = eligible.first()?;
        let onward = eligible - Set::below(self.pointer.into());
        let granted = onward.first().unwrap_or(first);
        self.pointer = granted + 1;
        Some(granted)
    }
}
