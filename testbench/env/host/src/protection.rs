//! The memory that the NIC may touch, worked out from the traffic on its register bus alone.
//!
//! A region counts from when its `REGION_SET` is issued until the command that removes or replaces
//! it is answered. The memory ports name no QP, so the most that can be asked of a region's domain
//! is that some QP has joined it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use mrc_registers::{Code, Operation, Register, map};

use crate::{Error, Region};

const OPERANDS: [Register; 6] = [
    map::REGION_KEY,
    map::REGION_BASE,
    map::REGION_LENGTH,
    map::REGION_REMOTE_WRITE,
    map::REGION_DOMAIN,
    map::QP_DOMAIN,
];

/// What a register write does to the regions, if it succeeds.
#[derive(Clone, Copy)]
enum Change {
    Nothing,
    Set(Region),
    Clear { key: u32 },
}

#[derive(Default)]
pub(crate) struct Protection {
    /// The words of [`OPERANDS`] by address, as the writes issued so far leave them.
    words: BTreeMap<u16, u32>,
    /// The effect of each register write that has been issued and not answered, oldest first.
    changes: VecDeque<Change>,
    /// The registered regions, by base and key.
    regions: BTreeMap<(u64, u32), Region>,
    /// The base of each key's region.
    bases: BTreeMap<u32, u64>,
    /// The domains that a QP has ever joined.
    domains: BTreeSet<u16>,
    /// The key of the last `REGION_SET` that was refused.
    refused_key: u32,
}

impl Protection {
    pub fn write_issued(&mut self, address: u16, data: u32, strobes: u8) {
        let fits = |(at, bits): (u16, u32)| at == address && data & !bits == 0;
        let is_whole = strobes == 0xf;
        if is_whole && OPERANDS.iter().any(|it| it.words().any(fits)) {
            self.words.insert(address, data);
        }
        let key = self.operand(map::REGION_KEY) as u32;
        let is_command = is_whole && address == map::COMMAND.at;
        let change = match Operation::from_code(data as u8).filter(|_| is_command) {
            Some(Operation::RegionSet) => Change::Set(Region {
                key,
                base: self.operand(map::REGION_BASE),
                length: self.operand(map::REGION_LENGTH),
                remote_write: self.operand(map::REGION_REMOTE_WRITE) != 0,
                domain: self.operand(map::REGION_DOMAIN) as u16,
            }),
            Some(Operation::RegionClear) => Change::Clear { key },
            Some(Operation::QpInit) => {
                self.domains.insert(self.operand(map::QP_DOMAIN) as u16);
                Change::Nothing
            }
            _ => Change::Nothing,
        };
        self.changes.push_back(change);
    }

    /// The oldest write has had its response.
    pub fn write_answered(&mut self, succeeded: bool) {
        match self.changes.pop_front() {
            Some(Change::Set(region)) if succeeded => {
                self.remove(region.key);
                self.bases.insert(region.key, region.base);
                self.regions.insert((region.base, region.key), region);
            }
            Some(Change::Set(region)) => self.refused_key = region.key,
            Some(Change::Clear { key }) if succeeded => self.remove(key),
            _ => {}
        }
    }

    /// Explains the last `KEY_COLLISION`, in a table of this many `indices`.
    pub fn explain_collision(&self, indices: usize) -> Option<String> {
        let key = self.refused_key;
        let collides = |&&other: &&u32| other as usize % indices == key as usize % indices;
        let holder = self.bases.keys().find(collides)?;
        Some(format!(
            "key {key:#x} equals key {holder:#x} modulo {indices}, the NIC's REGIONS; \
             pick keys that differ in their low {} bits, or remove {holder:#x} first",
            indices.ilog2()
        ))
    }

    pub fn check_read(&self, address: u64, length: usize) -> Result<(), Error> {
        self.check(address, length, |_| true)
            .map_err(|fault| Error::port("read_request", fault))
    }

    pub fn check_write(&self, address: u64, length: usize) -> Result<(), Error> {
        self.check(address, length, |it| it.remote_write)
            .map_err(|fault| Error::port("write_request", fault + ", against RSP-7"))
    }

    fn check(
        &self,
        address: u64,
        length: usize,
        permits: impl Fn(&Region) -> bool,
    ) -> Result<(), String> {
        let allows = |region: &Region| {
            let offset = address.checked_sub(region.base);
            offset.is_some_and(|offset| offset.saturating_add(length as u64) <= region.length)
                && permits(region)
                && self.domains.contains(&region.domain)
        };
        let mut nearest_first = self.regions.range(..=(address, u32::MAX)).rev();
        let is_being_set = |change: &Change| matches!(change, Change::Set(it) if allows(it));
        if nearest_first.any(|(_, it)| allows(it)) || self.changes.iter().any(is_being_set) {
            return Ok(());
        }
        Err(format!(
            "{length} bytes at {address:#x} are in no region that allows it"
        ))
    }

    fn remove(&mut self, key: u32) {
        if let Some(base) = self.bases.remove(&key) {
            self.regions.remove(&(base, key));
        }
    }

    /// Each of [`OPERANDS`] resets to 0.
    fn operand(&self, register: Register) -> u64 {
        let word = |(at, _)| u64::from(self.words.get(&at).copied().unwrap_or(0));
        let words = register.words().map(word).enumerate();
        words.map(|(n, word)| word << (32 * n)).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(protection: &mut Protection, register: Register, data: u32) {
        protection.write_issued(register.at, data, 0xf);
        protection.write_answered(true);
    }

    /// A NIC with a QP in domain 0, and region operands for 100 bytes at address 100.
    fn prepared() -> Protection {
        let mut protection = Protection::default();
        write(&mut protection, map::COMMAND, Operation::QpInit as u32);
        write(&mut protection, map::REGION_BASE, 100);
        write(&mut protection, map::REGION_LENGTH, 100);
        protection
    }

    #[test]
    fn a_region_counts_until_its_removal_is_answered() {
        let mut protection = prepared();
        assert!(protection.check_read(100, 1).is_err());
        for (operation, then) in [
            (Operation::RegionSet, true),
            (Operation::RegionClear, false),
        ] {
            protection.write_issued(map::COMMAND.at, operation as u32, 0xf);
            assert!(protection.check_read(100, 1).is_ok());
            protection.write_answered(true);
            assert_eq!(protection.check_read(100, 1).is_ok(), then);
        }
    }

    #[test]
    fn an_access_needs_the_range_the_permission_and_a_domain_with_a_qp() {
        let mut protection = prepared();
        write(&mut protection, map::COMMAND, Operation::RegionSet as u32);
        let reads = [(100, 100), (99, 2), (199, 2)];
        let verdicts = reads.map(|(at, length)| protection.check_read(at, length).is_ok());
        assert_eq!(verdicts, [true, false, false]);
        assert!(protection.check_write(100, 1).is_err());
        write(&mut protection, map::REGION_DOMAIN, 1);
        write(&mut protection, map::COMMAND, Operation::RegionSet as u32);
        assert!(protection.check_read(100, 1).is_err());
    }
}
