//! The ports of a network's NICs, of which a run may use very few.

use std::ops::{Index, IndexMut};

use crate::Network;
use crate::port::Ports;

/// Each NIC's [`Ports`], allocated on first mutable use.
#[derive(Debug)]
pub(crate) struct PortTable {
    /// For each NIC, its index in `allocated`.
    indices: Vec<u32>,
    /// Entry 0 is shared by all the NICs that have no entry of their own.
    allocated: Vec<Ports>,
}

impl PortTable {
    pub fn new(count: usize, network: &Network) -> Self {
        Self {
            indices: vec![0; count],
            allocated: vec![Ports::new(network)],
        }
    }

    /// The ports of each NIC that has been used.
    pub fn iter(&self) -> impl Iterator<Item = &Ports> {
        self.allocated[1..].iter()
    }

    #[cold]
    fn allocate(&mut self, nic: usize) {
        self.indices[nic] = self.allocated.len() as u32;
        self.allocated.push(self.allocated[0].clone());
    }
}

impl Index<usize> for PortTable {
    type Output = Ports;

    #[inline]
    fn index(&self, nic: usize) -> &Ports {
        &self.allocated[self.indices[nic] as usize]
    }
}

impl IndexMut<usize> for PortTable {
    #[inline]
    fn index_mut(&mut self, nic: usize) -> &mut Ports {
        if self.indices[nic] == 0 {
            self.allocate(nic);
        }
        &mut self.allocated[self.indices[nic] as usize]
    }
}

#[cfg(test)]
mod tests {
    use mrc_text::Duration;

    use super::*;

    #[test]
    fn only_a_nic_whose_ports_change_has_any() {
        let mut nics = PortTable::new(1 << 17, &Network::default());
        nics[70_000].clock = Duration(5);
        assert_eq!([9, 70_000].map(|nic| nics[nic].clock.ps()), [0, 5]);
        assert_eq!(nics.iter().count(), 1);
    }
}
