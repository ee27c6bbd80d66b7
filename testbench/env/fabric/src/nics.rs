//! The ports of a network's NICs, of which a run may use very few.

use std::ops::{Index, IndexMut};

use crate::port::Ports;

/// A NIC gets ports of its own when they first change.
#[derive(Debug)]
pub(crate) struct Nics {
    /// For each NIC, its place in `made`.
    places: Vec<u32>,
    /// The first stands for all the NICs that have none.
    made: Vec<Ports>,
}

impl Nics {
    pub fn new(count: usize) -> Self {
        Self {
            places: vec![0; count],
            made: vec![Ports::new()],
        }
    }

    /// Those that have been used.
    pub fn iter(&self) -> impl Iterator<Item = &Ports> {
        self.made[1..].iter()
    }

    #[cold]
    fn make(&mut self, nic: usize) {
        self.places[nic] = self.made.len() as u32;
        self.made.push(Ports::new());
    }
}

impl Index<usize> for Nics {
    type Output = Ports;

    #[inline]
    fn index(&self, nic: usize) -> &Ports {
        &self.made[self.places[nic] as usize]
    }
}

impl IndexMut<usize> for Nics {
    #[inline]
    fn index_mut(&mut self, nic: usize) -> &mut Ports {
        if self.places[nic] == 0 {
            self.make(nic);
        }
        &mut self.made[self.places[nic] as usize]
    }
}

#[cfg(test)]
mod tests {
    use mrc_text::Duration;

    use super::*;

    #[test]
    fn only_a_nic_whose_ports_change_has_any() {
        let mut nics = Nics::new(1 << 17);
        nics[70_000].clock = Duration(5);
        assert_eq!([9, 70_000].map(|nic| nics[nic].clock.ps()), [0, 5]);
        assert_eq!(nics.iter().count(), 1);
    }
}
